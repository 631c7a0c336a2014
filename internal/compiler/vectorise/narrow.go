package vectorise

import (
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// This file keeps 64-bit integers in 32-bit lanes: where their span shows that they fit,
// where only their low half counts, and where the group can bail out if they do not.

// A need says how much of a result is used, and in which lanes.
type need struct {
	width flow.Width
	when  *flow.Node
}

const (
	low   = flow.Low
	small = flow.Small
)

func needOf(n *flow.Node) need { return need{n.Width, n.When()} }

// canNarrow reports whether narrow can take x. If eager, it may count on a scalar to fit.
func (v *vectoriser) canNarrow(x *value, eager bool) bool {
	if x.inside(int32s) {
		return true
	}
	if _, known := x.constant(); known || x.scalar == nil || !eager || !x.isGentle() || v.single {
		return false
	}
	return !v.committed || len(v.limitsOf(x.node)) > 0
}

// narrow returns x in 32-bit lanes, and bails out if it is a scalar that does not fit.
func (v *vectoriser) narrow(x *value) *ssa.Value {
	switch limits := v.limitsOf(x.node); {
	case x.inside(int32s):
	case len(limits) > 0:
		for _, n := range limits {
			if !slices.Contains(v.fits, n) {
				v.fits, v.stale = append(v.fits, n), true
			}
		}
	default:
		v.boundInt32(x.scalar)
		v.boundInt32(v.plus(x.scalar, x.stride*int64(v.lanes-1)))
	}
	return v.low(x)
}

func (v *vectoriser) boundInt32(s *ssa.Value) {
	v.noteCheck(v.Do(ssa.Bound, v.plus(s, 1<<31), v.Int(1<<32)))
}

// limitsOf returns nodes that can be checked before the first row, and fit 32 bits only if n does.
func (v *vectoriser) limitsOf(n *flow.Node) []*flow.Node {
	switch {
	case v.followsRow(n):
		return []*flow.Node{n}
	case n != nil && n.Op == flow.Counter && n.Loop().Stopped == nil && v.followsRow(n.Args[0]) && v.followsRow(n.Args[1]):
		return n.Args
	}
	return nil
}

// followsRow reports whether n is a scalar that the row's number alone decides, in a line.
func (v *vectoriser) followsRow(n *flow.Node) bool {
	if n == nil || v.values[n] == nil || v.values[n].scalar == nil || !v.values[n].isGentle() {
		return false
	}
	if v.fixed[n] || n.Op == flow.Row {
		return true
	}
	_, linear := linearOps[n.Op]
	return linear && v.values[n].isLong() && v.values[n].stride != 0 && v.followsRow(n.Args[0]) && v.followsRow(n.Args[len(n.Args)-1])
}

var linearOps = map[ir.Op]ssa.Op{ir.Add: ssa.SAdd, ir.Sub: ssa.SSub, ir.Mul: ssa.SMul}

// inRow returns what a node that follows the row is in one row.
func (v *vectoriser) inRow(n *flow.Node, row *ssa.Value) *ssa.Value {
	switch {
	case v.fixed[n]:
		return v.values[n].scalar
	case n.Op == flow.Row:
		return row
	}
	return v.Do(linearOps[n.Op], v.inRow(n.Args[0], row), v.inRow(n.Args[1], row))
}

// squeeze returns a wide integer as a narrow one, and bails out if it does not fit where it matters.
func (v *vectoriser) squeeze(x, when *value) *value {
	half := v.low(x)
	if !x.inside(int32s) {
		fits := v.Op(ssa.Eq, ir.I32, v.Op(ssa.Odd, ir.I32, x.parts...), v.Imm(ssa.Shr, ir.I32, 31, half))
		v.bailIf(v.and(when, v.not(vector(ir.Bool, fits))))
	}
	return vector(x.typ, half).within(x.lo, x.hi)
}

func (v *vectoriser) bailIfNegative(x *ssa.Value, n need) {
	v.bailIf(v.and(v.values[n.when], vector(ir.Bool, v.Op(ssa.Lt, ir.I32, x, v.Bits(0)))))
}

// narrowly applies op to 64-bit integers by way of 32-bit lanes, or returns nil if it cannot.
func (v *vectoriser) narrowly(op ir.Op, a, b *value, n need) *value {
	t := a.typ
	arithmetic := op == ir.Add || op == ir.Sub || op == ir.Mul
	logical := op == ir.And || op == ir.Or || op == ir.Xor
	for _, mask := range []*value{a, b} {
		if op == ir.And && mask.inside(span{0, math.MaxInt32}) {
			return vector(t, v.Do(ssa.And, v.low(a), v.low(b))).within(0, mask.hi)
		}
	}
	if n.width == low && (arithmetic || logical) {
		return vector(t, v.Op(vectorOps[op], ir.I32, v.low(a), v.low(b)))
	}
	divides := op == ir.Div || op == ir.Rem
	eager := n.width == small || divides
	signMatters := t == ir.U64 && !arithmetic && !logical && (a.lo < 0 || b.lo < 0)
	if op == ir.Shl || op == ir.MulHigh || signMatters || !v.canNarrow(a, eager) || op != ir.Shr && !v.canNarrow(b, eager) {
		return v.product(op, a, b)
	}
	if n.width == small && op == ir.Mul && v.mayBail() {
		if y := v.scale(a, b, n); y != nil {
			return y
		}
	}
	if n.width == small && op != ir.Mul {
		a, b = v.modest(a), v.modest(b)
	}
	narrowed := func(x *value) *value { return x.as(ir.I64).within(int32s.lo, int32s.hi) }
	exact, wraps := bound(op, narrowed(a), narrowed(b))
	if op == ir.Shr {
		exact, wraps = bound(op, narrowed(a), b)
	}
	overflows := (arithmetic || op == ir.Div) && (wraps || !exact.inside(int32s))
	if overflows && !(eager && v.mayBail() && n.when != nil && (n.width == small || op == ir.Div)) {
		return v.product(op, a, b)
	}
	x := v.narrow(a)
	if op != ir.Shr {
		v.narrow(b)
	}
	z := v.inLanes(op, ir.I32, []*ssa.Value{x}, b)[0]
	if overflows {
		v.bailIfOverflows(op, x, v.low(b), z, narrowed(b), n)
	}
	return vector(t, z).within(exact.lo, exact.hi)
}

// roomy is how large the parts of an index are expected to be, so that a few can be added with no check.
const roomy = 1 << 29

// modest returns an integer that no row changes as one that is within roomy. If it is not, no row runs.
func (v *vectoriser) modest(x *value) *value {
	if _, known := x.constant(); known || !v.fixed[x.node] {
		return x
	}
	if !slices.Contains(v.modests, x.node) {
		v.modests, v.stale = append(v.modests, x.node), true
	}
	return x.within(-roomy, roomy)
}

// scale returns the product of an index and a factor that no row changes, such as a grid's
// width, and bails out unless it is within roomy. It returns nil for any other product.
func (v *vectoriser) scale(a, b *value, n need) *value {
	if v.fixed[a.node] {
		a, b = b, a
	}
	if exact, wraps := bound(ir.Mul, a, b); !v.fixed[b.node] || !wraps && exact.inside(int32s) {
		return nil
	}
	x, factor := v.narrow(a), v.narrow(b)
	size := v.Do(ssa.SMax, v.Do(ssa.SMax, b.scalar, v.Do(ssa.SSub, v.Int(0), b.scalar)), v.Int(1))
	most := v.Op(ssa.Splat, ir.I32, v.Op(ssa.SDiv, ir.I64, v.Int(roomy), size))
	outside := v.Op(ssa.Lt, ir.U32, v.Op(ssa.Add, ir.I32, most, most), v.Op(ssa.Add, ir.I32, x, most))
	v.bailIf(v.and(v.values[n.when], vector(ir.Bool, outside)))
	return vector(a.typ, v.Op(ssa.Mul, ir.I32, x, factor)).within(-roomy, roomy)
}

// product returns the wide product of two integers that have 32 bits, or else nil.
func (v *vectoriser) product(op ir.Op, a, b *value) *value {
	for _, t := range []ir.Type{ir.U32, ir.I32} {
		if op != ir.Mul || !a.inside(spanOf(t)) || !b.inside(spanOf(t)) {
			continue
		}
		as, bs, lanes := v.wide(a), v.wide(b), ir.I64
		if t == ir.U32 {
			lanes = ir.U64
		}
		y := vector(a.typ, v.Op(ssa.MulWide, lanes, as[0], bs[0]), v.Op(ssa.MulWide, lanes, as[1], bs[1]))
		exact, _ := bound(op, a, b)
		return y.within(exact.lo, exact.hi)
	}
	return nil
}

// bailIfOverflows bails out unless z, which is op of x and y in 32 bits, is exact. B is y as a value.
func (v *vectoriser) bailIfOverflows(op ir.Op, x, y, z *ssa.Value, b *value, n need) {
	bailIf := func(mask *ssa.Value) { v.bailIf(v.and(v.values[n.when], vector(ir.Bool, mask))) }
	switch c, known := b.constant(); {
	case op == ir.Div:
		// Only a small node is sure to come after its mask.
		v.bailIf(vector(ir.Bool, v.Op(ssa.Eq, ir.I32, x, v.Word(math.MinInt32))))
	case op == ir.Add && known && c > 0:
		bailIf(v.Op(ssa.Lt, ir.I32, v.Word(math.MaxInt32-c), x))
	case op == ir.Sub && known && c > 0:
		bailIf(v.Op(ssa.Lt, ir.I32, x, v.Word(math.MinInt32+c)))
	case op == ir.Add:
		v.bailIfNegative(v.Do(ssa.And, v.Do(ssa.Xor, x, z), v.Do(ssa.Xor, y, z)), n)
	case op == ir.Sub:
		v.bailIfNegative(v.Do(ssa.And, v.Do(ssa.Xor, x, y), v.Do(ssa.Xor, x, z)), n)
	default:
		// In float32 the product is off by less than one part in a million.
		float := func(x *ssa.Value) *ssa.Value { return v.Imm(ssa.Convert, ir.F32, int64(ir.I32), x) }
		near := v.Do(ssa.AndNot, v.Op(ssa.Mul, ir.F32, float(x), float(y)), v.Sign(ir.F32))
		bailIf(v.Op(ssa.Lt, ir.F32, v.Float(ir.F32, 1<<31-1<<12), near))
	}
}
