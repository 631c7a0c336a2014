package x86

import (
	"fmt"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// Widenings holds the loads of integers that are smaller than their lanes.
var Widenings = ByType{ir.I8: "VPMOVSXBD", ir.U8: "VPMOVZXBD", ir.I16: "VPMOVSXWD", ir.U16: "VPMOVZXWD"}

// Address returns the operand for the address of a load or a store.
func (p *Printer) Address(in *regalloc.Instr) string {
	base, index, offset := p.At(in.Src[0]), in.Src[1], in.Imm
	if in.Src[0].IsFrame() {
		offset += p.ScratchAt
	}
	if !fits32(offset) {
		p.addConstant(base, offset, scratch)
		base, offset = scratch, 0
	}
	operand := strings.TrimPrefix(fmt.Sprintf("%d(%s)", offset, base), "0")
	if index.Reg < 0 {
		return operand
	}
	return fmt.Sprintf("%s(%s*%d)", operand, p.At(index), in.Scale)
}

func (p *Printer) access(in *regalloc.Instr) {
	if (in.Op == ssa.SLoad || in.Op == ssa.Broadcast) && len(in.Src) > 2 {
		skip := p.NewLabel("skip")
		if len(in.Src) > 3 { // the first must be below the second
			p.Line("J"+p.compare(in.Src[2], below^1, in.Src[3]), skip)
		} else {
			p.Line("TESTQ", p.At(in.Src[2]), p.At(in.Src[2]))
			p.Line("JEQ", skip)
		}
		defer p.Label(skip)
	}
	switch t, at := in.Type, p.Address(in); in.Op {
	case ssa.SLoad:
		p.Line(extensions[t], at, p.At(in.Dst))
	case ssa.Broadcast:
		p.Line(broadcast(t), at, p.At(in.Dst))
	case ssa.Load:
		if t.Size() < 4 {
			p.Line(Widenings[t], at, p.At(in.Dst))
		} else {
			p.Line("VMOVUPS", at, p.At(in.Dst))
		}
	case ssa.Store:
		p.Line("VMOVUPS", p.At(in.Src[2]), at)
	default:
		p.storeOne(in.Src[2], target.Place{Operand: at, Size: t.Size()})
	}
}

// storeOne stores a scalar, or the first lane of a vector.
func (p *Printer) storeOne(l *regalloc.Loc, to target.Place) {
	switch {
	case l.Class == ssa.Scalar:
		p.Line(moves[to.Size], p.At(l), to.Operand)
	case to.Size == 8:
		p.Line("VMOVSD", Low(l), to.Operand)
	default:
		p.Line("VMOVSS", Low(l), to.Operand)
	}
}
