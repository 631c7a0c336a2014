package arrowio

import (
	"encoding/binary"
	"math"
	"reflect"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"

	"github.com/stoa-ecs/stoa/core"
)

// A frame gathers spans of a query into one record batch. While it has only one, it copies no column of fixed size.
type frame struct {
	world   *core.World
	schema  *arrow.Schema
	columns []gathered // the handles are the first
	width   int        // of a row, without the contents of strings and slices
	rows    int
}

// gathered is the values of one column.
type gathered struct {
	column
	data    []byte  // as a Go slice of values or of elements: own, or a view of the world
	own     []byte  // kept for its capacity
	offsets []int32 // of strings and slices, in elements
	absent  nulls   // its bitmap ends after the last null
}

// newFrame puts the leading columns, which the caller fills, before those of the query.
func newFrame(q *core.Query, leading ...arrow.Field) (*frame, error) {
	f := &frame{world: q.World()}
	fields, taken := leading, map[string]bool{}
	for _, field := range leading {
		taken[field.Name] = true
	}
	add := func(c column, optional bool) {
		fields, taken[c.name] = append(fields, c.arrowField(optional)), true
		f.columns, f.width = append(f.columns, gathered{column: c}), f.width+c.width()
	}
	add(handles, false)
	defs, optional := q.Reads()
	for i, def := range defs {
		for _, c := range columnsOf(def) {
			if taken[c.name] {
				return nil, c.clash()
			}
			add(c, optional[i])
		}
	}
	f.schema = arrow.NewSchema(fields, nil)
	return f, nil
}

// pass visits the rows that match, in spans of about limit bytes at most, until visit fails.
func (f *frame) pass(q *core.Query, limit int64, visit func(s core.Span, bytes int64) error) error {
	if err := f.world.Err(); err != nil {
		return err
	}
	for s := range q.Spans() {
		for run := range s.Runs() {
			for run.Len() > 0 {
				rows, bytes := f.fit(run, limit)
				if err := visit(run.Slice(0, rows), bytes); err != nil {
					return err
				}
				run = run.Slice(rows, run.Len())
			}
		}
	}
	return nil
}

// fit returns how many of the span's rows fit in limit bytes, but at least one, and their size.
func (f *frame) fit(s core.Span, limit int64) (rows int, bytes int64) {
	var varying []*column
	for i := range f.columns {
		if c := &f.columns[i].column; c.varies() && s.Has(c.def) {
			varying = append(varying, c)
		}
	}
	if varying == nil {
		rows = int(max(1, min(int64(s.Len()), limit/int64(f.width))))
		return rows, int64(rows) * int64(f.width)
	}
	for ; rows < s.Len(); rows++ {
		size := int64(f.width)
		for _, c := range varying {
			size += int64(len(s.BytesAt(c.def, c.field, rows)))
		}
		if rows > 0 && bytes+size > limit {
			break
		}
		bytes += size
	}
	return rows, bytes
}

func (f *frame) add(s core.Span) error {
	for i := range f.columns {
		if err := f.columns[i].add(s, f.rows); err != nil {
			return err
		}
	}
	f.rows += s.Len()
	return nil
}

// add appends a span's values to those of some rows.
func (c *gathered) add(s core.Span, rows int) error {
	if rows == 0 && c.varies() {
		c.offsets = append(c.offsets, 0)
	}
	switch {
	case c.def == nil:
		c.append(arrow.GetBytes(s.Entities()))
	case !s.Has(c.def):
		c.addNulls(rows, s.Len())
	case c.field == presence:
		flags := c.grow(s.Len())
		for i := range flags {
			flags[i] = 1
		}
	case c.varies():
		return c.addVarying(s)
	default:
		c.append(s.Bytes(c.def, c.field))
	}
	return nil
}

// The first span's values are a view, which is copied when more follow.
func (c *gathered) append(values []byte) {
	if len(c.data) == 0 {
		c.data = values
	} else {
		copy(c.grow(len(values)), values)
	}
}

// grow returns n more bytes, which are zero.
func (c *gathered) grow(n int) []byte {
	if len(c.own) == 0 {
		c.own = append(c.own, c.data...)
	}
	c.own = append(c.own, make([]byte, n)...)
	c.data = c.own
	return c.own[len(c.own)-n:]
}

func (c *gathered) addNulls(rows, n int) {
	c.coverRows(rows + n)
	bitutil.SetBitsTo(c.absent.valid, int64(rows), int64(n), false)
	c.absent.count += n
	if !c.varies() {
		c.grow(n * c.width())
		return
	}
	for range n {
		c.offsets = append(c.offsets, c.offsets[rows])
	}
}

// coverRows extends the bitmap with values that are not null.
func (c *gathered) coverRows(rows int) {
	for len(c.absent.valid)*8 < rows {
		c.absent.valid = binary.LittleEndian.AppendUint64(c.absent.valid, math.MaxUint64)
	}
}

func (c *gathered) addVarying(s core.Span) error {
	size := c.elementSize()
	for row := range s.Len() {
		value := s.BytesAt(c.def, c.field, row)
		end := int64(len(c.own)/size) + int64(len(value)/size)
		var err *core.Error
		if end > math.MaxInt32 {
			err = c.problem(core.ErrInvalid, "the column %q would have more than 2^31 bytes or elements in one batch", c.name)
		} else if c.Kind == core.StringField && !utf8.Valid(value) {
			err = c.problem(core.ErrInvalid, "a string of the column %q is not UTF-8, as Arrow requires", c.name)
			err.Hint = "keep such data in a []byte"
		}
		if err != nil {
			err.Entity = s.Entities()[row]
			return err
		}
		c.own, c.offsets = append(c.own, value...), append(c.offsets, int32(end))
	}
	c.data = c.own
	return nil
}

// batch returns the rows that were added. It shares the frame's memory.
func (f *frame) batch(leading ...arrow.ArrayData) arrow.RecordBatch {
	arrays := make([]arrow.Array, 0, f.schema.NumFields())
	for _, a := range leading {
		arrays = append(arrays, array.MakeFromData(a))
	}
	for i := range f.columns {
		dt := f.schema.Field(len(arrays)).Type
		arrays = append(arrays, array.MakeFromData(f.columns[i].array(f.world, dt, f.rows)))
	}
	return array.NewRecordBatch(f.schema, arrays, int64(f.rows))
}

func (c *gathered) array(w *core.World, dt arrow.DataType, rows int) arrow.ArrayData {
	if c.absent.count > 0 {
		c.coverRows(rows)
	}
	if c.def == nil || c.Kind == core.LinkField { // these are never dead
		return encode(w, reflect.TypeFor[uint64](), dt, c.data, rows, c.absent)
	} else if !c.varies() {
		return encode(w, c.Type, dt, c.data, rows, c.absent)
	}
	offsets := arrow.GetBytes(c.offsets)
	if rows == 0 {
		offsets = make([]byte, 4)
	}
	if c.Kind == core.StringField {
		return newArray(dt, rows, c.absent, [][]byte{offsets, c.data})
	}
	elements := encode(w, c.Type.Elem(), elementType(dt), c.data, len(c.data)/c.elementSize(), nulls{})
	return newArray(dt, rows, c.absent, [][]byte{offsets}, elements)
}

// reset empties the frame, whose next rows overwrite the last batch.
func (f *frame) reset() {
	f.rows = 0
	for i := range f.columns {
		c := &f.columns[i]
		*c = gathered{column: c.column, own: c.own[:0], offsets: c.offsets[:0], absent: nulls{valid: c.absent.valid[:0]}}
	}
}

// abandon empties the frame, and leaves its memory to the last batch.
func (f *frame) abandon() {
	f.rows = 0
	for i := range f.columns {
		f.columns[i] = gathered{column: f.columns[i].column}
	}
}
