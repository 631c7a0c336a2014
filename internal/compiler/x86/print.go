package x86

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
	frame   = "R13" // aligned to a vector; a vector and 8 bytes just below it are the printer's own
	fuel    = "R14" // in a function that yields
)

// Printer prints one function.
type Printer struct {
	*target.Writer
	*Set
	yield string
	pool  *pool
	float map[*regalloc.Loc]bool // what a float instruction made
}

// Print is the [target.Level]'s.
func (s *Set) Print(funcs []target.Func, yield string) string {
	var text strings.Builder
	constants := &pool{lanes: s.Lanes}
	for _, f := range funcs {
		p := &Printer{Writer: target.NewWriter(f), Set: s, yield: yield, pool: constants, float: map[*regalloc.Loc]bool{}}
		p.function()
		text.WriteString(p.String())
	}
	return text.String() + constants.String()
}

func (p *Printer) function() {
	if p.FrameBytes == 0 && !slices.ContainsFunc([]ssa.Op{ssa.Yield, ssa.SDiv, ssa.SMulHigh, ssa.Fetch}, p.Program.Has) {
		fmt.Fprintf(p, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", p.Symbol, p.ArgBytes)
	} else {
		// At 0(SP) a yield keeps the distance to the slots.
		fmt.Fprintf(p, "\nTEXT ·%s(SB), 0, $%d-%d\n", p.Symbol, p.FrameBytes+2*p.Vector+16, p.ArgBytes)
		p.Line("NO_LOCAL_POINTERS")
		p.Line("LEAQ", fmt.Sprint(2*p.Vector+15, "(SP)"), frame)
		p.Line("ANDQ", Imm(-p.Vector), frame)
	}
	if p.Program.Has(ssa.Yield) {
		p.Line("MOVQ", Imm(target.Fuel), fuel)
	}
	p.Body(p)
}

// Imm returns the operand for an immediate.
func Imm(n int64) string { return fmt.Sprint("$", n) }

// At returns the operand for l.
func (p *Printer) At(l *regalloc.Loc) string {
	switch v := l.Origin; {
	case l.Load != nil:
		return p.Address(l.Load)
	case l.Reg >= 0 && l.Class == ssa.Scalar:
		return scalars[l.Reg]
	case l.Reg >= 0 && l.Class == ssa.Mask:
		return fmt.Sprint("K", 1+l.Reg) // K0 cannot mask an instruction
	case l.Reg >= 0:
		return register(l, p.Vector)
	case v == nil:
		return fmt.Sprintf("%d(%s)", l.Slot, frame)
	case v.Op == ssa.Frame:
		return frame
	case v.Op == ssa.SConst:
		return Imm(v.Imm)
	case v.Op == ssa.Arg:
		return p.Params[v.Imm].Operand
	default:
		return p.Constant(v.Imm, v.Words)
	}
}

func register(l *regalloc.Loc, bytes int64) string {
	return fmt.Sprintf("%c%d", "XYZ"[bytes/32], l.Reg)
}

// Low returns the first 16 bytes of a vector register.
func Low(l *regalloc.Loc) string { return register(l, 16) }

// Half returns the low half of a vector register.
func (p *Printer) Half(l *regalloc.Loc) string { return register(l, p.Vector/2) }

// Instr prints one instruction of the program.
func (p *Printer) Instr(in *regalloc.Instr) {
	inherits := in.Type.Size() == 0 || in.Op == ssa.Select || in.Op == ssa.Even || in.Op == ssa.Odd
	p.float[in.Dst] = in.Type.IsFloat() || inherits && slices.ContainsFunc(in.Src, func(l *regalloc.Loc) bool { return p.float[l] })
	switch op := in.Op; {
	case p.Own(p, in):
	case op == ssa.Move && in.Dst.Class == ssa.Scalar:
		p.Line("MOVQ", p.At(in.Src[0]), p.At(in.Dst))
	case op == ssa.Move:
		p.Line("VMOVUPS", p.At(in.Src[0]), p.At(in.Dst))
	case op == ssa.JumpIf, op == ssa.JumpUnless, op == ssa.Check, op == ssa.Bound:
		p.jump(in)
	case op == ssa.Yield:
		p.yieldNowAndThen(in)
	case op == ssa.Result:
		p.storeOne(in.Src[0], p.Results[in.Imm])
	case op == ssa.Fetch:
		p.fetch(in)
	case op.Accesses():
		p.access(in)
	case in.Dst.Class == ssa.Scalar:
		p.scalar(in)
	default:
		p.Compute(in, Masking{})
	}
}

// Copy sets a result from a parameter.
func (p *Printer) Copy(from, to target.Place) {
	p.Line(moves[to.Size], from.Operand, scratch)
	p.Line(moves[to.Size], scratch, to.Operand)
}

// Return leaves the function.
func (p *Printer) Return() {
	p.Line("VZEROUPPER")
	p.Line("RET")
}

func (p *Printer) jump(in *regalloc.Instr) {
	var cond string
	switch {
	case in.Src[0].Class != ssa.Scalar && in.Op == ssa.JumpUnless:
		_, cond = p.test(in)
	case in.Src[0].Class != ssa.Scalar:
		cond, _ = p.test(in)
	case in.Op == ssa.JumpIf:
		cond = p.compare(in.Src[0], less, in.Src[1])
	case in.Op == ssa.JumpUnless:
		cond = p.compare(in.Src[0], less^1, in.Src[1])
	default:
		cond = p.compare(in.Src[0], in.Scale^1, in.Src[1])
	}
	p.Line("J"+cond, target.LabelName(in.Imm))
	if in.Op == ssa.JumpUnless && !in.Tail && p.startsInnermostLoop(in) {
		p.Line("PCALIGN", "$32")
	}
}

// startsInnermostLoop reports whether guard comes just before a loop with none inside it.
func (p *Printer) startsInnermostLoop(guard *regalloc.Instr) bool {
	rest := p.Code[slices.Index(p.Code, guard)+1:]
	i := slices.IndexFunc(rest, func(in *regalloc.Instr) bool { return in.Op == ssa.JumpIf })
	return i >= 0 && rest[i].Imm == guard.Imm+1
}

func (p *Printer) yieldNowAndThen(in *regalloc.Instr) {
	resume := p.NewLabel("resume")
	p.Line("SUBQ", Imm(in.Imm), fuel)
	p.Line("JLT", p.Stub("yield", func() {
		p.AroundCall(in, p, func() {
			p.Line("SUBQ", "SP", frame)
			p.Line("MOVQ", frame, "0(SP)")
			p.Line("VZEROUPPER")
			p.Line("CALL", "·"+p.yield+"(SB)")
			p.Line("MOVQ", "0(SP)", frame)
			p.Line("ADDQ", "SP", frame)
		})
		p.Line("MOVQ", Imm(target.Fuel), fuel)
		p.Line("JMP", resume)
	}))
	p.Label(resume)
}
