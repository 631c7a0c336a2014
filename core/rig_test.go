package core_test

import (
	"errors"
	"fmt"
	"reflect"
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

// rig is a test with a world.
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
		r := (&rig{T: t}).another(opts)
		r.journal = r.w.Journal()
		r.w.Query(core.Changed(rigDefinitions...)).AppendEntities(nil) // tracking begins with a pass
		test(r)
	})
}

// onStorages is onWorldsWith for a test that needs a world that nothing observes yet.
func onStorages(t *testing.T, opts core.Options, test func(*rig)) {
	for storage, name := range []string{core.LocalStorage: "local", core.SharedStorage: "shared"} {
		t.Run(name, func(t *testing.T) { test((&rig{T: t, storage: core.Storage(storage)}).another(opts)) })
	}
}

// another returns a new world on the same kind of storage. It is checked and closed when the test ends.
func (r *rig) another(opts core.Options) *rig {
	opts.Storage = r.storage
	w, err := core.NewWorld(opts)
	if errors.Is(err, errors.ErrUnsupported) {
		r.Skip(err)
	}
	r.ok(err)
	r.Cleanup(func() {
		if err := w.Check(); err != nil && !errors.Is(err, core.ErrClosed) {
			r.Error(err)
		}
		if err := w.Close(); err != nil {
			r.Error(err)
		}
	})
	return &rig{T: r.T, w: w, storage: r.storage}
}

func (r *rig) ok(err error) {
	if err != nil {
		r.Helper()
		r.Fatal(err)
	}
}

// same takes pairs of a value and the value that it should have. An empty slice equals nil.
func (r *rig) same(pairs ...any) {
	r.Helper()
	for i := 0; i < len(pairs); i += 2 {
		got, want := reflect.ValueOf(pairs[i]), reflect.ValueOf(pairs[i+1])
		empty := got.Kind() == reflect.Slice && want.Kind() == reflect.Slice && got.Len()+want.Len() == 0
		if !empty && !reflect.DeepEqual(pairs[i], pairs[i+1]) {
			r.Fatalf("pair %d: got %.400s, want %.400s", i/2, fmt.Sprintf("%T %+[1]v", pairs[i]), fmt.Sprintf("%T %+[1]v", pairs[i+1]))
		}
	}
}

// is wants a *core.Error of a kind, whose message has all of the parts.
func (r *rig) is(err, kind error, parts ...string) {
	r.Helper()
	if _, ours := errors.AsType[*core.Error](err); !ours || !errors.Is(err, kind) {
		r.Fatalf("got %v, want %v", err, kind)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			r.Fatalf("%q lacks %q", err, part)
		}
	}
}

// refuses wants each call to give a kind of error and to change nothing.
func (r *rig) refuses(kind error, calls ...func() error) {
	r.Helper()
	before := r.state()
	for i, call := range calls {
		if err := call(); !errors.Is(err, kind) {
			r.Fatalf("call %d: got %v, want %v", i, err, kind)
		}
		if after := r.state(); after != before {
			r.Fatalf("call %d was refused, and changed the world from\n%.900s\nto\n%.900s", i, before, after)
		}
	}
	r.ok(r.w.Check())
}

func (r *rig) panics(kind error, call func(), parts ...string) {
	r.Helper()
	err, _ := raisedBy(call).(error)
	r.is(err, kind, parts...)
}

func raisedBy(call func()) (raised any) {
	defer func() { raised = recover() }()
	call()
	return nil
}

func errOf[T any](_ T, err error) error { return err }

// state describes all that a refused call must leave alone.
func (r *rig) state() string {
	var b strings.Builder
	w, s := r.w, r.w.Inspect()
	fmt.Fprintln(&b, w.StructureEpoch(), s.Entities, len(s.Tables), s.Buffers, s.Strings, s.References, w.Time(), w.FixedTime())
	if r.journal != nil {
		fmt.Fprintln(&b, r.journal.Cursor())
	}
	for _, e := range r.matches(core.Optional(core.Disabled)) {
		fmt.Fprint(&b, e, r.names(e), rLikes.AppendHolders(nil, w, e), rChild.AppendHolders(nil, w, e))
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

func (r *rig) names(e core.Entity) string {
	var names []string
	for _, def := range must(r.w.Components(e)) {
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
