package neon

import (
	"fmt"
	"math/bits"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// A place is an offset from a general register or the stack pointer.
type place struct {
	base   int
	offset int64
}

func (at place) String() string { return fmt.Sprintf("%d(%s)", at.offset, r(at.base)) }

// near returns at, or if an access of size bytes cannot reach that, the same address in register.
func (p printer) near(at place, size, register int) place {
	if size > 0 && reaches(size, at.offset) || at.offset == 0 {
		return at
	}
	p.addConstant(r(at.base), at.offset, r(register))
	return place{base: register}
}

func (p printer) slot(l *regalloc.Loc, size int) place {
	return p.near(place{sp, frameAt + l.Slot}, size, scratch)
}

// start returns the address of a load or a store but for its index.
func (p printer) start(in *regalloc.Instr) place {
	if in.Src[0].IsFrame() {
		return place{sp, frameAt + p.ScratchAt + in.Imm}
	}
	return place{scalars[in.Src[0].Reg], in.Imm}
}

// indexed returns at plus index times scale.
func (p printer) indexed(at place, index string, scale int64) place {
	p.Line("ADD", fmt.Sprintf("%s<<%d", index, bits.TrailingZeros64(uint64(scale))), r(at.base), r(scratch))
	return place{scratch, at.offset}
}

// address returns the address of a load or a store of size bytes. With a size of 0, it has no offset.
func (p printer) address(in *regalloc.Instr, size int) place {
	at := p.near(p.start(in), size, scratch)
	if in.Src[1].Reg < 0 {
		return at
	}
	return p.indexed(at, general(in.Src[1]), in.Scale)
}

// transfer prints ld or st of the first size bytes of a vector.
func (p printer) transfer(name string, size int, at place, vector int) {
	p.word(access(name, size, at.base, at.offset), vector)
}

func (p printer) access(in *regalloc.Instr) {
	if (in.Op == ssa.SLoad || in.Op == ssa.Broadcast) && len(in.Src) > 2 {
		skip := p.NewLabel("skip")
		p.Line("CBZ", general(in.Src[2]), skip)
		defer p.Label(skip)
	}
	t, size := in.Type, in.Type.Size()
	whole := min(4*size, 16) // the bytes of all lanes in memory
	switch in.Op {
	case ssa.SLoad:
		p.Line(extensions[t], p.address(in, size).String(), general(in.Dst))
	case ssa.SStore:
		p.Line(moves[size], general(in.Src[2]), p.address(in, size).String())
	case ssa.Broadcast:
		p.word(named[fmt.Sprint("ld1r", t.Bits())], in.Dst.Reg, p.address(in, 0).base)
	case ssa.Load:
		if p.transfer("ld", whole, p.address(in, whole), in.Dst.Reg); size < 4 {
			p.convert(t, ir.I32, in.Dst.Reg, in.Dst.Reg)
		}
	case ssa.Store:
		from := in.Src[2].Reg
		if size < 4 {
			p.convert(ir.I32, t.Signed(), spare, from)
			from = spare
		}
		p.transfer("st", whole, p.address(in, whole), from)
	case ssa.StoreLane:
		p.transfer("st", size, p.address(in, size), in.Src[2].Reg)
	default:
		p.fetch(in)
	}
}

// fetch loads lane by lane. A small signed integer goes to the top of its lane, and is shifted down.
func (p printer) fetch(in *regalloc.Instr) {
	d, size := in.Dst.Reg, in.Type.Size()
	stride, top := max(size, 4), 0
	if in.Type.IsSigned() {
		top = stride - size
	}
	start := p.near(p.start(in), 0, second)
	p.constant(d, 0)
	for lane := range 16 / stride {
		p.word(getLane(lane), scratch, in.Src[1].Reg)
		p.word(loadLane(size, lane*stride+top), d, p.indexed(start, r(scratch), in.Scale).base)
	}
	if top > 0 {
		p.word(shift("sshr", ir.I32, int64(8*top)), d, d)
	}
}
