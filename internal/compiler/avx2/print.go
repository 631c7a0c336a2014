package avx2

import (
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/x86"
)

var set = &x86.Set{
	Lanes: lanes,
	Table: x86.Extend(x86.Table{
		ssa.Eq:        {ir.F32: "VCMPPS $0,", ir.F64: "VCMPPD $0,", ir.I32: "VPCMPEQD", ir.I64: "VPCMPEQQ"},
		ssa.Lt:        {ir.F32: "VCMPPS $1,", ir.F64: "VCMPPD $1,", ir.I32: "VPCMPGTD", ir.I64: "VPCMPGTQ"},
		ssa.Le:        {ir.F32: "VCMPPS $2,", ir.F64: "VCMPPD $2,"},
		ssa.Unordered: {ir.F32: "VCMPPS $3,", ir.F64: "VCMPPD $3,"},
		ssa.And:       {ir.None: "VPAND"},
		ssa.Or:        {ir.None: "VPOR"},
		ssa.Xor:       {ir.None: "VPXOR"},
		ssa.AndNot:    {ir.None: "VPANDN"},
		ssa.Shuffle:   {ir.None: "VPSHUFB"},
		ssa.Even:      {ir.I32: "VSHUFPS $0x88,", ir.I64: "VUNPCKLPD"},
		ssa.Odd:       {ir.I32: "VSHUFPS $0xDD,", ir.I64: "VUNPCKHPD"},
		ssa.RoundEven: {ir.F32: "VROUNDPS $8,", ir.F64: "VROUNDPD $8,"},
		ssa.Floor:     {ir.F32: "VROUNDPS $9,", ir.F64: "VROUNDPD $9,"},
		ssa.Ceil:      {ir.F32: "VROUNDPS $10,", ir.F64: "VROUNDPD $10,"},
		ssa.Trunc:     {ir.F32: "VROUNDPS $11,", ir.F64: "VROUNDPD $11,"},
	}),
	Conversions: map[[2]ir.Type]string{
		{ir.I32, ir.F32}: "VCVTDQ2PS", {ir.I32, ir.F64}: "VCVTDQ2PD",
		{ir.F32, ir.F64}: "VCVTPS2PD", {ir.F64, ir.F32}: "VCVTPD2PSY",
		{ir.F32, ir.I32}: "VCVTTPS2DQ", {ir.F64, ir.I32}: "VCVTTPD2DQY",
		{ir.I32, ir.I64}: "VPMOVSXDQ", {ir.U32, ir.U64}: "VPMOVZXDQ",
	},
	Own:  own,
	Test: "VTESTPS",
	TestAll: func(p *x86.Printer, _ ir.Type, mask *regalloc.Loc) {
		p.Line("VTESTPS", p.Constant(-1, nil), p.At(mask))
	},
	Insert: "VINSERTF128",
}

// swaps is keyed by the distance between the lanes.
var swaps = map[int64]string{1: "VPSHUFD $0xB1,", 2: "VPSHUFD $0x4E,", 4: "VPERMQ $0x4E,"}

func own(p *x86.Printer, in *regalloc.Instr) bool {
	src := func(i int) string { return p.At(in.Src[i]) }
	switch t, dst := in.Type, in.Dst; in.Op {
	case ssa.Not:
		p.Line(p.Logic(ssa.Xor, dst), p.Constant(-1, nil), src(0), p.At(dst))
	case ssa.Even, ssa.Odd:
		p.Compute(in, x86.Masking{})
		p.Line("VPERMPD", "$0xD8", p.At(dst), p.At(dst)) // the shuffle kept to each half
	case ssa.Splat:
		p.Line(x86.BySize(t, "VMOVD", "VMOVQ"), src(0), x86.Low(dst))
		p.Line(x86.BySize(t, "VPBROADCASTD", "VPBROADCASTQ"), x86.Low(dst), p.At(dst))
	case ssa.Select:
		p.Line("VBLENDVPS", src(0), src(1), src(2), p.At(dst))
	case ssa.Blend:
		p.Line("VBLENDPS", x86.Imm(^in.Imm&0xFF), src(1), src(0), p.At(dst))
	case ssa.Swap:
		p.Line(swaps[in.Imm], src(0), p.At(dst))
	case ssa.High:
		p.Line("VEXTRACTI128", "$1", src(0), x86.Low(dst))
	case ssa.Join:
		p.Line("VINSERTI128", "$1", x86.Low(in.Src[1]), src(0), p.At(dst))
	case ssa.MBits:
		p.Line("VMOVMSK"+x86.Packed(t), src(0), p.At(dst))
	case ssa.MaskedLoad:
		p.Line("VMASKMOV"+x86.Packed(t), p.Address(in), src(2), p.At(dst))
	case ssa.MaskedStore:
		p.Line("VMASKMOV"+x86.Packed(t), src(2), src(3), p.Address(in))
	case ssa.Store:
		if t.Size() >= 4 {
			return false
		}
		storeSmall(p, in)
	default:
		return false
	}
	return true
}

// storeSmall stores integers that are smaller than their lanes.
func storeSmall(p *x86.Printer, in *regalloc.Instr) {
	// The low 16 bits of the lanes go to the start of each half, and those come together.
	whole, half := p.At(in.Temp), x86.Low(in.Temp)
	p.Line("VPSHUFB", p.Constant(0, byteOrder(func(k int) int { return k%8/2*4 + k%2 })), p.At(in.Src[2]), whole)
	p.Line("VPERMQ", "$8", whole, whole)
	if in.Type.Size() == 2 {
		p.Line("VMOVDQU", half, p.Address(in))
		return
	}
	p.Line("VPSHUFB", p.Constant(0, byteOrder(func(k int) int { return k % 8 * 2 })), half, half)
	p.Line("VMOVQ", half, p.Address(in))
}
