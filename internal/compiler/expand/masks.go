package expand

import (
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

var maskLogic = map[ssa.Op]ssa.Op{
	ssa.MAnd: ssa.And, ssa.MOr: ssa.Or, ssa.MXor: ssa.Xor, ssa.MAndNot: ssa.AndNot, ssa.MNot: ssa.Not,
}

// maskAsVector rewrites an operation on masks for a level where a set lane is -1 in a vector.
func maskAsVector(b *ssa.Builder, v *ssa.Value) *ssa.Value {
	switch v.Op {
	case ssa.MAnd, ssa.MOr, ssa.MXor, ssa.MAndNot, ssa.MNot:
		return b.Do(maskLogic[v.Op], v.Args...)
	case ssa.MConst:
		return b.Bits(v.Imm)
	case ssa.MSplat:
		return b.Op(ssa.Splat, ir.I32, v.Args[0])
	case ssa.MLow, ssa.MHigh:
		x := v.Args[0]
		if x.UniformAs(ir.I32) {
			return x
		} else if v.Op == ssa.MHigh {
			x = b.Do(ssa.High, x)
		}
		return b.Imm(ssa.Convert, ir.I64, int64(ir.I32), x)
	case ssa.MJoin:
		if x := v.Args[0]; x == v.Args[1] && x.UniformAs(ir.I32) {
			return x
		}
		return b.Op(ssa.Even, ir.I32, v.Args...)
	case ssa.Select:
		return cheaperSelect(b, v.Type, v.Args[0], v.Args[1], v.Args[2])
	}
	return nil
}

// cheaperSelect returns logic that does the work of a blend, or nil.
func cheaperSelect(b *ssa.Builder, t ir.Type, m, x, y *ssa.Value) *ssa.Value {
	switch {
	case y.Is(0):
		return b.Do(ssa.And, m, x)
	case x.Is(0):
		return b.Do(ssa.AndNot, y, m)
	case x.Is(-1):
		return b.Do(ssa.Or, m, y)
	case x.Op != ssa.Xor && (x.Op != ssa.Add && x.Op != ssa.Sub || x.Type != t):
		return nil
	}
	// Adding, subtracting or flipping 0 leaves y as it is.
	change := x.Args[1]
	if x.Args[0] != y {
		if change != y || x.Op == ssa.Sub {
			return nil
		}
		change = x.Args[0]
	}
	if n, ok := ssa.IntegerOf(t, change); ok && n == 1 && x.Op == ssa.Add {
		return b.Op(ssa.Sub, t, y, m)
	}
	return b.Op(x.Op, x.Type, y, b.Do(ssa.And, m, change))
}
