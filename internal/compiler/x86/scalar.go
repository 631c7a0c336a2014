package x86

import (
	"fmt"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// moves holds the move of a scalar by its size.
var moves = map[int]string{1: "MOVB", 2: "MOVW", 4: "MOVL", 8: "MOVQ"}

// extensions holds the move that extends each type to 64 bits.
var extensions = ByType{
	ir.I8: "MOVBQSX", ir.I16: "MOVWQSX", ir.I32: "MOVLQSX", ir.I64: "MOVQ",
	ir.U8: "MOVBLZX", ir.U16: "MOVWLZX", ir.U32: "MOVL", ir.U64: "MOVQ",
	ir.None: "MOVQ", ir.Bool: "MOVBLZX", ir.F32: "MOVL", ir.F64: "MOVQ",
}

var twoAddress = map[ssa.Op]string{
	ssa.SAdd: "ADDQ", ssa.SSub: "SUBQ", ssa.SMul: "IMULQ", ssa.SAnd: "ANDQ", ssa.SOr: "ORQ", ssa.SXor: "XORQ",
	ssa.SMin: "CMOVQGT", ssa.SMax: "CMOVQLT",
}

func (p *Printer) scalar(in *regalloc.Instr) {
	dst := p.At(in.Dst)
	var a, b string
	if n := len(in.Src); n > 0 {
		a, b = p.At(in.Src[max(n-2, 0)]), p.At(in.Src[n-1])
	}
	if in.Op.Commutes() && b == dst {
		a, b = b, a
	}
	switch in.Op {
	case ssa.Arg:
		p.Line(extensions[in.Type], p.Params[in.Imm].Operand, dst)
	case ssa.SConst:
		p.Line("MOVQ", Imm(in.Imm), dst)
	case ssa.SAddImm:
		p.addConstant(a, in.Imm, dst)
	case ssa.SExtend:
		p.Line(extensions[in.Type], a, dst)
	case ssa.ToScalar:
		if p.Line("VMOVQ", Low(in.Src[0]), dst); in.Type.Size() < 8 {
			p.Line(extensions[in.Type], dst, dst)
		}
	case ssa.SLowest:
		p.Line("BSFQ", a, dst)
	case ssa.SHighest:
		p.Line("BSRQ", a, dst)
	case ssa.SLess, ssa.SEq:
		p.setIf(in)
	case ssa.SShl:
		p.twoAddress("SHLQ", a, Imm(in.Imm), dst)
	case ssa.SShr:
		p.twoAddress(bySign(in.Type, "SARQ", "SHRQ"), a, Imm(in.Imm), dst)
	case ssa.SMin, ssa.SMax:
		p.Line("CMPQ", a, b)
		p.twoAddress(twoAddress[in.Op], a, b, dst)
	case ssa.SSelect, ssa.SIfAny:
		p.choose(in, p.At(in.Src[1]), p.At(in.Src[2]), dst)
	case ssa.SDiv, ssa.SMulHigh:
		p.double(in, a, b, dst)
	default:
		n, constant := in.Src[1].Constant()
		switch {
		case in.Op == ssa.SMul && constant && n == -1:
			p.move(a, dst)
			p.Line("NEGQ", dst)
		case in.Op == ssa.SSub && b == dst && a != dst:
			p.Line("NEGQ", dst)
			p.Line("ADDQ", a, dst)
		case in.Op == ssa.SMul && constant:
			p.Line("IMUL3Q", b, a, dst)
		case in.Op == ssa.SAdd && a != dst && in.Src[1].Reg >= 0:
			p.Line("LEAQ", fmt.Sprintf("(%s)(%s*1)", a, b), dst)
		default:
			p.twoAddress(twoAddress[in.Op], a, b, dst)
		}
	}
}

func (p *Printer) move(from, to string) {
	if from != to {
		p.Line("MOVQ", from, to)
	}
}

func bySign(t ir.Type, signed, unsigned string) string {
	if t.IsSigned() {
		return signed
	}
	return unsigned
}

func (p *Printer) addConstant(a string, n int64, dst string) {
	switch {
	case !fits32(n):
		p.Line("MOVQ", Imm(n), scratch)
		p.Line("LEAQ", fmt.Sprintf("(%s)(%s*1)", a, scratch), dst)
	case a == dst:
		p.Line("ADDQ", Imm(n), dst)
	default:
		p.Line("LEAQ", fmt.Sprintf("%d(%s)", n, a), dst)
	}
}

func (p *Printer) setIf(in *regalloc.Instr) {
	dst := p.At(in.Dst)
	cond := p.compare(in.Src[0], relation(in.Op, in.Type)^in.Scale, in.Src[1])
	if cond == "CS" {
		p.Line("SBBQ", dst, dst)
		return
	}
	p.Line("SET"+cond, "AL")
	p.Line("MOVBLZX", "AL", dst)
	p.Line("NEGQ", dst)
}

func (p *Printer) choose(in *regalloc.Instr, a, b, dst string) {
	holds, fails := "NE", "EQ"
	if cond := in.Src[0]; in.Op == ssa.SIfAny {
		holds, fails = p.test(in)
	} else {
		p.Line("TESTQ", p.At(cond), p.At(cond))
	}
	if dst == b {
		p.Line("CMOVQ"+holds, a, dst)
	} else {
		p.twoAddress("CMOVQ"+fails, a, b, dst)
	}
}

// double prints an operation whose instruction works on AX and DX together.
func (p *Printer) double(in *regalloc.Instr, a, b, dst string) {
	saved, result := "-8("+frame+")", scratch
	p.Line("MOVQ", "DX", saved)
	p.Line("MOVQ", a, scratch)
	if b == "DX" {
		b = saved
	}
	if in.Op == ssa.SMulHigh {
		p.Line(bySign(in.Type, "IMULQ", "MULQ"), b)
		result = "DX"
	} else {
		p.divide(in.Type, b)
	}
	if p.Line("MOVQ", result, dst); dst != "DX" {
		p.Line("MOVQ", saved, "DX")
	}
}

// divide divides AX, and steers clear of the divisors at which the instruction traps.
func (p *Printer) divide(t ir.Type, by string) {
	divided := p.NewLabel("divided")
	if t.IsSigned() {
		p.Line("MOVQ", by, "DX")
		p.Line("INCQ", "DX")
		p.Line("CMPQ", "DX", "$1")
		p.Line("JLS", p.Stub("negate", func() { // by is -1 or 0
			p.Line("NEGQ", scratch)
			p.Line("JMP", divided)
		}))
		p.Line("CQO")
		p.Line("IDIVQ", by)
	} else {
		p.Line("XORL", "DX", "DX")
		p.Line("CMPQ", by, "DX")
		p.Line("JEQ", divided)
		p.Line("DIVQ", by)
	}
	p.Label(divided)
}

// twoAddress sets dst = a op b, and leaves the flags alone until op.
func (p *Printer) twoAddress(op, a, b, dst string) {
	switch dst {
	case a:
		p.Line(op, b, dst)
	case b:
		p.Line("MOVQ", a, scratch)
		p.Line(op, b, scratch)
		p.Line("MOVQ", scratch, dst)
	default:
		p.Line("MOVQ", a, dst)
		p.Line(op, b, dst)
	}
}
