package vectorise

import (
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// This file estimates what a row costs, in simple instructions.

const (
	usualPasses = 16 // how often an inner loop is taken to repeat
	loopCost    = 3  // count, compare and jump
	branchCost  = 4  // it is sometimes mispredicted
	missCost    = 70 // of a load from the second cache
	prefixCost  = 12 // the latency of a sum across the lanes, beyond its instructions
	callCost    = 30 // of the assembly, without its arguments and its own checks
	foldCost    = 60 // of setting up and folding a sum's partial results, in Go
	partialCost = 4  // of loading and storing one, in each row
)

// rowCost estimates a row in Go.
func rowCost(g *flow.Graph) int { return loopCost + scalarCost(g.Rows.Body) + scalarCost(g.Serial) }

// Share returns the time of f, which is the loop's code for so many lanes, as a share of
// the time that Go takes for the same rows.
func (l *Loop) Share(f *ssa.Func, lanes int) float64 {
	ssa.DropDead(f)
	for _, v := range f.Body {
		if v.Region != nil && v.Region.Rows {
			misses := missCost * l.graph.Conflicts // which lanes make no cheaper
			return float64(loopCost+l.vectorCost(v.Region.Body, lanes)+l.waits()+lanes*misses) / float64(lanes*(rowCost(l.graph)+misses))
		}
	}
	return 0
}

// waits returns what a group loses to counts that are summed across its lanes, which the next group has to wait for.
func (l *Loop) waits() (total int) {
	flow.Walk(l.graph.Rows.Body, func(n *flow.Node) {
		if n.Op == flow.Prefix {
			total = prefixCost
		}
	})
	return total
}

// BreakEven returns the fewest rows for which a call of f is estimated to beat Go. Share is f's, and is below 1.
func (l *Loop) BreakEven(f *ssa.Func, lanes int, share float64) int {
	fixed := callCost + 3*len(l.Signature.Args) + 2*len(l.Signature.Results)
	for i, v := range f.Body {
		if v.Region == nil || !v.Region.Rows {
			fixed += l.vectorCost(f.Body[i:i+1], lanes)
		}
	}
	row := rowCost(l.graph)
	for _, s := range l.graph.States {
		if s.Ordered() {
			fixed, row = fixed-foldCost, row+partialCost
		}
	}
	repays := func(fixed int) int {
		rows := float64(max(fixed, 0)) / float64(row)
		// Fewer rows than a group take as long as a whole one.
		return int(math.Ceil(max(rows/(1-share), rows+share*float64(lanes))))
	}
	if l.graph.Stops {
		return 2*lanes + repays(2*fixed) // Go runs a group where it stops, with a call on each side
	}
	if !l.masksTail() {
		return max(lanes, repays(2*fixed)) // a short call may pass through two levels, and ends in Go
	}
	if slices.ContainsFunc(l.graph.States, (*flow.State).Ordered) {
		return max(1, repays(fixed))
	}
	// A load has to wait for a masked store, so a short call pays sooner if it is whole groups.
	least := repays(fixed)
	return max(1, least, min(repays(2*fixed), (least+lanes-1)/lanes*lanes))
}

func (l *Loop) vectorCost(list []*ssa.Value, lanes int) (total int) {
	for _, v := range list {
		switch {
		case v.Op == ssa.Loop && v.Region.Brief:
			total += lanes * (4 + l.vectorCost(v.Region.Body, lanes))
		case v.Op == ssa.Loop:
			total += l.passes[v.Region] * (2 + l.vectorCost(v.Region.Body, lanes))
		case v.Op == ssa.When && v.Region.Cond[0].Class() == ssa.Scalar:
			total += 2 + branchCost + l.vectorCost(v.Region.Body, lanes)
		case v.Op == ssa.When:
			total += 2 + l.vectorCost(v.Region.Body, lanes)
		case v.Op == ssa.Gather:
			total += 7 * lanes * 4 / max(v.Type.Size(), 4)
		case v.Op == ssa.Div && v.Type.Size() == 8 && v.Type.IsInteger() && v.Args[1].Op != ssa.Const:
			total += 8 * lanes
		case v.Op == ssa.StoreLane, v.Op == ssa.SStore:
			total += 5 // a core makes only one or two stores at a time
		case v.Op == ssa.Div, v.Op == ssa.Sqrt:
			total += 8
		case v.Op == ssa.Bound, v.Op == ssa.Check, v.Op == ssa.Splat, v.Op == ssa.Permute, v.Op == ssa.MaskedStore:
			total += 2
		case v.Op != ssa.Const && v.Op != ssa.SConst && v.Op != ssa.Table && v.Op != ssa.Arg && v.Op != ssa.Frame:
			total++
		}
	}
	return total
}

func scalarCost(list []*flow.Node) (total int) {
	for _, n := range list {
		switch n.Op {
		case flow.Loop:
			total += usualPasses * (loopCost + scalarCost(n.Inner.Body))
		case flow.Skip:
			total += scalarCost(n.Inner.Body)
		case ir.Div, ir.Rem, ir.Sqrt:
			total += 8
		case ir.Select:
			total += branchCost
		case flow.Store:
			if total += 3; !n.Args[0].IsTrue() {
				total += branchCost
			}
		case flow.Load, flow.Check, flow.Bail:
			total += 2
		case ir.Convert:
			if n.Type.IsFloat() || n.Args[0].Type.IsFloat() {
				total += 2
			}
		default:
			if n.Op < ir.NumOps {
				total++
			}
		}
	}
	return total
}
