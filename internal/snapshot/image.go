// Package snapshot copies, replaces, hashes, writes and reads the state of a world.
//
// A checkpoint and a file that has been read are both an Image, and one function restores either. Hashing and
// writing share one encoder, which streams from the live world. docs/snapshots.md has the file format.
//
// A report that leaves this package without the name of its call gets that from fault.Report.For.
package snapshot

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/clock"
	"github.com/stoa-ecs/stoa/internal/cursors"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/resources"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// World is the parts of a live world that a snapshot covers.
type World struct {
	Graph        *table.Graph
	Cells        *cells.Store
	Links        *links.Set
	Resources    *resources.Set
	Clock        *clock.Clock
	Account      *budget.Account
	Cursors      *cursors.Set
	Lineage      *Lineage
	Placeholders *uint64
	Packed       *Packed
	Spawns       []uint64 // that open buffers have recorded, in order; a snapshot holds those that are pending as cancelled
}

// Image is a state that shares no memory with a world, strings aside. The zero value is a new world's, and an
// image reuses its memory when it is filled again. Restoring only reads it.
type Image struct {
	Clock        clock.State
	FixedDelta   float64 // 0 if it is not known
	entities     slots.Table
	tables       []tableImage // none is empty
	links        links.Image  // of a checkpoint
	lists        []links.List // of a file, which has no mirrors, and has the positions with its columns
	resources    []resourceImage
	cursors      cursors.Image
	lineage      Lineage
	placeholders uint64

	sources []*table.Table // while it is captured

	lease  budget.Lease // from Decode until EndLoad
	leased int64
	spent  bool // restoring discards its memory
}

type tableImage struct {
	id         uint32 // that the records give for its rows
	components []*schema.Component
	entities   []uint64
	columns    []columnImage // as in the table
	tags       []tagImage
}

func (m *tableImage) eachColumn(visit func(c *schema.Component, field, column int)) {
	column := 0
	for _, c := range m.components {
		for field := range c.Fields {
			visit(c, field, column)
			column++
		}
	}
}

type columnImage struct {
	absent    bool     // the image has no values for it: it is transient, or new since the file was written
	data      []byte   // the column, or for a slice field all of the elements
	sizes     []uint64 // of each row's slice, in bytes
	strings   []string
	positions []uint32 // of each row's link in its target's list, in a file
}

type tagImage struct {
	def   *schema.Component
	words []uint64
}

type resourceImage struct {
	def    *schema.Component
	value  []byte        // its memory, or if it has pointers, its packed fields
	loaded reflect.Value // in the place of those, in a file: a pointer to the value
}

// extend lengthens a slice by one element and returns that, with the memory that it had when the slice was last this long.
func extend[S ~[]T, T any](s *S) *T {
	*s = slices.Grow(*s, 1)[:len(*s)+1]
	return &(*s)[len(*s)-1]
}

func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (c *columnImage) reset(absent bool) {
	clear(c.strings)
	*c = columnImage{absent, c.data[:0], c.sizes[:0], c.strings[:0], c.positions[:0]}
}

func valueBytes(def *schema.Component, p unsafe.Pointer) []byte {
	return unsafe.Slice((*byte)(p), def.Size)
}

func tagWords(tag *table.Tag, rows int) []uint64 { return tag.Words[:(rows+63)/64] }

// Capture makes the image a copy of a world that Savable accepts.
func (m *Image) Capture(w World) {
	m.Clock, m.FixedDelta = w.Clock.State, w.Clock.Policy.FixedDelta
	m.placeholders = *w.Placeholders
	m.entities.CopyFrom(&w.Graph.Entities)
	m.entities.Cancel(w.Spawns)
	m.lineage.copyFrom(w.Lineage)
	m.links.Capture(w.Links)
	m.sources = table.AppendOccupied(m.sources[:0], w.Graph.Tables) // in this order, most keep their IDs in a restore
	m.tables = sized(m.tables, len(m.sources))
	for i, t := range m.sources {
		m.tables[i].capture(w, t)
	}
	m.cursors.Capture(w.Cursors, m.sources, true)
	clear(m.sources)
	m.resources = m.resources[:0]
	for held := range w.Resources.Saved() {
		r := extend(&m.resources)
		value := valueBytes(held.Def, held.Value)
		if held.Def.Pointers {
			value = (*w.Packed)[len(m.resources)-1]
		}
		r.def, r.value = held.Def, append(r.value[:0], value...)
	}
}

// Captured reports whether the image is a copy of a world, and neither empty nor a file's.
func (m *Image) Captured() bool { return m.lineage.branch != 0 }

func (m *tableImage) capture(w World, t *table.Table) {
	m.id, m.components = t.ID, append(m.components[:0], t.Components...)
	m.entities = append(m.entities[:0], t.Entities[:t.Len]...)
	m.columns = sized(m.columns, len(t.Columns))
	m.eachColumn(func(c *schema.Component, field, i int) {
		m.columns[i].reset(c.Transient)
		if !c.Transient {
			m.columns[i].capture(w.Cells, c.Fields[field].Kind, &t.Columns[i], t.Len)
		}
	})
	m.tags = m.tags[:0]
	for _, tag := range t.Tags {
		if tag.Count > 0 {
			saved := extend(&m.tags)
			saved.def, saved.words = tag.Component, append(saved.words[:0], tagWords(tag, t.Len)...)
		}
	}
}

func (m *columnImage) capture(store *cells.Store, kind schema.Kind, column *table.Column, rows int) {
	if kind.Viewable() {
		m.data = append(m.data, column.Bytes(0, rows)...)
		return
	}
	for _, cell := range column.Cells(0, rows) {
		m.appendCell(store, kind, cell)
	}
}

// appendCell adds the string or slice that a cell stands for.
func (m *columnImage) appendCell(store *cells.Store, kind schema.Kind, cell uint64) {
	if kind == schema.String {
		m.strings = append(m.strings, store.String(cell))
		return
	}
	elements := store.Bytes(cell)
	m.sizes, m.data = append(m.sizes, uint64(len(elements))), append(m.data, elements...)
}

const (
	liveReference     = "it holds a reference that is not built-in, whose payload a snapshot cannot hold"
	transientResource = "make the resource Transient, or use a BuiltinRef"
)

// packResources fills w.Packed, or returns why a resource cannot be saved.
func packResources(w World, oneNaN bool) *fault.Report {
	*w.Packed = (*w.Packed)[:0]
	for held := range w.Resources.Saved() {
		packed := extend(w.Packed)
		def, k := held.Def, packer{data: (*packed)[:0], oneNaN: oneNaN}
		if def.Opaque != nil {
			hint := "make it Transient, or declare MarshalBinary and UnmarshalBinary on its own type"
			return &fault.Report{Kind: fault.ErrInvalid, Component: def.Name, Field: def.Opaque.Path, Detail: "the resource " + def.Opaque.Reason, Hint: hint}
		}
		for i := range def.Fields {
			if f := &def.Fields[i]; slices.ContainsFunc(f.References(unsafe.Add(held.Value, f.Offset)), schema.Counted) {
				return fault.New(fault.ErrInvalid, "", liveReference).In(def, i).Advise(transientResource)
			}
			if def.Pointers && k.field(def, i, held.Value) != nil {
				return k.refusal
			}
		}
		*packed = k.data
	}
	return nil
}

// Savable returns nil if a snapshot can hold all of the world that is not transient. It fills w.Packed for Capture or
// Save, or with forHash for Hash.
func Savable(w World, forHash bool) *fault.Report {
	if refusal := packResources(w, forHash); refusal != nil || w.Cells.References() == 0 {
		return refusal
	}
	for _, t := range w.Graph.Tables {
		for _, c := range t.Components {
			if c.Transient {
				continue
			}
			if field, row := w.Cells.FirstCounted(c, t, 0, t.Len); row >= 0 {
				return fault.New(fault.ErrInvalid, "", liveReference).At(t.Entities[row]).In(c, field).Advise("make the component Transient, or use a BuiltinRef")
			}
		}
	}
	return nil
}
