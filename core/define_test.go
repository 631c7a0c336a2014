package core_test

import (
	"math"
	"reflect"
	"testing"
	"unsafe"

	"github.com/stoa-ecs/stoa/core"
)

// refusesField wants Define to refuse an F wherever it is.
func refusesField[F any](r *rig) {
	r.Helper()
	type inner struct{ Deep F }
	r.panics(core.ErrInvalid, func() { core.Define[F]() }, "UniqueRef", "SharedRef")
	r.panics(core.ErrInvalid, func() { core.Define[struct{ hidden F }]() }, `field "hidden`, "UniqueRef")
	r.panics(core.ErrInvalid, func() { core.Define[struct{ Outer inner }]() }, `"Outer.Deep`)
	r.panics(core.ErrInvalid, func() { core.Define[struct{ Array [2]inner }]() }, `"Array[].Deep`)
	r.panics(core.ErrInvalid, func() { core.Define[struct{ Slice []F }]() }, `"Slice[]`)
}

func TestDefineRefusesPointers(t *testing.T) {
	r := newRig(t)
	refusesField[*int](r)
	refusesField[map[int]int](r)
	refusesField[any](r)
	refusesField[func()](r)
	refusesField[chan int](r)
	refusesField[unsafe.Pointer](r)
	refusesField[[]string](r)
	refusesField[[2]string](r)
	refusesField[[][]int](r)
	refusesField[[]core.UniqueRef[int]](r)
}

func TestBadDefinitionsPanic(t *testing.T) {
	onWorlds(t, func(r *rig) {
		live := must(core.NewSharedRef(r.w, "live"))
		for part, define := range map[string]func(){
			"empty":          func() { core.Define[xy](core.Name("")) },
			"Default":        func() { core.Define[xy](core.Default(1)) },
			"NaN":            func() { core.Define[float64](core.Default(math.NaN())) },
			"only a tag":     func() { core.Define[xy](core.Sparse()) },
			"Enum":           func() { core.Define[xy](core.Enum(1, 2)) },
			"Cascade":        func() { core.Define[xy](core.Cascade()) },
			"nil":            func() { core.Define[xy](core.Requires(nil)) },
			"mirror":         func() { core.Define[xy](core.Requires(rLikes.Mirror())) },
			"live reference": func() { core.Define[borrowing](core.Default(borrowing{One: live})) },
			`"Many"`:         func() { core.Define[borrowing](core.Default(borrowing{Many: []core.SharedRef[string]{live}})) },
			"not 0":          func() { core.DefineRelation[xy]() },
			"not 2":          func() { core.DefineRelation[struct{ A, B core.Entity }]() },
			"Transient":      func() { core.DefineRelation[edgeTo](core.Transient()) },
			"target":         func() { core.DefineRelation[edgeTo](core.Default(edgeTo{1 << 32})) },
		} {
			r.panics(core.ErrInvalid, define, part)
		}
	})
}

func TestNamesAndFields(t *testing.T) {
	r := newRig(t)
	type body struct {
		At   xy
		rest [3]xy
	}
	c := core.Define[body]()
	f32 := reflect.TypeFor[float32]()
	equal(r, c.Name(), "core_test.body")
	equal(r, cPos.Name(), "pos")
	equal(r, cTag.Fields(), nil)
	equal(r, c.Fields(), []core.FieldInfo{{Path: "At.X", Type: f32}, {Path: "At.Y", Type: f32}, {Path: "rest", Type: reflect.TypeOf(body{}.rest)}})
	equal(r, cNum.Fields(), []core.FieldInfo{{Type: reflect.TypeFor[int]()}})
}

func TestOneNameOneDefinitionInAWorld(t *testing.T) {
	twin := core.Define[xy](core.Name("pos"))
	onWorlds(t, func(r *rig) {
		e := r.spawn(cPos.Default())
		r.refuses(core.ErrInvalid,
			func() error { return errOf(r.w.Spawn(twin.Default())) },
			func() error { return r.w.Put(e, twin.Default()) })
		r.panics(core.ErrInvalid, func() { r.w.Query(core.Read(twin)) }, `"pos"`)
		other := r.another(core.Options{})
		other.refuses(core.ErrInvalid, func() error { return errOf(other.w.Spawn(twin.Default(), cPos.Default())) })
		other.spawn(twin.Default())
	})
}

func TestRequires(t *testing.T) {
	base := core.Define[int](core.Name("base"), core.Default(7), core.Requires(cFlag))
	middle := core.Define[labelled](core.Name("middle"), core.Default(labelled{Text: "m", Path: []int32{1}}), core.Requires(base))
	top := core.Define[struct{}](core.Name("top"), core.Requires(middle))
	onWorlds(t, func(r *rig) {
		w, e := r.w, r.spawn()
		tables, epoch := len(w.Inspect().Tables), w.StructureEpoch()
		r.ok(w.Add(e, top.Default()))
		equal(r, r.names(e), "base flag middle top")
		equal(r, len(w.Inspect().Tables), tables+1)
		equal(r, w.StructureEpoch(), epoch+1)
		equal(r, must(base.Get(w, e)), 7)
		equal(r, must(middle.Get(w, e)), labelled{Text: "m", Path: []int32{1}})

		equal(r, must(base.Get(w, r.spawn(top.Default(), base.Of(1)))), 1)
		had := r.spawn(base.Of(2))
		r.ok(w.Put(had, top.Default()))
		equal(r, must(base.Get(w, had)), 2)

		r.ok(w.Remove(e, middle))
		r.ok(w.Set(e, top.Default()))
		r.ok(w.Put(e, top.Default()))
		equal(r, r.names(e), "base flag top")
	})
}

func TestDefaultIsACopy(t *testing.T) {
	path := []int32{1, 2}
	c := core.Define[[]int32](core.Default(path))
	path[0] = 9
	onWorlds(t, func(r *rig) {
		must(c.Get(r.w, r.spawn(c.Default())))[1] = 9
		equal(r, must(c.Get(r.w, r.spawn(c.Default()))), []int32{1, 2})
	})
}

func TestMisuseDoesNotCompile(t *testing.T) {
	for _, pair := range [][2]any{
		{core.Field[float32]{}, core.Field[float64]{}},
		{&core.Component[int]{}, &core.Component[uint]{}},
		{&core.Relation[int]{}, &core.Relation[uint]{}},
		{&core.Resource[int]{}, &core.Resource[uint]{}},
		{core.UniqueRef[int]{}, core.UniqueRef[uint]{}},
		{core.SharedRef[int]{}, core.SharedRef[uint]{}},
		{core.SharedRef[int]{}, core.UniqueRef[int]{}},
	} {
		if reflect.TypeOf(pair[0]).ConvertibleTo(reflect.TypeOf(pair[1])) {
			t.Errorf("%T converts to %T", pair[0], pair[1])
		}
	}
	for _, v := range []any{core.Value{}, core.Term{}, core.Span{}} {
		if reflect.TypeOf(v).Comparable() {
			t.Errorf("%T is comparable", v)
		}
	}
}
