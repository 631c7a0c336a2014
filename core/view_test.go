package core_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestWhatAReadReturnsIsTheCallers(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, e := r.w, r.spawn(cLabel.Of(labelled{Path: []int32{1, 2, 3}}))
		gathered := make([][]int32, 1)
		r.ok(fPath.Gather(w, ents{e}, gathered))
		kept := [][]int32{must(cLabel.Get(w, e)).Path, must(fPath.Get(w, e)), gathered[0]}
		for s := range w.Query(core.Read(cLabel)).Spans() {
			kept = append(kept, cLabel.At(s, 0).Path)
			clear(cLabel.At(s, 0).Path)
		}
		clear(must(fPath.Get(w, e)))
		equal(r, must(fPath.Get(w, e)), []int32{1, 2, 3})
		r.ok(w.Despawn(e))
		r.spawn(cLabel.Of(labelled{Path: []int32{7, 8, 9}}))
		for _, path := range kept {
			equal(r, path, []int32{1, 2, 3})
		}
	})
}

func TestAViewCopiesNothing(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, e, bare := r.w, r.spawn(cNum.Of(4), cLabel.Of(labelled{Text: "a", Path: []int32{1, 2}})), r.spawn()
		view := must(fPath.View(w, e))
		equal(r, view, []int32{1, 2})
		equal(r, cap(view), 2)
		equal(r, must(fText.View(w, e)), "a")
		equal(r, must(fNum.View(w, e)), 4)
		r.is(errOf(fPath.View(w, bare)), core.ErrMissing)
		r.is(errOf(fPath.View(w, 0)), core.ErrStale)
		for s := range w.Query(core.Optional(cLabel)).Spans() {
			if s.Has(cLabel) {
				identical(r, &fPath.ViewAt(s, 0)[0], &view[0])
				r.allocatesNothing(map[string]func(){"ViewAt": func() { fPath.ViewAt(s, 0) }})
			} else {
				equal(r, fPath.ViewAt(s, 0) == nil, true)
			}
			r.panics(core.ErrInvalid, func() { fPath.ViewAt(s, 1) }, "row 1")
			r.panics(core.ErrInvalid, func() { fNum.ViewAt(s, 0) }, "core.Read")
		}
	})
}
