package neon

import (
	"fmt"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// R18 belongs to the platform, and R27 to R30 to the Go toolchain.
var scalars = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25, fuel}

const (
	scratch, second = 16, 17
	fuel            = 26 // in a function that yields
	spare           = 31 // the vector that is never allocated

	frameAt = 16 // the link register is at 0(RSP), and the frame is aligned above it
)

type printer struct {
	*target.Writer
	yield string
}

func printFile(funcs []target.Func, yield string) string {
	var text strings.Builder
	for _, f := range funcs {
		p := printer{target.NewWriter(f), yield}
		if p.FrameBytes == 0 && !p.Has(ssa.Yield) {
			fmt.Fprintf(p, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", p.Symbol, p.ArgBytes)
		} else {
			fmt.Fprintf(p, "\nTEXT ·%s(SB), 0, $%d-%d\n", p.Symbol, p.FrameBytes+frameAt, p.ArgBytes)
			p.Line("NO_LOCAL_POINTERS")
		}
		if p.Has(ssa.Yield) {
			p.Line("MOVD", imm(target.Fuel), r(fuel))
		}
		p.Body(p)
		text.WriteString(p.String())
	}
	return text.String()
}

func imm(n int64) string { return fmt.Sprint("$", n) }

func r(n int) string {
	if n == sp {
		return "RSP"
	}
	return fmt.Sprint("R", n)
}

// general returns the register of a scalar, or the immediate that it is.
func general(l *regalloc.Loc) string {
	if n, constant := l.Constant(); constant {
		return imm(n)
	}
	return r(scalars[l.Reg])
}

// word writes f with registers d, n and m, as far as it has them.
func (p printer) word(f form, registers ...int) {
	registers = append(registers, 0, 0)
	word, text := f.encode(registers[0], registers[1], registers[2])
	p.Line("WORD", fmt.Sprintf("$0x%08X // %s", word, text))
}

// Instr prints one instruction of the program.
func (p printer) Instr(in *regalloc.Instr) {
	switch op := in.Op; {
	case op == ssa.Move:
		p.move(in.Dst, in.Src[0])
	case op == ssa.JumpIf, op == ssa.JumpUnless, op == ssa.Check, op == ssa.Bound:
		p.jump(in)
	case op == ssa.Yield:
		resume := p.NewLabel("resume")
		p.addConstant(r(fuel), -in.Imm, r(fuel))
		p.Line("TBNZ", "$63", r(fuel), p.Stub("yield", func() {
			p.AroundCall(in, p, func() { p.Line("CALL", "·"+p.yield+"(SB)") })
			p.Line("MOVD", imm(target.Fuel), r(fuel))
			p.Line("B", resume)
		}))
		p.Label(resume)
	case op == ssa.Result:
		to, from := p.Results[in.Imm], r(scratch)
		if l := in.Src[0]; l.Class == ssa.Scalar {
			from = general(l)
		} else {
			p.word(named["get low"], scratch, l.Reg)
		}
		p.Line(moves[to.Size], from, to.Operand)
	case op.Accesses():
		p.access(in)
	case in.Dst.Class == ssa.Scalar:
		p.scalar(in)
	default:
		p.vector(in)
	}
}

// Copy sets a result from a parameter.
func (p printer) Copy(from, to target.Place) {
	p.Line(moves[to.Size], from.Operand, r(scratch))
	p.Line(moves[to.Size], r(scratch), to.Operand)
}

// Return leaves the function.
func (p printer) Return() { p.Line("RET") }

func (p printer) jump(in *regalloc.Instr) {
	switch label := target.LabelName(in.Imm); {
	case len(in.Src) == 1 && in.Op == ssa.JumpUnless:
		p.Line("CBZ", p.test(in.Src[0]), label)
	case len(in.Src) == 1:
		p.Line("CBNZ", p.test(in.Src[0]), label)
	case in.Op == ssa.JumpIf:
		p.Line("B"+p.compare(in.Src[0], "LT", in.Src[1]), label)
	case in.Op == ssa.JumpUnless:
		p.Line("B"+p.compare(in.Src[0], "GE", in.Src[1]), label)
	default:
		p.Line("B"+p.compare(in.Src[0], "HS", in.Src[1]), label)
	}
}

func (p printer) move(dst, src *regalloc.Loc) {
	switch scalar := dst.Class == ssa.Scalar; {
	case scalar && dst.Reg < 0:
		p.Line("MOVD", general(src), p.slot(dst, 8).String())
	case scalar && src.Reg < 0:
		p.Line("MOVD", p.slot(src, 8).String(), general(dst))
	case scalar:
		p.Line("MOVD", general(src), general(dst))
	case dst.Reg < 0:
		p.transfer("st", 16, p.slot(dst, 16), src.Reg)
	case src.Reg < 0:
		p.transfer("ld", 16, p.slot(src, 16), dst.Reg)
	default:
		p.copy(dst.Reg, src.Reg)
	}
}

func (p printer) copy(dst, src int) {
	if dst != src {
		p.word(plain[ssa.Or][ir.None], dst, src, src)
	}
}

// test returns a register that is zero if no lane of the mask is set.
func (p printer) test(mask *regalloc.Loc) string {
	p.word(named["umaxp"], spare, mask.Reg, mask.Reg)
	p.word(named["get low"], scratch, spare)
	return r(scratch)
}
