// Package snapshot copies, replaces, hashes, writes and reads the state of a world.
//
// A checkpoint and a file that has been read are both an Image, and one function restores either. Hashing and
// writing share one encoder, which streams from the live world. docs/snapshots.md has the file format.
package snapshot

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/clock"
	"github.com/stoa-ecs/stoa/internal/cursors"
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

// extend returns s with one more element, which keeps the memory that it had when s was last this long.
func extend[T any](s []T) ([]T, *T) {
	s = slices.Grow(s, 1)[:len(s)+1]
	return s, &s[len(s)-1]
}

func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (c *columnImage) reset(absent bool) {
	clear(c.strings)
	*c = columnImage{absent, c.data[:0], c.sizes[:0], c.strings[:0], c.positions[:0]}
}

func valueBytes(def *schema.Component, p unsafe.Pointer) []byte {
	return unsafe.Slice((*byte)(p), def.Size)
}

func cellsOf(c *table.Column, rows int) []uint64 { return columns.View[uint64](c.Bytes(0, rows)) }

// savedTag reports whether a file has the tag's bits. Mirrors follow from the links.
func savedTag(tag *table.Tag) bool { return tag.Count > 0 && !tag.ReadOnly }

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
		var r *resourceImage
		m.resources, r = extend(m.resources)
		value := valueBytes(held.Def, held.Value)
		if held.Def.Shapes != nil {
			value = w.Packed.at(len(m.resources) - 1)
		}
		r.def, r.value = held.Def, append(r.value[:0], value...)
	}
}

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
			var saved *tagImage
			m.tags, saved = extend(m.tags)
			saved.def, saved.words = tag.Component, append(saved.words[:0], tagWords(tag, t.Len)...)
		}
	}
}

func (m *columnImage) capture(store *cells.Store, kind schema.Kind, column *table.Column, rows int) {
	if kind.Viewable() {
		m.data = append(m.data, column.Bytes(0, rows)...)
		return
	}
	for _, cell := range cellsOf(column, rows) {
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

func position(x *links.Index, holder, target uint64) uint32 {
	if target == 0 {
		return 0
	}
	return x.Position(holder)
}

// Refusal is the error for a component or resource that a snapshot cannot hold, or that does not fit the file.
type Refusal struct {
	Name, Field, Reason, Hint string
	Entity                    uint64
	Cause                     error
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s %s: %s", r.Name, r.Field, r.Reason) }

func counted(h uint64) bool { return h >= schema.BuiltinSlots }

const (
	liveReference     = "it holds a reference that is not built-in, whose payload a snapshot cannot hold"
	transientResource = "make the resource Transient, or use a BuiltinRef"
)

// packResources fills w.Packed, or returns why a resource cannot be saved.
func packResources(w World, oneNaN bool) *Refusal {
	k := packer{data: w.Packed.data[:0], oneNaN: oneNaN}
	w.Packed.ends = w.Packed.ends[:0]
	for held := range w.Resources.Saved() {
		if opaque := held.Def.Opaque; opaque != nil {
			hint := "make it Transient, or declare MarshalBinary and UnmarshalBinary on its own type"
			return &Refusal{Name: held.Def.Name, Field: opaque.Path, Reason: "the resource " + opaque.Reason, Hint: hint}
		}
		for i := range held.Def.Fields {
			if f := &held.Def.Fields[i]; slices.ContainsFunc(f.References(unsafe.Add(held.Value, f.Offset)), counted) {
				return &Refusal{Name: held.Def.Name, Field: f.Path, Reason: liveReference, Hint: transientResource}
			}
		}
		for i := range held.Def.Shapes {
			if refusal := k.field(held.Def, i, held.Value); refusal != nil {
				return refusal
			}
		}
		w.Packed.data, w.Packed.ends = k.data, append(w.Packed.ends, len(k.data))
	}
	return nil
}

// Savable returns nil if a snapshot can hold all of the world that is not transient. It fills w.Packed for Capture or
// Save, or with forHash for Hash.
func Savable(w World, forHash bool) *Refusal {
	if refusal := packResources(w, forHash); refusal != nil {
		return refusal
	}
	if w.Cells.References() == 0 {
		return nil
	}
	for _, t := range w.Graph.Tables {
		for _, c := range t.Components {
			for i := 0; i < len(c.Managed) && !c.Transient; i++ {
				f := &c.Fields[c.Managed[i]]
				if row := firstCounted(w, f, cellsOf(&t.Member(c.ID).Columns[c.Managed[i]], t.Len)); row >= 0 {
					return &Refusal{c.Name, f.Path, liveReference, "make the component Transient, or use a BuiltinRef", t.Entities[row], nil}
				}
			}
		}
	}
	return nil
}

// firstCounted returns the first row whose cell holds a reference that is not built-in, or -1.
func firstCounted(w World, f *schema.Field, column []uint64) int {
	switch f.Kind {
	case schema.Unique, schema.Shared:
		return slices.IndexFunc(column, counted)
	case schema.SharedSlice:
		return slices.IndexFunc(column, func(cell uint64) bool {
			return slices.ContainsFunc(columns.View[uint64](w.Cells.Bytes(cell)), counted)
		})
	}
	return -1
}
