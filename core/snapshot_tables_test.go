package core_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestEmptyTablesLeaveNoTrace(t *testing.T) {
	passing := core.Define[int](core.Name("snap.Passing"))
	onDefaults(t, func(r *rig) {
		w, detoured := r.world(), r.world()
		var q *core.Query
		for _, to := range []*core.World{w, detoured} {
			a, b := must(to.Spawn()), must(to.Spawn())
			if q = to.Query(); to == detoured {
				r.ok(errors.Join(to.Add(b, snapScore.Default()), to.Add(b, passing.Default()), to.Remove(b, passing, snapScore)))
				q.Count()
			}
			r.ok(errors.Join(to.Add(a, snapBodies.Default()), to.Add(b, snapScore.Of(3))))
		}
		want := w.Query().AppendEntities(nil)
		for _, step := range []string{"before Shrink", "after Shrink"} {
			equal(r, snapSave(detoured), snapSave(w), "the file "+step)
			equal(r, snapLife(detoured), snapLife(w), "the state "+step)
			equal(r, q.AppendEntities(nil), want, "an old query "+step)
			r.ok(errors.Join(detoured.Shrink(), detoured.Check()))
		}
		equal(r, len(detoured.Inspect().Tables), 2)
		equal(r, must(snapScore.Get(detoured, want[1])), 3, "a read by handle")
		r.ok(detoured.Add(want[0], passing.Default()))
		equal(r, q.AppendEntities(nil), want, "a table that is made again")
	})
}

func TestTablesAreVisitedByName(t *testing.T) {
	r := newRig(t)
	w := r.world()
	const tables = 101
	q, want := w.Query(), make([]core.Entity, tables)
	for i := range tables {
		at := i * 37 % tables
		want[at] = must(w.Spawn(core.Define[struct{}](core.Name(fmt.Sprintf("snap.%03d", at))).Default()))
		if i%7 < 3 {
			equal(t, q.AppendEntities(nil), slices.DeleteFunc(slices.Clone(want), func(e core.Entity) bool { return e == 0 }))
		}
	}
}
