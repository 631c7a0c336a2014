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
	snapOnBoth(t, func(t snapRig) {
		w, detoured := t.world(), t.world()
		var q *core.Query
		for _, to := range []*core.World{w, detoured} {
			a, b := snapMust(to.Spawn()), snapMust(to.Spawn())
			if q = to.Query(); to == detoured {
				snapOK(errors.Join(to.Add(b, snapScore.Default()), to.Add(b, passing.Default()), to.Remove(b, passing, snapScore)))
				q.Count()
			}
			snapOK(errors.Join(to.Add(a, snapBodies.Default()), to.Add(b, snapScore.Of(3))))
		}
		want := w.Query().AppendEntities(nil)
		for _, step := range []string{"before Shrink", "after Shrink"} {
			snapEqual(t, "the file "+step, snapSave(detoured), snapSave(w))
			snapEqual(t, "the state "+step, snapLife(detoured), snapLife(w))
			snapEqual(t, "an old query "+step, q.AppendEntities(nil), want)
			snapOK(errors.Join(detoured.Shrink(), detoured.Check()))
		}
		snapEqual(t, "tables", len(detoured.Inspect().Tables), 2)
		snapEqual(t, "a read by handle", snapMust(snapScore.Get(detoured, want[1])), 3)
		snapOK(detoured.Add(want[0], passing.Default()))
		snapEqual(t, "a table that is made again", q.AppendEntities(nil), want)
	})
}

func TestTablesAreVisitedByName(t *testing.T) {
	w := snapRig{TB: t}.world()
	const tables = 101
	q, want := w.Query(), make([]core.Entity, tables)
	for i := range tables {
		at := i * 37 % tables
		want[at] = snapMust(w.Spawn(core.Define[struct{}](core.Name(fmt.Sprintf("snap.%03d", at))).Default()))
		if i%7 < 3 {
			snapEqual(t, "the order", q.AppendEntities(nil), slices.DeleteFunc(slices.Clone(want), func(e core.Entity) bool { return e == 0 }))
		}
	}
}
