package table

import (
	"errors"
	"slices"

	"github.com/stoa-ecs/stoa/internal/schema"
)

// Flags on the ids of an edge's key.
const (
	Removed = 1 << 31 // the component is taken away, not given; set on all ids of a key or none
	Held    = 1 << 30 // what the component requires is not added, as for a sparse tag that the row has already
)

// Reasons why a key has no edge.
var (
	ErrTwice     = errors.New("the component is named twice")
	ErrReadOnly  = errors.New("a mirror follows its relation")
	ErrNameClash = errors.New("another definition has this name in this world")
)

// Edge is the cached plan of one call on the rows of one table. Its key is the call's components, in order.
type Edge struct {
	key  []uint32
	next *Edge

	Src, Dst *Table
	Touches  []Touch  // by name
	IDs      []uint32 // of Touches
	// Present and Absent say whether Src has, or lacks, any component of the key. Sparse tags are left out.
	Present, Absent bool
	// Direct says that Valid, Move and Store are the whole call, but for the sparse tags in Toggles.
	Direct bool
	// Hooked says that a hook may want a value that a row gains or loses.
	Hooked bool
	// CellsOrLink says that a component of Touches has cells or a link.
	CellsOrLink bool
	// Conditional says that a sparse tag of the key requires others, so the edge depends on the row: see Held.
	Conditional bool
	Toggles     []Touch // the sparse tags among Touches
	// BadDefault is a required component whose default is invalid, so that the call cannot succeed.
	BadDefault *schema.Component

	plan
}

// Touch is a component that a call gives to a row or takes from it.
type Touch struct {
	*schema.Component
	Value  int     // its place in the key, or -1 if it is only required
	Had    bool    // whether Src has it; false for a sparse tag
	Member *Member // in Dst, or in Src if it is taken away; nil for a sparse tag or what is absent
}

func hashStep(h, id uint32) uint32 { return (h + id) * 0x9e3779b1 }

// Edge returns the cached edge for a key, or nil. It reads only the ids. Calls come in runs, so it tries the
// edge of the last one before it hashes.
func (t *Table) Edge(key []schema.Value) *Edge {
	if e := t.last; e != nil && e.has(key) {
		return e
	}
	var h uint32
	for i := range key {
		h = hashStep(h, key[i].ID)
	}
	for e := t.edges[uint(h>>16)&uint(len(t.edges)-1)]; e != nil; e = e.next {
		if e.has(key) {
			t.last = e
			return e
		}
	}
	return nil
}

func (e *Edge) has(key []schema.Value) bool {
	if len(e.key) != len(key) {
		return false
	}
	for i, id := range e.key {
		if key[i].ID != id {
			return false
		}
	}
	return true
}

func (t *Table) link(e *Edge) {
	var h uint32
	for _, id := range e.key {
		h = hashStep(h, id)
	}
	bucket := &t.edges[uint(h>>16)&uint(len(t.edges)-1)]
	e.next, *bucket = *bucket, e
}

func (t *Table) cache(e *Edge) {
	if t.edgeCount++; 2*t.edgeCount > len(t.edges) {
		old := t.edges
		t.edges = make([]*Edge, 2*len(old))
		for _, chain := range old {
			for chain != nil {
				moved := chain
				chain = chain.next
				t.link(moved)
			}
		}
	}
	t.link(e)
}

// Edge returns the edge from src for a key, and plans it if it is new. With an error it returns the
// component at fault, unless that is a budget.Exceeded. No id of the key may be 0.
func (g *Graph) Edge(src *Table, key []schema.Value) (*Edge, *schema.Component, error) {
	if e := src.Edge(key); e != nil {
		return e, nil, nil
	}
	if err := g.memory.Account.AffordOverhead(); err != nil {
		return nil, nil, err
	}
	e := &Edge{Src: src, key: make([]uint32, len(key))}
	for i := range key {
		e.key[i] = key[i].ID
		c := schema.ByID(key[i].ID &^ (Removed | Held))
		if e.touches(c) {
			return nil, c, ErrTwice
		}
		if c.ReadOnly {
			return nil, c, ErrReadOnly
		}
		e.Touches = append(e.Touches, Touch{Component: c, Value: i, Had: src.Member(c.ID) != nil})
	}
	components := slices.Clone(src.Components)
	if e.Removes() {
		components = slices.DeleteFunc(components, e.touches)
	} else {
		e.require()
		var all []*schema.Component
		for _, touch := range e.Touches {
			if touch.Relation != nil {
				all = append(all, touch.Relation.Mirror)
			}
			all = append(all, touch.Component)
			if !touch.Had && !touch.Sparse {
				components = append(components, touch.Component)
			}
		}
		if c := g.Claim(all...); c != nil {
			return nil, c, ErrNameClash
		}
		slices.SortFunc(components, schema.ByName)
	}
	e.Dst = g.Table(components)
	e.finish()
	src.cache(e)
	g.addOverhead(e.bytes())
	return e, nil, nil
}

// Removes reports whether the edge takes its components away.
func (e *Edge) Removes() bool { return len(e.key) > 0 && e.key[0]&Removed != 0 }

// Touch returns what the edge does to a component, or nil.
func (e *Edge) Touch(c *schema.Component) *Touch {
	for i := range e.Touches {
		if e.Touches[i].Component == c {
			return &e.Touches[i]
		}
	}
	return nil
}

func (e *Edge) touches(c *schema.Component) bool { return e.Touch(c) != nil }

// require adds a touch for whatever the added components require and Src lacks.
func (e *Edge) require() {
	for i, given := range e.Touches {
		if given.Had || e.key[i]&Held != 0 {
			continue
		}
		e.Conditional = e.Conditional || given.Sparse && len(given.Requires) > 0
		for _, c := range given.Requires {
			if e.Src.Member(c.ID) == nil && !e.touches(c) {
				e.Touches = append(e.Touches, Touch{Component: c, Value: -1})
			}
		}
	}
}

func (e *Edge) finish() {
	slices.SortFunc(e.Touches, func(a, b Touch) int { return schema.ByName(a.Component, b.Component) })
	home := e.Dst
	if e.Removes() {
		home = e.Src
	}
	for i := range e.Touches {
		touch := &e.Touches[i]
		touch.Member, e.IDs = home.Member(touch.ID), append(e.IDs, touch.ID)
		if touch.CellsOrLink() {
			e.CellsOrLink = true
		}
		switch {
		case touch.Sparse:
			e.Toggles = append(e.Toggles, *touch)
		case touch.Value < 0:
			if !touch.Valid(touch.Default) {
				e.BadDefault = touch.Component
			}
		case touch.Had:
			e.Present = true
		default:
			e.Absent = true
		}
	}
	e.classify()
	e.replan()
	e.Dst.planned = append(e.Dst.planned, e)
	if e.Src != e.Dst && len(e.Src.Columns) > 0 {
		e.Src.planned = append(e.Src.planned, e)
	}
}
