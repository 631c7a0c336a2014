package neon

import (
	"fmt"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

func (p printer) vector(in *regalloc.Instr) {
	d := in.Dst.Reg
	var src []int
	for _, l := range in.Src {
		src = append(src, l.Reg)
	}
	if f, ok := plain[in.Op][in.Type]; ok {
		if in.Op == ssa.Lt || in.Op == ssa.Le {
			src[0], src[1] = src[1], src[0]
		}
		p.word(f, append([]int{d}, src...)...)
		return
	}
	switch in.Op {
	case ssa.Const:
		p.constant(d, in.Imm)
	case ssa.Iota:
		p.constant(d, 1<<32)
		p.Line("MOVD", imm(3<<32|2), r(scratch))
		p.word(named["set high"], d, scratch)
	case ssa.SplatArg:
		p.Line(map[int]string{4: "MOVWU", 8: "MOVD"}[in.Type.Size()], p.Arg(in.Op, in.Imm), r(scratch))
		p.word(named[fmt.Sprint("dup", 8*in.Type.Size())], d, scratch)
	case ssa.Splat:
		p.word(named["dup32"], d, scalars[src[0]])
	case ssa.Shl:
		p.word(shift("shl", in.Imm), d, src[0])
	case ssa.Shr:
		p.word(shift(map[ir.Type]string{ir.I32: "sshr", ir.U32: "ushr"}[in.Type], in.Imm), d, src[0])
	case ssa.Rotate:
		p.word(shift("shl", in.Imm), d, src[0])
		p.word(shift("sri", 32-in.Imm), d, src[0])
	case ssa.Convert, ssa.Chop:
		from := src[0]
		for _, f := range conversions[[2]ir.Type{ir.Type(in.Imm), in.Type}] {
			p.word(f, d, from)
			from = d
		}
	case ssa.Swap:
		if in.Imm == 1 {
			p.word(named["rev64"], d, src[0])
		} else {
			p.word(named["ext"], d, src[0], src[0])
		}
	case ssa.Select:
		p.blend(d, src[0], src[1], src[2])
	default:
		target.Unsupported("NEON", in)
	}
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
		if d != mask {
			p.copy(d, mask)
		}
		p.word(named["bsl"], d, a, b)
	}
}

func (p printer) load(in *regalloc.Instr) {
	d, loaded := in.Dst.Reg, ""
	if len(in.Src) > 2 {
		p.Line("CMP", general(in.Src[2]), general(in.Src[1]))
	}
	if len(in.Src) == 3 {
		p.Line("BHS", target.Bail)
	} else if len(in.Src) == 4 {
		loaded = p.NewLabel("loaded")
		p.Line("BHS", p.Stub("outside", func() {
			p.Line("CBZ", p.test(in.Src[3]), loaded)
			p.Line("B", target.Bail)
		}))
	}
	switch p.address(in); {
	case in.Op == ssa.Load && in.Type == ir.Bool:
		p.word(named["ldr bytes"], d, scratch)
		p.word(named["widen8"], d, d)
		p.word(named["widen16"], d, d)
	case in.Op == ssa.Load:
		p.word(access("ldr", scratch, in.Imm), d)
	case in.Type == ir.Bool:
		p.Line("MOVBU", "("+r(scratch)+")", r(scratch))
		p.word(named["dup32"], d, scratch)
	default:
		p.word(named[fmt.Sprint("ld1r", 8*in.Type.Size())], d, scratch)
	}
	if loaded != "" {
		p.Label(loaded)
	}
}

// gather loads lane by lane. Inactive lanes read element 0, which exists because
// an active lane's does.
func (p printer) gather(in *regalloc.Instr) {
	d, mask, size := in.Dst.Reg, in.Src[2].Reg, in.Type.Size()
	none := p.NewLabel("gathered")
	p.Line("CBZ", p.test(in.Src[2]), none)
	if size == 8 {
		p.word(plain[ssa.Even][ir.Opaque], spare, mask, mask)
		mask = spare
	}
	p.word(plain[ssa.And][ir.Opaque], spare, in.Src[1].Reg, mask)
	p.constant(d, 0)
	stride := max(size, 4)
	for lane := range 16 / stride {
		p.word(getLane(lane), scratch, spare)
		p.scale(r(scratch), in)
		p.word(loadLane(size, lane*stride), d, scratch)
	}
	p.Label(none)
}
