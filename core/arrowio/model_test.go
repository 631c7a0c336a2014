package arrowio_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/arrowio"
)

type (
	mood int8
	stop struct {
		Open bool
		At   [2]float64
		_    int16
		Who  core.Entity
	}
	scalars struct {
		B       bool
		I8      mood
		I16     int16
		I32     int32
		I64     int64
		I       int
		U8      uint8
		U16     uint16
		U32     uint32
		U64     uint64
		U       uint
		F32     float32
		F64     float64
		Nested  Position
		Nothing [0]int32
	}
	lists struct {
		Grid  [2][3]int16
		Flags [3]bool
		Pair  [2]stop
		Bytes []byte
		Stops []stop
		Name  string
		Rival core.Entity
	}
	childOf struct {
		Parent core.Entity
		Rank   uint8
	}
)

var (
	scalar = core.Define[scalars](core.Name("scalar"), core.Enum[mood](0, 1, -2))
	list   = core.Define[lists](core.Name("list"))
	label  = core.Define[string](core.Name("label"))
	child  = core.DefineRelation[childOf](core.Name("child"), core.Cascade())
	tag    = core.Define[struct{}](core.Name("tag"))
	sparse = core.Define[struct{}](core.Name("sparse"), core.Sparse())

	allDefs = []core.Def{scalar, list, label, child, tag, sparse, core.Disabled}
)

// populate spawns entities with any of allDefs, and despawns some, so that fields hold dead handles.
func populate(w *core.World, seed uint64, n int) {
	r := rand.New(rand.NewPCG(seed, 0))
	made := []core.Entity{0}
	anyone := func() core.Entity { return made[r.IntN(len(made))] }
	word := func() string { return strings.Repeat("né", r.IntN(9)) }
	newStop := func() stop {
		return stop{Open: r.IntN(2) == 0, At: [2]float64{r.Float64(), math.Inf(1)}, Who: anyone()}
	}
	for range n {
		x := r.Uint64()
		l := lists{
			Grid: [2][3]int16{{1, int16(x)}, {2: -3}}, Flags: [3]bool{x&1 == 0, true}, Pair: [2]stop{newStop(), newStop()},
			Bytes: []byte(word()), Name: word(), Rival: anyone(),
		}
		for range r.IntN(3) {
			l.Stops = append(l.Stops, newStop())
		}
		values := []core.Value{
			scalar.Of(scalars{
				B: x&2 == 0, I8: -2, I16: int16(x), I32: int32(x), I64: int64(x), I: int(x), U8: uint8(x), U16: uint16(x), U32: uint32(x),
				U64: x, U: uint(x), F32: r.Float32(), F64: r.NormFloat64(), Nested: Position{1, r.Float32()},
			}),
			list.Of(l), label.Of(word()), child.Of(childOf{anyone(), uint8(x)}), tag.Default(), sparse.Default(), core.Disabled.Default(),
		}
		made = append(made, must(w.Spawn(slices.DeleteFunc(values, func(core.Value) bool { return r.IntN(3) == 0 })...)))
	}
	for range n / 10 {
		if e := anyone(); w.Alive(e) && child.Count(w, e) == 0 {
			check(w.Despawn(e))
		}
	}
}

// describe gives the components of each entity, with each handle replaced by its place among them, from 1.
func describe(w *core.World, entities []core.Entity) []string {
	places := map[core.Entity]core.Entity{}
	for i, e := range entities {
		places[e] = core.Entity(i + 1)
	}
	rows := make([]string, len(entities))
	for i, e := range entities {
		s, _ := scalar.Get(w, e)
		name, _ := label.Get(w, e)
		c, _ := child.Get(w, e)
		l, _ := list.Get(w, e)
		c.Parent, l.Rival = places[c.Parent], places[l.Rival]
		for _, stops := range [][]stop{l.Pair[:], l.Stops} {
			for k := range stops {
				stops[k].Who = places[stops[k].Who]
			}
		}
		rows[i] = fmt.Sprintf("%v %q %v %v", s, name, c, l)
		for _, def := range allDefs {
			rows[i] += fmt.Sprint(" ", w.Has(e, def))
		}
	}
	return rows
}

func sameRows(t *testing.T, q *core.Query, src io.Reader) {
	t.Helper()
	w := newWorld(t)
	must(w.SpawnBatch(5, Pos.Default())) // so that the handles differ
	got, err := arrowio.Read(w, src, allDefs...)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(describe(q.World(), q.AppendEntities(nil)), describe(w, got)); diff != "" {
		t.Errorf("the rows differ (-written +read):\n%.3000s", diff)
	}
}

func TestWhatWasWrittenIsReadBack(t *testing.T) {
	for seed, n := range []int{0, 1, 2, 9, 70, 300, 4000} {
		w := newWorld(t)
		populate(w, uint64(seed), n)
		for _, q := range []*core.Query{w.Query(core.Optional(allDefs...)), w.Query(core.OptionalWrite(allDefs...), core.Masked())} {
			file := written(q)
			sameRows(t, q, bytes.NewReader(file))
			if n > 300 {
				break
			}
			sameRows(t, q, iotest.DataErrReader(bytes.NewReader(file)))
			sameRows(t, q, bytes.NewBuffer(append([]byte{0}, file...)[1:])) // not aligned

			var stream bytes.Buffer
			check(must(arrowio.NewRecorder(&stream, q)).Record())
			sameRows(t, q, &stream)
		}
	}
}

func TestLargeSpansAreCutIntoBatches(t *testing.T) {
	w, other := newWorld(t), newWorld(t)
	wide := core.Define[[1 << 20]uint8](core.Name("wide"))
	field := core.FieldOf[[1 << 20]uint8](wide, "")
	rows := field.Mut(must(w.SpawnBatch(20, wide.Default(), label.Of("some"))))
	for i := range rows {
		rows[i][i] = 1
	}
	for _, q := range []*core.Query{w.Query(core.Read(wide)), w.Query(core.Read(wide, label))} {
		file := written(q)
		if batches := batchesIn(file); len(batches) != 2 {
			t.Errorf("20 MiB are in %d batches, want 2", len(batches))
		}
		for i, e := range must(arrowio.Read(other, struct{ io.Reader }{bytes.NewReader(file)}, wide)) {
			if *field.In(other).Ptr(e) != rows[i] {
				t.Errorf("row %d differs", i)
			}
		}
	}
}
