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
