package core_test

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// These are the types of the files in testdata, so their names and fields must stay.
type (
	snapCell struct {
		Tag    uint8
		_      [7]byte // the padding of a 64-bit CPU, which wrote the files
		Weight float64
		On     bool
		_      [7]byte
	}
	snapScalars struct {
		B      bool
		I8     int8
		I16    int16
		I32    int32
		I64    int64
		I      int
		U8     uint8
		U16    uint16
		U32    uint32
		U64    uint64
		U      uint
		P      uintptr
		F32    float32
		F64    float64
		Friend core.Entity
		Grid   [2][2]int16
		Cells  [2]snapCell
		Inner  struct{ X, Y float32 }
		None   [0]int32
		hidden int16
	}
	snapManaged struct {
		Name   string
		Path   []float32
		Cells  []snapCell
		Own    core.UniqueRef[int]
		Mesh   core.SharedRef[int]
		Meshes []core.SharedRef[int]
	}
	snapBody   struct{ X, V float64 }
	snapParent struct {
		Of   core.Entity
		Rank uint8
	}
	snapCache struct {
		Hits int32
		snapManaged
	}
	snapSettings struct {
		Gravity float64
		Seed    uint64
		Wrap    bool
		Sky     core.SharedRef[int]
		Cells   [1]snapCell
	}
)

var (
	snapNoCache = snapCache{-1, snapManaged{Name: "cold", Path: []float32{9}}}

	snapBodies  = core.Define[snapBody](core.Name("snap.Body"))
	snapPlain   = core.Define[snapScalars](core.Name("snap.Scalars"), core.AllowNaN())
	snapHeld    = core.Define[snapManaged](core.Name("snap.Managed"), core.AllowNaN())
	snapScore   = core.Define[int32](core.Name("snap.Score"))
	snapMarked  = core.Define[struct{}](core.Name("snap.Marked"))
	snapAsleep  = core.Define[struct{}](core.Name("snap.Asleep"), core.Sparse())
	snapCaches  = core.Define[snapCache](core.Name("snap.Cache"), core.Transient(), core.Default(snapNoCache))
	snapChildOf = core.DefineRelation[snapParent](core.Name("snap.ChildOf"), core.Cascade())
	snapConfig  = core.DefineResource[snapSettings](core.Name("snap.Settings"))
	snapWindow  = core.DefineResource[map[string]int](core.Name("snap.Window"), core.Transient())

	snapX, snapV = core.FieldOf[float64](snapBodies, "X"), core.FieldOf[float64](snapBodies, "V")

	snapSomeScalars = snapScalars{
		true, -8, -16, -32, math.MinInt64, -1, 8, 16, 32, math.MaxUint64, 1, 2, 0.5, math.Inf(-1), 1<<32 | 1,
		[2][2]int16{{1, 2}, {3, -4}}, [2]snapCell{{Tag: 1, Weight: 1.5, On: true}, {Tag: 2, Weight: -2.5, On: false}}, struct{ X, Y float32 }{3, 4}, [0]int32{}, 77,
	}
	snapSomeManaged = snapManaged{
		Name: "Zoë\x00\xff", Path: []float32{1, 2, 3}, Cells: []snapCell{{Tag: 7, Weight: 0.25, On: true}},
		Mesh: core.BuiltinRef[int](1023), Meshes: []core.SharedRef[int]{core.BuiltinRef[int](1), {}},
	}
	snapSomeSettings = snapSettings{-9.75, 42, true, core.BuiltinRef[int](5), [1]snapCell{{Tag: 3, Weight: 4, On: true}}}
)

// snapCast is the entities that snapPopulate leaves alive.
type snapCast struct {
	root, plain, held, bare, aged core.Entity
	children                      []core.Entity // in the order of root's list, which is not that of their rows
}

// snapPopulate gives a new world some of all that a snapshot holds.
func snapPopulate(w *core.World) (c snapCast) {
	c.root = must(w.Spawn(snapBodies.Of(snapBody{1, 2}), snapMarked.Default(), snapScore.Of(-5)))
	c.plain = must(w.Spawn(snapPlain.Of(snapSomeScalars), core.Disabled.Default()))
	c.held = must(w.Spawn(snapHeld.Of(snapSomeManaged), snapCaches.Of(snapCache{Hits: 3})))
	must(w.Spawn(snapHeld.Default(), snapCaches.Default(), snapAsleep.Default()))
	c.bare = must(w.Spawn())
	var young []core.Entity
	for i := range 5 {
		young = append(young, must(w.Spawn(snapBodies.Of(snapBody{float64(i), -1}), snapChildOf.Of(snapParent{c.root, uint8(i)}))))
	}
	passing, worn := must(w.Spawn(snapScore.Of(1))), must(w.Spawn())
	c.aged = w.AgeEntity(must(w.Spawn(snapBodies.Default())), math.MaxUint32)
	check(errors.Join(
		w.Set(young[1], snapChildOf.Default()), w.Add(young[2], snapAsleep.Default()),
		w.Despawn(passing), w.Despawn(young[0]), w.Despawn(w.AgeEntity(worn, math.MaxUint32)),
		snapConfig.Set(w, snapSomeSettings), w.Update(0.3), w.Update(0.025),
	))
	c.children = []core.Entity{young[3], young[4], young[2]}
	return c
}

// snapSimulate adds a system whose births, deaths and moves depend on all of the state, and that allocates
// nothing once it is warm.
func snapSimulate(w *core.World) *core.World {
	q := w.Query(core.Write(snapBodies), core.Without(snapAsleep))
	path := []float32{1, 2, 3, 4, 5, 6, 7}
	var holders []core.Entity
	check(w.AddSystem(core.FixedUpdate, core.System{Name: "live", Run: func(w *core.World, cmd *core.Commands) error {
		settings, err := snapConfig.Get(w)
		if err != nil {
			return err
		}
		for s := range q.Spans() {
			x, v := snapX.Mut(s), snapV.Mut(s)
			for i, e := range s.Entities() {
				v[i] += settings.Gravity
				x[i] += v[i]
				settings.Seed = settings.Seed*6364136223846793005 + uint64(e) + w.FixedTime().Tick
				switch roll := settings.Seed >> 59; {
				case roll < 4 && w.Len() < 200:
					cmd.Spawn(snapBodies.Default(), snapChildOf.Of(snapParent{Of: e}))
				case roll == 4 || roll == 5:
					cmd.Put(e, snapHeld.Of(snapManaged{Name: "ab"[:roll-3], Path: path[:roll]}))
				case roll == 6:
					cmd.Remove(e, snapHeld, snapChildOf)
				case roll == 7:
					if holders = snapChildOf.AppendHolders(holders[:0], w, e); len(holders) > 0 {
						cmd.Despawn(holders[0])
					}
				}
			}
		}
		return nil
	}}))
	return w
}

// snapLife is all that can be seen of the entities, in the order of a query, without the snapshot code.
func snapLife(w *core.World) (life []any) {
	for _, e := range w.Query(core.Optional(core.Disabled)).AppendEntities(nil) {
		body, _ := snapBodies.Get(w, e)
		plain, _ := snapPlain.Get(w, e)
		held, _ := snapHeld.Get(w, e)
		held.Path, held.Cells = append([]float32(nil), held.Path...), append([]snapCell(nil), held.Cells...)
		parent, _ := snapChildOf.Get(w, e)
		life = append(life, e, namesOf(w, e), body, plain, held, parent, snapChildOf.AppendHolders(nil, w, e))
	}
	for _, table := range w.Inspect().Tables {
		if table.Rows > 0 {
			life = append(life, table.Components, table.Rows)
		}
	}
	if settings, err := snapConfig.Get(w); err == nil {
		life = append(life, *settings)
	}
	return append(life, w.FixedTime().Tick, must(w.Hash()))
}

func snapSave(w *core.World) []byte {
	var file bytes.Buffer
	check(w.Save(&file))
	return file.Bytes()
}

func snapLoad(w *core.World, file []byte) error { return w.Load(bytes.NewReader(file)) }

func snapCheckpoint(w *core.World) *core.Checkpoint {
	c := new(core.Checkpoint)
	check(w.Checkpoint(c))
	return c
}

// snapWays are the two ways to take a state and bring it back.
var snapWays = map[string]func(from *core.World) (back func(to *core.World) error){
	"Restore": func(from *core.World) func(*core.World) error {
		c := snapCheckpoint(from)
		return func(to *core.World) error { return to.Restore(c) }
	},
	"Load": func(from *core.World) func(*core.World) error {
		file := snapSave(from)
		return func(to *core.World) error { return snapLoad(to, file) }
	},
}

// snapUnchanged returns a check that the world is still as it is now.
func snapUnchanged(t testing.TB, w *core.World) func() {
	state := func() []any {
		return append(snapLife(w), w.StructureEpoch(), w.Time(), w.FixedTime(), w.Inspect(), w.Journal().Cursor(), w.Check())
	}
	before := state()
	return func() {
		t.Helper()
		equal(t, state(), before, "the world after a refusal")
	}
}
