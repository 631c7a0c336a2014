package snapshot

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// This file fills Rows from outside a world. After an error they are as they were.

// AppendRows adds n rows with the components in r.Key.
func (r *Rows) AppendRows(n int) error {
	const op = "Batch.AppendRows"
	if !r.Fits(int64(n)) {
		return fault.New(fault.ErrInvalid, op, "%d more rows are fewer than none, or pass the limit of %d", n, slots.Max).Err()
	}
	slices.SortFunc(r.Key, schema.ByName)
	for i, c := range r.Key {
		if c.ReadOnly {
			return fault.Mirror(op, c).Advise("name the relation").Err()
		}
		if i > 0 && c.Name == r.Key[i-1].Name {
			return fault.New(fault.ErrInvalid, op, "the name is given twice").Of(c).Err()
		}
	}
	if n > 0 {
		r.Add(r.Set(r.Key), n)
	}
	return nil
}

// AppendColumn adds values of a field with a fixed size, and may keep their memory.
func (r *Rows) AppendColumn(c *schema.Component, field int, values []byte) error {
	const op = "Batch.AppendColumn"
	if err := fault.CheckField(op, c, field); err != nil {
		return err.Err()
	}
	f := &c.Fields[field]
	if !f.Kind.Viewable() {
		return fault.New(fault.ErrInvalid, op, "a %s has no fixed size", f.Type).In(c, field).Advise("use AppendValue").Err()
	}
	if len(values) == 0 {
		return nil
	}
	if f.Size == 0 || len(values)%int(f.Size) != 0 {
		return fault.New(fault.ErrInvalid, op, "%d bytes are not whole values of %s", len(values), f.Type).In(c, field).Err()
	}
	number := r.Number(c)
	r.lend(&r.Members[number].Values[field], f, values)
	return nil
}

// AppendValue adds a copy of one value of a field.
func (r *Rows) AppendValue(c *schema.Component, field int, value []byte) error {
	const op = "Batch.AppendValue"
	if err := fault.CheckField(op, c, field); err != nil {
		return err.Err()
	}
	f := &c.Fields[field]
	if f.Kind.Viewable() && len(value) != int(f.Size) || f.ElemSize > 0 && len(value)%int(f.ElemSize) != 0 {
		return fault.New(fault.ErrInvalid, op, "%d bytes are not a %s", len(value), f.Type).In(c, field).Err()
	}
	number := r.Number(c)
	r.Members[number].Values[field].Append(f, value)
	return nil
}

// WithoutLoans returns rows, to be read only, that have a copy of each loan and share all else with r.
func (r *Rows) WithoutLoans() *Rows {
	own := *r
	own.Members = slices.Clone(r.Members)
	for i := range own.Members {
		m := &own.Members[i]
		m.Values = slices.Clone(m.Values)
		for j := range m.Values {
			v := &m.Values[j]
			v.lent = slices.Clone(v.lent)
			for k := range v.lent {
				v.lent[k].data = slices.Clone(v.lent[k].data)
			}
		}
	}
	return &own
}
