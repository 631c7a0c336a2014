package avx2

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// BP is the frame pointer. Dynamic linking overwrites R15 only to reach another
// package's data, or in a call, and no register is live across one.
var scalars = []string{"BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R15", fuel}

const (
	scratch = "AX"
	frame   = "R13" // aligned to 32 bytes; the 32 just below it are the printer's own
	fuel    = "R14" // in a function that yields
)

type printer struct {
	*target.Writer
	yield string
	pool  *[][lanes]int32        // the file's constants
	float map[*regalloc.Loc]bool // what a float instruction made
}

func printFile(funcs []target.Func, yield string) string {
	var text strings.Builder
	var pool [][lanes]int32
	for _, f := range funcs {
		p := printer{target.NewWriter(f), yield, &pool, map[*regalloc.Loc]bool{}}
		p.function()
		text.WriteString(p.String())
	}
	if len(pool) > 0 {
		text.WriteString("\n")
		for i, words := range pool {
			for j := 0; j < lanes; j += 2 {
				fmt.Fprintf(&text, "DATA constants<>+%d(SB)/8, $0x%08x%08x\n", 32*i+4*j, uint32(words[j+1]), uint32(words[j]))
			}
		}
		fmt.Fprintf(&text, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 32*len(pool))
	}
	return text.String()
}

func (p printer) function() {
	if p.FrameBytes == 0 && !p.Has(ssa.Yield) && !p.Has(ssa.SDiv) && !p.Has(ssa.SMulHigh) {
		fmt.Fprintf(p, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", p.Symbol, p.ArgBytes)
	} else {
		// At 0(SP) a yield keeps the distance to the slots.
		fmt.Fprintf(p, "\nTEXT ·%s(SB), 0, $%d-%d\n", p.Symbol, p.FrameBytes+72, p.ArgBytes)
		p.Line("NO_LOCAL_POINTERS")
		p.Line("LEAQ", "71(SP)", frame)
		p.Line("ANDQ", "$-32", frame)
	}
	if p.Has(ssa.Yield) {
		p.Line("MOVQ", imm(target.Fuel), fuel)
	}
	p.Body(p)
}

func imm(n int64) string { return fmt.Sprint("$", n) }

// at returns the operand for l.
func (p printer) at(l *regalloc.Loc) string {
	switch v := l.Origin; {
	case l.Reg >= 0 && l.Class == ssa.Scalar:
		return scalars[l.Reg]
	case l.Reg >= 0:
		return fmt.Sprint("Y", l.Reg)
	case v == nil:
		return fmt.Sprintf("%d(%s)", l.Slot, frame)
	case v.Op == ssa.Frame:
		return frame
	case v.Op == ssa.SConst:
		return imm(v.Imm)
	case v.Op == ssa.Arg:
		return p.Params[v.Imm].Operand
	default:
		return p.constant(v.Imm, v.Words)
	}
}

// low returns the low half of a vector register.
func low(l *regalloc.Loc) string { return fmt.Sprint("X", l.Reg) }

// constant returns the operand for a vector with these words, or if there are none with bits repeated.
func (p printer) constant(bits int64, words []int32) string {
	if words == nil {
		words = slices.Repeat([]int32{int32(bits), int32(bits >> 32)}, lanes/2)
	}
	i := slices.Index(*p.pool, [lanes]int32(words))
	if i < 0 {
		i, *p.pool = len(*p.pool), append(*p.pool, [lanes]int32(words))
	}
	return fmt.Sprintf("constants<>+%d(SB)", 32*i)
}

// Instr prints one instruction of the program.
func (p printer) Instr(in *regalloc.Instr) {
	inherits := in.Type.Size() == 0 || in.Op == ssa.Select || in.Op == ssa.Even || in.Op == ssa.Odd
	p.float[in.Dst] = in.Type.IsFloat() || inherits && slices.ContainsFunc(in.Src, func(l *regalloc.Loc) bool { return p.float[l] })
	switch op := in.Op; {
	case op == ssa.Move && in.Dst.Class == ssa.Scalar:
		p.Line("MOVQ", p.at(in.Src[0]), p.at(in.Dst))
	case op == ssa.Move:
		p.Line("VMOVUPS", p.at(in.Src[0]), p.at(in.Dst))
	case op == ssa.JumpIf, op == ssa.JumpUnless, op == ssa.Check, op == ssa.Bound:
		p.jump(in)
	case op == ssa.Yield:
		p.yieldNowAndThen(in)
	case op == ssa.Result:
		p.storeOne(in.Src[0], p.Results[in.Imm])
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
	p.Line(moves[to.Size], from.Operand, scratch)
	p.Line(moves[to.Size], scratch, to.Operand)
}

// Return leaves the function.
func (p printer) Return() {
	p.Line("VZEROUPPER")
	p.Line("RET")
}

func (p printer) jump(in *regalloc.Instr) {
	var cond string
	switch {
	case len(in.Src) == 1 && in.Op == ssa.JumpUnless:
		p.test(in.Src[0])
		cond = "EQ"
	case len(in.Src) == 1:
		p.test(in.Src[0])
		cond = "NE"
	case in.Op == ssa.JumpIf:
		cond = p.compare(in.Src[0], "LT", in.Src[1])
	case in.Op == ssa.JumpUnless:
		cond = p.compare(in.Src[0], "GE", in.Src[1])
	default:
		cond = p.compare(in.Src[0], "CC", in.Src[1])
	}
	p.Line("J"+cond, target.LabelName(in.Imm))
	if in.Op == ssa.JumpUnless && p.startsInnermostLoop(in) {
		p.Line("PCALIGN", "$32")
	}
}

// startsInnermostLoop reports whether guard comes just before a loop with none inside it.
func (p printer) startsInnermostLoop(guard *regalloc.Instr) bool {
	rest := p.Code[slices.Index(p.Code, guard)+1:]
	i := slices.IndexFunc(rest, func(in *regalloc.Instr) bool { return in.Op == ssa.JumpIf })
	return i >= 0 && rest[i].Imm == guard.Imm+1
}

// test clears the zero flag if any lane of the mask is set.
func (p printer) test(mask *regalloc.Loc) { p.Line("VTESTPS", p.at(mask), p.at(mask)) }

func (p printer) yieldNowAndThen(in *regalloc.Instr) {
	resume := p.NewLabel("resume")
	p.Line("SUBQ", imm(in.Imm), fuel)
	p.Line("JLT", p.Stub("yield", func() {
		p.AroundCall(in, p, func() {
			p.Line("SUBQ", "SP", frame)
			p.Line("MOVQ", frame, "0(SP)")
			p.Line("VZEROUPPER")
			p.Line("CALL", "·"+p.yield+"(SB)")
			p.Line("MOVQ", "0(SP)", frame)
			p.Line("ADDQ", "SP", frame)
		})
		p.Line("MOVQ", imm(target.Fuel), fuel)
		p.Line("JMP", resume)
	}))
	p.Label(resume)
}
