package flow

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A loop is an inner loop that is being built.
type loop struct {
	*Node
	counter *Node    // nil if it repeats until an exit
	blocks  int      // around it
	ways    []*block // out of it, by the block that each goes on to leave
	runsOut bool     // no lane leaves it early
}

func (l *loop) wayOut(to *ir.Block) *block {
	i := slices.IndexFunc(l.ways, func(way *block) bool { return way.stmt == to })
	if i < 0 {
		i, l.ways = len(l.ways), append(l.ways, &block{stmt: to})
	}
	return l.ways[i]
}

// leavesEarly reports whether the body has an exit from the loop, or from the rows.
func leavesEarly(s *ir.Loop) (found bool) {
	inside := map[*ir.Block]bool{}
	ir.Walk(s.Body, func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.Block:
			inside[s] = true
		case *ir.Exit:
			found = found || !inside[s.Block]
		}
	})
	return found
}

// assigned returns the slots that the body may set, in order.
func (b *builder) assigned(body []ir.Stmt) (slots []int) {
	ir.Walk(body, func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.Assign:
			slots = append(slots, s.Var.ID)
		case *ir.Load:
			slots = append(slots, s.Var.ID)
		case *ir.Store:
			if c := b.cells[s.To]; c != nil {
				slots = append(slots, c.slot, c.slot+1)
			}
		}
	})
	slices.Sort(slots)
	return slices.Compact(slots)
}

func (b *builder) carry(first *Node) *Node {
	n := b.add(&Node{Op: Carried, Type: first.Type})
	n.Args = []*Node{first, n}
	return n
}

// loop builds an inner loop. A variable that it changes has no mask inside it. Where a
// lane leaves early, a second variable keeps the value, if anything reads it afterwards.
func (b *builder) loop(s *ir.Loop) {
	l := &loop{Node: &Node{Op: Loop, Int: s.Step, Args: []*Node{b.path.mask}}, blocks: len(b.blocks), runsOut: !leavesEarly(s)}
	if s.Index != nil {
		l.Args = append(l.Args, b.convert(ir.I64, b.expr(s.From)), b.convert(ir.I64, b.expr(s.To)))
	}
	entry, exits, changed := b.save(), b.exits, b.assigned(s.Body)
	carried, kept := make([]*Node, len(changed)), make([]*Node, len(changed))
	var taken []*Node
	b.loops = append(b.loops, l)
	b.within(l.Node, func() {
		live := b.add(&Node{Op: Live, Type: ir.Bool})
		b.path = &path{parent: entry.path, cond: live, mask: live, depth: entry.path.depth + 1}
		b.scope.root = b.path
		if s.Index != nil {
			l.counter = b.add(&Node{Op: Counter, Type: ir.I64, Var: s.Index, Args: l.Args[1:]})
			b.slots[s.Index.ID] = b.convert(s.Index.Type, l.counter)
		}
		for i, slot := range changed {
			if b.slots[slot] != nil {
				carried[i] = b.carry(b.slots[slot])
				b.slots[slot] = carried[i]
			}
		}
		b.stmts(s.Body)
		b.path = b.scope.root
		for i, slot := range changed {
			if b.slots == nil || b.slots[slot] == nil {
				continue
			}
			if carried[i] == nil {
				carried[i] = b.carry(b.zero(b.slots[slot].Type))
			}
			carried[i].Args[1] = b.slots[slot]
		}
		taken = b.keepExits(l, changed, kept)
	})
	b.loops, b.exits = b.loops[:len(b.loops)-1], exits
	b.resume(entry)
	final := func(n *Node) *Node {
		if n == nil {
			return nil
		}
		return b.add(&Node{Op: Final, Type: n.Type, Args: []*Node{n, l.Node}})
	}
	stopped := final(l.Stopped)
	for i, slot := range changed {
		early, atEnd := final(kept[i]), final(carried[i])
		switch {
		case early == nil:
			b.slots[slot] = atEnd
		case atEnd == nil || s.Index == nil:
			b.slots[slot] = early
		default:
			b.slots[slot] = b.do(ir.Select, stopped, early, atEnd)
		}
	}
	if s.Index != nil {
		b.slots[s.Index.ID] = nil
	}
	after := b.slots
	for i, way := range l.ways {
		b.slots, b.path = slices.Clone(after), entry.path
		if s.Index != nil || len(l.ways) > 1 {
			b.path = b.and(entry.path, final(taken[i]))
		}
		b.exit(way.stmt)
	}
	b.slots, b.path = after, entry.path
	if s.Index == nil {
		b.slots = nil
	} else if stopped != nil {
		b.path = b.and(entry.path, b.not(stopped))
	}
}

// keepExits makes the variables that keep what the lanes had when they left the loop.
// It returns, for each way out, a variable that holds the lanes which took it.
func (b *builder) keepExits(l *loop, changed []int, kept []*Node) (taken []*Node) {
	gather := func(exits []state) (lanes, ever *Node) {
		lanes = b.truth(false)
		for _, s := range exits {
			lanes = b.do(ir.Or, lanes, s.path.mask)
		}
		ever = b.carry(b.truth(false))
		ever.Args[1], ever.Settled = b.do(ir.Or, ever, lanes), true
		return lanes, ever
	}
	var all []state
	for _, way := range l.ways {
		_, ever := gather(way.exits)
		taken, all = append(taken, ever), append(all, way.exits...)
	}
	if len(all) == 0 {
		return nil
	}
	var leaving *Node
	if leaving, l.Stopped = gather(all); len(taken) == 1 {
		taken[0] = l.Stopped
	}
	slots := b.join(b.path, all)
	for i, slot := range changed {
		if x := slots[slot]; x != nil {
			kept[i] = b.carry(b.zero(x.Type))
			kept[i].Args[1], kept[i].Settled = b.do(ir.Select, leaving, x, kept[i]), true
		}
	}
	return taken
}
