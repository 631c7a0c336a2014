package ssa

import "slices"

// replaceLoops offers each loop to replace, which appends what takes its place and
// reports true, or else reports false and may append what goes before it.
func replaceLoops(f *Func, replace func(b *Builder, loop *Value) bool) {
	var list func(values []*Value) []*Value
	list = func(values []*Value) (out []*Value) {
		for _, v := range values {
			if v.Region != nil {
				v.Region.Body = list(v.Region.Body)
				b := NewBuilder(f)
				b.list = &out
				if v.Op == Loop && replace(b, v) {
					continue
				}
			}
			out = append(out, v)
		}
		return out
	}
	f.Body = list(f.Body)
}

// members returns the values of a region, at any depth.
func members(region *Value) map[*Value]bool {
	inside := map[*Value]bool{}
	Walk([]*Value{region}, func(v *Value) { inside[v] = true })
	return inside
}

// A counted is a Loop whose counter rises by a power of two toward a fixed end.
type counted struct {
	*Region
	f            *Func
	counter, end *Value
	step         int64
	steps        map[*Value]int64 // of the variables that move by a multiple of step, the counter among them
	inside       map[*Value]bool
}

func asCounted(f *Func, v *Value) (loop counted, ok bool) {
	r := v.Region
	if len(r.Cond) != 2 || !slices.Contains(r.Phis, r.Cond[0]) || slices.Contains(r.Phis, r.Cond[1]) {
		return loop, false
	}
	stepOf := func(phi *Value) int64 {
		if next := phi.Args[1]; next.Op == SAddImm && next.Args[0] == phi {
			return next.Imm
		}
		return 0
	}
	step := stepOf(r.Cond[0])
	if step <= 0 || step&(step-1) != 0 {
		return loop, false
	}
	loop = counted{Region: r, f: f, counter: r.Cond[0], end: r.Cond[1], step: step, steps: map[*Value]int64{}, inside: members(v)}
	for _, phi := range r.Phis {
		if n := stepOf(phi); n != 0 && n%step == 0 {
			loop.steps[phi] = n
		}
	}
	return loop, true
}

// last returns the value of the counter in the last pass, given that there is one.
func (l counted) last(b *Builder) *Value {
	below := b.Do(SSub, l.end, b.Int(1))
	if l.step == 1 {
		return below
	}
	return b.Do(SAdd, l.counter, b.Do(SAnd, b.Do(SSub, below, l.counter), b.Int(-l.step)))
}

// strideDepth is how deep in an index its stride is looked for. Each level may double the work.
const strideDepth = 6

// stride returns by how much the scalar v grows in a pass, if that is a known constant.
func (l counted) stride(v *Value, depth int) (n int64, ok bool) {
	switch {
	case !l.inside[v]:
		return 0, true
	case v.Op == Phi:
		n, ok = l.steps[v]
		return n, ok
	case depth == 0 || len(v.Args) == 0:
		return 0, false
	}
	x, okX := l.stride(v.Args[0], depth-1)
	switch y := v.Args[len(v.Args)-1]; {
	case v.Op == SAddImm:
		return x, okX
	case v.Op == SShl:
		return x << v.Imm, okX
	case v.Op == SMul && y.Op == SConst:
		return x * y.Imm, okX
	case v.Op == SAdd || v.Op == SSub:
		n, ok = l.stride(y, depth-1)
		if v.Op == SSub {
			n = -n
		}
		return x + n, okX && ok
	}
	return 0, false
}

// mayLoadAhead reports whether the load at position i of the body may be done some
// passes early: no check guards it, and no store can come between.
func (l counted) mayLoadAhead(i int) bool {
	load := l.Body[i]
	for k, v := range l.Body {
		if k < i && (v.Bails() || l.f.conflict(v, load)) {
			return false
		}
		if !v.Op.Stores() || v.Memory != load.Memory {
			continue
		}
		if !l.f.comparable(v, load) {
			return false
		}
		stride, ok := l.stride(load.Args[1], strideDepth)
		span := max(v.Imm+l.f.extent(v), load.Imm+l.f.extent(load)) - min(v.Imm, load.Imm)
		if !ok || span > max(stride, -stride)*load.Scale {
			return false
		}
	}
	return true
}
