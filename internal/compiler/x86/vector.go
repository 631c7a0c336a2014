package x86

import (
	"maps"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// ByType holds a mnemonic, with any immediate, for each type of lane.
type ByType = map[ir.Type]string

// Table holds the operations that are one instruction. Of two vectors, one may be in memory.
type Table map[ssa.Op]ByType

var shared = Table{
	ssa.Add:     {ir.F32: "VADDPS", ir.F64: "VADDPD", ir.I32: "VPADDD", ir.I64: "VPADDQ"},
	ssa.Sub:     {ir.F32: "VSUBPS", ir.F64: "VSUBPD", ir.I32: "VPSUBD", ir.I64: "VPSUBQ"},
	ssa.Mul:     {ir.F32: "VMULPS", ir.F64: "VMULPD", ir.I32: "VPMULLD"},
	ssa.MulWide: {ir.I64: "VPMULDQ", ir.U64: "VPMULUDQ"},
	ssa.Div:     {ir.F32: "VDIVPS", ir.F64: "VDIVPD"},
	ssa.Sqrt:    {ir.F32: "VSQRTPS", ir.F64: "VSQRTPD"},
	ssa.Min:     {ir.I32: "VPMINSD", ir.U32: "VPMINUD"},
	ssa.Max:     {ir.I32: "VPMAXSD", ir.U32: "VPMAXUD"},
	ssa.Lesser:  {ir.F32: "VMINPS", ir.F64: "VMINPD"},
	ssa.Greater: {ir.F32: "VMAXPS", ir.F64: "VMAXPD"},
	ssa.Shl:     {ir.I32: "VPSLLD", ir.I64: "VPSLLQ"},
	ssa.Shr:     {ir.I32: "VPSRAD", ir.U32: "VPSRLD", ir.U64: "VPSRLQ"},
	ssa.ShlBy:   {ir.I32: "VPSLLVD", ir.I64: "VPSLLVQ"},
	ssa.ShrBy:   {ir.I32: "VPSRAVD", ir.U32: "VPSRLVD", ir.U64: "VPSRLVQ"},
	ssa.And:     {ir.F32: "VANDPS"},
	ssa.Or:      {ir.F32: "VORPS"},
	ssa.Xor:     {ir.F32: "VXORPS"},
	ssa.AndNot:  {ir.F32: "VANDNPS"},
	ssa.Permute: {ir.None: "VPERMD"},
}

// Extend returns the instructions that all levels have, with a level's own.
func Extend(own Table) Table {
	for op, forms := range shared {
		if own[op] == nil {
			own[op] = ByType{}
		}
		maps.Copy(own[op], forms)
	}
	return own
}

// reversed reports whether the instruction of two vectors takes them the other way round.
func (s *Set) reversed(in *regalloc.Instr) bool {
	return in.Op == ssa.AndNot || in.Op == ssa.Permute || strings.HasPrefix(s.Table[in.Op][in.Type], "VPCMPGT")
}

// BySize returns one mnemonic for lanes of 32 bits, and the other for those of 64.
func BySize(t ir.Type, narrow, wide string) string {
	if t.Size() == 8 {
		return wide
	}
	return narrow
}

// Packed returns the ending of a float instruction for lanes as wide as a t.
func Packed(t ir.Type) string { return BySize(t, "PS", "PD") }

func broadcast(t ir.Type) string { return BySize(t, "VBROADCASTSS", "VBROADCASTSD") }

// IsLogic reports whether op is a bitwise operation of two vectors.
func IsLogic(op ssa.Op) bool {
	return op == ssa.And || op == ssa.Or || op == ssa.Xor || op == ssa.AndNot
}

// Logic returns the mnemonic of a bitwise operation. Passing between the float and
// the integer units takes a cycle, so it stays with its operands.
func (p *Printer) Logic(op ssa.Op, dst *regalloc.Loc) string {
	if p.float[dst] {
		return p.Table[op][ir.F32]
	}
	return p.Table[op][ir.None]
}

// Masking limits an instruction to the lanes of a mask register, if it has one.
type Masking struct {
	Mask *regalloc.Loc
	Zero bool // the other lanes become 0, and do not keep their values
}

// Emit prints an instruction for lanes of type t. Its sources are in the assembler's
// order, and only the first may be in memory.
func (p *Printer) Emit(mnemonic string, t ir.Type, m Masking, dst string, src ...*regalloc.Loc) {
	name, immediate, _ := strings.Cut(mnemonic, " ")
	var operands []string
	if at, size := p.single(src[0]); size == 4 && src[0].Origin != nil || size > 0 && size == t.Size() {
		name, operands, src = name+".BCST", append(operands, at), src[1:]
	}
	for _, l := range src {
		operands = append(operands, p.At(l))
	}
	if m.Mask != nil {
		operands = append(operands, p.At(m.Mask))
	}
	if m.Zero {
		name += ".Z"
	}
	p.Line(strings.TrimSpace(name+" "+immediate), append(operands, dst)...)
}

// single returns the operand for an element that l, which is in memory, has in
// every lane, and the least size of that element. The size is 0 if there is none.
func (p *Printer) single(l *regalloc.Loc) (at string, size int) {
	if load := l.Load; load != nil && load.Op == ssa.Broadcast {
		return p.Address(load), load.Type.Size()
	}
	if !p.Broadcasts || l.Reg >= 0 || l.Origin == nil || l.Origin.Op != ssa.Const {
		return "", 0
	}
	if _, words := ssa.IntegerOf(ir.I32, l.Origin); words {
		return p.pool.element(l.Origin.Imm), 4
	}
	return p.pool.element(l.Origin.Imm), 8
}

// Bitwise returns the type of lane in which a bitwise instruction best reads l.
func (p *Printer) Bitwise(l *regalloc.Loc) ir.Type {
	if _, size := p.single(l); size == 8 {
		return ir.I64
	}
	return ir.I32
}

// InRegister reports whether the operand l is a register.
func (p *Printer) InRegister(l *regalloc.Loc) bool { return l.Reg >= 0 }

// Same reports whether the operand l is the register dst.
func (p *Printer) Same(l, dst *regalloc.Loc) bool { return p.InRegister(l) && l.Reg == dst.Reg }

// Assign copies the vector l, wherever it is, to the register dst.
func (p *Printer) Assign(dst, l *regalloc.Loc) {
	if at, size := p.single(l); size > 0 {
		p.Line(map[int]string{4: "VBROADCASTSS", 8: "VBROADCASTSD"}[size], at, p.At(dst))
	} else if !p.Same(l, dst) {
		p.Line("VMOVUPS", p.At(l), p.At(dst))
	}
}

// Zero clears a vector register.
func (p *Printer) Zero(l *regalloc.Loc) {
	if l.Reg < 16 {
		p.Line("VPXOR", Low(l), Low(l), Low(l))
	} else {
		p.Line("VPXORD", Low(l), Low(l), Low(l))
	}
}

// Compute prints an operation that gives a vector.
func (p *Printer) Compute(in *regalloc.Instr, m Masking) {
	dst, src := p.At(in.Dst), slices.Clone(in.Src)
	if !p.reversed(in) {
		slices.Reverse(src)
	}
	switch op, t := in.Op, in.Type; op {
	case ssa.And, ssa.Or, ssa.Xor, ssa.AndNot:
		if t == ir.None {
			t = p.Bitwise(src[0])
		}
		if t.Size() == 8 {
			p.Emit(p.Table[op][ir.I64], t, m, dst, src...)
		} else {
			p.Emit(p.Logic(op, in.Dst), ir.I32, m, dst, src...)
		}
	case ssa.Shl, ssa.Shr, ssa.Rotate:
		p.Emit(p.Table[op][t]+" "+Imm(in.Imm)+",", t, m, dst, src...)
	case ssa.Permute:
		p.Emit(p.Table[op][ir.None], ir.I32, m, dst, src...)
	case ssa.FMA:
		p.fma(t, in.Src[0], in.Src[1], in.Src[2], in.Dst)
	case ssa.Convert, ssa.Chop:
		switch from := ir.Type(in.Imm); {
		case from.Size() < t.Size():
			p.Line(p.Conversions[[2]ir.Type{from, t}], p.Half(src[0]), dst)
		case from.Size() > t.Size():
			p.Line(p.Conversions[[2]ir.Type{from, t}], p.At(src[0]), p.Half(in.Dst))
		default:
			p.Emit(p.Conversions[[2]ir.Type{from, t}], t, m, dst, src...)
		}
	case ssa.Const:
		if in.Imm == 0 {
			p.Zero(in.Dst)
		} else {
			p.Line("VBROADCASTSD", p.pool.element(in.Imm), dst)
		}
	case ssa.Table:
		p.Line("VMOVUPS", p.Constant(0, in.Words), dst)
	case ssa.SplatArg:
		p.Line(broadcast(t), p.Params[in.Imm].Operand, dst)
	default:
		p.Emit(p.Table[op][t], t, m, dst, src...)
	}
}

// fma sets dst = a*b + c, where b or c may be in memory. Each form of the instruction
// overwrites an operand, and reads memory only as its first.
func (p *Printer) fma(t ir.Type, a, b, c, dst *regalloc.Loc) {
	form := func(order string, x, y *regalloc.Loc) {
		p.Emit("VFMADD"+order+Packed(t), t, Masking{}, p.At(dst), x, y)
	}
	if p.Same(b, dst) {
		a, b = b, a
	}
	switch {
	case p.Same(c, dst), !p.Same(a, dst):
		p.Assign(dst, c)
		form("231", b, a)
	case p.InRegister(b):
		form("213", c, b)
	default:
		form("132", b, c)
	}
}
