package snapshot

import (
	"io"
	"maps"
	"math"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/clock"
	"github.com/stoa-ecs/stoa/internal/cursors"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Encoder hashes and writes worlds that Savable accepts. The zero value is ready, and reuses its memory.
type Encoder struct {
	w      World
	file   *frameWriter // nil while hashing
	hasher *xxh3.Hasher

	buffer     []byte // not yet emitted
	scratch    []byte
	retired    []uint64
	tags       []*table.Tag
	tables     []*table.Table // that have rows, in order
	entities   slots.Table    // the world's, with pending handles cancelled
	cursors    cursors.Image
	components []*schema.Component
	numbers    map[*schema.Component]uint32 // places in components
}

// Hash returns the hash of the bytes that a file's frames would hold, but with one NaN for all and with no clock
// except the tick and its length.
func (e *Encoder) Hash(w World) (uint64, *fault.Report) {
	if err := littleEndian(); err != nil {
		return 0, err
	}
	if e.hasher == nil {
		e.hasher = xxh3.New()
	}
	e.hasher.Reset()
	e.encode(w, nil)
	return e.hasher.Sum64(), nil
}

// Save writes a file.
func (e *Encoder) Save(w World, dst io.Writer) *fault.Report {
	if err := littleEndian(); err != nil {
		return err
	}
	file := &frameWriter{dst: dst}
	e.encode(w, file)
	file.frame(nil)
	return file.err
}

// WithoutRows returns w with no entities, tables or cursors, to be saved.
func (w World) WithoutRows() World {
	w.Graph, w.Cursors, w.Placeholders, w.Spawns = new(table.Graph), new(cursors.Set), new(uint64), nil
	return w
}

// seconds lists a clock's times in the order of the file.
func seconds(c *clock.State) [6]*float64 {
	return [...]*float64{&c.Delta, &c.Elapsed, &c.Clamped, &c.Overstep, &c.Due, &c.DroppedSeconds}
}

func (e *Encoder) encode(w World, file *frameWriter) {
	e.w, e.file, e.buffer = w, file, e.buffer[:0]
	// The writer may make a pass or discard commands, so what those change is copied before it is first called.
	e.tables = w.Graph.Occupied()
	e.cursors.Capture(w.Cursors, e.tables, e.file != nil)
	entities := &w.Graph.Entities
	if len(w.Spawns) > 0 {
		e.entities.CopyFrom(entities)
		e.entities.Cancel(w.Spawns)
		entities = &e.entities
	}
	e.u64(w.Clock.Tick)
	if file != nil {
		file.header()
		e.u64(w.Clock.DroppedUpdates)
		for _, time := range seconds(&w.Clock.State) {
			e.u64(math.Float64bits(*time))
		}
	}
	e.u64(math.Float64bits(w.Clock.Policy.FixedDelta))
	if file != nil { // they name no entity, so worlds that differ only in them hash alike
		e.u64(*w.Placeholders)
	}
	e.schema()
	e.count(entities.FreeCount())
	for h := range entities.FreeHandles() {
		e.u64(h)
	}
	e.retired = entities.AppendRetired(e.retired[:0])
	e.count(len(e.retired))
	e.bytes(columns.Bytes(e.retired))
	e.count(len(e.tables))
	for _, t := range e.tables {
		e.table(t)
	}
	e.resources()
	e.cursorList()
	e.flush()
	e.file = nil
}

func (e *Encoder) schema() {
	if e.numbers == nil {
		e.numbers = map[*schema.Component]uint32{}
	}
	clear(e.numbers)
	for _, t := range e.tables {
		for _, c := range t.Components {
			e.numbers[c] = 0
		}
		for _, tag := range e.savedTags(t) {
			e.numbers[tag.Component] = 0
		}
	}
	e.components = slices.AppendSeq(e.components[:0], maps.Keys(e.numbers))
	slices.SortFunc(e.components, schema.ByName)
	e.count(len(e.components))
	for i, c := range e.components {
		e.numbers[c] = uint32(i)
		e.definition(c)
	}
}

func savedFields(c *schema.Component) []schema.Field {
	if c.Transient {
		return nil
	}
	return c.Fields
}

// savedTags returns the tags whose bits a file has, until the next call. Mirrors follow from the links.
func (e *Encoder) savedTags(t *table.Table) []*table.Tag {
	e.tags = slices.DeleteFunc(append(e.tags[:0], t.Tags...), func(tag *table.Tag) bool { return tag.Count == 0 || tag.ReadOnly })
	return e.tags
}

func (e *Encoder) definition(c *schema.Component) {
	e.text(c.Name)
	fields := savedFields(c)
	e.count(len(fields))
	for i := range fields {
		e.text(fields[i].Path)
		e.text(fieldType(&fields[i]))
	}
}

func (e *Encoder) table(t *table.Table) {
	e.count(len(t.Components))
	for _, c := range t.Components {
		e.u32(e.numbers[c])
	}
	e.count(t.Len)
	e.bytes(columns.Bytes(t.Entities[:t.Len]))
	for _, c := range t.Components {
		for field := range savedFields(c) {
			e.column(t, c, field)
		}
	}
	tags := e.savedTags(t)
	e.count(len(tags))
	for _, tag := range tags {
		e.u32(e.numbers[tag.Component])
		e.bytes(columns.Bytes(tagWords(tag, t.Len)))
	}
}

func (e *Encoder) column(t *table.Table, c *schema.Component, field int) {
	f, column, store := &c.Fields[field], &t.Member(c.ID).Columns[field], e.w.Cells
	switch f.Kind {
	case schema.String:
		for _, cell := range column.Cells(0, t.Len) {
			e.text(store.String(cell))
		}
	case schema.Slice, schema.SharedSlice:
		for _, cell := range column.Cells(0, t.Len) {
			e.u64(uint64(len(store.Bytes(cell))))
		}
		for _, cell := range column.Cells(0, t.Len) {
			e.elements(f, store.Bytes(cell))
		}
	default:
		e.elements(f, column.Bytes(0, t.Len))
	}
	if f.Kind == schema.Link {
		x := e.w.Links.Find(c)
		for row, target := range column.Cells(0, t.Len) {
			e.u32(x.PositionOf(t.Entities[row], target))
		}
	}
}

func (e *Encoder) resources() {
	e.count(len(*e.w.Packed))
	done := 0
	for held := range e.w.Resources.Saved() {
		e.definition(held.Def)
		if done++; held.Def.Pointers {
			e.bytes((*e.w.Packed)[done-1])
			continue
		}
		for i := range held.Def.Fields {
			f := &held.Def.Fields[i]
			e.elements(f, valueBytes(held.Def, held.Value)[f.Offset:][:f.Size])
		}
	}
}

// elements encodes values of a field a frame at a time, so that each is still in the cache when it is emitted.
func (e *Encoder) elements(f *schema.Field, data []byte) {
	for len(data) > 0 {
		size := f.ElementSize()
		part := data[:min(len(data), max(maxFrame/size, 1)*size)]
		data = data[len(part):]
		if oneNaN := e.file == nil; needsTidying(f, part, oneNaN) {
			e.scratch = sized(e.scratch, len(part))
			tidy(e.scratch, f, part, oneNaN)
			part = e.scratch
		}
		e.bytes(part)
	}
}

func (e *Encoder) count(n int) { e.u32(uint32(n)) }

func (e *Encoder) u32(v uint32) {
	e.room(4)
	e.buffer = le.AppendUint32(e.buffer, v)
}

func (e *Encoder) u64(v uint64) {
	e.room(8)
	e.buffer = le.AppendUint64(e.buffer, v)
}

func (e *Encoder) text(s string) {
	e.u64(uint64(len(s)))
	for len(s) > 0 {
		n := min(len(s), maxFrame)
		e.room(n)
		e.buffer, s = append(e.buffer, s[:n]...), s[n:]
	}
}

// bytes emits what is long without copying it.
func (e *Encoder) bytes(b []byte) {
	for len(b) >= maxFrame/4 {
		n := min(len(b), maxFrame)
		e.flush()
		e.emit(b[:n])
		b = b[n:]
	}
	e.room(len(b))
	e.buffer = append(e.buffer, b...)
}

func (e *Encoder) room(n int) {
	if len(e.buffer)+n > maxFrame {
		e.flush()
	}
}

func (e *Encoder) flush() {
	if len(e.buffer) > 0 {
		e.emit(e.buffer)
		e.buffer = e.buffer[:0]
	}
}

func (e *Encoder) emit(payload []byte) {
	if e.file != nil {
		e.file.frame(payload)
	} else {
		_, _ = e.hasher.Write(payload) // a hash takes any bytes
	}
}
