package store

import (
	"cmp"
	"runtime"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// cloner is the memory of Clone, which reads each entity into Go values and spawns those as a part.
type cloner struct {
	parts  []Part
	values []schema.Value
	// words holds the Go values and the elements of their slices. The collector does not scan it: a string in it is kept
	// alive by the original or the override. It is cleared before use, so that no write barrier sees an old number.
	words []uint64
}

func (c *cloner) bytes() int64 {
	return budget.BytesOf(c.parts) + budget.BytesOf(c.values) + budget.BytesOf(c.words)
}

// Clone copies e and all that cascades from it, or nothing, and settles. If e has the tag disabled and no override
// gives it, no copy has it.
func (s *Store) Clone(e uint64, overrides []schema.Value, disabled *schema.Component) (uint64, error) {
	const op = "Clone"
	if s.Find(e) == nil || s.Halted() {
		return 0, s.refuse(op, e)
	}
	if s.Locked() {
		return 0, fault.RowsLocked(op, e).Err()
	}
	clone, err := s.clone(op, e, overrides, disabled)
	runtime.KeepAlive(overrides)
	s.AfterBatch()
	s.Settle()
	return clone, err.Err()
}

func (s *Store) clone(op string, e uint64, overrides []schema.Value, omit *schema.Component) (uint64, *fault.Report) {
	if err := Validate(op, e, overrides); err != nil {
		return 0, err
	}
	for _, v := range overrides {
		if c := schema.ByID(v.ID); c.Relation != nil { // later, a handle that was never issued could pass for a copy's
			if err := s.CheckTarget(op, e, c, *c.Target(v.Data)); err != nil {
				return 0, err
			}
		}
	}
	if t, row := s.rowOf(e); !t.Tag(omit.ID).Has(row) || names(overrides, omit) {
		omit = nil
	}
	s.listCascade([]uint64{e}, true)
	if err := s.enrol(op, &s.family, s.takeDying()); err != nil {
		return 0, err
	}
	copies, err := s.Upcoming(op, len(s.family.List))
	if err != nil {
		return 0, err
	}
	if err := s.roomToClone(overrides); err != nil {
		return 0, fault.OutOfMemory(op, e, err)
	}
	for _, original := range s.family.List {
		if err := s.addCopy(op, original, overrides, omit); err != nil {
			return 0, err
		}
		overrides = nil
	}
	if err := s.SpawnParts(op, e, s.cloner.parts); err != nil {
		return 0, err
	}
	for _, x := range s.Links.Indexes { // the holders of a copy are all copies, and get the order of their originals
		x.OrderHolders(copies, func(holder uint64) uint64 { return uint64(x.Position(s.family.List[s.upcoming.Find(holder)])) })
	}
	return copies[0], nil
}

func (s *Store) rowOf(e uint64) (*table.Table, int) {
	rec := s.Find(e)
	return s.Graph.Tables[rec.Owner], int(rec.Index)
}

func names(values []schema.Value, c *schema.Component) bool {
	return slices.ContainsFunc(values, func(v schema.Value) bool { return v.ID == c.ID })
}

func isSlice(f *schema.Field) bool { return f.Kind == schema.Slice || f.Kind == schema.SharedSlice }

func wordsFor(bytes int) int { return (bytes + 7) / 8 }

// wordsToCopy bounds the words for a Go value and the elements of its slices, each of which is rounded up.
func wordsToCopy(c *schema.Component, elements int64) int {
	return c.Words() + int(elements/8) + len(c.Managed)
}

// roomToClone empties the cloner, and makes it large enough for the family, since its values must not move.
func (s *Store) roomToClone(overrides []schema.Value) (err error) {
	values, words := len(overrides), 0
	for _, v := range overrides {
		c := schema.ByID(v.ID)
		words += wordsToCopy(c, elementBytes(c, v.Data))
	}
	for _, e := range s.family.List {
		t, row := s.rowOf(e)
		values += len(t.Components) + len(t.Tags)
		for _, c := range t.Components {
			words += wordsToCopy(c, s.storedElementBytes(c, t.Member(c.ID), row, row+1))
		}
	}
	roomFor(s, &s.cloner.parts, len(s.family.List), &err)
	roomFor(s, &s.cloner.values, values, &err)
	return cmp.Or(err, s.roomForWords(words))
}

// roomForWords empties the cloner's words, and readies so many of them for take.
func (s *Store) roomForWords(words int) (err error) {
	if roomFor(s, &s.cloner.words, words+1, &err); err == nil { // a value of no size needs an address too
		clear(s.cloner.words[:words+1])
	}
	return err
}

// take returns room for so many bytes.
func (k *cloner) take(bytes int) []byte {
	at := len(k.words)
	k.words = k.words[:at+wordsFor(bytes)]
	return columns.Bytes(k.words[at : len(k.words)+1])[:bytes]
}

// add appends a zero value of a component, and returns its address.
func (k *cloner) add(c *schema.Component, flags uint32) unsafe.Pointer {
	p := unsafe.Pointer(unsafe.SliceData(k.take(int(c.Size))))
	k.values = append(k.values, schema.Value{ID: c.ID | flags, Data: p})
	return p
}

// setSlice makes the Go value of a slice field, at p, a copy of the elements.
func (k *cloner) setSlice(f *schema.Field, p unsafe.Pointer, elements []byte) {
	own := k.take(len(elements))
	copy(own, elements)
	f.SetSlice(p, own)
}

// addCopy appends the part for the copy of an entity. What the original has is Held, so that nothing comes back that
// it requires and has lost.
func (s *Store) addCopy(op string, e uint64, overrides []schema.Value, omit *schema.Component) *fault.Report {
	k, first := &s.cloner, len(s.cloner.values)
	t, row := s.rowOf(e)
	for _, c := range t.Components {
		if !names(overrides, c) {
			if err := s.addOriginal(op, e, c, t.Member(c.ID), row); err != nil {
				return err
			}
		}
	}
	for _, tag := range t.Tags {
		if tag.Has(row) && !tag.ReadOnly && tag.Component != omit && !names(overrides, tag.Component) {
			k.add(tag.Component, table.Held)
		}
	}
	for _, v := range overrides {
		var flags uint32
		if t.Has(row, v.ID) {
			flags = table.Held
		}
		k.addOverride(schema.ByID(v.ID), flags, v.Data)
	}
	k.parts = append(k.parts, Part{Batch{Values: k.values[first:]}, 1})
	return nil
}

// addOriginal appends the value in a row, with the handles of the family replaced by those of their copies.
func (s *Store) addOriginal(op string, e uint64, c *schema.Component, m *table.Member, row int) *fault.Report {
	p := s.cloner.add(c, table.Held)
	if len(c.Managed) == 0 {
		m.Read(c, row, p)
	}
	for i := 0; i < len(c.Fields) && len(c.Managed) > 0; i++ {
		f, column := &c.Fields[i], &m.Columns[i]
		switch to := unsafe.Add(p, f.Offset); {
		case !f.Kind.Managed():
			copy(unsafe.Slice((*byte)(to), f.Size), column.Bytes(row, row+1))
		case isSlice(f):
			s.cloner.setSlice(f, to, s.Cells.Bytes(*column.Cell(row)))
		case f.Kind == schema.Unique && c.Transient: // set or not, since a replay may find it otherwise
			return fault.New(fault.ErrInvalid, op, "a UniqueRef in a transient component cannot be copied, even if it is unset").At(e).In(c, i).
				Advise("override the component, or leave it out of the original and add it to the copy")
		case f.Kind == schema.Unique && *column.Cell(row) != 0:
			return fault.New(fault.ErrInvalid, op, "a UniqueRef has one owner, and cannot be copied").At(e).In(c, i).
				Advise("override the component, leave the field unset in the original, or use a SharedRef")
		default:
			s.Cells.Load(f, *column.Cell(row), to)
		}
	}
	if c.HasEntities {
		c.MapEntities(p, func(h uint64) uint64 {
			if i := s.family.Find(h); i >= 0 {
				return s.upcoming.List[i]
			}
			return h
		})
	}
	return nil
}

// addOverride appends a copy of the Go value at v. Keeping v itself would move the caller's value to the heap.
func (k *cloner) addOverride(c *schema.Component, flags uint32, v unsafe.Pointer) {
	p := k.add(c, flags)
	for i := range c.Fields {
		f := &c.Fields[i]
		switch to, from := unsafe.Add(p, f.Offset), unsafe.Add(v, f.Offset); {
		case f.Kind == schema.String:
			*(*string)(to) = *(*string)(from)
		case isSlice(f):
			k.setSlice(f, to, f.SliceBytes(from))
		default:
			copy(unsafe.Slice((*byte)(to), f.Size), unsafe.Slice((*byte)(from), f.Size))
		}
	}
}
