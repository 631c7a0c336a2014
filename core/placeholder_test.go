package core_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestPlaceholdersInEveryKindOfField(t *testing.T) {
	type family struct {
		Eldest core.Entity
		Twins  [2]core.Entity
		Others []struct {
			Age uint8
			Who core.Entity
		}
		Number uint64 // no Entity, whatever its bits
	}
	families := core.Define[family](core.Name("family"))
	onWorlds(t, func(r *rig) {
		w, es := r.w, r.numbered(40)
		given := make([]family, len(es))
		r.ok(w.Query(core.Read(cNum), core.Grain(3)).Parallel(func(s core.Span) {
			for i, e := range s.Entities() {
				a := s.Commands().Spawn(rChild.Of(edgeTo{e}))
				b := s.Slice(i, i+1).Commands().Spawn(rChild.Of(edgeTo{a}))
				v := &given[s.Offset()+i]
				*v = family{Eldest: a, Twins: [2]core.Entity{b, e}, Number: uint64(a)}
				v.Others = slices.Grow(v.Others, 2)[:2]
				v.Others[0].Who, v.Others[1].Who = b, a
				s.Commands().Put(e, families.Of(*v))
			}
		}))
		for i, e := range es {
			a := rChild.AppendHolders(nil, w, e)[0]
			b := rChild.AppendHolders(nil, w, a)[0]
			want := given[i]
			equal(r, want.Others[1].Who, want.Eldest, "the caller's slice")
			want.Eldest, want.Twins[0], want.Others[0].Who, want.Others[1].Who = a, b, b, a
			equal(r, must(families.Get(w, e)), want)
		}
	})
}

func TestAPlaceholderIsStaleOutsideItsBlock(t *testing.T) {
	onWorldsWith(t, core.Options{Workers: 1}, func(r *rig) {
		w, es, q := r.w, r.numbered(2), r.w.Query(core.With(cNum), core.Grain(1))
		var kept core.Entity
		r.ok(q.Parallel(func(s core.Span) {
			if p := s.Commands().Spawn(cTag.Default()); s.Offset() == 0 {
				kept = p
			}
			r.is(errOf(cTag.Get(w, kept)), core.ErrStale)
			if s.Offset() == 1 {
				s.Commands().Despawn(kept)
			}
		}))
		equal(r, w.Len(), 4, "after a despawn by another block")
		r.refuses(core.ErrStale, writesTo(w, kept)...)

		link, cmd := rLikes.Of(edgeTo{kept}), w.NewCommands()
		r.refuses(core.ErrStale,
			func() error { return w.Put(es[0], link) },
			func() error { cmd.Spawn(link); return errOf(cmd.Flush()) },
			func() error { return q.Parallel(func(s core.Span) { s.Commands().Spawn(); s.Commands().Spawn(link) }) })
		r.ok(q.Parallel(func(s core.Span) { s.Commands().Spawn(); s.Commands().Despawn(kept) }))
		equal(r, w.Len(), 6, "after a despawn in a later pass")
	})
}

func TestOnlyThePassEndsTheCommandsOfABlock(t *testing.T) {
	onWorldsWith(t, core.Options{Workers: 1}, func(r *rig) {
		r.spawn()
		r.ok(r.w.Query().Parallel(func(s core.Span) {
			s.Commands().Spawn()
			r.is(errOf(s.Commands().Flush()), core.ErrLocked)
			r.panics(core.ErrInvalid, s.Commands().Discard)
		}))
		equal(r, r.w.Len(), 2)
		r.panics(core.ErrInvalid, func() { r.w.NewCommands().DespawnWhere(nil) }, "Span.Commands")
	})
}

// A block can write its placeholder into a column, from where it gets into snapshots.
func TestAStoredPlaceholderOutlastsASnapshot(t *testing.T) {
	pointer := definePointer()
	to := core.FieldOf[core.Entity](pointer, "")
	// breed spawns an entity, and despawns what the placeholder of the pass before names, which must be nothing.
	breed := func(w *core.World) uint64 {
		check(w.Query(core.Write(pointer)).Parallel(func(s core.Span) {
			old := to.Read(s)[0]
			to.Mut(s)[0] = s.Commands().Spawn()
			s.Commands().Despawn(old)
		}))
		return must(w.Hash())
	}
	onDefaults(t, func(r *rig) {
		for way, take := range snapWays {
			from := r.world()
			must(from.Spawn(pointer.Default()))
			breed(from)
			back, want := take(from), breed(from)
			for _, w := range []*core.World{from, r.world()} {
				r.ok(back(w))
				got := breed(w)
				equal(r, w.Len(), 3, way)
				equal(r, got, want, way)
			}
		}
	})
}

// definePointer does so once, since a file could not tell two definitions apart when the tests run again.
var definePointer = sync.OnceValue(func() *core.Component[core.Entity] { return core.Define[core.Entity](core.Name("pointer")) })
