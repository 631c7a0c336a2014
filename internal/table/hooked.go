package table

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
	e.Hooked = false
	for _, touch := range e.Touches {
		if e.Removes() {
			e.Hooked = e.Hooked || (touch.Had || touch.Sparse) && hooked[touch.ID|Removed]
		} else {
			e.Hooked = e.Hooked || !touch.Had && hooked[touch.ID]
		}
	}
	e.Direct = !e.Conditional && !e.CellsOrLink && !e.Hooked && e.BadDefault == nil
}
