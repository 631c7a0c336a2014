package avx2

import (
	"fmt"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// byType holds a mnemonic, with any immediate, for each type of lane.
type byType = map[ir.Type]string

// binary holds the instructions of two vectors. One of them may be in memory.
var binary = map[ssa.Op]byType{
	ssa.Add:       {ir.F32: "VADDPS", ir.F64: "VADDPD", ir.I32: "VPADDD"},
	ssa.Sub:       {ir.F32: "VSUBPS", ir.F64: "VSUBPD", ir.I32: "VPSUBD"},
	ssa.Mul:       {ir.F32: "VMULPS", ir.F64: "VMULPD", ir.I32: "VPMULLD"},
	ssa.Div:       {ir.F32: "VDIVPS", ir.F64: "VDIVPD"},
	ssa.Min:       {ir.I32: "VPMINSD", ir.U32: "VPMINUD"},
	ssa.Max:       {ir.I32: "VPMAXSD", ir.U32: "VPMAXUD"},
	ssa.Lesser:    {ir.F32: "VMINPS", ir.F64: "VMINPD"},
	ssa.Greater:   {ir.F32: "VMAXPS", ir.F64: "VMAXPD"},
	ssa.Eq:        {ir.F32: "VCMPPS $0,", ir.F64: "VCMPPD $0,", ir.I32: "VPCMPEQD"},
	ssa.Lt:        {ir.F32: "VCMPPS $1,", ir.F64: "VCMPPD $1,", ir.I32: "VPCMPGTD"},
	ssa.Le:        {ir.F32: "VCMPPS $2,", ir.F64: "VCMPPD $2,"},
	ssa.Unordered: {ir.F32: "VCMPPS $3,", ir.F64: "VCMPPD $3,"},
	ssa.And:       {ir.Opaque: "VPAND", ir.F32: "VANDPS"},
	ssa.Or:        {ir.Opaque: "VPOR", ir.F32: "VORPS"},
	ssa.Xor:       {ir.Opaque: "VPXOR", ir.F32: "VXORPS"},
	ssa.AndNot:    {ir.Opaque: "VPANDN", ir.F32: "VANDNPS"},
	ssa.Shuffle:   {ir.Opaque: "VPSHUFB"},
	ssa.Even:      {ir.Opaque: "VSHUFPS $0x88,"},
	ssa.Odd:       {ir.Opaque: "VSHUFPS $0xDD,"},
}

var unary = map[ssa.Op]byType{
	ssa.Sqrt:  {ir.F32: "VSQRTPS", ir.F64: "VSQRTPD"},
	ssa.Floor: {ir.F32: "VROUNDPS $9,", ir.F64: "VROUNDPD $9,"},
	ssa.Ceil:  {ir.F32: "VROUNDPS $10,", ir.F64: "VROUNDPD $10,"},
	ssa.Trunc: {ir.F32: "VROUNDPS $11,", ir.F64: "VROUNDPD $11,"},
}

var shifts = map[ssa.Op]byType{
	ssa.Shl: {ir.I32: "VPSLLD", ir.U32: "VPSLLD"},
	ssa.Shr: {ir.I32: "VPSRAD", ir.U32: "VPSRLD"},
}

// conversions is keyed by the types from and to. Those to integers are Chop's.
var conversions = map[[2]ir.Type]string{
	{ir.I32, ir.F32}: "VCVTDQ2PS", {ir.I32, ir.F64}: "VCVTDQ2PD",
	{ir.F32, ir.F64}: "VCVTPS2PD", {ir.F64, ir.F32}: "VCVTPD2PSY",
	{ir.F32, ir.I32}: "VCVTTPS2DQ", {ir.F64, ir.I32}: "VCVTTPD2DQY",
}

var broadcasts = byType{ir.F32: "VBROADCASTSS", ir.I32: "VBROADCASTSS", ir.U32: "VBROADCASTSS", ir.F64: "VBROADCASTSD"}

func (p printer) vector(in *regalloc.Instr) {
	dst := p.at(in.Dst)
	var src []string
	for _, l := range in.Src {
		src = append(src, p.at(l))
	}
	conversion := conversions[[2]ir.Type{ir.Type(in.Imm), in.Type}]
	mnemonic := binary[in.Op][in.Type]
	if in.Op >= ssa.And && in.Op <= ssa.AndNot && p.float[in.Dst] {
		mnemonic = binary[in.Op][ir.F32] // passing between the float and integer units takes a cycle
	}
	switch op := in.Op; {
	case op == ssa.AndNot, op == ssa.Lt && in.Type == ir.I32:
		p.Line(mnemonic, src[0], src[1], dst)
	case mnemonic != "":
		if p.Line(mnemonic, src[1], src[0], dst); op == ssa.Even || op == ssa.Odd {
			p.Line("VPERMPD", "$0xD8", dst, dst) // the shuffle kept to each half
		}
	case unary[op][in.Type] != "":
		p.Line(unary[op][in.Type], src[0], dst)
	case shifts[op][in.Type] != "":
		p.Line(shifts[op][in.Type], imm(in.Imm), src[0], dst)
	case op == ssa.Chop, op == ssa.Convert && in.Type.IsFloat() && conversion != "":
		if in.Type == ir.F64 {
			src[0] = low(in.Src[0])
		} else if strings.HasSuffix(conversion, "Y") {
			dst = low(in.Dst)
		}
		p.Line(conversion, src[0], dst)
	case op == ssa.Const && in.Imm == 0:
		p.Line("VPXOR", low(in.Dst), low(in.Dst), low(in.Dst))
	case op == ssa.Const, op == ssa.Iota, op == ssa.RotateOrder:
		p.Line("VMOVUPS", p.constant(op, in.Imm), dst)
	case op == ssa.SplatArg:
		p.Line(broadcasts[in.Type], p.Arg(op, in.Imm), dst)
	case op == ssa.Splat:
		p.splat(src[0], in.Dst)
	case op == ssa.Select:
		p.Line("VBLENDVPS", src[0], src[1], src[2], dst)
	case op == ssa.High:
		p.Line("VEXTRACTI128", "$1", src[0], low(in.Dst))
	case op == ssa.Join:
		p.Line("VINSERTI128", "$1", low(in.Src[1]), src[0], dst)
	case op == ssa.Widen:
		p.Line("VPMOVSXDQ", low(in.Src[0]), dst)
	case op == ssa.Swap:
		p.Line(map[int64]string{1: "VPSHUFD $0xB1,", 2: "VPSHUFD $0x4E,", 4: "VPERM2I128 $1, " + src[0] + ","}[in.Imm], src[0], dst)
	default:
		target.Unsupported("AVX2", in)
	}
}

func (p printer) splat(scalar string, dst *regalloc.Loc) {
	p.Line("VMOVD", scalar, low(dst))
	p.Line("VPBROADCASTD", low(dst), p.at(dst))
}

func (p printer) element(in *regalloc.Instr) string {
	return strings.TrimPrefix(fmt.Sprintf("%d(%s)(%s*%d)", in.Imm, p.at(in.Src[0]), p.at(in.Src[1]), in.Type.Size()), "0")
}

func (p printer) load(in *regalloc.Instr) {
	if len(in.Src) > 2 {
		outside := target.Bail
		if len(in.Src) > 3 {
			loaded := p.NewLabel("loaded")
			defer p.Label(loaded)
			outside = p.Stub("outside", func() {
				p.test(in.Src[3])
				p.Line("JEQ", loaded)
				p.Line("JMP", target.Bail)
			})
		}
		p.Line("CMPQ", p.at(in.Src[1]), p.at(in.Src[2]))
		p.Line("JCC", outside)
	}
	switch {
	case in.Op == ssa.Load && in.Type == ir.Bool:
		p.Line("VPMOVZXBD", p.element(in), p.at(in.Dst))
	case in.Op == ssa.Load:
		p.Line("VMOVUPS", p.element(in), p.at(in.Dst))
	case in.Type == ir.Bool:
		p.Line("MOVBLZX", p.element(in), scratch)
		p.splat(scratch, in.Dst)
	default:
		p.Line(broadcasts[in.Type], p.element(in), p.at(in.Dst))
	}
}

func (p printer) store(in *regalloc.Instr) {
	if in.Type != ir.Bool {
		p.Line("VMOVUPS", p.at(in.Src[2]), p.element(in))
		return
	}
	t := low(in.Temp)
	p.Line("VEXTRACTI128", "$1", p.at(in.Src[2]), t)
	p.Line("VPACKSSDW", t, low(in.Src[2]), t)
	p.Line("VPACKSSWB", t, t, t)
	p.Line("VMOVQ", t, p.element(in))
}

func (p printer) gather(in *regalloc.Instr) {
	base, indices, mask, dst := p.at(in.Src[0]), p.at(in.Src[1]), p.at(in.Src[2]), p.at(in.Dst)
	if in.Type != ir.Bool {
		op := "VGATHERDPS"
		if in.Type == ir.F64 {
			op, indices = "VGATHERDPD", low(in.Src[1])
		}
		p.Line("VMOVUPS", mask, p.at(in.Temp)) // the instruction clears its mask
		p.Line("VPXOR", low(in.Dst), low(in.Dst), low(in.Dst))
		p.Line(op, p.at(in.Temp), fmt.Sprintf("(%s)(%s*%d)", base, indices, in.Type.Size()), dst)
		return
	}
	// No gather reads single bytes. Inactive lanes read element 0, which exists
	// because an active lane's does.
	none := p.NewLabel("gathered")
	p.test(in.Src[2])
	p.Line("JEQ", none)
	p.Line("VPAND", mask, indices, dst)
	p.Line("VMOVUPS", dst, "-32("+frame+")")
	for lane := range 8 {
		word := fmt.Sprintf("%d(%s)", 4*lane-32, frame)
		p.Line("MOVL", word, scratch)
		p.Line("MOVBLZX", fmt.Sprintf("(%s)(%s*1)", base, scratch), scratch)
		p.Line("MOVL", scratch, word)
	}
	p.Line("VMOVUPS", "-32("+frame+")", dst)
	p.Label(none)
}
