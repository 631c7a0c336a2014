package core_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

type (
	squad struct {
		Ready  bool
		Rank   modelTemper
		Pair   [2]core.Entity
		Orders []order
		Aims   []float32
		Motto  string
	}
	order struct {
		Kind uint8
		At   core.Entity
	}
)

var cSquad = core.Define[squad](core.Name("squad"), core.Enum[modelTemper](1, 2), core.Default(squad{Rank: 2, Motto: "on"}), core.Requires(cTag))

func bytesOf[T any](values ...T) []byte { return columns.Bytes(values) }

func TestBatchFilledFromOutside(t *testing.T) {
	onWorlds(t, func(r *rig) {
		var b core.Batch
		b.AppendEntities(70, 80, 90)
		r.ok(errors.Join(
			b.AppendRows(1, cSquad, rChild), b.AppendRows(1, core.Disabled), b.AppendRows(1, rChild, cSquad),
			b.AppendColumn(rChild, 0, bytesOf[core.Entity](80, 80)), b.AppendColumn(cSquad, 2, bytesOf[core.Entity](90, 0, 70, 80)),
			b.AppendValue(cSquad, 3, nil), b.AppendValue(cSquad, 3, bytesOf(order{1, 90}, order{2, 70})),
		))
		r.spawn(cNum.Of(1))
		e := must(b.Spawn(r.w, ents{5}))[1:]
		equal(r, []string{r.names(e[0]), r.names(e[1])}, []string{"child squad tag", "child.Mirror core.Disabled"})
		equal(r, rChild.AppendHolders(nil, r.w, e[1]), ents{e[0], e[2]})
		equal(r, must(cSquad.Get(r.w, e[0])), squad{Rank: 2, Pair: [2]core.Entity{e[2]}, Motto: "on"})
		equal(r, must(cSquad.Get(r.w, e[2])), squad{Rank: 2, Pair: [2]core.Entity{e[0], e[1]}, Orders: []order{{1, e[2]}, {2, e[0]}}, Motto: "on"})
	})
}

// TestBatchKeepsLongColumns mixes pieces that are kept with ones that are copied, and cuts the rows across them.
func TestBatchKeepsLongColumns(t *testing.T) {
	r, want := newRig(t), make([]float32, 5000)
	for i := range want {
		want[i] = float32(i)
	}
	unaligned := append([]byte{0}, columns.Bytes(want)...)[1:]
	var b, decoded core.Batch
	for range 2 {
		b.Reset()
		for rest := unaligned; len(rest) > 0; {
			for _, n := range []int{3, 1200, 1290, 7} {
				r.ok(b.AppendColumn(cPos, 1, rest[:4*n]))
				rest = rest[4*n:]
			}
		}
		for range 5 {
			r.ok(errors.Join(b.AppendRows(999, cPos), b.AppendRows(2), b.AppendRows(1, cPos, cFlag)))
		}
	}
	r.w.Query(core.Read(cPos)) // other tests define more components with its name
	r.ok(decoded.Decode(r.w, must(b.AppendBinary(nil))))
	must(b.Spawn(r.w, nil))
	must(decoded.Spawn(r.w, nil))
	equal(r, fY.Collect(nil, r.w.Query(core.Read(cPos))), slices.Concat(want, want))
	binary.NativeEndian.PutUint32(unaligned[4*4000:], math.Float32bits(float32(math.NaN())))
	r.is(errOf(b.Spawn(r.w, nil)), core.ErrInvalid, `"pos"`, `"Y"`, "in row 4008,", "NaN")
}

func TestBatchRefusalsNameTheRow(t *testing.T) {
	r, nan := newRig(t), float32(math.NaN())
	strict := core.Define[modelTemper](core.Name("strict"), core.Enum[modelTemper](1))
	for _, c := range []struct {
		def    core.Def
		field  int
		values [][]byte
		kind   error
		parts  []string
	}{
		{cSquad, 0, [][]byte{{1}, {2}}, core.ErrInvalid, []string{"Ready", "in row 2,", "bool"}},
		{cSquad, 1, [][]byte{{3}, {1}}, core.ErrInvalid, []string{"Rank", "in row 1,", "Enum"}},
		{cSquad, 1, [][]byte{{1}}, core.ErrInvalid, []string{"Rank", "1 values for 2 rows"}},
		{cSquad, 3, [][]byte{nil, bytesOf(order{At: 4})}, core.ErrInvalid, []string{"Orders", "in row 2,", "no row"}},
		{cSquad, 4, [][]byte{bytesOf[float32](1, 2), bytesOf(nan)}, core.ErrInvalid, []string{"Aims", "in row 2,", "NaN"}},
		{rChild, 0, [][]byte{bytesOf[uint64](0), bytesOf[uint64](7)}, core.ErrInvalid, []string{"To", "in row 2,", "several rows"}},
		{rChild, 0, [][]byte{bytesOf[uint64](9), bytesOf[uint64](8)}, core.ErrCycle, []string{"To", "in row"}},
		{cOwn, 1, [][]byte{bytesOf[uint64](0), bytesOf[uint64](5000)}, core.ErrInvalid, []string{"Second", "in row 2,", "reference"}},
		{strict, 0, nil, core.ErrInvalid, []string{"in row 1,", "default"}},
	} {
		var b core.Batch
		b.AppendEntities(7, 8, 9, 7)
		r.ok(errors.Join(b.AppendRows(1), b.AppendRows(2, c.def), b.AppendRows(1)))
		for _, v := range c.values {
			r.ok(b.AppendValue(c.def, c.field, v))
		}
		before := r.state()
		r.is(errOf(b.Spawn(r.w, nil)), c.kind, append(c.parts, c.def.Name())...)
		equal(r, r.state(), before)
	}
}

func TestBatchArguments(t *testing.T) {
	r := newRig(t)
	var b core.Batch
	e := r.numbered(2)
	for _, err := range []error{
		b.AppendRows(-1), b.AppendRows(1, cPos, cPos), b.AppendColumn(cPos, 2, nil), b.AppendColumn(cPos, 0, make([]byte, 5)),
		b.AppendColumn(cLabel, 0, nil), b.AppendValue(cLabel, 1, make([]byte, 5)), b.AppendValue(cPos, 0, nil), b.Overwrite(r.w, e),
		fNum.Scatter(r.w.Query(core.Write(cNum)), []int{1}),
	} {
		r.is(err, core.ErrInvalid)
	}
	r.is(b.AppendRows(1, rChild.Mirror()), core.ErrReadOnly)
	r.is(b.Copy(r.w, e, rChild.Mirror()), core.ErrReadOnly)
	r.panics(core.ErrInvalid, func() { _ = fNum.Scatter(r.w.Query(core.Read(cNum)), nil) }, "core.Write")
	r.panics(core.ErrInvalid, func() { fNum.Collect(nil, r.w.Query()) }, "core.Read")
	equal(r, b.Len(), 0)
	r.ok(b.Copy(r.w, e))
	twice := ents{e[0], e[0]}
	r.refuses(core.ErrStale, func() error { return b.Copy(r.w, ents{e[0], 0}) }, func() error { return b.MoveOut(r.w, twice) },
		func() error { return b.Overwrite(r.w, twice) })
	equal(r, b.Len(), 2)
	r.inPass(func() {
		r.is(errOf(b.Spawn(r.w, nil)), core.ErrLocked)
		r.is(b.MoveOut(r.w, e), core.ErrLocked)
		r.ok(b.Overwrite(r.w, ents{e[1], e[0]}))
	})
	equal(r, r.runs(), [][]int{{1, 0}})
	r.ok(r.w.Query(core.Write(cNum)).Parallel(func(core.Span) { r.is(b.Copy(r.w, e), core.ErrLocked, "num") }))
	b.Reset()
	r.ok(b.AppendRows(math.MaxInt32, cLabel))
	r.is(b.AppendRows(1), core.ErrInvalid)
	r.is(errOf(b.Spawn(r.limited(1<<20), nil)), core.ErrMemoryLimit)
}

func TestMoveOutNamesWhatTiesEntities(t *testing.T) {
	r := newRig(t)
	var b core.Batch
	e := r.spawn()
	for field, v := range map[string]core.Value{
		"Pair": cSquad.Of(squad{Rank: 1, Pair: [2]core.Entity{0, e}}), "Orders": cSquad.Of(squad{Rank: 1, Orders: []order{{}, {At: e}}}), "To": rLikes.Of(edgeTo{e}),
	} {
		other := r.spawn(v, core.Disabled.Default())
		r.is(b.MoveOut(r.w, ents{e}), core.ErrInvalid, field, "entity "+other.String(), e.String()+", which leaves")
		r.is(b.MoveOut(r.w, ents{other}), core.ErrInvalid, field, "entity "+other.String(), e.String()+", which stays")
		r.ok(r.w.Despawn(other))
	}
	r.ok(b.MoveOut(r.w, ents{e}))
}

func TestMoveOutWaitsForCommands(t *testing.T) {
	r := newRig(t)
	var b core.Batch
	var start core.Checkpoint
	r.ok(r.w.Checkpoint(&start))
	first, second := r.w.NewCommands(), r.w.NewCommands()
	for _, end := range []func(){
		func() { must(first.Flush()); second.Discard() },
		func() { r.ok(r.w.Restore(&start)) }, // which leaves both with stale commands
		func() { first.Discard(); second.Discard() },
	} {
		first.Discard()
		second.Discard()
		e := r.spawn()
		first.Put(e, cPos.Default())
		first.Remove(e, cPos)
		second.Despawn(e)
		r.is(b.MoveOut(r.w, ents{e}), core.ErrLocked, "commands are waiting")
		equal(r, r.w.Alive(e), true)
		end()
		r.ok(b.MoveOut(r.w, ents{r.spawn()}))
	}
}

func TestMovedValuesAreKeptAsTheyAre(t *testing.T) {
	r := newRig(t)
	s := must(r.w.SpawnBatch(1, cPos.Default()))
	fX.Mut(s)[0] = float32(math.NaN())
	var b core.Batch
	r.ok(b.MoveOut(r.w, s.Entities()))
	r.is(errOf(b.Spawn(r.w, nil)), core.ErrInvalid, "NaN")
	e := must(b.MoveIn(r.w, nil))[0]
	equal(r, math.IsNaN(float64(must(fX.Get(r.w, e)))), true)
	r.ok(r.w.Despawn(e))
}

// mixedRows spawns entities of several tables, with something of every kind that travels but strings.
func mixedRows(w *core.World) ents {
	root := must(w.Spawn(cPos.Of(xy{1, 2}), cFlag.Default(), cBorrow.Of(borrowing{Many: []core.SharedRef[string]{core.BuiltinRef[string](3)}})))
	first := must(w.Spawn(rChild.Of(edgeTo{root}), cLabel.Of(labelled{Path: []int32{4, 5}})))
	second := must(w.Spawn(rChild.Of(edgeTo{root}), cSquad.Of(squad{Ready: true, Rank: 1, Orders: []order{{6, first}}}), core.Disabled.Default()))
	return ents{second, root, first}
}

func TestWarmMigrationAllocatesNothing(t *testing.T) {
	r := newRig(t)
	e := mixedRows(r.w)
	var out, in core.Batch
	var wire []byte
	trip := func() {
		check(out.MoveOut(r.w, e))
		wire = must(out.AppendBinary(wire[:0]))
		check(in.Decode(r.w, wire))
		e = must(in.MoveIn(r.w, e[:0]))
		check(out.Copy(r.w, e[1:2], cPos))
		check(out.Overwrite(r.w, e[1:2]))
	}
	trip()
	trip()
	equal(r, alloctest.PerRun(5, trip), 0)
}

// TestBatchOfVersion1 reads a file that never changes: mixedRows, with a text.
func TestBatchOfVersion1(t *testing.T) {
	r := newRig(t)
	var b core.Batch
	r.w.Query(core.Read(cPos)) // other tests define more components with its name
	r.ok(b.Decode(r.w, must(os.ReadFile("testdata/batch-v1.bin"))))
	e := must(b.Spawn(r.w, nil))
	equal(r, []string{r.names(e[0]), r.names(e[1])}, []string{"child core.Disabled squad tag", "borrow child.Mirror flag pos"})
	equal(r, rChild.AppendHolders(nil, r.w, e[1]), ents{e[2], e[0]})
	equal(r, must(cSquad.Get(r.w, e[0])), squad{Ready: true, Rank: 1, Orders: []order{{6, e[2]}}})
	equal(r, must(cPos.Get(r.w, e[1])), xy{1, 2})
	equal(r, must(cBorrow.Get(r.w, e[1])).Many[0] == core.BuiltinRef[string](3), true)
	equal(r, must(cLabel.Get(r.w, e[2])), labelled{Text: "é", Path: []int32{4, 5}})
}

func TestBatchAcrossSchemaChanges(t *testing.T) {
	name := core.Name(fmt.Sprintf("evolving %p", t))
	type grown struct{ B, A int16 }
	old, later, other := core.Define[struct{ A int16 }](name), core.Define[grown](name, core.Default(grown{B: 2})), core.Define[struct{ A int32 }](name)
	var b core.Batch
	check(errors.Join(b.AppendRows(1, old), b.AppendValue(old, 0, bytesOf[int16](9))))
	data, r := must(b.AppendBinary(nil)), newRig(t)
	r.is(b.Decode(r.w, data), core.ErrSchema, "definitions with this name")
	r.w.Query(core.With(later))
	r.ok(b.Decode(r.w, data))
	equal(r, must(later.Get(r.w, must(b.Spawn(r.w, nil))[0])), grown{2, 9})
	w := r.world()
	w.Query(core.With(other))
	r.is(b.Decode(w, data), core.ErrSchema, `"A"`, "int16", "int32")
}

// decodeForged gives bytes a good checksum. Whatever they are, they must be refused or make a sound world.
func decodeForged(t *testing.T, w *core.World, body []byte) {
	var b core.Batch
	if err := b.Decode(w, binary.LittleEndian.AppendUint64(slices.Clip(body), xxh3.Hash(body))); err != nil {
		if !errors.Is(err, core.ErrCorrupt) && !errors.Is(err, core.ErrSchema) || b.Len() != 0 {
			t.Fatalf("got %v and %d rows", err, b.Len())
		}
		return
	}
	check(new(core.Batch).Decode(w, must(b.AppendBinary(nil))))
	if e, err := b.Spawn(w, nil, core.ClearOutside); err == nil {
		check(b.Overwrite(w, e, core.ClearOutside))
	}
	check(errors.Join(w.Check(), w.Reset()))
}

func TestDamagedBatches(t *testing.T) {
	r, data := newRigWith(t, core.Options{MemoryLimit: 1 << 20}), must(os.ReadFile("testdata/batch-v1.bin"))
	var b core.Batch
	for at := range data {
		r.is(b.Decode(r.w, data[:at]), core.ErrCorrupt)
		decodeForged(t, r.w, data[:at])
		for _, flip := range []byte{1, 2, 0x80} {
			damaged := bytes.Clone(data)
			damaged[at] ^= flip
			r.is(b.Decode(r.w, damaged), core.ErrCorrupt)
			decodeForged(t, r.w, damaged[:len(data)-8])
		}
	}
}

func FuzzBatchDecode(f *testing.F) {
	data, w := must(os.ReadFile("testdata/batch-v1.bin")), must(core.NewWorld(core.Options{MemoryLimit: 1 << 20, Workers: 1}))
	f.Add(data[:len(data)-8])
	f.Fuzz(func(t *testing.T, body []byte) { decodeForged(t, w, body) })
}

func TestUntypedAccess(t *testing.T) {
	r := newRig(t)
	r.spawn(cPos.Of(xy{1, 2}), cLabel.Of(labelled{Text: "ab", Path: []int32{3}}))
	q := r.w.Query(core.Optional(cVel, cPos), core.With(cPos), core.Write(cLabel), core.Without(cTag))
	defs, optional := q.Reads()
	equal(r, slices.Equal(defs, []core.Def{cVel, cPos, cLabel}), true)
	equal(r, optional, []bool{true, false, false})
	for s := range q.Spans() {
		got := [][]byte{s.Bytes(cPos, 1), s.BytesAt(cPos, 0, 0), s.BytesAt(cLabel, 0, 0), s.BytesAt(cLabel, 1, 0), s.Bytes(cVel, 0), s.BytesAt(cVel, 0, 0)}
		equal(r, got, [][]byte{bytesOf[float32](2), bytesOf[float32](1), []byte("ab"), bytesOf[int32](3), nil, nil})
		r.panics(core.ErrInvalid, func() { s.Bytes(cLabel, 0) }, "BytesAt")
		r.panics(core.ErrInvalid, func() { s.Bytes(cPos, 2) }, "no field 2")
		r.panics(core.ErrInvalid, func() { s.BytesAt(cNum, 0, 0) }, "core.Read")
	}
	equal(r, core.Describe(rChild), core.DefInfo{Default: edgeTo{}, Relation: true, Layout: "To link"})
	equal(r, core.Describe(rChild.Mirror()), core.DefInfo{Default: struct{}{}, Sparse: true, Mirror: true, Layout: "sparse"})
	equal(r, core.Describe(cLabel).Layout, "Text string; Path []int32; Back []int32")
	equal(r, []core.FieldKind{rChild.Fields()[0].Kind, cLabel.Fields()[0].Kind}, []core.FieldKind{core.LinkField, core.StringField})
	clear(core.Describe(modelTextDef.Def).Default.(modelText).Path)
	equal(r, core.Describe(modelTextDef.Def).Default.(modelText).Path, []int16{1, 2})
	equal(r, must(r.w.FindDef("child")) == core.Def(rChild), true)
	r.is(errOf(r.w.FindDef("nothing")), core.ErrSchema, "nothing")
}

// BenchmarkBatchSpawn fills a batch of two components from outside and spawns it, beside a copy of the same bytes.
func BenchmarkBatchSpawn(b *testing.B) {
	const n = 1 << 20
	data, w := make([]byte, 16*n), must(core.NewWorld(core.Options{}))
	clear(data)
	b.Run("copy", func(b *testing.B) {
		for dst := bytes.Clone(data); b.Loop(); {
			copy(dst, data)
		}
	})
	b.Run("spawn", func(b *testing.B) {
		var batch core.Batch
		var entities ents
		for b.Loop() {
			batch.Reset()
			check(errors.Join(w.Reset(), batch.AppendRows(n, cPos, cVel)))
			for i := range 4 {
				check(batch.AppendColumn([]core.Def{cPos, cVel}[i/2], i%2, data[4*n*i:][:4*n]))
			}
			entities = must(batch.Spawn(w, entities[:0]))
		}
	})
}
