package x86

import (
	"fmt"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
)

// fetch gathers with a load for each lane. On AMD's processors that takes less
// time than the gather instructions, and it serves for elements of any size.
func (p *Printer) fetch(in *regalloc.Instr) {
	t, base, offset := in.Type, p.At(in.Src[0]), in.Imm
	if in.Src[0].IsFrame() {
		offset += p.ScratchAt
	}
	// Indices are read in pairs, which takes a second register.
	borrowed := "DX"
	if base == borrowed {
		borrowed = "CX"
	}
	own := func(at int64) string { return fmt.Sprintf("%d(%s)", at-p.Vector, frame) }
	lanes, indices := p.Vector/4, p.At(in.Src[1])
	if t.Size() == 8 {
		lanes, indices = lanes/2, p.Half(in.Src[1])
	}
	if lanes > 4 {
		p.Line("VMOVUPS", indices, own(0))
	}
	p.Line("MOVQ", borrowed, own(-8))
	each := min(16/int64(t.Size()), lanes) // in a piece of 16 bytes
	for k := range lanes {
		index, piece := scratch, in.Dst
		if k >= each {
			piece = in.Temp
		}
		if k%2 == 0 {
			index = borrowed
			switch {
			case k == 0:
				p.Line("VMOVQ", Low(in.Src[1]), scratch)
			case lanes == 4:
				p.Line("VPEXTRQ", "$1", indices, scratch)
			default:
				p.Line("MOVQ", own(4*k), scratch)
			}
			p.Line("MOVL", scratch, borrowed)
			p.Line("SHRQ", "$32", scratch)
		}
		p.insert(t, fmt.Sprintf("%d(%s)(%s*%d)", offset, base, index, in.Scale), k%each, piece)
		if k >= each && k%each == each-1 {
			p.Line(p.Insert, Imm(k/each), Low(piece), p.At(in.Dst), p.At(in.Dst))
		}
	}
	p.Line("MOVQ", own(-8), borrowed)
	if t.Size() < 4 {
		p.Line(Widenings[t], register(in.Dst, lanes*int64(t.Size())), p.At(in.Dst))
	}
}

// insert loads element k of the first 16 bytes of a register. Element 0 comes first.
func (p *Printer) insert(t ir.Type, at string, k int64, to *regalloc.Loc) {
	switch x := Low(to); {
	case t.Size() < 4:
		if k == 0 {
			p.Zero(to)
		}
		p.Line("VPINSR"+"BW"[t.Size()-1:t.Size()], Imm(k), at, x, x)
	case k == 0:
		p.Line(BySize(t, "VMOVSS", "VMOVSD"), at, x)
	case t.Size() == 8:
		p.Line("VMOVHPD", at, x, x)
	default:
		p.Line("VINSERTPS", Imm(k<<4), at, x, x)
	}
}
