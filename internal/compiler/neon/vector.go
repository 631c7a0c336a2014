package neon

import (
	"fmt"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

func (p printer) vector(in *regalloc.Instr) {
	d, t := in.Dst.Reg, in.Type
	var src []int
	for _, l := range in.Src {
		src = append(src, l.Reg)
	}
	switch in.Op {
	case ssa.Const:
		p.constant(d, in.Imm)
	case ssa.Table:
		half := func(i int) int64 { return int64(in.Words[i+1])<<32 | int64(uint32(in.Words[i])) }
		p.constant(d, half(0))
		p.Line("MOVD", imm(half(2)), r(scratch))
		p.word(named["set high"], d, scratch)
	case ssa.SplatArg:
		p.Line(extensions[t], p.Params[in.Imm].Operand, r(scratch))
		p.word(named[fmt.Sprint("dup", t.Bits())], d, scratch)
	case ssa.Splat:
		p.word(named[fmt.Sprint("dup", t.Bits())], d, scalars[src[0]])
	case ssa.Shl:
		p.word(shift("shl", t, in.Imm), d, src[0])
	case ssa.Shr:
		p.word(shift(bySign(t, "sshr", "ushr"), t, in.Imm), d, src[0])
	case ssa.Rotate:
		p.word(shift("shl", t, in.Imm), d, src[0])
		p.word(shift("sri", t, int64(t.Bits())-in.Imm), d, src[0])
	case ssa.OnesCount:
		p.steps(counting[:2+t.Size()/4], d, src[0])
	case ssa.MulHigh:
		p.word(products[t][0], spare, src[0], src[1])
		p.word(products[t][1], d, src[0], src[1])
		p.word(plain[ssa.Odd][ir.I32], d, spare, d)
	case ssa.MulWide:
		p.convert(ir.I64, ir.I32, spare, src[0])
		p.convert(ir.I64, ir.I32, d, src[1])
		p.word(products[bySign(t, ir.I32, ir.U32)][0], d, spare, d)
	case ssa.FMA:
		p.copy(d, src[2])
		p.word(fused[t], d, src[0], src[1])
	case ssa.Convert, ssa.Chop:
		p.convert(ir.Type(in.Imm), t, d, src[0])
	case ssa.Swap:
		if in.Imm == 1 {
			p.word(named["swap1"], d, src[0])
		} else {
			p.word(named["swap2"], d, src[0], src[0])
		}
	case ssa.Select:
		p.blend(d, src[0], src[1], src[2])
	case ssa.Lt, ssa.Le:
		p.word(plain[in.Op][t], d, src[1], src[0])
	default:
		p.word(plain[in.Op][t], append([]int{d}, src...)...)
	}
}

// steps prints instructions of one vector, each of which reads the result of the last.
func (p printer) steps(forms []form, d, src int) {
	for _, f := range forms {
		p.word(f, d, src)
		src = d
	}
}

func (p printer) convert(from, to ir.Type, d, src int) {
	p.steps(conversions[[2]ir.Type{from, to}], d, src)
}

func (p printer) constant(d int, bits int64) {
	if bits == 0 {
		p.word(named["zero"], d)
		return
	}
	p.Line("MOVD", fmt.Sprintf("$0x%016x", uint64(bits)), r(scratch))
	p.word(named["dup64"], d, scratch)
}

// blend sets d to a where the mask is set, and to b elsewhere. Each of the three
// instructions for that overwrites a different operand.
func (p printer) blend(d, mask, a, b int) {
	switch d {
	case b:
		p.word(named["bit"], d, a, mask)
	case a:
		p.word(named["bif"], d, b, mask)
	default:
		p.copy(d, mask)
		p.word(named["bsl"], d, a, b)
	}
}
