// Package neon is the NEON level of the kernel compiler.
package neon

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// Level describes NEON. Its instructions follow the kernel language's rules as
// they are, so nothing is rewritten.
var Level = &target.Level{
	Name: "NEON", Arch: "arm64", Lanes: 4,
	Print: printFile,
	Machine: regalloc.Machine{
		Vectors: spare, Scalars: len(scalars),
		InMemory: func(*regalloc.Instr, int) bool { return false },
		Remade:   func(v *ssa.Value) bool { return len(v.Args) == 0 && v.Scalar() },
		Needs: func(in *regalloc.Instr) (distinct, temp bool) {
			return in.Op == ssa.Rotate, false
		},
	},
}

// R18 belongs to the platform, and R27 to R30 to the Go toolchain.
var scalars = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25}

const (
	scratch = 16
	fuel    = 26
	spare   = 31 // the vector that is never allocated
)

type printer struct {
	*target.Writer
	yield string
}

func printFile(funcs []target.Func, yield string) string {
	var text strings.Builder
	for _, f := range funcs {
		p := printer{target.NewWriter(f), yield}
		yields := p.Has(ssa.Yield, ir.Opaque)
		if slots := p.FrameSlots(); slots == 0 && !yields {
			fmt.Fprintf(p, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", p.Symbol, p.ArgBytes)
		} else {
			fmt.Fprintf(p, "\nTEXT ·%s(SB), 0, $%d-%d\n", p.Symbol, 16*slots+16, p.ArgBytes)
			p.Line("NO_LOCAL_POINTERS")
		}
		if yields {
			p.Line("MOVD", imm(target.Fuel), r(fuel))
		}
		p.Body(p.instr)
		text.WriteString(p.String())
	}
	return text.String()
}

func imm(n int64) string { return fmt.Sprint("$", n) }
func r(n int) string     { return fmt.Sprint("R", n) }

// general returns the register of a scalar.
func general(l *regalloc.Loc) string { return r(scalars[l.Reg]) }

// word writes f with registers d, n and m, as far as it has them.
func (p printer) word(f form, registers ...int) {
	registers = append(registers, 0, 0)
	word, text := f.encode(registers[0], registers[1], registers[2])
	p.Line("WORD", fmt.Sprintf("$0x%08X // %s", word, text))
}

func (p printer) instr(in *regalloc.Instr) {
	switch in.Op {
	case ssa.Move:
		p.move(in.Dst, in.Src[0])
	case ssa.JumpIf, ssa.JumpUnless:
		if label := target.LabelName(in.Imm); len(in.Src) == 1 {
			p.Line(map[ssa.Op]string{ssa.JumpIf: "CBNZ", ssa.JumpUnless: "CBZ"}[in.Op], p.test(in.Src[0]), label)
		} else {
			p.Line("CMP", general(in.Src[1]), general(in.Src[0]))
			p.Line(map[ssa.Op]string{ssa.JumpIf: "BLT", ssa.JumpUnless: "BGE"}[in.Op], label)
		}
	case ssa.Check:
		p.Line("CBNZ", p.test(in.Src[0]), target.Bail)
	case ssa.Fits:
		p.Line("CMP", general(in.Src[0])+".SXTW", general(in.Src[0]))
		p.Line("BNE", target.Bail)
	case ssa.Yield:
		resume := p.NewLabel("resume")
		p.addConstant(r(fuel), -in.Imm, r(fuel))
		p.Line("TBNZ", "$63", r(fuel), p.Stub("yield", func() {
			p.AroundCall(in, p.instr, func() { p.Line("CALL", "·"+p.yield+"(SB)") })
			p.Line("MOVD", imm(target.Fuel), r(fuel))
			p.Line("B", resume)
		}))
		p.Label(resume)
	case ssa.Return:
		p.Line("MOVD", general(in.Src[0]), p.Result())
		p.Line("RET")
	case ssa.Load, ssa.Broadcast:
		p.load(in)
	case ssa.Store:
		if p.address(in); in.Type != ir.Bool {
			p.word(access("str", scratch, in.Imm), in.Src[2].Reg)
			break
		}
		p.word(named["narrow32"], spare, in.Src[2].Reg)
		p.word(named["narrow16"], spare, spare)
		p.word(named["str bytes"], spare, scratch)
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

func (p printer) move(dst, src *regalloc.Loc) {
	// The link register is at 0(RSP), and the slots are aligned above it.
	offset := int64(16 + 16*max(dst.Slot, src.Slot))
	switch slot := fmt.Sprintf("%d(RSP)", offset); {
	case dst.Scalar && dst.Reg < 0:
		p.Line("MOVD", general(src), slot)
	case dst.Scalar && src.Reg < 0:
		p.Line("MOVD", slot, general(dst))
	case dst.Scalar:
		p.Line("MOVD", general(src), general(dst))
	case dst.Reg < 0:
		p.word(access("str", sp, offset), src.Reg)
	case src.Reg < 0:
		p.word(access("ldr", sp, offset), dst.Reg)
	default:
		p.copy(dst.Reg, src.Reg)
	}
}

func (p printer) copy(dst, src int) { p.word(plain[ssa.Or][ir.Opaque], dst, src, src) }

// test returns a register that is zero if no lane of the mask is set.
func (p printer) test(mask *regalloc.Loc) string {
	p.word(named["umaxp"], spare, mask.Reg, mask.Reg)
	p.word(named["get low"], scratch, spare)
	return r(scratch)
}

// addConstant avoids immediates for which the assembler would use R27.
func (p printer) addConstant(src string, n int64, dst string) {
	switch {
	case 0 <= n && n < 4096:
		p.Line("ADD", imm(n), src, dst)
	case -4096 < n && n < 0:
		p.Line("SUB", imm(-n), src, dst)
	default:
		p.Line("MOVD", imm(n), r(scratch))
		p.Line("ADD", r(scratch), src, dst)
	}
}

var threeAddress = map[ssa.Op]string{
	ssa.SAdd: "ADD", ssa.SSub: "SUB", ssa.SMul: "MUL", ssa.SAnd: "AND", ssa.SOr: "ORR", ssa.SXor: "EOR",
	ssa.SShl: "LSL", ssa.SShr: "ASR",
}

var conditions = map[ssa.Op]string{ssa.SMin: "LT", ssa.SMax: "GT", ssa.SLess: "LT", ssa.SEq: "EQ"}

func (p printer) scalar(in *regalloc.Instr) {
	dst := general(in.Dst)
	operand := func(i int) string { return general(in.Src[i]) }
	switch in.Op {
	case ssa.Arg, ssa.Length:
		p.Line(map[bool]string{true: "MOVBU", false: "MOVD"}[in.Type == ir.Bool], p.Arg(in.Op, in.Imm), dst)
	case ssa.SConst:
		p.Line("MOVD", imm(in.Imm), dst)
	case ssa.SAddImm:
		p.addConstant(operand(0), in.Imm, dst)
	case ssa.SShl, ssa.SShr:
		p.Line(threeAddress[in.Op], imm(in.Imm), operand(0), dst)
	case ssa.SExtend:
		p.Line("SXTW", operand(0), dst)
	case ssa.ToScalar:
		p.word(named["get int"], scalars[in.Dst.Reg], in.Src[0].Reg)
	case ssa.SMin, ssa.SMax:
		p.Line("CMP", operand(1), operand(0))
		p.Line("CSEL", conditions[in.Op], operand(0), operand(1), dst)
	case ssa.SLess, ssa.SEq:
		p.Line("CMP", operand(1), operand(0))
		p.Line("CSETM", conditions[in.Op], dst)
	case ssa.SIfAny:
		p.Line("CMP", "$0", p.test(in.Src[0]))
		p.Line("CSEL", "NE", operand(1), operand(2), dst)
	default:
		p.Line(threeAddress[in.Op], operand(1), operand(0), dst)
	}
}

// address puts the address of the indexed element in the scratch register.
func (p printer) address(in *regalloc.Instr) { p.scale(general(in.Src[1]), in) }

func (p printer) scale(index string, in *regalloc.Instr) {
	p.Line("ADD", fmt.Sprintf("%s<<%d", index, bits.TrailingZeros(uint(in.Type.Size()))), general(in.Src[0]), r(scratch))
}
