package table

import "slices"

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

// classify sets Hooked and Direct.
func (e *Edge) classify() {
	hooked := e.Dst.graph.hooked
	e.Hooked = slices.ContainsFunc(e.Touches, func(t Touch) bool { return !t.Had && hooked[t.ID] }) ||
		slices.ContainsFunc(e.Losses, func(t Touch) bool { return (t.Had || t.Sparse) && hooked[t.ID|Removed] })
	e.Direct = !e.Conditional && !e.CellsOrLink && !e.Hooked && e.BadDefault == nil
}
