package core_test

import (
	"runtime"
	"strings"
	"testing"
	"weak"

	"github.com/stoa-ecs/stoa/core"
)

// releases makes unique references, and notes the order in which they are released.
type releases struct {
	r     *rig
	names []string
}

func (l *releases) ref(name string) core.UniqueRef[string] {
	return must(core.NewUniqueRef(l.r.w, name, func(name string) { l.names = append(l.names, name) }))
}

func (l *releases) take() string {
	defer func() { l.names = nil }()
	return strings.Join(l.names, " ")
}

func TestTheWorldReleasesAUniqueRefThatItIsHanded(t *testing.T) {
	first := core.FieldOf[core.UniqueRef[string]](cOwn, "First")
	onWorlds(t, func(r *rig) {
		w, cmd, released := r.w, r.w.NewCommands(), releases{r: r}
		for _, end := range []func(core.Entity) error{
			w.Despawn,
			func(e core.Entity) error { return w.Set(e, cOwn.Default()) },
			func(e core.Entity) error { return first.Set(w, e, core.UniqueRef[string]{}) },
			func(e core.Entity) error { return w.Remove(e, cOwn) },
			func(core.Entity) error { return w.Query().Remove(cOwn) },
			func(core.Entity) error { return w.Query().Despawn() },
		} {
			ref := released.ref("a")
			v := cOwn.Of(owning{First: ref})
			e := r.spawn(v)
			r.ok(w.Put(e, v, cTag.Default()))
			r.ok(first.Set(w, e, ref))
			cmd.Put(e, v)
			must(cmd.Flush())
			r.refuses(core.ErrInvalid,
				func() error { return errOf(w.Spawn(v)) },
				func() error { return w.Set(e, cOwn.Of(owning{ref, ref})) },
				func() error { cmd.Spawn(v); return errOf(cmd.Flush()) },
				func() error { return ref.Release(w) })
			equal(r, must(must(first.Get(w, e)).Get(w)), "a")
			equal(r, released.take(), "")
			r.ok(end(e))
			equal(r, released.take(), "a")
			r.refuses(core.ErrStale,
				func() error { return errOf(ref.Get(w)) },
				func() error { return ref.Release(w) },
				func() error { return errOf(w.Spawn(v)) })
		}
		cmd.Put(0, cOwn.Of(owning{First: released.ref("skipped")}))
		equal(r, must(cmd.Flush()).Skipped, 1)
		equal(r, released.take(), "skipped")

		kept := released.ref("kept")
		r.refuses(core.ErrInvalid,
			func() error { return errOf(w.SpawnBatch(2, cOwn.Of(owning{First: kept}))) },
			func() error { return errOf(w.Spawn(cOwn.Of(owning{kept, kept}))) })
		r.ok(kept.Release(w))
		equal(r, released.take(), "kept")
		equal(r, w.Inspect().References, 0)
	})
}

func TestOnReleaseWaitsForTheOutermostCall(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, released := r.w, releases{r: r}
		e, loose := r.spawn(cOwn.Of(owning{released.ref("b"), released.ref("c")})), released.ref("a")
		r.inPass(func() {
			r.inPass(func() { r.ok(loose.Release(w)) })
			r.ok(w.Set(e, cOwn.Default()))
			equal(r, released.take(), "")
		})
		equal(r, released.take(), "a b c")

		other, cmd := r.spawn(cOwn.Of(owning{First: released.ref("inner")})), w.NewCommands()
		cmd.Despawn(r.spawn(cOwn.Of(owning{First: must(core.NewUniqueRef(w, "", func(string) {
			equal(r, w.Alive(e), false)
			r.ok(w.Despawn(other))
			r.ok(w.Check())
		})), Second: released.ref("outer")})))
		cmd.Despawn(e)
		must(cmd.Flush())
		equal(r, released.take(), "outer inner")
		equal(r, w.Len(), 0)
	})
}

func TestOnReleasePanics(t *testing.T) {
	onWorlds(t, func(r *rig) {
		released := releases{r: r}
		e := r.spawn(cOwn.Of(owning{must(core.NewUniqueRef(r.w, "boom", func(s string) { panic(s) })), released.ref("next")}))
		equal(r, raisedBy(func() { r.w.Despawn(e) }), "boom")
		equal(r, released.take(), "next")
		equal(r, r.w.Alive(e), false)
		r.ok(r.w.Err())
		r.ok(released.ref("later").Release(r.w))
		equal(r, released.take(), "later")
	})
}

func TestSharedRefCounts(t *testing.T) {
	many := core.FieldOf[[]core.SharedRef[string]](cBorrow, "Many")
	onWorldsWith(t, core.Options{KeepReleased: true}, func(r *rig) {
		w, ref := r.w, must(core.NewSharedRef(r.w, "mesh"))
		v := cBorrow.Of(borrowing{One: ref})
		equal(r, ref.Count(w), 1)
		a, b := r.spawn(v), r.spawn(v)
		equal(r, ref.Count(w), 3)
		r.ok(w.DespawnBatch(ents{a, b}))
		equal(r, ref.Count(w), 1)

		e := r.numbered(2, v)[0]
		r.ok(core.Append(many, w, e, ref, core.SharedRef[string]{}, ref))
		clear(must(many.Get(w, e))) // a copy
		r.ok(ref.Retain(w))
		equal(r, ref.Count(w), 6)
		equal(r, must(many.Get(w, e))[2], ref)
		equal(r, must(ref.Release(w)), false)
		equal(r, must(ref.Release(w)), false)
		r.refuses(core.ErrInvalid, func() error { return errOf(ref.Release(w)) })
		r.ok(w.Query().Put(v, cTag.Default()))
		equal(r, ref.Count(w), 2)
		equal(r, must(ref.Get(w)), "mesh")
		equal(r, w.DrainReleased(nil), nil)

		r.ok(w.Query().Despawn())
		equal(r, w.DrainReleased(nil), []core.Released{{Handle: ref.Handle(), Payload: "mesh"}})
		equal(r, w.DrainReleased(nil), nil)
		must(core.NewSharedRef(w, "heir"))
		r.refuses(core.ErrStale,
			func() error { return errOf(ref.Get(w)) },
			func() error { return errOf(core.SharedRef[string]{}.Get(w)) },
			func() error { return ref.Retain(w) },
			func() error { return ref.MarkChanged(w) },
			func() error { return errOf(ref.Release(w)) },
			func() error { return errOf(w.Spawn(v)) },
			func() error { return errOf(core.SharedRefOf[string](w, ref.Handle())) })
		equal(r, ref.Count(w), 0)
	})
}

func TestSharedPayloadsAreChecked(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w := r.w
		number := must(core.NewSharedRef(w, 1))
		equal(r, must(core.SharedRefOf[int](w, number.Handle())), number)
		r.refuses(core.ErrInvalid,
			func() error { return errOf(core.SharedRefOf[string](w, number.Handle())) },
			func() error { return errOf(core.NewSharedRef[*int](w, nil)) },
			func() error { return errOf(core.NewSharedRef[any](w, nil)) },
			func() error { return errOf(core.Intern[int](w, nil)) })
	})
}

func TestNoReleaseIsLostToAnOwnerWhoAsked(t *testing.T) {
	onWorldsWith(t, core.Options{KeepReleased: true}, func(r *rig) {
		var want []core.Released
		for range 10_000 {
			ref := must(core.NewSharedRef(r.w, "mesh"))
			r.spawn(cBorrow.Of(borrowing{One: ref}))
			must(ref.Release(r.w))
			want = append(want, core.Released{Handle: ref.Handle(), Payload: "mesh"})
		}
		r.ok(r.w.Query().Despawn())
		equal(r, r.w.DrainReleased(nil), want)
		for _, end := range []func() error{r.w.Reset, r.w.Close} {
			ref := must(core.NewSharedRef(r.w, 1))
			r.ok(end())
			equal(r, r.w.DrainReleased(nil), []core.Released{{Handle: ref.Handle(), Payload: 1}})
		}
	})
}

func TestNoPayloadIsKeptUnasked(t *testing.T) {
	onWorlds(t, func(r *rig) {
		r.panics(core.ErrInvalid, func() { r.w.DrainReleased(nil) }, "Options.KeepReleased")
		payload := weak.Make(func() *[100]int {
			p := new([100]int)
			must(must(core.Intern(r.w, p)).Release(r.w))
			return p
		}())
		runtime.GC()
		identical(r, payload.Value(), nil)
	})
}

func TestAReferenceFromElsewhereIsStale(t *testing.T) {
	one := core.FieldOf[core.SharedRef[string]](cBorrow, "One")
	many := core.FieldOf[[]core.SharedRef[string]](cBorrow, "Many")
	onWorlds(t, func(r *rig) {
		w, cmd := r.w, r.w.NewCommands()
		for _, origin := range []*core.World{r.another(core.Options{}).w, w} {
			shared, unique := must(core.NewSharedRef(origin, "theirs")), must(core.NewUniqueRef(origin, "theirs", nil))
			r.ok(w.Reset())
			own := must(core.NewSharedRef(w, "ours"))
			must(core.NewUniqueRef(w, "ours", nil))
			e := r.spawn(cBorrow.Default(), cOwn.Default())
			r.refuses(core.ErrStale,
				func() error { return errOf(shared.Get(w)) },
				func() error { return errOf(unique.Get(w)) },
				func() error { return shared.Retain(w) },
				func() error { return shared.MarkChanged(w) },
				func() error { return errOf(shared.Release(w)) },
				func() error { return unique.Release(w) },
				func() error { return errOf(core.SharedRefOf[string](w, shared.Handle())) },
				func() error { return one.Set(w, e, shared) },
				func() error { return core.Append(many, w, e, own, shared) })
			for _, v := range []core.Value{cBorrow.Of(borrowing{One: shared}), cOwn.Of(owning{First: unique})} {
				r.refuses(core.ErrStale,
					func() error { return errOf(w.Spawn(v)) },
					func() error { return w.Set(e, v) },
					func() error { return w.Query().Put(v) },
					func() error { cmd.Put(e, v); return errOf(cmd.Flush()) },
					func() error { return w.Query().Parallel(func(s core.Span) { s.Commands().Spawn(v) }) })
			}
			equal(r, shared.Count(w), 0)
			equal(r, own.Count(w), 1)
		}
	})
}

func TestSharedChanges(t *testing.T) {
	onWorlds(t, func(r *rig) {
		ref := must(core.NewSharedRef(r.w, 1))
		r.ok(ref.MarkChanged(r.w))
		log := r.w.SharedChanges()
		for range 4097 {
			r.ok(ref.MarkChanged(r.w))
		}
		got, next, err := log.ReadAfter(1, nil)
		r.ok(err)
		equal(r, len(got), 4096)
		equal(r, got[0], ref.Handle())
		equal(r, next, 4097)
		equal(r, log.Oldest(), 1)
	})
}

func TestIntern(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, p := r.w, &xy{}
		ref := must(core.Intern(w, p))
		equal(r, must(core.Intern(w, p)), ref)
		equal(r, ref.Count(w), 1)
		identical(r, must(ref.Get(w)), p)
		for _, other := range []core.RefHandle{
			must(core.Intern(w, &p.X)).Handle(), must(core.Intern(w, &xy{})).Handle(), must(core.NewSharedRef(w, p)).Handle(),
		} {
			differ(r, other, ref.Handle())
		}
		equal(r, must(ref.Release(w)), true)
		differ(r, must(core.Intern(w, p)), ref)
	})
}

func TestBuiltinRefs(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, ref := r.w, core.BuiltinRef[string](1023)
		v := borrowing{ref, []core.SharedRef[string]{core.BuiltinRef[string](1)}}
		equal(r, must(cBorrow.Get(w, r.spawn(cBorrow.Of(v)))), v)
		equal(r, ref.Count(w), 0)
		equal(r, w.Inspect().References, 0)
		r.ok(w.Close())
		for _, err := range []error{errOf(ref.Get(w)), ref.Retain(w), errOf(ref.Release(w)), ref.MarkChanged(w)} {
			r.is(err, core.ErrBuiltin)
		}
		r.panics(core.ErrInvalid, func() { core.BuiltinRef[string](0) })
		r.panics(core.ErrInvalid, func() { core.BuiltinRef[string](1024) })
	})
}

func TestOnReleaseMayUseTheCallThatReleasedIt(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, cmd, owners := r.w, r.w.NewCommands(), r.w.Query(core.With(cOwn))
		owner := func(onRelease func(string)) core.Entity {
			return r.spawn(cOwn.Of(owning{First: must(core.NewUniqueRef(w, "", onRelease))}))
		}
		cmd.Despawn(owner(func(string) { cmd.Spawn(cNum.Of(1)); must(cmd.Flush()) }))
		must(cmd.Flush())
		owner(func(string) { cmd.Spawn(cNum.Of(2)) })
		r.ok(owners.Despawn())
		must(cmd.Flush())
		owner(func(string) {
			r.spawn(cOwn.Default())
			r.ok(owners.Parallel(func(s core.Span) { s.Commands().Spawn(cNum.Of(3)) }))
		})
		r.ok(owners.Parallel(func(s core.Span) { s.Commands().DespawnWhere([]bool{true}) }))
		equal(r, r.runs(), [][]int{{1, 2, 3}})

		released := releases{r: r}
		released.ref("loose")
		r.ok(w.Despawn(owner(func(string) { r.ok(w.Close()) })))
		equal(r, released.take(), "loose")
	})
}

func TestAnEmptyBatchTakesNoReference(t *testing.T) {
	onWorlds(t, func(r *rig) {
		released, shared := releases{r: r}, must(core.NewSharedRef(r.w, ""))
		unique := released.ref("a")
		values := []core.Value{cOwn.Of(owning{First: unique}), cBorrow.Of(borrowing{One: shared})}
		must(r.w.SpawnBatch(0, values...))
		r.ok(r.w.Query().Put(values...))
		equal(r, released.take(), "")
		equal(r, shared.Count(r.w), 1)
		r.ok(unique.Release(r.w))
	})
}
