package avx2

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// BP is the frame pointer, and dynamic linking overwrites R15.
var scalars = []string{"BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12"}

const (
	scratch = "AX"
	frame   = "R13" // the slots, aligned to 32 bytes; one more lies just below it
	fuel    = "R14"
)

type printer struct {
	*target.Writer
	yield string
	pool  *[][4]int64            // the file's constants
	float map[*regalloc.Loc]bool // what a float instruction made
}

func printFile(funcs []target.Func, yield string) string {
	var text strings.Builder
	var pool [][4]int64
	for _, f := range funcs {
		p := printer{target.NewWriter(f), yield, &pool, map[*regalloc.Loc]bool{}}
		p.function()
		text.WriteString(p.String())
	}
	if len(pool) > 0 {
		text.WriteString("\n")
		for i, c := range pool {
			for j, bits := range c {
				fmt.Fprintf(&text, "DATA constants<>+%d(SB)/8, $0x%016x\n", 32*i+8*j, uint64(bits))
			}
		}
		fmt.Fprintf(&text, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 32*len(pool))
	}
	return text.String()
}

func (p printer) function() {
	yields := p.Has(ssa.Yield, ir.Opaque)
	if slots := p.FrameSlots(); slots == 0 && !yields && !p.Has(ssa.Gather, ir.Bool) {
		fmt.Fprintf(p, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", p.Symbol, p.ArgBytes)
	} else {
		// At 0(SP) a yield keeps the distance to the slots.
		fmt.Fprintf(p, "\nTEXT ·%s(SB), 0, $%d-%d\n", p.Symbol, 32*slots+72, p.ArgBytes)
		p.Line("NO_LOCAL_POINTERS")
		p.Line("LEAQ", "71(SP)", frame)
		p.Line("ANDQ", "$-32", frame)
	}
	if yields {
		p.Line("MOVQ", imm(target.Fuel), fuel)
	}
	p.Body(p.instr)
}

func imm(n int64) string { return fmt.Sprint("$", n) }

// at returns the operand for l.
func (p printer) at(l *regalloc.Loc) string {
	switch v := l.Origin; {
	case l.Reg >= 0 && l.Scalar:
		return scalars[l.Reg]
	case l.Reg >= 0:
		return fmt.Sprint("Y", l.Reg)
	case v == nil:
		return fmt.Sprintf("%d(%s)", 32*l.Slot, frame)
	case l.Scalar:
		return p.Arg(v.Op, v.Imm)
	default:
		return p.constant(v.Op, v.Imm)
	}
}

// low returns the low half of a vector register.
func low(l *regalloc.Loc) string { return fmt.Sprint("X", l.Reg) }

func (p printer) constant(op ssa.Op, n int64) string {
	c := [4]int64{n, n, n, n}
	switch op {
	case ssa.Iota:
		c = [4]int64{1 << 32, 3<<32 | 2, 5<<32 | 4, 7<<32 | 6}
	case ssa.RotateOrder:
		c = [4]int64{}
		for i := range int64(32) {
			c[i/8] |= (i&12 | (i-n/8)&3) << (i % 8 * 8)
		}
	}
	i := slices.Index(*p.pool, c)
	if i < 0 {
		i, *p.pool = len(*p.pool), append(*p.pool, c)
	}
	return fmt.Sprintf("constants<>+%d(SB)", 32*i)
}

func (p printer) instr(in *regalloc.Instr) {
	p.float[in.Dst] = in.Type.IsFloat() || in.Type == ir.Opaque && slices.ContainsFunc(in.Src, func(l *regalloc.Loc) bool { return p.float[l] })
	switch in.Op {
	case ssa.Move:
		p.Line(map[bool]string{true: "MOVQ", false: "VMOVUPS"}[in.Dst.Scalar], p.at(in.Src[0]), p.at(in.Dst))
	case ssa.JumpIf, ssa.JumpUnless:
		jumps := map[ssa.Op]string{ssa.JumpIf: "JLT", ssa.JumpUnless: "JGE"}
		if len(in.Src) == 1 {
			p.test(in.Src[0])
			jumps = map[ssa.Op]string{ssa.JumpIf: "JNE", ssa.JumpUnless: "JEQ"}
		} else {
			p.Line("CMPQ", p.at(in.Src[0]), p.at(in.Src[1]))
		}
		if p.Line(jumps[in.Op], target.LabelName(in.Imm)); in.Op == ssa.JumpUnless && p.startsInnermostLoop(in) {
			p.Line("PCALIGN", "$32")
		}
	case ssa.Check:
		p.test(in.Src[0])
		p.Line("JNE", target.Bail)
	case ssa.Fits:
		p.Line("MOVLQSX", p.at(in.Src[0]), scratch)
		p.Line("CMPQ", p.at(in.Src[0]), scratch)
		p.Line("JNE", target.Bail)
	case ssa.Yield:
		p.yieldNowAndThen(in)
	case ssa.Return:
		p.Line("MOVQ", p.at(in.Src[0]), p.Result())
		p.Line("VZEROUPPER")
		p.Line("RET")
	case ssa.Load, ssa.Broadcast:
		p.load(in)
	case ssa.Store:
		p.store(in)
	case ssa.Gather:
		p.gather(in)
	default:
		if in.Dst.Scalar {
			p.scalar(in)
		} else {
			p.vector(in)
		}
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
		p.AroundCall(in, p.instr, func() {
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

func (p printer) scalar(in *regalloc.Instr) {
	dst := p.at(in.Dst)
	var a, b string
	if n := len(in.Src); n > 0 {
		a, b = p.at(in.Src[max(n-2, 0)]), p.at(in.Src[n-1])
	}
	if in.Op.Commutes() && b == dst {
		a, b = b, a
	}
	switch in.Op {
	case ssa.Arg, ssa.Length:
		p.Line(map[bool]string{true: "MOVBLZX", false: "MOVQ"}[in.Type == ir.Bool], p.Arg(in.Op, in.Imm), dst)
	case ssa.SConst:
		p.Line("MOVQ", imm(in.Imm), dst)
	case ssa.SAddImm:
		if a == dst {
			p.Line("ADDQ", imm(in.Imm), dst)
		} else {
			p.Line("LEAQ", fmt.Sprintf("%d(%s)", in.Imm, a), dst)
		}
	case ssa.SExtend:
		p.Line("MOVLQSX", a, dst)
	case ssa.ToScalar:
		p.Line("VMOVD", low(in.Src[0]), dst)
		p.Line("MOVLQSX", dst, dst)
	case ssa.SLess, ssa.SEq:
		p.Line("XORL", scratch, scratch)
		p.Line("CMPQ", a, b)
		p.Line(map[ssa.Op]string{ssa.SLess: "SETLT", ssa.SEq: "SETEQ"}[in.Op], "AL")
		p.Line("NEGQ", scratch)
		p.Line("MOVQ", scratch, dst)
	case ssa.SShl, ssa.SShr:
		p.twoAddress(twoAddress[in.Op], a, imm(in.Imm), dst)
	case ssa.SMin, ssa.SMax:
		p.Line("CMPQ", a, b)
		p.twoAddress(twoAddress[in.Op], a, b, dst)
	case ssa.SIfAny:
		p.test(in.Src[0])
		p.twoAddress(twoAddress[in.Op], a, b, dst)
	default:
		p.twoAddress(twoAddress[in.Op], a, b, dst)
	}
}

var twoAddress = map[ssa.Op]string{
	ssa.SAdd: "ADDQ", ssa.SSub: "SUBQ", ssa.SMul: "IMULQ", ssa.SAnd: "ANDQ", ssa.SOr: "ORQ", ssa.SXor: "XORQ",
	ssa.SShl: "SHLQ", ssa.SShr: "SARQ", ssa.SMin: "CMOVQGT", ssa.SMax: "CMOVQLT", ssa.SIfAny: "CMOVQEQ",
}

// twoAddress sets dst = a op b, and leaves the flags alone until op.
func (p printer) twoAddress(op, a, b, dst string) {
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
