package arrowio_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/arrowio"
)

var sampleDefs = []core.Def{list, label, child, tag}

// samples returns a file of Write's, and one with other types in each format. All have sampleDefs.
func samples(tb testing.TB) [][]byte {
	w := newWorld(tb)
	populate(w, 3, 4)
	files := [][]byte{written(w.Query(core.Optional(sampleDefs...), core.Optional(core.Disabled)))}
	b := batchOf(
		parse("entity", i64, "[1, 2]"), parse("child.Parent", f64, "[0, 1]"), parse("tag", boolean, "[true, null]").optional(),
		parse("label", dictionary(text), `["a", "b"]`), parse("list.Name", arrow.BinaryTypes.StringView, `["", "longer than twelve bytes"]`),
		parse("list.Bytes", arrow.LargeListOf(&arrow.Decimal128Type{Precision: 3}), "[[1], []]"),
	)
	for _, name := range []string{"stream", "lz4 file", "zstd stream"} {
		files = append(files, formats[name].encode(b))
	}
	return files
}

// allocated returns the bytes that a function takes from Go's heap.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// survive reads what may be damaged into an empty world, and empties that again. Damage to a value need not show.
func survive(tb testing.TB, w *core.World, file []byte) {
	got, err := arrowio.Read(w, bytes.NewReader(file), sampleDefs...)
	if e, ok := errors.AsType[*core.Error](err); err != nil && (!ok || e.Kind == nil || got != nil) || w.Len() != len(got) {
		tb.Fatalf("got %d entities of %d, and the error %v", len(got), w.Len(), err)
	}
	check(w.Check())
	check(w.Query(core.Optional(core.Disabled)).Despawn())
}

func FuzzRead(f *testing.F) {
	for _, file := range samples(f) {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) { survive(t, limitedWorld(t, 16<<20), file) })
}

func TestDamageToAnyByte(t *testing.T) {
	w, step := newWorld(t), 1
	if testing.Short() {
		step = 13
	}
	for _, file := range samples(t) {
		if got, err := arrowio.Read(newWorld(t), bytes.NewReader(file), sampleDefs...); err != nil || len(got) < 2 {
			t.Fatalf("the whole file gives %d entities and the error %v", len(got), err)
		}
		for i := 0; i < len(file); i += step {
			flip := [...]byte{0x7f, 0x80, 0x04}[i%3]
			file[i] ^= flip
			if bytes := allocated(func() { survive(t, w, file) }); bytes > 64<<20 { // lz4 has blocks of up to 8 MiB
				t.Fatalf("with byte %d of %d damaged, Read took %d bytes", i, len(file), bytes)
			}
			file[i] ^= flip
		}
	}
}

func TestCutFiles(t *testing.T) {
	w, file := newWorld(t), samples(t)[0]
	for size := range len(file) {
		wantError(t, refused(t, w, file[:size], sampleDefs...), core.ErrCorrupt)
	}
	stream, ends := record(t)
	for size := range ends[0] {
		wantError(t, refused(t, w, stream[:size], Pos), core.ErrCorrupt)
	}
	wantError(t, refused(t, w, append(stream, stream...), Pos), core.ErrCorrupt, "follow the end")
	wantError(t, refused(t, w, []byte("PAR1 and so on"), Pos), core.ErrCorrupt, "no Arrow", "PAR1")
}

// refusesCheaply checks that a Read fails before it takes much memory.
func refusesCheaply(t *testing.T, w *core.World, file []byte, def core.Def, kind error) {
	t.Helper()
	if bytes := allocated(func() { wantError(t, refused(t, w, file, def), kind) }); bytes > 2<<20 {
		t.Errorf("Read took %d bytes for a file of %d", bytes, len(file))
	}
}

func zeros(name string, rows int) col {
	data := array.NewData(f32, rows, []*memory.Buffer{nil, memory.NewBufferBytes(make([]byte, 4*rows))}, nil, 0, 0)
	return col{arrow.Field{Name: name, Type: f32}, array.MakeFromData(data)}
}

func TestMemoryLimit(t *testing.T) {
	const limit = 8 << 20
	w := limitedWorld(t, limit)
	wide := v[struct {
		X    float32
		Rest [1 << 10]float32
	}]()
	for _, f := range []format{{false, 1 << 30, formats["lz4 file"].options}, {true, 1 << 16, formats["zstd stream"].options}} {
		refusesCheaply(t, w, f.encode(batchOf(zeros("pos.X", 1<<20))), Pos, core.ErrMemoryLimit)
		refusesCheaply(t, w, f.encode(batchOf(zeros("v.X", 1<<12))), wide, core.ErrMemoryLimit)
		long := array.NewData(arrow.FixedSizeListOf(1<<22, f32), 1, []*memory.Buffer{nil}, []arrow.ArrayData{zeros("", 1<<22).values.Data()}, 0, 0)
		refusesCheaply(t, w, f.encode(batchOf(col{arrow.Field{Name: "v", Type: long.DataType()}, array.MakeFromData(long)})), v[[]float32](), core.ErrMemoryLimit)
	}
	word := parse("label", text, `["`+strings.Repeat("x", 1<<16)+`"]`)
	indices := parse("", arrow.PrimitiveTypes.Int8, "["+strings.Repeat("0, ", 999)+"0]")
	repeated := col{arrow.Field{Name: "label", Type: dictionary(text)}, array.NewDictionaryArray(dictionary(text), indices.values, word.values)}
	refusesCheaply(t, w, formats["file"].encode(batchOf(repeated)), label, core.ErrMemoryLimit)

	_, err := arrowio.Read(w, endless{}, Pos)
	wantError(t, err, core.ErrMemoryLimit)
	if got, err := arrowio.Read(w, bytes.NewReader(formats["zstd stream"].encode(batchOf(zeros("pos.X", 200_000)))), Pos); len(got) != 200_000 {
		t.Errorf("rows that take two thirds of the limit give %d entities and the error %v", len(got), err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestLiesAboutSizes(t *testing.T) {
	w := newWorld(t)
	replace := func(file []byte, old, new uint64) []byte {
		return bytes.ReplaceAll(file, binary.LittleEndian.AppendUint64(nil, old), binary.LittleEndian.AppendUint64(nil, new))
	}
	const rows = 12345
	for _, f := range formats {
		f.rows = rows
		file := f.encode(batchOf(zeros("pos.X", rows)))
		refusesCheaply(t, w, replace(file, 4*rows, 1<<28), Pos, core.ErrCorrupt)
		refusesCheaply(t, w, replace(file, rows, 1<<24), Pos, core.ErrCorrupt)
		refusesCheaply(t, w, replace(file, rows, rows+100), Pos, core.ErrCorrupt)

		padded := f.encode(batchOf(zeros("v", rows), zeros("padding", rows)))
		refusesCheaply(t, w, replace(padded, rows, 50*rows), v[float64](), core.ErrCorrupt)

		f.rows = 1 << 24
		nothing := col{arrow.Field{Name: "pos.X", Type: arrow.Null, Nullable: true}, array.NewNull(1 << 24)}
		refusesCheaply(t, w, f.encode(batchOf(nothing.optional())), Pos, core.ErrCorrupt)
		refusesCheaply(t, w, f.encode(array.NewRecordBatch(arrow.NewSchema(nil, nil), nil, 1<<24)), Pos, core.ErrCorrupt)
	}
}
