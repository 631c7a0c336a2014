package target_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

func noise(seed uint64, bytes int) []byte {
	memory := make([]byte, bytes)
	r := rand.New(rand.NewPCG(2, seed))
	for i := range memory {
		memory[i] = byte(r.Uint32())
	}
	return memory
}

// A probe builds a function that makes some accesses for every mask. The counter
// of its row loop has the mask's first eight bits, and gives the others.
type probe struct {
	*sketch
	t         ir.Type
	row, mask *ssa.Value
	results   int64
}

// The memory of a probe has its results, then room to store to, and at its very end data to load.
const (
	probeRoom = 16 << 10
	probeData = 4 << 10
	probeEnd  = 12*probeRoom + probeData
)

// keep stores a result.
func (p *probe) keep(v *ssa.Value) {
	p.put(p.t, v.Class(), p.room(), v)
}

// room returns an address of this row's own.
func (p *probe) room() ssa.Address {
	p.results += probeRoom
	return ssa.Address{Index: p.row, Scale: 64, Offset: p.results - probeRoom, Memory: 1}
}

// keepSet stores the lanes of v that mask has set.
func (p *probe) keepSet(mask, v *ssa.Value) {
	p.keep(p.op(ssa.Select, width32or64(p.t), mask, v, p.constant(ir.I32, 0)))
}

func (u *suite) probe(name string, t ir.Type, body func(p *probe)) {
	p := &probe{sketch: newSketch(u.level.Lanes), t: t}
	lane, n := width32or64(t), int(p.vectorBytes())/width(t)
	p.rows(1, nil, func(row *ssa.Value) {
		bit := p.table(func(k int) int { return 1 << (k * n / p.lanes) })
		bits := p.do(ssa.SMul, row, p.int(1+37<<8))
		p.row, p.mask = row, p.op(ssa.Eq, lane, p.do(ssa.And, p.op(ssa.Splat, ir.I32, bits), bit), bit)
		body(p)
	})
	u.add(p.sketch, call{Name: fmt.Sprintf("%s of %v", name, t), Most: min(1<<n, probeRoom/64), Memory: noise(uint64(t), probeEnd)})
}

func (u *suite) accesses() {
	for _, t := range elements {
		// An index makes up for each offset, some of which no instruction can hold.
		for _, far := range []int64{0, -1000, 70000, 1 << 40} {
			u.probe(fmt.Sprint("accesses at ", far), t, func(p *probe) { p.consecutive(far) })
		}
		for _, far := range []int64{0, -1001, 1<<31 + 6003} {
			u.probe(fmt.Sprint("gathers at ", far), t, func(p *probe) { p.gathers(far) })
		}
		u.probe("the end of memory", t, (*probe).edge)
		u.probe("the frame", t, (*probe).frame)
	}
}

// hidden returns n in a form that no builder can fold.
func (p *probe) hidden(n int64) *ssa.Value {
	return p.do(ssa.SMin, p.int(n), p.do(ssa.SOr, p.most, p.int(1<<62)))
}

func (p *probe) consecutive(far int64) {
	t := p.t
	from := ssa.Address{Index: p.do(ssa.SAdd, p.row, p.hidden(-far)), Scale: 2, Offset: probeEnd - probeData + 2*far + 1}
	to := func() ssa.Address {
		at := p.room()
		at.Index, at.Offset = p.do(ssa.SAdd, at.Index, p.hidden(-far)), at.Offset+far*at.Scale
		return at
	}
	p.keep(p.access(ssa.Load, t, from))
	p.keep(p.access(ssa.Broadcast, t, from))
	p.keepSet(p.mask, p.access(ssa.MaskedLoad, t, from, p.mask))
	x := p.access(ssa.Load, ir.I32, from)
	p.access(ssa.Store, t, to(), x)
	p.access(ssa.MaskedStore, t, to(), x, p.mask)
	if t.Size() >= 4 {
		p.access(ssa.StoreLane, t, to(), x)
	}
	if t.IsInteger() {
		p.keep(p.access(ssa.SLoad, t, from))
		p.access(ssa.SStore, t, to(), p.access(ssa.SLoad, ir.I64, from))
	}
}

func (p *probe) gathers(far int64) {
	lane := width32or64(p.t)
	random := p.access(ssa.Load, ir.I32, ssa.Address{Index: p.row, Offset: probeEnd - probeData})
	narrow := p.mask
	if lane == ir.I64 {
		narrow = p.op(ssa.MJoin, ir.I32, p.mask, p.mask)
	}
	for _, scale := range []int64{1, 2, 4, 8} {
		// The lanes that are not set have wild indices.
		shift := max(-far, -1<<31+8)
		at := ssa.Address{Scale: scale, Offset: probeEnd - probeData - shift*scale + 3}
		inside := p.op(ssa.Add, ir.I32, p.do(ssa.And, random, p.constant(ir.I32, 255)), p.constant(ir.I32, shift))
		at.Index = p.op(ssa.Select, ir.I32, narrow, inside, random)
		p.keepSet(p.mask, p.access(ssa.Gather, p.t, at, p.mask))
		at.Index = inside
		p.keep(p.access(ssa.Gather, p.t, at, p.imm(ssa.MConst, lane, -1)))
	}
}

// edge has the lanes that are not set, and the loads that are not ok, reach past the end of memory.
func (p *probe) edge() {
	t, lane := p.t, width32or64(p.t)
	inside := p.do(ssa.SAnd, p.row, p.int(p.vectorBytes()/int64(width(t))-1))
	number := p.table(func(k int) int { return k * 4 / width(t) * (1 - k*4%width(t)/4) })
	mask := p.op(ssa.Lt, lane, number, p.op(ssa.Splat, lane, inside))
	at := ssa.Address{Index: p.do(ssa.SSub, p.int(0), inside), Scale: int64(t.Size()), Offset: probeEnd, Memory: 1}
	x := p.access(ssa.MaskedLoad, t, at, mask)
	p.keepSet(mask, x)
	p.access(ssa.MaskedStore, t, at, p.do(ssa.Not, x), mask)
	ok := p.op(ssa.MSplat, lane, p.do(ssa.SLess, p.int(0), inside))
	p.keepSet(ok, p.access(ssa.Broadcast, t, at, inside))
	if t.IsInteger() {
		p.keep(p.do(ssa.SSelect, inside, p.access(ssa.SLoad, t, at, inside), inside))
	}
}

func (p *probe) frame() {
	p.scratch = 80 << 10
	x := p.access(ssa.Load, ir.I32, ssa.Address{Index: p.row, Offset: probeEnd - probeData})
	for _, offset := range []int64{0, 5000, p.scratch - 2*p.vectorBytes() - 8} {
		at := ssa.Address{Pointer: p.do(ssa.Frame), Offset: offset, Memory: 2}
		p.access(ssa.Store, ir.I32, at, x)
		at.Offset += p.vectorBytes()
		p.access(ssa.Store, ir.I32, at, p.do(ssa.Not, x))
		at.Offset, at.Index, at.Scale = offset, p.do(ssa.SAnd, p.row, p.int(3)), 4
		p.keep(p.access(ssa.Load, p.t, at))
		p.keep(p.access(ssa.Broadcast, p.t, at))
		at.Index = p.do(ssa.And, x, p.constant(ir.I32, 3))
		p.keepSet(p.mask, p.access(ssa.Gather, p.t, at, p.mask))
	}
}
