package flow

import (
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// This file takes bounds checks and the loop's condition out of the loops. A check of
// an index that moves in a line needs only the two ends of an inner loop. For the rows,
// it becomes a limit on their number.

func (b *builder) length(of *ir.Buffer) *Node {
	if slices.Contains(b.matched, of) {
		of = b.matched[0]
	}
	return b.share(&Node{Op: ir.Len, Type: ir.I64, Buffer: of})
}

// checkIndex is check, and sees through the 32-bit arithmetic of a 32-bit counter.
func (b *builder) checkIndex(index, limit *Node) {
	if index.Op == ir.Convert && index.Args[0].Type.IsInteger() && index.Args[0].Type.Size() == 4 {
		counter := b.row
		if n := len(b.loops); n > 0 {
			counter = b.loops[n-1].counter
		}
		if p := expand(index.Args[0]); counter != nil {
			// The sum equals the index wherever it is in range and has not wrapped around.
			if l, ok := p.along(counter); ok && len(l.slope) > 0 {
				b.widened[index] = b.compute(p)
				index, limit = b.widened[index], b.do(ir.Min, limit, b.int(1<<31))
			}
		}
	}
	b.check(index, limit)
}

func (b *builder) check(index, limit *Node) {
	if b.below(index, limit).IsTrue() || b.countsTo(index, limit) {
		return
	}
	if b.isChecked(index, limit) {
		return
	}
	k := [2]*Node{index, limit}
	b.checked[k] = append(b.checked[k], b.path)
	if b.hoist(index, limit) {
		return
	}
	// One index into several slices is checked once, against the shortest.
	same := key{op: Check, args: [3]*Node{b.path.mask, index}}
	if earlier := b.known[same]; b.visible(earlier) && earlier.Args[2].Scope == b.entry && limit.Scope == b.entry {
		earlier.Args[2] = b.do(ir.Min, earlier.Args[2], limit)
		return
	}
	b.known[same] = b.add(&Node{Op: Check, Args: []*Node{b.path.mask, index, limit}})
}

// isChecked reports whether every lane that gets here has passed that check.
func (b *builder) isChecked(index, limit *Node) bool {
	return slices.ContainsFunc(b.checked[[2]*Node{index, limit}], func(p *path) bool { return p.common(b.path) == p })
}

// countsTo reports whether index is a counter that goes up from zero or more to limit.
func (b *builder) countsTo(index, limit *Node) bool {
	if index.Op != Counter || index.Scope.owner.Int < 0 {
		return false
	}
	from, to := index.Args[0], index.Args[1]
	return from.Op == ir.Const && from.Int >= 0 && to == limit
}

// fixedSince returns the conditions of the path within a loop, if the loop changes none of them.
func (b *builder) fixedSince(s *Scope) (conds []*Node, ok bool) {
	for p := b.path; p != s.root; p = p.parent {
		if !s.excludes(p.cond) {
			return nil, false
		}
		conds = append(conds, p.cond)
	}
	return conds, true
}

// hoist makes a check before the innermost loop, and reports whether it could.
func (b *builder) hoist(index, limit *Node) bool {
	counter, l := b.row, (*loop)(nil)
	if n := len(b.loops); n > 0 {
		l = b.loops[n-1]
		counter = l.counter
	}
	// A lane that leaves early may stop short of an index that is out of range.
	if counter == nil || l != nil && !l.runsOut {
		return false
	}
	conds, fixed := b.fixedSince(counter.Scope)
	moves, straight := expand(index).along(counter)
	if !fixed || !straight || !expand(limit).all(counter.Scope.excludes) {
		return false
	}
	limit = b.compute(expand(limit))
	if l == nil {
		b.clip(b.allOf(conds), moves, limit)
		return true
	}
	scope, here, loops := b.scope, b.path, b.loops
	b.scope, b.path, b.loops = l.Inner.parent, l.Inner.entry, loops[:len(loops)-1]
	for _, cond := range conds {
		b.path = b.and(b.path, cond)
	}
	b.checkEnds(l, moves, limit)
	b.scope, b.path, b.loops = scope, here, loops
	return true
}

func (b *builder) allOf(conds []*Node) *Node {
	all := b.truth(true)
	for _, cond := range conds {
		all = b.do(ir.And, all, cond)
	}
	return all
}

// checkEnds checks an index in the first and the last pass of an inner loop.
func (b *builder) checkEnds(l *loop, index line, limit *Node) {
	from, to, step := l.Args[1], l.Args[2], l.Int
	low, high, direction := from, to, int64(1)
	if step < 0 {
		low, high, direction = to, from, -1
	}
	b.path = b.and(b.path, b.do(ir.Lt, low, high))
	span := b.do(ir.Sub, b.do(ir.Sub, high, low), b.int(1))
	last := expand(to).minus(constant(direction))
	if step != direction {
		last = expand(from).plus(expand(b.do(ir.Div, span, b.int(step*direction))).times(constant(step)))
	}
	b.check(b.compute(index.at(expand(from))), limit)
	b.check(b.compute(index.at(last)), limit)

	// Between its ends the index must not wrap around.
	slope, known := index.slope.constant()
	if known && (slope == 0 || index.slope.equal(constant(1)) && len(index.base) == 0) {
		return
	}
	b.check(span, b.int(1<<31))
	b.check(b.do(ir.Add, b.compute(index.slope), b.int(1<<30)), b.int(1<<31))
}

// clip limits the rows to those in which an index is in range, if cond holds.
func (b *builder) clip(cond *Node, index line, limit *Node) {
	if cond.IsTrue() && b.addToBand(index, limit) {
		return
	}
	first, slope := b.compute(index.at(expand(b.First))), b.compute(index.slope)
	up := b.steps(b.do(ir.Sub, limit, first), slope)
	down := b.steps(b.do(ir.Add, first, b.int(1)), b.do(ir.Neg, slope))
	rows := b.do(ir.Select, b.do(ir.Lt, slope, b.int(0)), down, up)
	rows = b.do(ir.Select, b.do(ir.Eq, slope, b.int(0)), b.int(math.MaxInt64), rows)
	b.limit(cond, b.below(first, limit), rows)
}

// steps returns how many steps of a size start within a distance. Both are positive.
func (b *builder) steps(distance, size *Node) *Node {
	if size.is(1) {
		return distance
	}
	return b.do(ir.Add, b.do(ir.Div, b.do(ir.Sub, distance, b.int(1)), size), b.int(1))
}

// limit lets no row run unless ok, and then at most so many, if cond holds.
func (b *builder) limit(cond, ok, rows *Node) {
	b.require(b.do(ir.Or, b.not(cond), ok))
	rows = b.do(ir.Select, cond, rows, b.int(math.MaxInt64))
	if !slices.Contains(b.limits, rows) {
		b.limits = append(b.limits, rows)
		b.Count = b.do(ir.Min, b.Count, rows)
	}
}

func (b *builder) require(ok *Node) {
	if !ok.IsTrue() && !slices.Contains(b.Requires, ok) {
		b.Requires = append(b.Requires, ok)
	}
}

// bail leaves the group to Go if a lane is on the present path.
func (b *builder) bail() {
	if len(b.loops) > 0 {
		b.add(&Node{Op: Bail, Args: []*Node{b.path.mask}})
		return
	}
	rest := b.truth(true)
	for _, cond := range conjuncts(b.not(b.path.mask)) {
		if cond.Scope == b.entry {
			b.require(cond)
		} else if !b.bound(cond) {
			rest = b.do(ir.And, rest, cond)
		}
	}
	if !rest.IsTrue() {
		b.add(&Node{Op: Bail, Args: []*Node{b.not(rest)}})
	}
}

// conjuncts returns the conditions that must all hold for cond to.
func conjuncts(cond *Node) (all []*Node) {
	seen := map[*Node]bool{}
	var visit func(*Node)
	visit = func(n *Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		if n.Op == ir.And {
			visit(n.Args[0])
			visit(n.Args[1])
		} else {
			all = append(all, n)
		}
	}
	visit(cond)
	return all
}

// bound limits the rows to those in which cond holds, if it compares two integers that
// move toward each other. It reports whether it did.
func (b *builder) bound(cond *Node) bool {
	compare, orEqual := cond, cond.Op == ir.Not
	if orEqual {
		compare = cond.Args[0]
	}
	if compare.Op != ir.Lt || !compare.Args[0].Type.IsInteger() {
		return false
	}
	low, high := compare.Args[0], compare.Args[1]
	if orEqual {
		low, high = high, low
	}
	rises, lowOK := expand(low).along(b.row)
	falls, highOK := expand(high).along(b.row)
	if !lowOK || !highOK {
		return false
	}
	up, down := b.compute(rises.slope), b.do(ir.Neg, b.compute(falls.slope))
	modest := b.do(ir.And, b.below(up, b.int(1<<30)), b.below(down, b.int(1<<30)))
	speed := b.do(ir.Add, up, down)
	if modest.is(0) || speed.is(0) {
		return false
	}
	b.require(modest)
	b.require(b.do(ir.Lt, b.int(0), speed))
	t, start := low.Type, expand(b.First)
	from, to := b.convert(t, b.compute(rises.at(start))), b.convert(t, b.compute(falls.at(start)))
	distance, ok := b.do(ir.Sub, b.convert(ir.I64, to), b.convert(ir.I64, from)), b.do(ir.Lt, from, to)
	if orEqual {
		distance, ok = b.do(ir.Add, distance, b.int(1)), b.do(ir.Le, from, to)
	} else if low == b.row && high.Op == ir.Len {
		b.ranged = high.Buffer
	}
	b.limit(b.truth(true), ok, b.steps(distance, speed))
	return true
}

// dropImplied takes out the requirement that a < b where there is one that 0 <= a < b.
func (b *builder) dropImplied() {
	all := slices.Clone(b.Requires)
	b.Requires = slices.DeleteFunc(b.Requires, func(n *Node) bool {
		return n.Op == ir.Lt && n.Args[0].Type == ir.I64 && n.Args[1].Op == ir.Len && slices.Contains(all, b.below(n.Args[0], n.Args[1]))
	})
}
