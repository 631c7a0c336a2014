package vectorise

import (
	"maps"
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// maxPasses is how often a loop that is [flow.Node.Limited] repeats before its group bails out.
const maxPasses = 1 << 20

// An inner is an inner loop that is being vectorised.
type inner struct {
	*vectoriser
	of      *flow.Node
	entry   *value // the lanes that get to it
	carried []*flow.Node
	share   int                   // it is one of so many loops, of which one runs
	blends  func(*flow.Node) bool // whether a variable must stand still in the lanes that are not live
}

func (v *vectoriser) loop(n *flow.Node, args []*value) {
	l := inner{vectoriser: v, of: n, entry: args[0], share: 1, blends: func(*flow.Node) bool { return false }}
	for _, c := range n.Inner.Body {
		if c.Op == flow.Carried {
			l.carried, v.values[c] = append(l.carried, c), v.values[c.Args[0]]
		}
	}
	if len(args) == 1 {
		l.forever()
		return
	}
	from, to := args[1], args[2]
	switch {
	case from.isShared() && to.isShared():
		l.together(from, to)
	case !v.canNarrow(from, true) || !v.canNarrow(to, true):
		v.err = ErrLateCheck
		l.together(v.firstLane(from), v.firstLane(to))
	case n.Int == 1 && l.sharesLoads():
		l.blends = func(c *flow.Node) bool { return !c.Settled }
		l.unionOrApart(v.narrow(from), v.narrow(to))
	default:
		l.blends = func(c *flow.Node) bool { return !c.Settled && c.Exported }
		l.apart(v.narrow(from), v.narrow(to))
	}
}

// sharesLoads reports whether the body has a load that one counter for all lanes would make a broadcast.
func (l inner) sharesLoads() (found bool) {
	shared, counts := map[*flow.Node]bool{}, map[*flow.Node]bool{}
	flow.Walk(l.of.Inner.Body, func(n *flow.Node) {
		operands := n.Args
		if n.Op == flow.Load {
			operands = n.Args[1:]
		}
		differs := func(a *flow.Node) bool { return !shared[a] && (l.values[a] == nil || !l.values[a].isShared()) }
		own := n.Op == flow.Counter && n.Loop() == l.of
		shared[n] = own || (n.Op < ir.NumOps || n.Op == flow.Load) && !slices.ContainsFunc(operands, differs)
		counts[n] = own || slices.ContainsFunc(operands, func(a *flow.Node) bool { return counts[a] })
		found = found || n.Op == flow.Load && shared[n] && counts[n]
	})
	return found
}

// repeat emits a loop that carries the loop's variables, beside r's own Phis.
func (l inner) repeat(r *ssa.Region, body func()) {
	var variables []variable
	for _, c := range l.carried {
		variables = append(variables, l.carry(r, c, l.values[c]))
	}
	flow.Walk(l.of.Inner.Body, func(n *flow.Node) {
		l.committed = l.committed || n.Op == flow.Store && n.Place.Buffer.Origin != nil
	})
	clear(l.chunks)
	l.passes[r] = usualPasses / l.share
	l.depth++
	l.Region(ssa.Loop, r, func() {
		body()
		for i, c := range l.carried {
			l.feed(variables[i], l.values[c])
		}
	})
	l.depth--
	for i, c := range l.carried {
		l.values[c] = variables[i].value
	}
}

// unstopped returns the lanes of mask that have not left the loop.
func (l inner) unstopped(mask *value) *value {
	if l.of.Stopped == nil {
		return mask
	}
	return l.and(mask, l.not(l.values[l.of.Stopped]))
}

// pass runs the body once, for the live lanes, of which there is one.
func (l inner) pass(live, counter *value) {
	if live.scalar != nil {
		live = l.constant(ir.Bool, 1)
	}
	sure := l.sure
	for _, n := range l.of.Inner.Body {
		switch n.Op {
		case flow.Live:
			l.values[n], l.sure = live, append(slices.Clip(sure), n)
		case flow.Counter:
			counter.node, l.values[n] = n, counter
		}
	}
	l.list(l.of.Inner.Body)
	l.sure = sure
	next := make([]*value, len(l.carried))
	for i, c := range l.carried {
		if next[i] = l.values[c.Args[1]]; l.blends(c) {
			next[i] = l.choose(live, next[i], l.values[c], needOf(c))
		}
	}
	for i, c := range l.carried {
		l.values[c] = next[i]
	}
}

// forever runs a loop until each lane has left it.
func (l inner) forever() {
	live, passes := l.NewPhi(l.masks(l.entry, 1)[0]), l.NewPhi(l.Int(0))
	l.repeat(&ssa.Region{Phis: []*ssa.Value{live, passes}, Cond: []*ssa.Value{live}}, func() {
		if l.of.Limited && !l.committed {
			l.Do(ssa.Bound, passes, l.Int(maxPasses))
		}
		lanes := l.unstopped(l.entry)
		if lanes.scalar == nil {
			lanes = vector(ir.Bool, live)
		}
		l.pass(lanes, nil)
		live.Args[1], passes.Args[1] = l.masks(l.unstopped(l.entry), 1)[0], l.plus(passes, 1)
	})
}

// count emits a loop of a scalar from first toward end, and returns where it ended. It
// ends early if step returns a bool that holds in no lane.
func (l inner) count(r *ssa.Region, first, end *ssa.Value, step func(j *ssa.Value) (goOn *value)) *ssa.Value {
	j, end := l.NewPhi(first), l.NewPhi(end)
	r.Phis, r.Cond = append(r.Phis, j, end), []*ssa.Value{j, end}
	if l.of.Int < 0 {
		slices.Reverse(r.Cond)
	}
	l.repeat(r, func() {
		if goOn := step(j); l.of.Stopped != nil {
			end.Args[1] = l.ifAny(goOn, end, j)
		}
		j.Args[1] = l.plus(j, l.of.Int)
	})
	return j
}

// together runs a loop whose bounds are the same in all lanes.
func (l inner) together(from, to *value) {
	end, reach := to.scalar, from.union(to.span)
	if !l.isSure(l.of.Args[0]) {
		end = l.ifAny(l.entry, end, from.scalar)
	}
	l.count(&ssa.Region{}, from.scalar, end, func(j *ssa.Value) *value {
		l.pass(l.unstopped(l.entry), scalar(ir.I64, j).within(reach.lo, reach.hi))
		return l.unstopped(l.entry)
	})
}

// unionOrApart picks one of the two at run time. One counter is the better where the lanes'
// ranges overlap, since it then makes few more passes than the longest has.
func (l inner) unionOrApart(from, to *ssa.Value) {
	// Sorted rows have ranges in a few clusters, so it is neighbouring lanes that tell.
	less := func(a, b *ssa.Value) *value { return vector(ir.Bool, l.Op(ssa.Lt, ir.I32, a, b)) }
	next := func(x *ssa.Value) *ssa.Value { return l.swapped(vector(ir.I32, x), 1).parts[0] }
	some := l.and(l.entry, less(from, to))
	pairs := l.and(some, l.swapped(some, 1))
	meet := l.and(pairs, l.and(less(next(from), to), less(from, next(to))))
	overlap := scalar(ir.Bool, l.ifAny(meet, l.Int(-1), l.ifAny(pairs, l.Int(0), l.Int(-1))))
	l.share = 2
	inside := maps.Clone(l.values)
	entry := l.entry
	l.entry = l.and(entry, overlap)
	l.union(from, to)
	for n := range l.values {
		if inside[n] == nil {
			delete(l.values, n)
		}
	}
	l.entry = l.and(entry, l.not(overlap))
	l.apart(from, to)
}

// apart gives each lane its own counter.
func (l inner) apart(from, to *ssa.Value) {
	step := l.of.Int
	ordered := func(j *ssa.Value) (a, b *ssa.Value) {
		if step < 0 {
			return to, j
		}
		return j, to
	}
	a, b := ordered(from)
	j := l.NewPhi(from)
	live := l.NewPhi(l.masks(l.and(l.entry, vector(ir.Bool, l.Op(ssa.Lt, ir.I32, a, b))), 1)[0])
	l.repeat(&ssa.Region{Phis: []*ssa.Value{j, live}, Cond: []*ssa.Value{live}}, func() {
		l.pass(vector(ir.Bool, live), vector(ir.I64, j))
		// The distance to the bound cannot overflow, as the next counter might.
		a, b := ordered(j)
		size := min(max(step, -step), math.MaxUint32)
		more := l.Op(ssa.Lt, ir.U32, l.Word(size), l.Op(ssa.Sub, ir.I32, b, a))
		j.Args[1] = l.Op(ssa.Add, ir.I32, j, l.Word(step))
		live.Args[1] = l.masks(l.unstopped(vector(ir.Bool, l.Do(ssa.MAnd, live, more))), 1)[0]
	})
}

// union walks one scalar counter over all the lanes' ranges, jumping the gaps between
// them, with each lane live in its own. So x[j] is a broadcast and not a gather, and the
// passes are at most the sum of the ranges' lengths.
func (l inner) union(from, to *ssa.Value) {
	v := l.vectoriser
	less := func(a, b *ssa.Value) *value { return vector(ir.Bool, v.Op(ssa.Lt, ir.I32, a, b)) }
	either := func(cond *value, a, b *ssa.Value) *ssa.Value { return v.Do(ssa.Select, v.masks(cond, 1)[0], a, b) }
	across := func(op ir.Op, x *ssa.Value) *ssa.Value { return v.firstLane(v.fold(op, vector(ir.I32, x))).scalar }
	never, bias := v.Word(math.MaxInt32), v.Word(math.MinInt32)
	some := v.and(l.entry, less(from, to))
	// With the bias, one signed comparison tells whether from <= j < to.
	length := v.Do(ssa.Xor, either(some, v.Op(ssa.Sub, ir.I32, to, from), v.Bits(0)), bias)

	start := v.NewPhi(across(ir.Min, either(some, from, never)))
	stretches := &ssa.Region{Phis: []*ssa.Value{start}, Cond: []*ssa.Value{start, v.Int(math.MaxInt32)}}
	l.repeat(stretches, func() {
		l.passes[stretches] = 1
		here := v.Op(ssa.Splat, ir.I32, start)
		end := across(ir.Max, either(v.and(l.unstopped(some), v.not(less(here, from))), to, bias))
		offset := v.NewPhi(v.Do(ssa.Xor, v.Op(ssa.Sub, ir.I32, here, from), bias))
		reached := l.count(&ssa.Region{Phis: []*ssa.Value{offset}}, start, end, func(j *ssa.Value) *value {
			live := l.unstopped(less(offset, length))
			l.pass(live, scalar(ir.I64, j).within(int32s.lo, int32s.hi))
			offset.Args[1] = v.Op(ssa.Add, ir.I32, offset, v.Word(1))
			return l.unstopped(v.and(live, less(offset.Args[1], length)))
		})
		here = v.Op(ssa.Splat, ir.I32, reached)
		unfinished := v.and(l.unstopped(some), less(here, to))
		start.Args[1] = across(ir.Min, either(unfinished, v.Op(ssa.Max, ir.I32, from, here), never))
	})
}
