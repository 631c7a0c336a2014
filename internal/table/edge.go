package table

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// Flags on the ids of an edge's key.
const (
	Removed = 1 << 31 // the component is taken away, not given; such ids come last in a key
	Held    = 1 << 30 // what the component requires is not added, as for a sparse tag that the row has already
)

// Edge is the cached plan of one call on the rows of one table. Its key is the call's components, in order.
type Edge struct {
	key  []uint32
	next *Edge

	Src, Dst *Table
	Touches  []Touch  // what it gives, by name
	Losses   []Touch  // what it takes away, by name
	IDs      []uint32 // of Touches
	// Present says that Src has a component that the key gives, and Absent that it lacks any of the key. Sparse tags
	// are left out.
	Present, Absent bool
	// Direct says that Valid, Move and Store are the whole call, but for the sparse tags in Toggles.
	Direct bool
	// OnlyLink is a relation that the call gives, if its link is all that keeps the edge from being direct.
	OnlyLink *Touch
	// Hooked says that a hook may want a value that a row gains or loses.
	Hooked bool
	// CellsOrLink says that a component of Touches or Losses has cells or a link.
	CellsOrLink bool
	// Conditional says that a sparse tag of the key requires others, so the edge depends on the row: see Held.
	Conditional bool
	Toggles     []Touch // the sparse tags among Touches and Losses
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

// HadIn reports whether a row had the component before the call. Its sparse tags must be as they were.
func (touch *Touch) HadIn(t *Table, row int) bool {
	return touch.Had || touch.Sparse && t.Tag(touch.ID).Has(row)
}

// Having returns how many of the rows from lo up to hi HadIn holds for.
func (touch *Touch) Having(t *Table, lo, hi int) int {
	if touch.Had {
		return hi - lo
	}
	return t.Tag(touch.ID).CountIn(lo, hi)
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

// Edge returns the edge from src for a key, and plans it if it is new. No id of the key may be 0. An error names the
// call and the entity.
func (g *Graph) Edge(op string, entity uint64, src *Table, key []schema.Value) (*Edge, *fault.Report) {
	if e := src.Edge(key); e != nil {
		return e, nil
	}
	if err := g.memory.Account.AffordOverhead(); err != nil {
		return nil, fault.OutOfMemory(op, entity, err)
	}
	e := &Edge{Src: src, key: make([]uint32, len(key))}
	for i := range key {
		e.key[i] = key[i].ID
		c := schema.ByID(key[i].ID &^ (Removed | Held))
		if e.touches(c) {
			return nil, fault.New(fault.ErrInvalid, op, "the component is named twice").At(entity).Of(c)
		}
		if c.ReadOnly {
			return nil, fault.Mirror(op, c).At(entity).Advise("remove or retarget the holders' links")
		}
		list := &e.Touches
		if key[i].ID&Removed != 0 {
			list = &e.Losses
		}
		*list = append(*list, Touch{Component: c, Value: i, Had: src.Member(c.ID) != nil})
	}
	components := slices.DeleteFunc(slices.Clone(src.Components), e.loses)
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
		return nil, fault.NameClash(op, c).At(entity)
	}
	slices.SortFunc(components, schema.ByName)
	e.Dst = g.Table(components)
	e.finish()
	src.cache(e)
	g.addOverhead(e.bytes())
	return e, nil
}

// Touch returns how the edge gives a component, or nil.
func (e *Edge) Touch(c *schema.Component) *Touch {
	for i := range e.Touches {
		if e.Touches[i].Component == c {
			return &e.Touches[i]
		}
	}
	return nil
}

func (e *Edge) loses(c *schema.Component) bool {
	return slices.ContainsFunc(e.Losses, func(t Touch) bool { return t.Component == c })
}

func (e *Edge) touches(c *schema.Component) bool { return e.Touch(c) != nil || e.loses(c) }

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
	byName := func(a, b Touch) int { return schema.ByName(a.Component, b.Component) }
	slices.SortFunc(e.Touches, byName)
	slices.SortFunc(e.Losses, byName)
	for i := range e.Losses {
		loss := &e.Losses[i]
		loss.Member, e.CellsOrLink = e.Src.Member(loss.ID), e.CellsOrLink || loss.CellsOrLink()
		if loss.Sparse {
			e.Toggles = append(e.Toggles, *loss)
		} else if !loss.Had {
			e.Absent = true
		}
	}
	for i := range e.Touches {
		touch := &e.Touches[i]
		touch.Member, e.IDs = e.Dst.Member(touch.ID), append(e.IDs, touch.ID)
		e.CellsOrLink = e.CellsOrLink || touch.CellsOrLink()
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

// SetHooked says whether hooks want the values of a component that rows gain, or with Removed in the id, that rows
// lose. No edge that does so is direct, so the fast paths never have to ask.
func (g *Graph) SetHooked(id uint32, on bool) {
	if on {
		g.hooked[id] = true
	} else {
		delete(g.hooked, id)
	}
	for _, t := range g.byKey {
		for _, e := range t.planned {
			e.classify()
		}
	}
}

// classify sets Hooked, Direct and OnlyLink.
func (e *Edge) classify() {
	hooked := e.Dst.graph.hooked
	e.Hooked = slices.ContainsFunc(e.Touches, func(t Touch) bool { return !t.Had && hooked[t.ID] }) ||
		slices.ContainsFunc(e.Losses, func(t Touch) bool { return (t.Had || t.Sparse) && hooked[t.ID|Removed] })
	regular := !e.Conditional && !e.Hooked && e.BadDefault == nil
	e.Direct, e.OnlyLink = regular && !e.CellsOrLink, nil
	if regular && len(e.Losses) == 0 {
		e.OnlyLink = onlyLink(e.Touches)
	}
}

// onlyLink returns the one touch that has cells or a link, if that is a relation with a value and with no cells.
func onlyLink(touches []Touch) (link *Touch) {
	for i := range touches {
		touch := &touches[i]
		if !touch.CellsOrLink() {
			continue
		}
		if link != nil || len(touch.Managed) > 0 || touch.Value < 0 {
			return nil
		}
		link = touch
	}
	return link
}
