package core_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

type (
	xy       struct{ X, Y float32 }
	labelled struct {
		Text       string
		Path, Back []int32
	}
	owning struct {
		First, Second core.UniqueRef[string]
	}
	borrowing struct {
		One  core.SharedRef[string]
		Many []core.SharedRef[string]
	}
	edgeTo struct{ To core.Entity }
	ents   = []core.Entity
)

// The definitions that the tests of the rules share.
var (
	cPos, cVel     = core.Define[xy](core.Name("pos")), core.Define[xy](core.Name("vel"))
	cNum           = core.Define[int](core.Name("num"))
	cTag           = core.Define[struct{}](core.Name("tag"))
	cFlag          = core.Define[struct{}](core.Name("flag"), core.Sparse())
	cLabel         = core.Define[labelled](core.Name("label"))
	cOwn           = core.Define[owning](core.Name("own"))
	cBorrow        = core.Define[borrowing](core.Name("borrow"))
	rLikes         = core.DefineRelation[edgeTo](core.Name("likes"))
	rChild         = core.DefineRelation[edgeTo](core.Name("child"), core.Cascade())
	fX, fY         = core.FieldOf[float32](cPos, "X"), core.FieldOf[float32](cPos, "Y")
	fVX            = core.FieldOf[float32](cVel, "X")
	fNum           = core.FieldOf[int](cNum, "")
	fText, fPath   = core.FieldOf[string](cLabel, "Text"), core.FieldOf[[]int32](cLabel, "Path")
	fLikes         = core.FieldOf[core.Entity](rLikes, "To")
	rigDefinitions = []core.Def{cPos, cVel, cNum, cTag, cFlag, cLabel, cOwn, cBorrow, rLikes, rChild}
)

// rig is a test with a world. Its assertions are in assert_test.go.
type rig struct {
	*testing.T
	w       *core.World
	storage core.Storage
	journal *core.Log[core.Change] // nil unless the world is observed
}

// onWorlds runs a test on each kind of storage, and on a world with a journal and change tracking, where
// writes take other paths.
func onWorlds(t *testing.T, test func(*rig)) { onWorldsWith(t, core.Options{Workers: 2}, test) }

func onWorldsWith(t *testing.T, opts core.Options, test func(*rig)) {
	onStorages(t, opts, test)
	t.Run("observed", func(t *testing.T) {
		r := newRigWith(t, opts)
		r.journal = r.w.Journal()
		r.w.Query(core.Changed(rigDefinitions...)).AppendEntities(nil) // tracking begins with a pass
		test(r)
	})
}

// onStorages is onWorldsWith for a test that needs a world that nothing observes yet.
func onStorages(t *testing.T, opts core.Options, test func(*rig)) {
	for storage, name := range []string{core.LocalStorage: "local", core.SharedStorage: "shared"} {
		opts.Storage = core.Storage(storage)
		t.Run(name, func(t *testing.T) { test(newRigWith(t, opts)) })
	}
}

func onDefaults(t *testing.T, test func(*rig)) { onStorages(t, core.Options{}, test) }

func newRig(t *testing.T) *rig { return newRigWith(t, core.Options{}) }

// newRigWith makes a world, which is checked and closed when the test ends.
func newRigWith(t *testing.T, opts core.Options) *rig {
	w, err := core.NewWorld(opts)
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	}
	r := &rig{T: t, w: w, storage: opts.Storage}
	r.ok(err)
	t.Cleanup(func() {
		if err := w.Check(); err != nil && !errors.Is(err, core.ErrClosed) {
			t.Error(err)
		}
		r.ok(w.Close())
	})
	return r
}

// another returns a rig with a new world on the same kind of storage.
func (r *rig) another(opts core.Options) *rig {
	opts.Storage = r.storage
	return newRigWith(r.T, opts)
}

// world and limited are another for a test that needs only the world. Its journal is short.
func (r *rig) world() *core.World { return r.limited(0) }

func (r *rig) limited(bytes int64) *core.World {
	return r.another(core.Options{MemoryLimit: bytes, Workers: 2, JournalCapacity: 64}).w
}

// state describes all that a refused call must leave alone.
func (r *rig) state() string {
	var b strings.Builder
	w, s := r.w, r.w.Inspect()
	fmt.Fprintln(&b, w.StructureEpoch(), s.Entities, len(s.Tables), s.Buffers, s.Strings, s.References, w.Time(), w.FixedTime())
	if r.journal != nil {
		fmt.Fprintln(&b, r.journal.Cursor())
	}
	for _, e := range r.matches(core.Optional(core.Disabled)) {
		fmt.Fprint(&b, e, namesOf(w, e), rLikes.AppendHolders(nil, w, e), rChild.AppendHolders(nil, w, e))
		fmt.Fprintln(&b, valueOr(w, e, cPos), valueOr(w, e, cVel), valueOr(w, e, cNum), valueOr(w, e, cLabel), valueOr(w, e, cOwn), valueOr(w, e, cBorrow))
	}
	return b.String()
}

func valueOr[T any](w *core.World, e core.Entity, c *core.Component[T]) any {
	if !w.Has(e, c) {
		return nil
	}
	return must(c.Get(w, e))
}

func (r *rig) spawn(values ...core.Value) core.Entity { return must(r.w.Spawn(values...)) }

// numbered spawns n entities whose cNum counts from 0.
func (r *rig) numbered(n int, values ...core.Value) ents {
	s := must(r.w.SpawnBatch(n, append(values, cNum.Default())...))
	for i, nums := 0, fNum.Mut(s); i < n; i++ {
		nums[i] = i
	}
	return append(ents(nil), s.Entities()...)
}

func (r *rig) matches(terms ...core.Term) ents { return r.w.Query(terms...).AppendEntities(nil) }

// runs returns cNum in each span of a pass.
func (r *rig) runs(terms ...core.Term) (runs [][]int) {
	for s := range r.w.Query(core.Read(cNum), core.And(terms...)).Spans() {
		runs = append(runs, append([]int{}, fNum.Read(s)...))
	}
	return runs
}

func (r *rig) names(e core.Entity) string { return namesOf(r.w, e) }

func namesOf(w *core.World, e core.Entity) string {
	var names []string
	for _, def := range must(w.Components(e)) {
		names = append(names, def.Name())
	}
	return strings.Join(names, " ")
}

// inPass calls f during a sequential pass over a world that is not empty.
func (r *rig) inPass(f func()) {
	for range r.w.Query().Spans() {
		f()
		return
	}
	r.Fatal("the pass is empty")
}

// sized returns full, or a twentieth of it under -short.
func sized(full int) int {
	if testing.Short() {
		return full / 20
	}
	return full
}
