package flow

import (
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// Width says how much of a 64-bit integer its users need. Lanes of 32 bits take half
// the registers, and have far better instructions.
type Width uint8

// The widths.
const (
	Full  Width = iota
	Low         // only its low 32 bits
	Small       // all of it, but it is an index or the like, so a group in which it outgrows 32 bits may bail out
)

func (n *Node) wide() bool { return n.Type.IsInteger() && n.Type.Size() == 8 }

// spread returns the 64-bit nodes that can be reached from the roots through the operands that next gives.
func spread(roots []*Node, next func(*Node) []*Node) map[*Node]bool {
	reached := map[*Node]bool{}
	for work := roots; len(work) > 0; {
		n := work[len(work)-1]
		if work = work[:len(work)-1]; n.wide() && !reached[n] {
			reached[n], work = true, append(work, next(n)...)
		}
	}
	return reached
}

// copies returns the operands whose value n merely passes on.
func (n *Node) copies() []*Node {
	switch n.Op {
	case ir.Select, Carried, Final, Start, Echo, Last, Shifted, Held:
		return n.Args
	}
	return nil
}

// lowOperands returns the operands of which the low half of n needs only the low half.
func (n *Node) lowOperands() []*Node {
	switch n.Op {
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.Not, ir.Convert:
		return n.Args
	case ir.Shl:
		if n.Args[1].Op == ir.Const {
			return n.Args[:1]
		}
	case ir.Select, Carried, Final:
		return n.Args
	}
	return nil
}

// fullOperands returns the operands that n needs whole, however little of n is needed.
func (n *Node) fullOperands() []*Node {
	switch {
	case n.Op == Load:
		return nil
	case n.Op == Store:
		return n.Args[2:]
	case n.Op == ir.Convert && n.Type.IsFloat():
		return n.Args
	}
	return n.Args[len(n.lowOperands()):]
}

// masksLow reports whether n is an And with a constant that keeps less than 32 bits.
func (n *Node) masksLow() bool {
	return n.Op == ir.And && n.Args[1].Op == ir.Const && uint64(n.Args[1].Int) <= math.MaxInt32
}

func (b *builder) findWidths() {
	live := b.needed(b.results())
	var indices, kept, whole []*Node
	for _, s := range b.States {
		if s.End != nil {
			// The result is taken from Start, even if no row reads that.
			kept, whole = append(kept, s.End), append(whole, s.Start)
		}
	}
	// The row that a choice keeps, as in an argmin, counts as an index.
	for _, choice := range b.Choices {
		for _, s := range choice.States {
			if s.End.Op == ir.Select && slices.Contains(s.End.Args, b.row) {
				indices = append(indices, s.End)
			}
		}
	}
	Walk(b.Rows.Body, func(n *Node) {
		switch {
		case !live[n]:
			return
		case n.Op == Check || n.Op == Loop:
			indices = append(indices, n.Args...)
		case n.Op == Store:
			kept = append(kept, n.Args[2])
		}
		whole = append(whole, n.fullOperands()...)
	})
	full := spread(slices.Concat(kept, whole), func(n *Node) []*Node {
		if n.masksLow() {
			return nil
		}
		return n.lowOperands()
	})
	small := spread(indices, func(n *Node) []*Node {
		switch n.Op {
		case ir.Add, ir.Sub, ir.Mul, ir.Min, ir.Max, ir.Convert:
			return n.Args
		}
		return n.copies()
	})
	stored := spread(kept, func(n *Node) []*Node {
		return slices.DeleteFunc(slices.Clone(n.Args), func(*Node) bool { return n.Op == Load })
	})
	Walk(b.Rows.Body, func(n *Node) {
		// A whole number made from a float is seldom large, unless it is made to be kept.
		rounded := n.Op == ir.Convert && n.Type == ir.I64 && n.Args[0].Type.IsFloat() && !stored[n]
		switch {
		case !live[n] || !n.wide():
		case small[n] || rounded:
			n.Width = Small
		case !full[n]:
			n.Width = Low
		}
	})
}
