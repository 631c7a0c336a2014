package table

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// Graph is a world's tables, and the record of where each entity is: Owner is its table and Index its row.
type Graph struct {
	Entities slots.Table
	Tables   []*Table // in order of creation
	Root     *Table   // the source of the edges that spawn; it never has a row
	Version  uint64   // advances when a Feed has news, or the rows are replaced

	directories directories

	bases    [baseSlots]baseEntry
	memory   budget.Allocator
	byKey    map[string]*Table // dormant tables too
	byName   map[string]*schema.Component
	reserved []*Table
	records  int  // the capacity that the open reservation gives Entities, or 0
	retired  bool // a dormant table may have a slab
	emptied  bool // Retire has run, and no Commit since
	key      []byte
	overhead int64
	viewed   viewed
	hooked   map[uint32]bool // see SetHooked

	used             []*Table // what a Feed follows
	sorted, occupied []*Table // for Occupied
	shrinks          uint64
	era              uint64 // advances when the rows are replaced
	Transients       bool   // a table has had a transient component

	// For change marks.
	Tick     uint64
	tracked  map[Topic]bool
	authors  uint64 // a bit for each Author in use
	reshaped Stamp  // no mark of MarkReshaped is later
	resumed  Stamp  // of the latest MarkAllReshaped
}

// NewGraph returns a graph with no tables.
func NewGraph(memory budget.Allocator) Graph {
	return Graph{
		Root: New(nil), memory: memory,
		byKey: map[string]*Table{}, byName: map[string]*schema.Component{}, tracked: map[Topic]bool{},
		hooked: map[uint32]bool{},
	}
}

// Table returns the table for components that are sorted by name. A new one is dormant until it is committed.
func (g *Graph) Table(components []*schema.Component) *Table {
	g.key = g.key[:0]
	for _, c := range components {
		g.key = binary.LittleEndian.AppendUint32(g.key, c.ID)
	}
	t := g.byKey[string(g.key)]
	if t == nil {
		t = New(slices.Clone(components))
		t.graph = g
		g.byKey[string(g.key)] = t
		g.addOverhead(t.ownBytes())
		for _, c := range components {
			t.watch(c)
			g.Transients = g.Transients || c.Transient
		}
	}
	return t
}

// Claim ties the names of components to them for the life of the world. If one has the name of another
// definition, in the world or in the list, it claims none and returns that component.
func (g *Graph) Claim(components ...*schema.Component) (clash *schema.Component) {
	for i, c := range components {
		rival := func(other *schema.Component) bool { return other != nil && other != c && other.Name == c.Name }
		if owner := g.byName[c.Name]; rival(owner) || owner == nil && slices.ContainsFunc(components[:i], rival) {
			return c
		}
	}
	for _, c := range components {
		g.byName[c.Name] = c
	}
	return nil
}

// ReserveRecords adds the room to issue n more handles to the open reservation, and charges for it.
func (g *Graph) ReserveRecords(n int) error {
	lack, have := n-g.Entities.Room(), cap(g.Entities.Records)
	if lack <= 0 {
		return nil
	}
	if lack > slots.Max-have {
		return fmt.Errorf("a world holds at most %d entities", slots.Max)
	}
	lack = max(lack, leastGrowth(have, slots.RecordSize))
	return g.ReserveSlots(g.memory.Account.Grow(have, have+lack, g.Entities.NextCapacity(), slots.RecordSize))
}

// ReserveSlots is ReserveRecords for a capacity, with no slack.
func (g *Graph) ReserveSlots(capacity int) (err error) {
	if lack := capacity - cap(g.Entities.Records); lack > 0 {
		if err = g.memory.Account.Charge(int64(lack) * slots.RecordSize); err == nil {
			g.records = capacity
		}
	}
	return err
}

// ShrinkRecords gives back the spare capacity of the records.
func (g *Graph) ShrinkRecords() {
	if records := g.Entities.Records; len(records) < cap(records) {
		g.memory.Account.Credit(int64(cap(records)-len(records)) * slots.RecordSize)
		g.resizeRecords(len(records))
	}
}

func (g *Graph) resizeRecords(capacity int) {
	account, old := g.memory.Account, g.Entities.Bytes()
	g.Entities.Resize(capacity, account.Tight(old))
	account.Expect(old) // which is garbage now
}

// Bytes returns what the graph has charged to its account.
func (g *Graph) Bytes() int64 {
	bytes := g.Entities.Bytes()
	for _, t := range g.byKey {
		bytes += int64(len(t.slab.Bytes()))
	}
	return bytes
}
