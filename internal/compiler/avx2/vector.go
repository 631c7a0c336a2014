package avx2

import (
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// byType holds a mnemonic, with any immediate, for each type of lane.
type byType = map[ir.Type]string

// binary holds the instructions of two vectors. One of them may be in memory.
var binary = map[ssa.Op]byType{
	ssa.Add:       {ir.F32: "VADDPS", ir.F64: "VADDPD", ir.I32: "VPADDD", ir.I64: "VPADDQ"},
	ssa.Sub:       {ir.F32: "VSUBPS", ir.F64: "VSUBPD", ir.I32: "VPSUBD", ir.I64: "VPSUBQ"},
	ssa.Mul:       {ir.F32: "VMULPS", ir.F64: "VMULPD", ir.I32: "VPMULLD"},
	ssa.MulWide:   {ir.I64: "VPMULDQ", ir.U64: "VPMULUDQ"},
	ssa.Div:       {ir.F32: "VDIVPS", ir.F64: "VDIVPD"},
	ssa.Min:       {ir.I32: "VPMINSD", ir.U32: "VPMINUD"},
	ssa.Max:       {ir.I32: "VPMAXSD", ir.U32: "VPMAXUD"},
	ssa.Lesser:    {ir.F32: "VMINPS", ir.F64: "VMINPD"},
	ssa.Greater:   {ir.F32: "VMAXPS", ir.F64: "VMAXPD"},
	ssa.ShlBy:     {ir.I32: "VPSLLVD", ir.I64: "VPSLLVQ"},
	ssa.ShrBy:     {ir.I32: "VPSRAVD", ir.U32: "VPSRLVD", ir.U64: "VPSRLVQ"},
	ssa.Eq:        {ir.F32: "VCMPPS $0,", ir.F64: "VCMPPD $0,", ir.I32: "VPCMPEQD", ir.I64: "VPCMPEQQ"},
	ssa.Lt:        {ir.F32: "VCMPPS $1,", ir.F64: "VCMPPD $1,", ir.I32: "VPCMPGTD", ir.I64: "VPCMPGTQ"},
	ssa.Le:        {ir.F32: "VCMPPS $2,", ir.F64: "VCMPPD $2,"},
	ssa.Unordered: {ir.F32: "VCMPPS $3,", ir.F64: "VCMPPD $3,"},
	ssa.And:       {ir.None: "VPAND", ir.F32: "VANDPS"},
	ssa.Or:        {ir.None: "VPOR", ir.F32: "VORPS"},
	ssa.Xor:       {ir.None: "VPXOR", ir.F32: "VXORPS"},
	ssa.AndNot:    {ir.None: "VPANDN", ir.F32: "VANDNPS"},
	ssa.Shuffle:   {ir.None: "VPSHUFB"},
	ssa.Permute:   {ir.None: "VPERMD"},
	ssa.Even:      {ir.I32: "VSHUFPS $0x88,", ir.I64: "VUNPCKLPD"},
	ssa.Odd:       {ir.I32: "VSHUFPS $0xDD,", ir.I64: "VUNPCKHPD"},
}

// reversed reports whether the instruction of two vectors takes them the other way round.
func reversed(in *regalloc.Instr) bool {
	return in.Op == ssa.AndNot || in.Op == ssa.Permute || in.Op == ssa.Lt && in.Type.IsInteger()
}

var unary = map[ssa.Op]byType{
	ssa.Sqrt:      {ir.F32: "VSQRTPS", ir.F64: "VSQRTPD"},
	ssa.RoundEven: {ir.F32: "VROUNDPS $8,", ir.F64: "VROUNDPD $8,"},
	ssa.Floor:     {ir.F32: "VROUNDPS $9,", ir.F64: "VROUNDPD $9,"},
	ssa.Ceil:      {ir.F32: "VROUNDPS $10,", ir.F64: "VROUNDPD $10,"},
	ssa.Trunc:     {ir.F32: "VROUNDPS $11,", ir.F64: "VROUNDPD $11,"},
}

var shifts = map[ssa.Op]byType{
	ssa.Shl: {ir.I32: "VPSLLD", ir.I64: "VPSLLQ"},
	ssa.Shr: {ir.I32: "VPSRAD", ir.U32: "VPSRLD", ir.U64: "VPSRLQ"},
}

// swaps is keyed by the distance between the lanes.
var swaps = map[int64]string{1: "VPSHUFD $0xB1,", 2: "VPSHUFD $0x4E,", 4: "VPERMQ $0x4E,"}

// conversions is keyed by the types from and to. Those from floats to integers are Chop's.
var conversions = map[[2]ir.Type]string{
	{ir.I32, ir.F32}: "VCVTDQ2PS", {ir.I32, ir.F64}: "VCVTDQ2PD",
	{ir.F32, ir.F64}: "VCVTPS2PD", {ir.F64, ir.F32}: "VCVTPD2PSY",
	{ir.F32, ir.I32}: "VCVTTPS2DQ", {ir.F64, ir.I32}: "VCVTTPD2DQY",
	{ir.I32, ir.I64}: "VPMOVSXDQ", {ir.U32, ir.U64}: "VPMOVZXDQ",
}

// bySize returns one mnemonic for lanes of 32 bits, and the other for those of 64.
func bySize(t ir.Type, narrow, wide string) string {
	if t.Size() == 8 {
		return wide
	}
	return narrow
}

func packed(t ir.Type) string { return bySize(t, "PS", "PD") }

func broadcast(t ir.Type) string { return bySize(t, "VBROADCASTSS", "VBROADCASTSD") }

// logic returns the mnemonic of a bitwise operation. Passing between the float and
// the integer units takes a cycle, so it stays with its operands.
func (p printer) logic(op ssa.Op, dst *regalloc.Loc) string {
	if p.float[dst] {
		return binary[op][ir.F32]
	}
	return binary[op][ir.None]
}

func (p printer) vector(in *regalloc.Instr) {
	dst := p.at(in.Dst)
	var src []string
	for _, l := range in.Src {
		src = append(src, p.at(l))
	}
	if reversed(in) {
		src[0], src[1] = src[1], src[0]
	}
	switch op, t := in.Op, in.Type; op {
	case ssa.And, ssa.Or, ssa.Xor, ssa.AndNot:
		p.Line(p.logic(op, in.Dst), src[1], src[0], dst)
	case ssa.Not:
		p.Line(p.logic(ssa.Xor, in.Dst), p.constant(-1, nil), src[0], dst)
	case ssa.Even, ssa.Odd:
		p.Line(binary[op][t], src[1], src[0], dst)
		p.Line("VPERMPD", "$0xD8", dst, dst) // the shuffle kept to each half
	case ssa.Shl, ssa.Shr:
		p.Line(shifts[op][t], imm(in.Imm), src[0], dst)
	case ssa.FMA:
		p.fma(packed(t), src[0], src[1], src[2], dst)
	case ssa.Convert, ssa.Chop:
		from := ir.Type(in.Imm)
		if from.Size() < t.Size() {
			src[0] = low(in.Src[0])
		} else if from.Size() > t.Size() {
			dst = low(in.Dst)
		}
		p.Line(conversions[[2]ir.Type{from, t}], src[0], dst)
	case ssa.Const, ssa.Table:
		if op == ssa.Const && in.Imm == 0 {
			p.zero(in.Dst)
		} else {
			p.Line("VMOVUPS", p.constant(in.Imm, in.Words), dst)
		}
	case ssa.SplatArg:
		p.Line(broadcast(t), p.Params[in.Imm].Operand, dst)
	case ssa.Splat:
		p.Line(bySize(t, "VMOVD", "VMOVQ"), src[0], low(in.Dst))
		p.Line(bySize(t, "VPBROADCASTD", "VPBROADCASTQ"), low(in.Dst), dst)
	case ssa.Select:
		p.Line("VBLENDVPS", src[0], src[1], src[2], dst)
	case ssa.Swap:
		p.Line(swaps[in.Imm], src[0], dst)
	case ssa.High:
		p.Line("VEXTRACTI128", "$1", src[0], low(in.Dst))
	case ssa.Join:
		p.Line("VINSERTI128", "$1", low(in.Src[1]), src[0], dst)
	default:
		if len(src) == 1 {
			p.Line(unary[op][t], src[0], dst)
		} else {
			p.Line(binary[op][t], src[1], src[0], dst)
		}
	}
}

func (p printer) zero(l *regalloc.Loc) { p.Line("VPXOR", low(l), low(l), low(l)) }

// fma sets dst = a*b + c, where b or c may be in memory. Each form of the instruction
// overwrites an operand, and reads memory only as its first.
func (p printer) fma(suffix, a, b, c, dst string) {
	if dst == b {
		a, b = b, a
	}
	switch {
	case dst == c:
		p.Line("VFMADD231"+suffix, b, a, dst)
	case dst == a && b[0] == 'Y':
		p.Line("VFMADD213"+suffix, c, b, dst)
	case dst == a:
		p.Line("VFMADD132"+suffix, b, c, dst)
	default:
		p.Line("VMOVUPS", c, dst)
		p.Line("VFMADD231"+suffix, b, a, dst)
	}
}
