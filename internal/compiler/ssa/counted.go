package ssa

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A counted is a Loop whose counter rises by a constant toward a fixed end.
type counted struct {
	*Region
	counter, end *Value
	step         int64
	isRows       bool
	inside       map[*Value]bool
}

// replaceCounted offers each counted loop to replace, which appends what takes its
// place and reports true, or else reports false and may append what goes before it.
func replaceCounted(f *Func, replace func(b *Builder, loop counted) bool) {
	var list func(values []*Value, depth int) []*Value
	list = func(values []*Value, depth int) (out []*Value) {
		for _, v := range values {
			if v.Region != nil {
				v.Region.Body = list(v.Region.Body, depth+1)
				b := NewBuilder(f)
				b.list = &out
				if loop, ok := asCounted(v, depth == 0); ok && replace(b, loop) {
					continue
				}
			}
			out = append(out, v)
		}
		return out
	}
	f.Body = list(f.Body, 0)
}

func asCounted(v *Value, isRows bool) (loop counted, ok bool) {
	r := v.Region
	if v.Op != Loop || len(r.Cond) != 2 || !slices.Contains(r.Phis, r.Cond[0]) || slices.Contains(r.Phis, r.Cond[1]) {
		return loop, false
	}
	loop = counted{Region: r, counter: r.Cond[0], end: r.Cond[1], isRows: isRows, inside: map[*Value]bool{}}
	Walk([]*Value{v}, func(w *Value) { loop.inside[w] = true })
	next := loop.counter.Args[1]
	loop.step = next.Imm
	return loop, next.Op == SAddImm && next.Args[0] == loop.counter && (isRows || loop.step == 1)
}

// HoistBounds checks once, before an inner loop, the indices that every pass of it
// would check.
func HoistBounds(f *Func) {
	replaceCounted(f, func(b *Builder, loop counted) bool {
		var limit *Value
		for _, v := range loop.Body {
			if loop.isRows || v.Op != Broadcast || len(v.Args) != 3 || v.Args[1] != loop.counter || loop.inside[v.Args[2]] {
				continue
			}
			if limit == nil {
				limit = v.Args[2]
			} else if limit != v.Args[2] {
				limit = b.Do(SMin, limit, v.Args[2])
			}
			v.Args = v.Args[:2]
		}
		if first := loop.counter.Args[0]; limit != nil {
			outside := b.Do(SOr, b.Imm(SShr, ir.Opaque, 63, first), b.Do(SLess, limit, loop.end))
			b.Do(Check, b.Do(Splat, b.Do(SAnd, outside, b.Do(SLess, first, loop.end))))
		}
		return false
	})
}
