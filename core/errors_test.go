package core_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

var rewriteMessages = flag.Bool("messages", false, "rewrite testdata/messages.golden")

func TestErrorHasItsParts(t *testing.T) {
	onWorlds(t, func(r *rig) {
		e := r.spawn(cPos.Default())
		got, _ := errors.AsType[*core.Error](fmt.Errorf("wrapped: %w", fY.Set(r.w, e, float32(math.NaN()))))
		equal(r, got.Kind, core.ErrInvalid)
		equal(r, got.Op, "Set")
		equal(r, got.Entity, e)
		equal(r, got.Component, "pos")
		equal(r, got.Field, "Y")
		differ(r, got.Hint, "")
		equal(r, errors.Is(got, core.ErrStale), false)
	})
}

func TestMessages(t *testing.T) {
	r := newRigWith(t, core.Options{JournalCapacity: 1, MemoryLimit: 1 << 20})
	w, cmd, log, dead := r.w, r.w.NewCommands(), r.w.Journal(), r.spawn()
	r.ok(w.Despawn(dead))
	old := must(w.SpawnBatch(1, cPos.Default(), cLabel.Default()))
	e := old.Entities()[0]
	unique, shared := must(core.NewUniqueRef(w, "", nil)), must(core.NewSharedRef(w, ""))
	fan := r.spawn(rLikes.Of(edgeTo{e}), cOwn.Of(owning{First: unique}), cBorrow.Of(borrowing{One: shared}))
	must(shared.Release(w))
	dial := core.Define[int8](core.Name("dial"), core.Enum[int8](0, 1))

	var b strings.Builder
	note := func(messages ...any) {
		for _, m := range messages {
			if call, ok := m.(func()); ok {
				m = fmt.Sprint("panic: ", raisedBy(call))
			}
			fmt.Fprintln(&b, m)
		}
	}
	note(
		func() { core.Define[struct{ Next *int }](core.Name("node")) },
		func() { core.Define[xy](core.Sparse()) },
		func() { core.Define[xy](core.Cascade()) },
		func() { core.DefineRelation[xy]() },
		func() { core.FieldOf[float64](cPos, "X") },
		func() { w.Query(core.Read(cPos), core.Without(cPos)) },
		func() { fX.Read(old) },
		errOf(core.NewWorld(core.Options{Time: core.TimePolicy{FixedDelta: -1}})),
		w.Despawn(dead), w.Despawn(0), w.Despawn(e+99), w.Despawn(cmd.Spawn()), w.DespawnBatch(ents{e, e}),
		w.Add(e, cPos.Default()), w.Remove(e, cVel), w.Put(e, cTag.Default(), cTag.Default()), w.Put(e, core.Value{}),
		fX.Set(w, e, float32(math.NaN())), w.Put(e, dial.Of(-3)), errOf(w.SpawnBatch(-1)),
		w.Put(e, core.Define[int](core.Name("pos")).Default()), core.SortBy(w.Query(), fX),
		w.Put(e, rLikes.Of(edgeTo{fan})), w.Put(e, rLikes.Of(edgeTo{e})), w.Put(e, rLikes.Of(edgeTo{dead})), w.Remove(e, rLikes.Mirror()),
		w.Put(e, cOwn.Of(owning{First: unique})), unique.Release(w), errOf(shared.Release(w)), core.BuiltinRef[int](1).Retain(w),
		errOf(core.UniqueRef[int]{}.Get(w)), errOf(core.SharedRefOf[int](w, shared.Handle())),
		errOf(core.DefineResource[xy]().Get(w)), w.Update(-1),
	)
	cmd.Put(e, dial.Of(2))
	note(errOf(cmd.Flush()))
	for _, cursor := range []uint64{0, 99} {
		_, _, err := log.ReadAfter(cursor, nil)
		note(err)
	}
	for s := range w.Query(core.Read(cPos, cLabel)).Spans() {
		note(w.Despawn(e), w.Close(), func() { fX.Mut(s) }, func() { fText.Read(s) }, func() { cPos.At(s, 1) }, func() { s.Commands() })
	}
	r.ok(w.Query(core.Write(cPos)).Parallel(func(core.Span) { note(fX.Set(w, e, 1), errOf(fX.Get(w, e))) }))
	r.system(core.Update, core.System{Name: "hen", After: []string{"egg"}}, func() {})
	note(w.Update(0))
	r.system(core.Update, core.System{Name: "egg", After: []string{"hen"}}, func() {})
	note(w.Update(0))
	r.ok(w.Close())
	note(w.Despawn(e))

	const golden = "testdata/messages.golden"
	if *rewriteMessages {
		r.ok(os.WriteFile(golden, []byte(b.String()), 0o666))
	}
	equal(t, b.String(), string(must(os.ReadFile(golden))), "go test -run TestMessages -messages accepts the change")
}
