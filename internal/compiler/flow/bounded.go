package flow

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// This file deals with a count that decides whether it grows, as in
// `if keep && n < len(out) { n++ }`. Such a test gives the same answer for long stretches.

// isBound reports whether all that cond does with the variable is to compare it, give or
// take other values, with what is the same in all rows.
func (b *builder) isBound(c *carrier, cond *Node) bool {
	seen := map[*Node]bool{c.Start: true}
	var allowed func(n *Node) bool
	allowed = func(n *Node) bool {
		if seen[n] || !c.reached[n] {
			return true
		}
		seen[n] = true
		switch n.Op {
		case ir.Lt, ir.Le, ir.Eq:
			if n.Args[0].Scope != b.entry && n.Args[1].Scope != b.entry {
				return false
			}
		case ir.And, ir.Or, ir.Not:
			if n.Type != ir.Bool {
				return false
			}
		case ir.Add, ir.Sub, ir.Convert, ir.Select:
		default:
			return false
		}
		return !slices.ContainsFunc(n.Args, func(a *Node) bool { return !allowed(a) })
	}
	return allowed(cond)
}

// count returns the value of an integer sum after each row, and before it. Its tests are
// guessed to come out as they would with first, its value at the start of the group.
//
// The row itself still makes the real tests. The first lane with a wrong guess has started
// from the right value, so it ends with another than was predicted, and the group bails out.
func (b *builder) count(c *carrier, first *Node) (end, start *Node) {
	with, guessed := map[*Node]*Node{c.Start: b.zero(c.Var.Type)}, map[*Node]*Node{c.Start: first}
	for _, test := range c.tests {
		with[test] = b.replace(c, test, guessed)
	}
	change := b.replace(c, c.End, with)
	end = b.do(ir.Add, first, b.do(Prefix, change))
	if len(c.tests) > 0 {
		b.add(&Node{Op: Bail, Args: []*Node{b.not(b.do(ir.Eq, end, c.End))}})
		b.Bounded = append(b.Bounded, c.Var)
	}
	return end, b.do(ir.Sub, end, change)
}
