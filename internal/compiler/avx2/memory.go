package avx2

import (
	"fmt"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// widenings holds the loads of integers that are smaller than their lanes.
var widenings = byType{ir.I8: "VPMOVSXBD", ir.U8: "VPMOVZXBD", ir.I16: "VPMOVSXWD", ir.U16: "VPMOVZXWD"}

// address returns the operand for the address of a load or a store.
func (p printer) address(in *regalloc.Instr) string {
	base, index, offset := p.at(in.Src[0]), in.Src[1], in.Imm
	if in.Src[0].IsFrame() {
		offset += p.ScratchAt
	}
	if !fits32(offset) {
		p.addConstant(base, offset, scratch)
		base, offset = scratch, 0
	}
	operand := strings.TrimPrefix(fmt.Sprintf("%d(%s)", offset, base), "0")
	switch {
	case index.Reg < 0:
		return operand
	case in.Op == ssa.Gather && in.Type.Size() == 8:
		return fmt.Sprintf("%s(%s*%d)", operand, low(index), in.Scale)
	}
	return fmt.Sprintf("%s(%s*%d)", operand, p.at(index), in.Scale)
}

func (p printer) access(in *regalloc.Instr) {
	if (in.Op == ssa.SLoad || in.Op == ssa.Broadcast) && len(in.Src) > 2 {
		skip := p.NewLabel("skip")
		p.Line("TESTQ", p.at(in.Src[2]), p.at(in.Src[2]))
		p.Line("JEQ", skip)
		defer p.Label(skip)
	}
	switch t, at := in.Type, p.address(in); in.Op {
	case ssa.SLoad:
		p.Line(extensions[t], at, p.at(in.Dst))
	case ssa.Broadcast:
		p.Line(broadcast(t), at, p.at(in.Dst))
	case ssa.Load:
		if t.Size() < 4 {
			p.Line(widenings[t], at, p.at(in.Dst))
		} else {
			p.Line("VMOVUPS", at, p.at(in.Dst))
		}
	case ssa.MaskedLoad:
		p.Line("VMASKMOV"+packed(t), at, p.at(in.Src[2]), p.at(in.Dst))
	case ssa.Gather:
		p.Line("VMOVUPS", p.at(in.Src[2]), p.at(in.Temp)) // the instruction clears its mask
		p.zero(in.Dst)
		if t.IsFloat() {
			p.Line("VGATHERD"+packed(t), p.at(in.Temp), at, p.at(in.Dst))
		} else {
			p.Line(bySize(t, "VPGATHERDD", "VPGATHERDQ"), p.at(in.Temp), at, p.at(in.Dst))
		}
	case ssa.Store:
		p.store(in, at)
	case ssa.MaskedStore:
		p.Line("VMASKMOV"+packed(t), p.at(in.Src[2]), p.at(in.Src[3]), at)
	default:
		p.storeOne(in.Src[2], target.Place{Operand: at, Size: t.Size()})
	}
}

// storeOne stores a scalar, or the first lane of a vector.
func (p printer) storeOne(l *regalloc.Loc, to target.Place) {
	switch {
	case l.Class == ssa.Scalar:
		p.Line(moves[to.Size], p.at(l), to.Operand)
	case to.Size == 8:
		p.Line("VMOVSD", low(l), to.Operand)
	default:
		p.Line("VMOVSS", low(l), to.Operand)
	}
}

func (p printer) store(in *regalloc.Instr, at string) {
	if in.Type.Size() >= 4 {
		p.Line("VMOVUPS", p.at(in.Src[2]), at)
		return
	}
	// The low 16 bits of the lanes go to the start of each half, and those come together.
	whole, half := p.at(in.Temp), low(in.Temp)
	p.Line("VPSHUFB", p.constant(0, byteOrder(func(k int) int { return k%8/2*4 + k%2 })), p.at(in.Src[2]), whole)
	p.Line("VPERMQ", "$8", whole, whole)
	if in.Type.Size() == 2 {
		p.Line("VMOVDQU", half, at)
		return
	}
	p.Line("VPSHUFB", p.constant(0, byteOrder(func(k int) int { return k % 8 * 2 })), half, half)
	p.Line("VMOVQ", half, at)
}
