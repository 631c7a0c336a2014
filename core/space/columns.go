package space

import (
	"cmp"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space/pairrt"
)

// Columns are copies of the fields that a kernel uses on one side, with an element for each of its seats.
type columns struct {
	fields  []pairrt.Column
	copies  []pairrt.Buffer
	query   *core.Query // the side's, with the right to the fields
	seats   []int32     // by row
	written bool

	reading func(core.Span) error
	writing func(core.Span)
}

func newColumns(side *core.Query, fields []pairrt.Column) (_ *columns, err error) {
	c := &columns{fields: fields, copies: make([]pairrt.Buffer, len(fields))}
	var terms []core.Term
	for _, f := range fields {
		if f.Write != nil {
			terms, c.written = append(terms, core.OptionalWrite(f.Def)), true
		} else if f.Def != nil {
			terms = append(terms, core.Optional(f.Def))
		}
	}
	c.reading, c.writing = c.readSpan, c.writeSpan
	c.query, err = extend(side, "the kernel uses it", terms)
	return c, err
}

// read copies the fields from the world.
func (c *columns) read(seats []int32) error {
	if len(c.fields) == 0 {
		return nil
	}
	c.seats = seats
	for i, f := range c.fields {
		c.copies[i].Resize(len(seats), f.Size)
	}
	absent, err := core.Reduce(c.query, nil, c.reading, firstError)
	return cmp.Or(err, absent)
}

func firstError(a, b error) error { return cmp.Or(a, b) }

func (c *columns) readSpan(s core.Span) error {
	for run := range s.Runs() {
		for i, f := range c.fields {
			if f.Def != nil && !run.Has(f.Def) {
				return missing(run.Entities()[0], f.Def, "the kernel uses it")
			}
			f.Read(run, &c.copies[i], c.seats[run.Offset():][:run.Len()])
		}
	}
	return nil
}

// write copies back those that the kernel may have written.
func (c *columns) write() error {
	if !c.written {
		return nil
	}
	return c.query.Parallel(c.writing)
}

func (c *columns) writeSpan(s core.Span) {
	for run := range s.Runs() {
		for i, f := range c.fields {
			if f.Write != nil {
				f.Write(run, &c.copies[i], c.seats[run.Offset():][:run.Len()])
			}
		}
	}
}
