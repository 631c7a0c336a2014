package core_test

import (
	"fmt"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestResources(t *testing.T) {
	scores := core.DefineResource[map[string]int](core.Name("scores"))
	onWorlds(t, func(r *rig) {
		w := r.w
		r.is(errOf(scores.Get(w)), core.ErrMissing, "scores")
		r.is(scores.Remove(w), core.ErrMissing, "scores")
		r.ok(scores.Set(w, nil))
		p := must(scores.Get(w))
		for i := range 20 {
			r.ok(core.DefineResource[int](core.Name(fmt.Sprint("other", i))).Set(w, i))
		}
		r.ok(scores.Set(w, map[string]int{"a": 1}))
		equal(r, (*p)["a"], 1)
		identical(r, must(scores.Get(w)), p)
		r.is(core.DefineResource[int](core.Name("scores")).Set(w, 1), core.ErrInvalid, "scores")
		r.is(errOf(scores.Get(r.another(core.Options{}).w)), core.ErrMissing)
		r.ok(scores.Remove(w))
		for _, zero := range []*core.Resource[int]{nil, {}} {
			r.panics(core.ErrInvalid, func() { _, _ = zero.Get(w) }, "DefineResource")
			r.panics(core.ErrInvalid, func() { _ = zero.Set(w, 1) }, "DefineResource")
			r.panics(core.ErrInvalid, func() { _ = zero.Remove(w) }, "DefineResource")
		}
		r.is(errOf(scores.Get(w)), core.ErrMissing)
	})
}
