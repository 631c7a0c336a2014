package neon

import (
	"fmt"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// moves holds the move of a scalar by its size.
var moves = map[int]string{1: "MOVB", 2: "MOVH", 4: "MOVW", 8: "MOVD"}

// extensions holds the move that extends each type to 64 bits.
var extensions = map[ir.Type]string{
	ir.I8: "MOVB", ir.I16: "MOVH", ir.I32: "MOVW", ir.I64: "MOVD",
	ir.U8: "MOVBU", ir.U16: "MOVHU", ir.U32: "MOVWU", ir.U64: "MOVD",
	ir.None: "MOVD", ir.Bool: "MOVBU", ir.F32: "MOVWU", ir.F64: "MOVD",
}

var threeAddress = map[ssa.Op]string{
	ssa.SAdd: "ADD", ssa.SSub: "SUB", ssa.SAnd: "AND", ssa.SOr: "ORR", ssa.SXor: "EOR",
}

// mirrored holds each condition for operands that have changed places.
var mirrored = map[string]string{"EQ": "EQ", "LT": "GT", "GE": "LE", "LO": "HI", "HS": "LS"}

// compare sets the flags, and returns the condition that then means a cond b.
func (p printer) compare(a *regalloc.Loc, cond string, b *regalloc.Loc) string {
	if _, constant := a.Constant(); constant {
		a, cond, b = b, mirrored[cond], a
	}
	p.Line("CMP", general(b), general(a))
	return cond
}

func bySign[T any](t ir.Type, signed, unsigned T) T {
	if t.IsSigned() {
		return signed
	}
	return unsigned
}

// addConstant takes a constant that no instruction holds through the second scratch register.
func (p printer) addConstant(src string, n int64, dst string) {
	switch {
	case 0 <= n && n < 1<<12:
		p.Line("ADD", imm(n), src, dst)
	case -1<<12 < n && n < 0:
		p.Line("SUB", imm(-n), src, dst)
	default:
		p.Line("MOVD", imm(n), r(second))
		p.Line("ADD", r(second), src, dst)
	}
}

func (p printer) scalar(in *regalloc.Instr) {
	dst, t := general(in.Dst), in.Type
	operand := func(i int) string { return general(in.Src[i]) }
	switch in.Op {
	case ssa.Arg:
		p.Line(extensions[t], p.Params[in.Imm].Operand, dst)
	case ssa.SConst:
		p.Line("MOVD", imm(in.Imm), dst)
	case ssa.SAddImm:
		p.addConstant(operand(0), in.Imm, dst)
	case ssa.SMul:
		if _, minusOne := in.Src[1].Constant(); minusOne {
			p.Line("NEG", operand(0), dst)
		} else {
			p.Line("MUL", operand(1), operand(0), dst)
		}
	case ssa.SDiv:
		p.Line(bySign(t, "SDIV", "UDIV"), operand(1), operand(0), dst)
	case ssa.SMulHigh:
		p.Line(bySign(t, "SMULH", "UMULH"), operand(1), operand(0), dst)
	case ssa.SShl:
		p.Line("LSL", imm(in.Imm), operand(0), dst)
	case ssa.SShr:
		p.Line(bySign(t, "ASR", "LSR"), imm(in.Imm), operand(0), dst)
	case ssa.SExtend:
		p.Line(extensions[t], operand(0), dst)
	case ssa.SLowest:
		p.Line("RBIT", operand(0), dst)
		p.Line("CLZ", dst, dst)
	case ssa.SHighest:
		p.Line("CLZ", operand(0), dst)
		p.Line("EOR", "$63", dst, dst)
	case ssa.ToScalar:
		p.toScalar(in)
	case ssa.MBits:
		p.maskBits(in)
	case ssa.SMin:
		p.Line("CSEL", p.compare(in.Src[0], "LT", in.Src[1]), operand(0), operand(1), dst)
	case ssa.SMax:
		p.Line("CSEL", p.compare(in.Src[0], "GE", in.Src[1]), operand(0), operand(1), dst)
	case ssa.SLess:
		p.Line("CSETM", p.compare(in.Src[0], bySign(t, "LT", "LO"), in.Src[1]), dst)
	case ssa.SEq:
		p.Line("CSETM", p.compare(in.Src[0], "EQ", in.Src[1]), dst)
	case ssa.SSelect:
		p.Line("CMP", "$0", operand(0))
		p.Line("CSEL", "NE", operand(1), operand(2), dst)
	case ssa.SIfAny:
		p.Line("CMP", "$0", p.test(in.Src[0]))
		p.Line("CSEL", "NE", operand(1), operand(2), dst)
	default:
		p.Line(threeAddress[in.Op], operand(1), operand(0), dst)
	}
}

func (p printer) toScalar(in *regalloc.Instr) {
	if in.Type == ir.I32 {
		p.word(named["get int"], scalars[in.Dst.Reg], in.Src[0].Reg)
		return
	}
	p.word(named["get low"], scalars[in.Dst.Reg], in.Src[0].Reg)
	if in.Type.Size() < 8 {
		p.Line(extensions[in.Type], general(in.Dst), general(in.Dst))
	}
}

// maskBits brings the bits of each half of the mask to its start, and joins the two.
func (p printer) maskBits(in *regalloc.Instr) {
	p.word(shift("ushr", in.Type, int64(in.Type.Bits()-1)), spare, in.Src[0].Reg)
	if in.Type.Size() == 4 {
		p.word(named["usra31"], spare, spare)
	}
	p.word(getLane(0), scalars[in.Dst.Reg], spare)
	p.word(getLane(2), scratch, spare)
	p.Line("ORR", fmt.Sprintf("%s<<%d", r(scratch), 8/in.Type.Size()), general(in.Dst), general(in.Dst))
}
