package arrowio_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/google/go-cmp/cmp"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/arrowio"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

func batchesIn(file []byte) (batches []arrow.RecordBatch) {
	r := must(ipc.NewFileReader(bytes.NewReader(file)))
	for i := range r.NumRecords() {
		batches = append(batches, must(r.RecordBatchAt(i)))
	}
	return batches
}

// show lists the columns of batches, but for the handles.
func show(batches ...arrow.RecordBatch) (columns []string) {
	for _, b := range batches {
		for i, c := range b.Columns() {
			check(array.ValidateFull(c))
			if b.ColumnName(i) != "entity" {
				columns = append(columns, fmt.Sprint(b.ColumnName(i), " ", c))
			}
		}
	}
	return columns
}

func wantColumns(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the columns differ (-want +got):\n%s", diff)
	}
}

func TestTheSchemaDependsOnlyOnTheQuery(t *testing.T) {
	full := newWorld(t)
	populate(full, 1, 50)
	for _, w := range []*core.World{full, newWorld(t)} {
		q := w.Query(core.Optional(list), core.Write(label), core.Read(tag), core.With(scalar), core.Without(Pos))
		schema := must(ipc.NewFileReader(bytes.NewReader(written(q)))).Schema()
		var got []string
		for _, f := range schema.Fields() {
			got = append(got, fmt.Sprint(f.Name, " ", f.Type.Name(), " ", f.Nullable))
		}
		wantColumns(t, got, "entity uint64 false", "list.Grid fixed_size_list true", "list.Flags fixed_size_list true",
			"list.Pair fixed_size_list true", "list.Bytes list true", "list.Stops list true", "list.Name utf8 true", "list.Rival uint64 true",
			"label utf8 false", "tag bool false")
		if want := must(arrowio.Schema(full.Query(q.Terms()))); !schema.Equal(want) {
			t.Errorf("got %v, want %v", schema, want)
		}
	}
}

func TestWriteFollowsTheQuery(t *testing.T) {
	w := newWorld(t)
	n := core.Define[int8](core.Name("n"))
	var entities []core.Entity
	for i := range int8(5) {
		entities = append(entities, must(w.Spawn(n.Of(i))))
	}
	check(errors.Join(w.Add(entities[1], sparse.Default()), w.Add(entities[2], core.Disabled.Default()), w.Add(entities[4], label.Of("x"))))
	columns := func(terms ...core.Term) []string { return show(batchesIn(written(w.Query(terms...)))...) }
	wantColumns(t, columns(core.Read(n), core.Optional(sparse, label)),
		"n [4 0 1 3]", "sparse [(null) (null) true (null)]", `label ["x" (null) (null) (null)]`)
	wantColumns(t, columns(core.Read(n), core.Without(sparse), core.Masked()), "n [4 0 3]")
	wantColumns(t, columns(core.Read(n, Pos)))
	if got := must(arrowio.Read(newWorld(t), bytes.NewReader(written(w.Query())))); len(got) != 4 {
		t.Errorf("a query with no terms gave %d rows, want 4", len(got))
	}

	changed := w.Query(core.Read(n), core.Changed(n))
	written(changed)
	check(w.Set(entities[3], n.Of(9)))
	wantColumns(t, show(batchesIn(written(changed))...), "n [9]")
}

func TestInsideASystemAndAPass(t *testing.T) {
	w := newWorld(t)
	must(w.Spawn(Pos.Of(Position{1, 2})))
	q := w.Query(core.Read(Pos))
	check(w.AddSystem(core.FixedUpdate, core.System{Name: "double", Run: func(w *core.World, _ *core.Commands) error {
		for range q.Spans() {
			_, err := arrowio.Read(w, bytes.NewReader(written(q)), Pos)
			wantError(t, err, core.ErrLocked)
		}
		_, err := arrowio.Read(w, bytes.NewReader(written(q)), Pos)
		return err
	}}))
	check(w.Step(2))
	wantColumns(t, show(batchesIn(written(q))...), "pos.X [1 1 1 1]", "pos.Y [2 2 2 2]")
}

func TestReferencesHaveNoColumn(t *testing.T) {
	type model struct {
		Mesh  core.SharedRef[*int]
		Scale int8
	}
	w, other := newWorld(t), newWorld(t)
	def, bare := core.Define[model](core.Name("model")), core.Define[core.SharedRef[*int]](core.Name("bare"))
	ref := must(core.NewSharedRef(w, new(int)))
	must(w.Spawn(def.Of(model{ref, 3}), bare.Of(ref)))
	file := written(w.Query(core.Read(def, bare)))
	wantColumns(t, show(batchesIn(file)...), "model.Scale [3]", "bare [true]")
	e := must(arrowio.Read(other, bytes.NewReader(file), def, bare))[0]
	if got := must(def.Get(other, e)); got != (model{Scale: 3}) || !other.Has(e, bare) {
		t.Errorf("got %v, and bare is %v", got, other.Has(e, bare))
	}
}

// A failingWriter takes so many bytes.
type failingWriter int

var errFull = errors.New("the disk is full")

func (room *failingWriter) Write(p []byte) (int, error) {
	n := min(len(p), int(*room))
	if *room -= failingWriter(n); n < len(p) {
		return n, errFull
	}
	return n, nil
}

func TestWriteErrors(t *testing.T) {
	w := newWorld(t)
	must(w.SpawnBatch(50_000, Pos.Default()))
	q := w.Query(core.Read(Pos))
	for _, room := range []int{0, 100, 100_000, len(written(q)) - 1} {
		wantError(t, arrowio.Write(new(failingWriter(room)), q), errFull, "arrowio.Write")
	}
	e := must(w.Spawn(label.Of("\xff")))
	wantError(t, arrowio.Write(io.Discard, w.Query(core.Read(label))), core.ErrInvalid, `"label"`, "UTF-8", e.String())
	for _, name := range []string{"entity", "pos.X"} {
		q := w.Query(core.Read(Pos, core.Define[int](core.Name(name))))
		wantError(t, arrowio.Write(io.Discard, q), core.ErrSchema, name)
		for _, err := range arrowio.Batches(q) {
			wantError(t, err, core.ErrSchema, name)
		}
	}
	_, err := arrowio.NewRecorder(io.Discard, w.Query(core.Read(core.Define[int](core.Name("tick")))))
	wantError(t, err, core.ErrSchema, "tick")

	closed := must(core.NewWorld(core.Options{}))
	q = closed.Query()
	check(closed.Close())
	wantError(t, arrowio.Write(new(bytes.Buffer), q), core.ErrClosed)
	_, err = arrowio.Read(closed, new(bytes.Buffer))
	wantError(t, err, core.ErrClosed)
}

func TestBatchesAreViews(t *testing.T) {
	w := newWorld(t)
	triple := core.Define[[3]float32](core.Name("triple"))
	must(w.Spawn(Pos.Default(), triple.Default(), label.Of("first")))
	must(w.Spawn(Pos.Default(), triple.Default(), label.Of("other"), tag.Default()))
	q := w.Query(core.Write(Pos, triple), core.Read(label))
	var kept []arrow.RecordBatch
	for b, err := range arrowio.Batches(q) {
		kept = append(kept, must(b, err))
	}
	for s := range q.Spans() {
		core.FieldOf[float32](Pos, "Y").Mut(s)[0] = 7
		core.FieldOf[[3]float32](triple, "").Mut(s)[0][2] = 8
	}
	wantColumns(t, show(kept...),
		"pos.X [0]", "pos.Y [7]", "triple [[0 0 8]]", `label ["other"]`, "pos.X [0]", "pos.Y [7]", "triple [[0 0 8]]", `label ["first"]`)
	for range arrowio.Batches(q) {
		break
	}
	must(w.Spawn()) // the pass has ended
}

func TestAllocationsDoNotGrowWithRows(t *testing.T) {
	measure := func(rows int) (write, record float64) {
		w := newWorld(t)
		must(w.SpawnBatch(rows, Pos.Default(), label.Of("name")))
		must(w.SpawnBatch(rows, Pos.Default()))
		q := w.Query(core.Read(Pos))
		r := must(arrowio.NewRecorder(io.Discard, w.Query(core.Read(Pos), core.Optional(label))))
		return alloctest.PerRun(2, func() { check(arrowio.Write(io.Discard, q)) }), alloctest.PerRun(2, func() { check(r.Record()) })
	}
	write, record := measure(20_000)
	if moreWrite, moreRecord := measure(80_000); moreWrite > 1.2*write || moreRecord > 1.2*record {
		t.Errorf("with four times the rows, Write goes from %v to %v, and Record from %v to %v", write, moreWrite, record, moreRecord)
	}
}
