package avx512

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/x86"
)

var set = &x86.Set{
	Lanes: lanes,
	Table: x86.Extend(x86.Table{
		ssa.Mul:          {ir.I64: "VPMULLQ"},
		ssa.Min:          {ir.I64: "VPMINSQ", ir.U64: "VPMINUQ"},
		ssa.Max:          {ir.I64: "VPMAXSQ", ir.U64: "VPMAXUQ"},
		ssa.Shr:          {ir.I64: "VPSRAQ"},
		ssa.ShrBy:        {ir.I64: "VPSRAVQ"},
		ssa.Rotate:       {ir.U32: "VPROLD", ir.U64: "VPROLQ"},
		ssa.LeadingZeros: {ir.U32: "VPLZCNTD", ir.U64: "VPLZCNTQ"},
		ssa.And:          {ir.None: "VPANDD", ir.I64: "VPANDQ"},
		ssa.Or:           {ir.None: "VPORD", ir.I64: "VPORQ"},
		ssa.Xor:          {ir.None: "VPXORD", ir.I64: "VPXORQ"},
		ssa.AndNot:       {ir.None: "VPANDND", ir.I64: "VPANDNQ"},
		ssa.RoundEven:    {ir.F32: "VRNDSCALEPS $8,", ir.F64: "VRNDSCALEPD $8,"},
		ssa.Floor:        {ir.F32: "VRNDSCALEPS $9,", ir.F64: "VRNDSCALEPD $9,"},
		ssa.Ceil:         {ir.F32: "VRNDSCALEPS $10,", ir.F64: "VRNDSCALEPD $10,"},
		ssa.Trunc:        {ir.F32: "VRNDSCALEPS $11,", ir.F64: "VRNDSCALEPD $11,"},
		ssa.Move:         {ir.I32: "VMOVAPS", ir.I64: "VMOVAPD"}, // in a Zeroed
	}),
	Conversions: map[[2]ir.Type]string{
		{ir.I32, ir.F32}: "VCVTDQ2PS", {ir.I32, ir.F64}: "VCVTDQ2PD", {ir.U32, ir.F32}: "VCVTUDQ2PS", {ir.U32, ir.F64}: "VCVTUDQ2PD",
		{ir.I64, ir.F32}: "VCVTQQ2PS", {ir.I64, ir.F64}: "VCVTQQ2PD", {ir.U64, ir.F32}: "VCVTUQQ2PS", {ir.U64, ir.F64}: "VCVTUQQ2PD",
		{ir.F32, ir.F64}: "VCVTPS2PD", {ir.F64, ir.F32}: "VCVTPD2PS",
		{ir.F32, ir.I32}: "VCVTTPS2DQ", {ir.F64, ir.I32}: "VCVTTPD2DQ", {ir.F64, ir.I64}: "VCVTTPD2QQ",
		{ir.F32, ir.U32}: "VCVTTPS2UDQ", {ir.F64, ir.U32}: "VCVTTPD2UDQ", {ir.F64, ir.U64}: "VCVTTPD2UQQ",
		{ir.I32, ir.I64}: "VPMOVSXDQ", {ir.U32, ir.U64}: "VPMOVZXDQ",
	},
	Broadcasts: true,
	Own:        func(p *x86.Printer, in *regalloc.Instr) bool { return vector(p, in) || mask(p, in) || access(p, in) },
	Test:       "KTESTW",
	TestAll: func(p *x86.Printer, t ir.Type, mask *regalloc.Loc) {
		p.Line(x86.BySize(t, "KORTESTW", "KORTESTB"), p.At(mask), p.At(mask))
	},
	Insert: "VINSERTF32X4",
}

// swaps is keyed by the distance between the lanes.
var swaps = map[int64]string{1: "VPSHUFD $0xB1,", 2: "VPSHUFD $0x4E,", 4: "VPERMQ $0x4E,"}

func vector(p *x86.Printer, in *regalloc.Instr) bool {
	src := func(i int) string { return p.At(in.Src[i]) }
	switch t, dst := in.Type, in.Dst; in.Op {
	case ssa.Not:
		p.Assign(dst, in.Src[0]) // or the instruction would wait for the old value
		p.Line("VPTERNLOGD", "$0x55", src(0), src(0), p.At(dst))
	case ssa.Ternary:
		printTernary(p, in)
	case ssa.Splat:
		p.Line(x86.BySize(t, "VPBROADCASTD", "VPBROADCASTQ"), src(0), p.At(dst))
	case ssa.Select:
		blend(p, t, in.Src[0], in.Src[1], in.Src[2], dst)
	case ssa.Zeroed:
		p.Compute(x86.Unmasked(in), x86.Masking{Mask: in.Src[0], Zero: true})
	case ssa.Merged:
		merge(p, in)
	case ssa.Swap:
		if in.Imm == lanes/2 {
			p.Line("VSHUFI64X2", "$0x4E", src(0), src(0), p.At(dst))
		} else {
			p.Line(swaps[in.Imm], src(0), p.At(dst))
		}
	case ssa.High:
		p.Line("VEXTRACTI64X4", "$1", src(0), p.Half(dst))
	case ssa.Join:
		p.Line("VINSERTI64X4", "$1", p.Half(in.Src[1]), src(0), p.At(dst))
	case ssa.Permute2:
		if p.Same(in.Src[2], dst) {
			p.Line("VPERMI2D", src(1), src(0), p.At(dst))
		} else {
			p.Assign(dst, in.Src[0])
			p.Line("VPERMT2D", src(1), src(2), p.At(dst))
		}
	default:
		return false
	}
	return true
}

func blend(p *x86.Printer, t ir.Type, mask, set, clear, dst *regalloc.Loc) {
	p.Emit("VBLENDM"+x86.Packed(t), t, x86.Masking{Mask: mask}, p.At(dst), set, clear)
}

func merge(p *x86.Printer, in *regalloc.Instr) {
	old, mask, inner := in.Src[0], in.Src[1], x86.Unmasked(in)
	inResult := func(l *regalloc.Loc) bool { return p.Same(l, in.Dst) }
	if !inResult(old) && slices.ContainsFunc(inner.Src, inResult) { // the old value would overwrite an operand
		p.Compute(inner, x86.Masking{})
		blend(p, in.Type, mask, in.Dst, old, in.Dst)
		return
	}
	p.Assign(in.Dst, old)
	p.Compute(inner, x86.Masking{Mask: mask})
}

// printTernary puts first the operand that is in the result's register, since the instruction overwrites that one.
func printTernary(p *x86.Printer, in *regalloc.Instr) {
	src, tables := slices.Clone(in.Src), operandTables
	if i := slices.IndexFunc(src, func(l *regalloc.Loc) bool { return p.Same(l, in.Dst) }); i > 0 {
		src[0], src[i], tables[0], tables[i] = src[i], src[0], tables[i], tables[0]
	}
	p.Assign(in.Dst, src[0])
	t := p.Bitwise(src[2])
	p.Emit(x86.BySize(t, "VPTERNLOGD ", "VPTERNLOGQ ")+x86.Imm(ternary(in.Imm, tables))+",", t, x86.Masking{}, p.At(in.Dst), src[2], src[1])
}

var (
	comparisons = x86.ByType{ir.F32: "VCMPPS", ir.F64: "VCMPPD", ir.I32: "VPCMPD", ir.I64: "VPCMPQ", ir.U32: "VPCMPUD", ir.U64: "VPCMPUQ"}
	maskLogic   = map[ssa.Op]string{ssa.MAnd: "KAND", ssa.MOr: "KOR", ssa.MXor: "KXOR", ssa.MAndNot: "KANDN"}
)

func mask(p *x86.Printer, in *regalloc.Instr) bool {
	src := func(i int) string { return p.At(in.Src[i]) }
	switch size, dst := x86.BySize(in.Type, "W", "B"), in.Dst; in.Op {
	case ssa.Move:
		if dst.Class != ssa.Mask {
			return false
		}
		p.Line("KMOVW", src(0), p.At(dst))
	case ssa.Compare:
		var under x86.Masking
		if len(in.Src) > 2 {
			under.Mask = in.Src[2]
		}
		mnemonic := comparisons[in.Type] + " " + x86.Imm(in.Imm) + ","
		switch in.Imm {
		case disjoint:
			mnemonic = x86.BySize(in.Type, "VPTESTNMD", "VPTESTNMQ")
		case disjoint ^ negated:
			mnemonic = x86.BySize(in.Type, "VPTESTMD", "VPTESTMQ")
		}
		p.Emit(mnemonic, in.Type, under, p.At(dst), in.Src[1], in.Src[0])
	case ssa.MConst:
		if in.Imm == 0 {
			p.Line("KXORW", "K0", "K0", p.At(dst))
		} else {
			p.Line("KXNOR"+size, "K0", "K0", p.At(dst))
		}
	case ssa.MSplat, ssa.MBits, ssa.MLow:
		p.Line("KMOV"+size, src(0), p.At(dst))
	case ssa.MAnd, ssa.MOr, ssa.MXor, ssa.MAndNot:
		p.Line(maskLogic[in.Op]+size, src(0), src(1), p.At(dst))
	case ssa.MNot:
		p.Line("KNOT"+size, src(0), p.At(dst))
	case ssa.MHigh:
		p.Line("KSHIFTRW", "$8", src(0), p.At(dst))
	case ssa.MJoin:
		p.Line("KUNPCKBW", src(0), src(1), p.At(dst))
	default:
		return false
	}
	return true
}

// stores is keyed by the size of an element.
var stores = map[int]string{1: "VPMOVDB", 2: "VPMOVDW", 4: "VMOVUPS", 8: "VMOVUPD"}

func access(p *x86.Printer, in *regalloc.Instr) bool {
	src := func(i int) string { return p.At(in.Src[i]) }
	switch t := in.Type; in.Op {
	case ssa.MaskedLoad:
		load := "VMOVU" + x86.Packed(t)
		if t.Size() < 4 {
			load = x86.Widenings[t]
		}
		p.Line(load+".Z", p.Address(in), src(2), p.At(in.Dst))
	case ssa.Store:
		p.Line(stores[t.Size()], src(2), p.Address(in))
	case ssa.MaskedStore:
		p.Line(stores[t.Size()], src(2), src(3), p.Address(in))
	default:
		return false
	}
	return true
}
