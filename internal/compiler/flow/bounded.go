package flow

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// This file deals with a count that decides whether it grows, as in
// `if keep && n < len(out) { n++ }`. Such a test gives one answer for long stretches, so
// all rows of a group take it with the count that the group starts with. The true counts
// then follow, and the group bails out if they give another answer. That is noticed, since
// the first row to go wrong starts with its true count.

// findBounded notes the integer sums that decide what is added to them.
func (b *builder) findBounded() {
	for _, v := range b.changing {
		if b.slots == nil || b.starts[v] == nil || !v.Type.IsInteger() {
			continue
		}
		c := &carrier{State: &State{Var: v, Start: b.starts[v], End: b.slots[v.ID]}}
		c.reached = follow(c.Start, b.users([]*Node{c.End}))
		if chained, inLoop := c.chain(); chained && !inLoop && c.Op == ir.Add && c.tested {
			b.priors[v] = nil
		}
	}
}

// guess returns what stands for n: itself, unless it compares a bounded count with what is
// the same in all rows.
func (b *builder) guess(n *Node) *Node {
	switch {
	case len(b.priors) == 0, len(b.loops) > 0, n.Type != ir.Bool:
		return n
	case n.Op == ir.Not:
		return b.not(b.guess(n.Args[0]))
	case n.Op != ir.Lt && n.Op != ir.Le && n.Op != ir.Eq, n.Args[0].Scope != b.entry && n.Args[1].Scope != b.entry:
		return n
	}
	known := map[*Node]*Node{}
	x, y := b.atGroupStart(n.Args[0], known), b.atGroupStart(n.Args[1], known)
	if x == n.Args[0] && y == n.Args[1] {
		return n
	}
	guessed := b.do(n.Op, x, y)
	b.add(&Node{Op: Bail, Args: []*Node{b.do(ir.And, b.path.mask, b.do(ir.Xor, n, guessed))}})
	return guessed
}

// atGroupStart returns a sum with each bounded count in it as the group found it.
func (b *builder) atGroupStart(n *Node, known map[*Node]*Node) *Node {
	if known[n] != nil {
		return known[n]
	}
	known[n] = n
	switch n.Op {
	case Start:
		if prior := b.priors[n.Var]; prior != nil {
			if !slices.Contains(b.Bounded, n.Var) {
				b.Bounded = append(b.Bounded, n.Var)
			}
			known[n] = b.do(Last, prior)
		}
	case ir.Add, ir.Sub, ir.Convert, ir.Select:
		args := slices.Clone(n.Args)
		for i, a := range args {
			args[i] = b.atGroupStart(a, known)
		}
		if !slices.Equal(args, n.Args) {
			known[n] = b.apply(n.Op, n.Type, args...)
		}
	}
	return known[n]
}
