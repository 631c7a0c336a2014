package store

import (
	"errors"
	"slices"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/snapshot"
)

// This file fills snapshot.Rows from outside a world. After an error they are as they were.

// AppendRows adds n rows with the components in r.Key.
func AppendRows(r *snapshot.Rows, n int) error {
	const op = "Batch.AppendRows"
	if !r.Fits(int64(n)) {
		return fault.New(fault.ErrInvalid, op, "%d more rows are fewer than none, or pass the limit of %d", n, slots.Max).Err()
	}
	slices.SortFunc(r.Key, schema.ByName)
	for i, c := range r.Key {
		if c.ReadOnly {
			return mirrorInRows(op, c).Err()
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
func AppendColumn(r *snapshot.Rows, c *schema.Component, field int, values []byte) error {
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
	r.Members[number].Values[field].Lend(f, values)
	return nil
}

// AppendValue adds a copy of one value of a field.
func AppendValue(r *snapshot.Rows, c *schema.Component, field int, value []byte) error {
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

// EncodeRows appends the bytes of r.
func EncodeRows(r *snapshot.Rows, dst []byte) ([]byte, error) {
	const op = "Batch.AppendBinary"
	dst, err := r.Encode(dst)
	if refusal, ok := errors.AsType[*snapshot.Refusal](err); ok {
		return dst, refused(fault.ErrInvalid, op, refusal).Err()
	}
	return dst, snapshotError(op, err)
}

// DecodeRows makes r what EncodeRows wrote, with the definitions that a file would have in this store. After an error
// r is empty.
func (s *Store) DecodeRows(r *snapshot.Rows, data []byte) error {
	s.MustBeMade()
	s.Readers.Lock() // for the names that are claimed
	defer s.Readers.Unlock()
	return snapshotError("Batch.Decode", r.Decode(s.parts(), data))
}
