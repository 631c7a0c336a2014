package arrowio_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/arrowio"
)

func TestRowsThatFitOnceFitAgain(t *testing.T) {
	const rows = 200_000 // two thirds of the limit
	name := filepath.Join(t.TempDir(), "rows.arrow")
	check(os.WriteFile(name, formats["file"].encode(batchOf(zeros("pos.X", rows), zeros("pos.Y", rows), zeros("extra", rows))), 0o666))
	for _, empty := range []func(*core.World) error{(*core.World).Reset, func(w *core.World) error { return w.Query().Despawn() }} {
		w := limitedWorld(t, 8<<20)
		readFile(t, w, name, Pos)
		check(empty(w))
		if got := len(readFile(t, w, name, Pos)); got != rows {
			t.Errorf("got %d rows, want %d", got, rows)
		}
		refusesCheaply(t, w, formats["lz4 file"].whole().encode(batchOf(zeros("pos.X", rows))), Pos, core.ErrMemoryLimit)
	}
}

func (f format) whole() format {
	f.rows = 1 << 30
	return f
}

func TestErrorsSayWhatToWrite(t *testing.T) {
	ids := parse("entity", i64, "[1, 2]")
	refuses(t, child, core.ErrInvalid, `it names 3, which no row is (a handle in a field is 0`, ids, parse("child.parent", i64, "[0, 3]"))
	refuses(t, child, core.ErrInvalid, `it names 4294967299 (3v1)`, ids, parse("child.parent", i64, "[0, 4294967299]"))
	refuses(t, child, core.ErrInvalid, `no column "entity"`, parse("child.parent", i64, "[0, 1]"))
	refuses(t, child, core.ErrInvalid, "write 0 for no entity", ids, parse("child.parent", i64, "[null, 1]"))
	refuses(t, tag, core.ErrInvalid, "write false", parse("tag", boolean, "[null]"))
	refuses(t, Pos, core.ErrInvalid, "stoa.optional", parse("pos.X", f32, "[null]"))
}

func TestIntegersOf128Bits(t *testing.T) {
	stream := formats["stream"].encode(batchOf(parse("pos.X", f32, "[1]"), parse("sum", i64, "[1]")))
	signed64, signed128 := []byte{1, 64, 0, 0, 0}, []byte{1, 128, 0, 0, 0}
	wantError(t, refused(t, newWorld(t), bytes.Replace(stream, signed64, signed128, 1), Pos), core.ErrSchema, `column "sum"`, "128 bits")
}

func TestMisuse(t *testing.T) {
	w := newWorld(t)
	must(w.Spawn(Pos.Default()))
	q := w.Query(core.Read(Pos))
	_, err := arrowio.Read(w, nil, Pos)
	wantError(t, err, core.ErrInvalid, "nil")
	wantError(t, arrowio.Write(nil, q), core.ErrInvalid, "nil")
	_, err = arrowio.NewRecorder(nil, q)
	wantError(t, err, core.ErrInvalid, "nil")

	closed := must(core.NewWorld(core.Options{Workers: 1}))
	late := closed.Query(core.Read(Pos))
	recorder := must(arrowio.NewRecorder(io.Discard, late))
	check(closed.Close())
	_, err = arrowio.Read(closed, bytes.NewReader(written(q)), Pos)
	for _, err := range []error{err, arrowio.Write(new(bytes.Buffer), late), recorder.Record()} {
		wantError(t, err, core.ErrClosed)
	}
}

func TestAMaskChangesNothingInAFile(t *testing.T) {
	w := newWorld(t)
	for i := range 200 {
		e := must(w.Spawn(Pos.Of(Position{X: float32(i)})))
		if i%3 == 0 {
			check(w.Add(e, sparse.Default()))
		}
		if i%7 == 0 {
			check(w.Add(e, core.Disabled.Default()))
		}
	}
	other := newWorld(t)
	file := written(w.Query(core.Read(Pos), core.Optional(sparse), core.Masked()))
	for _, e := range must(arrowio.Read(other, bytes.NewReader(file), Pos, sparse)) {
		if i := int(must(Pos.Get(other, e)).X); i%7 == 0 || other.Has(e, sparse) != (i%3 == 0) {
			t.Fatalf("row %d is there, and has the tag: %v", i, other.Has(e, sparse))
		}
	}
	if other.Len() != 171 {
		t.Errorf("got %d rows, want 171", other.Len())
	}
}
