package store

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/pages"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/snapshot"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file spawns snapshot.Rows, with a Part for each run. Plain fields go from column to column. The others are
// first built into Go values, from which apply takes cells and links as for any call.

// Arrival is how rows enter a store.
type Arrival struct {
	ClearOutside bool // a handle that no row has becomes 0
	Moved        bool // no hook is called, and values are not validated
}

// importer is the memory of a call that takes snapshot.Rows. Their Go values and parts are in the cloner.
type importer struct {
	rows    *snapshot.Rows
	silent  bool
	built   []builtMember // by member
	keys    []setKey      // by set
	strides []uintptr
	starts  []uint32
	strings []string // keeps those in the Go values alive
	twice   []bool   // by row: another row has its handle too
}

type builtMember struct {
	values unsafe.Pointer // of all of its rows, or its default if it needs no Go values
	stride uintptr
	next   uint32 // its rows so far
}

type setKey struct {
	edge    *table.Edge
	values  []schema.Value
	strides []uintptr
}

func (m *importer) bytes() int64 {
	return budget.BytesOf(m.built) + budget.BytesOf(m.keys) + budget.BytesOf(m.strides) + budget.BytesOf(m.starts) +
		budget.BytesOf(m.strings) + budget.BytesOf(m.twice)
}

// endImport lets go of all that leads to the caller's rows.
func (s *Store) endImport() {
	m := &s.importer
	clear(m.keys)
	clear(m.strings)
	clear(s.segments)
	m.rows, m.keys, m.strings, s.segments = nil, m.keys[:0], m.strings[:0], s.segments[:0]
	s.AfterBatch()
}

// direct reports whether a field's values are stored just as the rows have them.
func direct(f *schema.Field) bool { return f.Kind == schema.Plain && len(f.Entities) == 0 }

func hasEntities(r *snapshot.Rows) bool {
	return slices.ContainsFunc(r.Members, func(m snapshot.Member) bool { return m.HasEntities })
}

// SpawnFrom makes an entity of each row, or none, appends them to dst, and settles.
func (s *Store) SpawnFrom(op string, r *snapshot.Rows, how Arrival, dst []uint64) ([]uint64, error) {
	if err := s.Restructurable(op); err != nil {
		return dst, err
	}
	if err := r.Check(op, !how.Moved); err != nil {
		return dst, err.Err()
	}
	if r.Len == 0 {
		return dst, nil
	}
	err := s.spawnFrom(op, r, how)
	if err == nil {
		dst = pages.GrownToFill(dst, r.Len)
		for _, seg := range s.segments {
			dst = append(dst, seg.edge.Dst.Entities[seg.part.first:][:seg.hi]...)
		}
	}
	s.endImport()
	s.Settle()
	return dst, err.Err()
}

func (s *Store) spawnFrom(op string, r *snapshot.Rows, how Arrival) *fault.Report {
	r, err := s.apartFromTables(op, r)
	if err != nil {
		return err
	}
	if hasEntities(r) {
		if _, err := s.Upcoming(op, r.Len); err != nil {
			return err
		}
	}
	if err := s.build(op, r, how); err != nil {
		return err
	}
	if err := s.cutIntoParts(op, r); err != nil {
		return err
	}
	if err := s.apply(op, Add, 0, nil); err != nil {
		return s.inRow(err)
	}
	s.orderHolders(r)
	return nil
}

// inRow makes the error for a cycle name the holder's row, and not the handle that it would have had.
func (s *Store) inRow(err *fault.Report) *fault.Report {
	if err.Kind == fault.ErrCycle {
		c := s.Graph.Named(err.Component)
		err.Detail = fmt.Sprintf("in row %d, the link leads back to its holder", s.upcoming.Find(err.Entity))
		err.At(0).In(c, c.Relation.Target)
	}
	return err
}

// build makes the Go values of the members that need them. If they hold handles, s.upcoming must have the new ones.
func (s *Store) build(op string, r *snapshot.Rows, how Arrival) *fault.Report {
	m := &s.importer
	m.rows, m.silent = r, how.Moved
	if err := s.roomToBuild(r); err != nil {
		return fault.OutOfMemory(op, 0, err)
	}
	if hasEntities(r) {
		if err := s.enrol(op, &s.family, r.Entities); err != nil {
			return err
		}
		m.twice = m.twice[:len(r.Entities)]
		clear(m.twice)
		for row, h := range r.Entities {
			if found := s.family.Find(h); found != row {
				m.twice[found] = true
			}
		}
	}
	for i := range r.Members {
		member := &r.Members[i]
		built := builtMember{values: member.Default}
		if needsValues(member) {
			built = builtMember{values: unsafe.Pointer(unsafe.SliceData(s.cloner.take(member.Count * int(member.Size)))), stride: member.Size}
		}
		m.built = append(m.built, built)
		for field := range member.Fields {
			if direct(&member.Fields[field]) {
				continue
			}
			if index, reason := s.buildField(member, field, built.values, how); reason != "" {
				return r.Refuse(op, member, field, index, reason)
			}
		}
	}
	return nil
}

func needsValues(m *snapshot.Member) bool { return m.HasEntities || m.CellsOrLink() }

func (s *Store) roomToBuild(r *snapshot.Rows) (err error) {
	words, texts, text := int64(0), 0, 0
	for i := range r.Members {
		m := &r.Members[i]
		if needsValues(m) {
			words += (int64(m.Count)*int64(m.Size) + 7) / 8
		}
		for field, v := range m.Values {
			if f := &m.Fields[field]; f.Kind == schema.String {
				texts, text = texts+v.Count, text+len(v.Data)
			} else if isSlice(f) {
				words += int64(wordsFor(len(v.Data)))
			}
		}
	}
	if words > maxWords {
		return budget.Exceeded{Need: 8 * min(words, 1<<59), Used: s.Account.Taken(), Limit: s.Account.Limit}
	}
	if int64(text) > s.Account.Spare() { // the strings are made before they are charged
		err = s.Account.Borrow(int64(text))
	}
	roomFor(s, &s.importer.strings, texts, &err)
	roomFor(s, &s.importer.built, len(r.Members), &err)
	if hasEntities(r) {
		roomFor(s, &s.importer.twice, r.Len, &err)
		roomFor(s, &s.targets, r.Len, &err) // for orderHolders, which cannot fail
	}
	return cmp.Or(err, s.roomForWords(int(words)))
}

// maxWords keeps the bytes of the Go values within an int.
const maxWords = int64(^uint(0) >> 5)

// buildField writes one field of a member's Go values. It returns the first that has a handle which cannot be replaced.
func (s *Store) buildField(m *snapshot.Member, field int, values unsafe.Pointer, how Arrival) (index int, reason string) {
	f, v := &m.Fields[field], &m.Values[field]
	replace := func(h uint64) uint64 {
		if h == 0 {
			return 0
		}
		switch row := s.family.Find(h); {
		case row < 0 && !how.ClearOutside:
			reason = fmt.Sprintf("it names %s, which no row is", rowHandle(h))
		case row >= 0 && s.importer.twice[row]:
			reason = fmt.Sprintf("it names %s, which several rows are", rowHandle(h))
		case row >= 0:
			return s.upcoming.List[row]
		}
		return 0
	}
	var elements []byte
	if isSlice(f) {
		elements = s.cloner.take(len(v.Data))
		copy(elements, v.Data)
	}
	for size := f.Type.Size(); index < m.Count; index++ {
		p := unsafe.Add(values, uintptr(index)*m.Size+f.Offset)
		switch stored := unsafe.Slice((*byte)(p), size); {
		case v.Count == 0:
			copy(stored, unsafe.Slice((*byte)(unsafe.Add(m.Default, f.Offset)), size))
		case f.Kind == schema.String:
			text := string(v.At(index))
			*(*string)(p), s.importer.strings = text, append(s.importer.strings, text)
		case isSlice(f):
			n := len(v.At(index))
			stored, elements = elements[:n], elements[n:]
			f.MapEntities(stored, replace)
			f.SetSlice(p, stored)
		default:
			v.Read(f, index, stored)
			f.MapEntities(stored, replace)
		}
		if reason != "" {
			return index, reason
		}
	}
	return 0, ""
}

// rowHandle spells the handle of a row, which may be an entity's, or any number that a file has for it.
func rowHandle(h uint64) string {
	if slots.Generation(h) == 0 {
		return fmt.Sprint(h)
	}
	return fmt.Sprintf("%d (%s)", h, slots.Format(h))
}

// cutIntoParts makes s.segments the runs of the rows.
func (s *Store) cutIntoParts(op string, r *snapshot.Rows) *fault.Report {
	m, k := &s.importer, &s.cloner
	var keys, starts int
	for _, set := range r.Sets {
		keys += len(set)
	}
	for _, run := range r.Runs {
		starts += len(r.Sets[run.Set])
	}
	var cause error
	roomFor(s, &m.keys, len(r.Sets), &cause)
	roomFor(s, &m.strides, keys, &cause)
	roomFor(s, &k.values, keys, &cause)
	roomFor(s, &m.starts, starts, &cause)
	roomFor(s, &k.parts, len(r.Runs), &cause)
	roomFor(s, &s.segments, len(r.Runs), &cause)
	if cause != nil {
		return fault.OutOfMemory(op, 0, cause)
	}
	var flags uint32
	if r.Whole {
		flags = table.Held
	}
	for _, set := range r.Sets {
		first := len(k.values)
		for _, number := range set {
			k.values = append(k.values, schema.Value{ID: r.Members[number].ID | flags, Data: m.built[number].values})
			m.strides = append(m.strides, m.built[number].stride)
		}
		edge, err := s.Graph.Edge(op, 0, s.Graph.Root, k.values[first:])
		if err != nil {
			return err
		}
		m.keys = append(m.keys, setKey{edge, k.values[first:], m.strides[first:]})
	}
	for _, run := range r.Runs {
		key, first := &m.keys[run.Set], len(m.starts)
		for _, number := range r.Sets[run.Set] {
			m.starts = append(m.starts, m.built[number].next)
			m.built[number].next += run.Rows
		}
		b := Batch{Values: key.values, Strides: key.strides, imported: true, set: run.Set, starts: m.starts[first:]}
		k.parts = append(k.parts, Part{b, int(run.Rows)})
		s.segments = append(s.segments, segment{edge: key.edge, hi: int(run.Rows), part: &k.parts[len(k.parts)-1].Batch})
	}
	return nil
}

// fillImported writes the plain fields of a component that an imported part names to its rows, from lo up to hi.
func (s *Store) fillImported(b *Batch, touch *table.Touch, lo, hi int) {
	r := s.importer.rows
	m := &r.Members[r.Sets[b.set][touch.Value]]
	for i := range m.Fields {
		if m.Fields[i].Kind == schema.Plain {
			source{m, b.Values[touch.Value].Data, b.Strides[touch.Value]}.fill(i, int(b.starts[touch.Value]), &touch.Member.Columns[i], lo, hi)
		}
	}
}

// source is a member with its Go values.
type source struct {
	*snapshot.Member
	values unsafe.Pointer
	stride uintptr
}

// fill writes the values of a plain field, from one on, to rows of a column.
func (src source) fill(field, first int, column *table.Column, lo, hi int) {
	switch f, v := &src.Fields[field], &src.Values[field]; {
	case f.Size == 0:
	case v.Count == 0:
		column.Fill(lo, hi, unsafe.Add(src.Default, f.Offset))
	case direct(f):
		v.Read(f, first, column.Bytes(lo, hi))
	default:
		for row := lo; row < hi; row++ {
			column.Store(row, unsafe.Add(src.values, uintptr(first+row-lo)*src.stride+f.Offset))
		}
	}
}

// orderHolders gives the holders among the rows, which are s.upcoming by now, the order that their originals had. They
// come after any others.
func (s *Store) orderHolders(r *snapshot.Rows) {
	for number, m := range r.Members {
		if m.Relation == nil || len(m.Values[m.Relation.Target].KnownPositions()) == 0 {
			continue
		}
		positions, ranks := m.Values[m.Relation.Target].Positions, s.targets[:0]
		for _, run := range r.Runs {
			has := slices.Contains(r.Sets[run.Set], uint32(number))
			for range run.Rows {
				var rank uint64
				if has {
					rank, positions = uint64(positions[0])+1, positions[1:]
				}
				ranks = append(ranks, rank)
			}
		}
		s.Links.Ensure(m.Component).OrderHolders(s.upcoming.List, func(holder uint64) uint64 {
			if row := s.upcoming.Find(holder); row >= 0 {
				return ranks[row]
			}
			return 0
		})
	}
}
