package flow

import (
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// operands returns all that n needs.
func (n *Node) operands() []*Node {
	all := slices.Clip(n.Args)
	if n.Stopped != nil {
		all = append(all, n.Stopped)
	}
	if n.Width == Small {
		all = append(all, n.When())
	}
	return all
}

// needed returns the nodes that an effect or one of the roots needs.
func (b *builder) needed(roots []*Node) map[*Node]bool {
	work := slices.Clone(roots)
	Walk(b.Rows.Body, func(n *Node) {
		if n.isEffect() {
			work = append(work, n)
		}
	})
	live := map[*Node]bool{nil: true}
	for len(work) > 0 {
		n := work[len(work)-1]
		if work = work[:len(work)-1]; !live[n] {
			live[n] = true
			work = append(append(work, n.operands()...), n.Scope.owner)
		}
	}
	return live
}

// users returns the nodes that use each node, among those that are needed.
func (b *builder) users(roots []*Node) map[*Node][]*Node {
	live, users := b.needed(roots), map[*Node][]*Node{}
	Walk(b.Rows.Body, func(n *Node) {
		if !live[n] {
			return
		}
		for _, a := range n.operands() {
			users[a] = append(users[a], n)
		}
		// How often a loop runs decides what is done in it.
		if owner := n.Scope.owner; n.Op == Live || n.Op == Counter {
			users[owner] = append(users[owner], n)
		}
	})
	return users
}

// results returns the nodes that the graph names beside its scopes.
func (g *Graph) results() []*Node {
	all := append([]*Node{g.First, g.Count}, g.Requires...)
	for _, s := range g.States {
		all = append(all, s.Step, s.Start, s.End)
	}
	for _, c := range g.Choices {
		all = append(all, c.Set)
	}
	return slices.DeleteFunc(all, func(n *Node) bool { return n == nil })
}

// serialise returns the accesses and all that follows from them, if that can wait until
// the end of the group.
func (b *builder) serialise(accesses []*Node) (map[*Node]bool, *Obstacle) {
	results := b.results()
	users, serial := b.users(results), map[*Node]bool{}
	for _, n := range accesses {
		serial[n] = true
	}
	for _, access := range accesses {
		for work := []*Node{access}; len(work) > 0; {
			n := work[len(work)-1]
			work = work[:len(work)-1]
			if !serial[n] && n.Op >= ir.NumOps || slices.Contains(results, n) {
				return nil, &Obstacle{
					Pos:    access.Place.Pos,
					Reason: fmt.Sprintf("two rows may update one element at %s, and more than that update depends on it", access.Place.Text),
				}
			}
			if n == access || !serial[n] {
				serial[n], work = true, append(work, users[n]...)
			}
		}
	}
	return serial, nil
}

// prune drops the nodes that nothing needs, moves the serial ones to their list, and
// marks those that leave their scope.
func (b *builder) prune(serial map[*Node]bool) {
	live := b.needed(b.results())
	var sweep func(s *Scope)
	sweep = func(s *Scope) {
		s.Body = slices.DeleteFunc(s.Body, func(n *Node) bool {
			if n.Inner != nil {
				sweep(n.Inner)
			}
			if live[n] && serial[n] {
				b.Serial = append(b.Serial, n)
			}
			return !live[n] || serial[n]
		})
	}
	sweep(b.Rows)
	b.Entry = &Scope{Body: slices.DeleteFunc(slices.Clone(b.entry.Body), func(n *Node) bool { return !live[n] })}
	Walk(slices.Concat(b.Rows.Body, b.Serial), func(n *Node) {
		for _, a := range n.operands() {
			a.Exported = a.Exported || a.Scope.excludes(n) || serial[n]
		}
	})
	for _, n := range b.results() {
		n.Exported = true
	}
}

// outermost returns the node directly in the rows that is or holds n, or nil for one in Entry.
func outermost(n *Node) *Node {
	for n.Scope.owner != nil {
		n = n.Scope.owner
	}
	if n.Scope.parent == nil {
		return nil
	}
	return n
}

// sort puts each node of the rows after all that it needs, with the stores as late as
// they can be. A cycle is a true dependence.
func (b *builder) sort() *Obstacle {
	present := map[*Node]bool{}
	var previous *Node
	storesEarly := len(b.orders) > 0
	Walk(b.Rows.Body, func(n *Node) {
		present[n] = true
		if n.Place != nil && n.Place.Written && !slices.ContainsFunc(b.allCells, func(c *cell) bool { return c.place == n.Place }) {
			n.after, previous = append(n.after, previous), n
			storesEarly = storesEarly || n.Place.Buffer.Origin != nil
		}
	})
	for _, pair := range b.orders {
		first, second := pair[0], pair[1]
		if second.store != nil {
			second.store.after = append(append(second.store.after, first.store), first.loads...)
		}
		for _, load := range second.loads {
			load.after = append(load.after, first.store)
		}
	}
	// A load that is not known to be in range must stay behind the checks before it.
	previous = nil
	Walk(b.Rows.Body, func(n *Node) {
		guards := n.Op == Check || n.Op == Bail
		if !b.loose && (guards || n.Op == Load && !n.InRange) {
			n.after = append(n.after, previous)
		}
		if guards {
			previous = n
		}
	})

	var sorted, trail, cycle []*Node
	done := map[*Node]bool{nil: true}
	var visit func(n *Node)
	visit = func(n *Node) {
		if done[n] || cycle != nil {
			return
		}
		if i := slices.Index(trail, n); i >= 0 {
			cycle = slices.Clone(trail[i:])
			return
		}
		trail = append(trail, n)
		Walk([]*Node{n}, func(inner *Node) {
			for _, a := range slices.Concat(inner.operands(), inner.after) {
				if present[a] && outermost(a) != n {
					visit(outermost(a))
				}
			}
		})
		trail, done[n], sorted = trail[:len(trail)-1], true, append(sorted, n)
	}
	// No bail-out may follow a store, so whatever needs none goes first.
	if storesEarly || b.loose {
		for _, n := range b.Rows.Body {
			if n.Op == Check || n.Op == Bail {
				visit(n)
			}
		}
	}
	for _, late := range []bool{false, true} {
		for _, n := range b.Rows.Body {
			if (n.Op == Store && n.Place.Buffer.Origin != nil) == late {
				visit(n)
			}
		}
	}
	if cycle != nil {
		return b.explainCycle(cycle)
	}
	b.Rows.Body = sorted
	return nil
}

func (b *builder) explainCycle(cycle []*Node) *Obstacle {
	var read, write *Place
	var variable *ir.Var
	Walk(cycle, func(n *Node) {
		switch {
		case n.Op == Start:
			variable = n.Var
		case n.Op == Store:
			write = n.Place
		case n.Op == Echo, n.Op == Load && slices.ContainsFunc(n.after, func(a *Node) bool { return a != nil && a.Op == Store }):
			read = n.Place
		}
	})
	if variable != nil {
		return b.recurrence(variable)
	}
	if read == nil {
		read = write
	}
	return &Obstacle{
		Pos: read.Pos, Dependence: true, Remedy: secondSlice,
		Reason: fmt.Sprintf("%s reads what an earlier row writes, and that write depends on such a read", read.Text),
	}
}

// limitLoops marks the loops without a bound that are followed by a bail-out. A lane
// could go round one for ever in a row that Go never gets to.
func (g *Graph) limitLoops() {
	for i, n := range g.Rows.Body {
		if n.Inner == nil {
			continue
		}
		bails := false
		Walk(g.Rows.Body[i:], func(n *Node) { bails = bails || n.Op == Check || n.Op == Bail })
		Walk(g.Rows.Body[i:i+1], func(n *Node) { n.Limited = bails && n.Op == Loop && len(n.Args) == 1 })
	}
}
