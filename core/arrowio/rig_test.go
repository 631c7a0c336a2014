package arrowio_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/arrowio"
)

var (
	i64, f32, f64 = arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64
	text, boolean = arrow.BinaryTypes.String, arrow.FixedWidthTypes.Boolean
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newWorld(tb testing.TB) *core.World { return limitedWorld(tb, 0) }

func limitedWorld(tb testing.TB, limit int64) *core.World {
	w := must(core.NewWorld(core.Options{Workers: 1, MemoryLimit: limit}))
	tb.Cleanup(func() {
		if err := errors.Join(w.Check(), w.Close()); err != nil {
			tb.Error(err)
		}
	})
	return w
}

// A col is a column of a file that a test makes.
type col struct {
	arrow.Field
	values arrow.Array
}

func parse(name string, dt arrow.DataType, json string) col {
	a, _, err := array.FromJSON(memory.DefaultAllocator, dt, strings.NewReader(json))
	check(err)
	return col{arrow.Field{Name: name, Type: dt, Nullable: true}, a}
}

func (c col) optional() col {
	c.Metadata = arrow.MetadataFrom(map[string]string{"stoa.optional": "true"})
	return c
}

func batchOf(cols ...col) arrow.RecordBatch {
	var fields []arrow.Field
	var arrays []arrow.Array
	for _, c := range cols {
		fields, arrays = append(fields, c.Field), append(arrays, c.values)
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, -1)
}

// A format is one way to write a table.
type format struct {
	stream  bool
	rows    int64 // in a batch
	options []ipc.Option
}

var formats = map[string]format{
	"file":        {false, 1 << 30, nil},
	"stream":      {true, 1, nil},
	"lz4 file":    {false, 2, []ipc.Option{ipc.WithLZ4()}},
	"zstd stream": {true, 1 << 30, []ipc.Option{ipc.WithZstd()}},
}

func (f format) encode(b arrow.RecordBatch) []byte {
	var out bytes.Buffer
	var w interface {
		io.Closer
		Write(arrow.RecordBatch) error
	}
	if options := append([]ipc.Option{ipc.WithSchema(b.Schema())}, f.options...); f.stream {
		w = ipc.NewWriter(&out, options...)
	} else {
		w = must(ipc.NewFileWriter(&out, options...))
	}
	if b.NumCols() > 0 && b.Column(0).DataType().ID() == arrow.LIST_VIEW {
		f.rows = b.NumRows() // arrow-go fails to write a slice of one
	}
	for lo := int64(0); lo < b.NumRows(); lo += f.rows {
		check(w.Write(b.NewSlice(lo, min(lo+f.rows, b.NumRows()))))
	}
	check(w.Close())
	return out.Bytes()
}

func written(q *core.Query) []byte {
	var out bytes.Buffer
	check(arrowio.Write(&out, q))
	return out.Bytes()
}

// wantError checks the kind of an error and some of its words.
func wantError(tb testing.TB, err, kind error, words ...string) {
	tb.Helper()
	if !errors.Is(err, kind) {
		tb.Errorf("got the error %v, want one that is %q", err, kind)
		return
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			tb.Errorf("got the error %v, want %q in it", err, word)
		}
	}
}

// refused returns the error of a Read, which must have left the world as it was.
func refused(tb testing.TB, w *core.World, file []byte, defs ...core.Def) error {
	tb.Helper()
	before := must(w.Hash())
	got, err := arrowio.Read(w, bytes.NewReader(file), defs...)
	if after := must(w.Hash()); got != nil || after != before {
		tb.Errorf("got %d entities and the error %v, and the hash went from %x to %x", len(got), err, before, after)
	}
	return err
}
