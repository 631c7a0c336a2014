package ssa

import "slices"

// The longest loop that is written out.
const (
	maxUnrolledPasses = 4
	maxUnrolledValues = 256
)

// Unroll writes out each inner loop that makes a few passes, known beforehand, so that the
// loop around it can hoist and overlap them. It leaves a When that always runs, for [Share] to remove.
func Unroll(f *Func) {
	replaceLoops(f, func(b *Builder, v *Value) bool {
		loop, ok := asCounted(f, v)
		if !ok || loop.Rows || loop.end.Op != SConst || loop.counter.Args[0].Op != SConst {
			return false
		}
		first, end := loop.counter.Args[0].Imm, loop.end.Imm
		if first >= end || loop.step > maxUnrolledValues || uint64(end-first) > uint64(maxUnrolledPasses*loop.step) {
			return false
		}
		passes := int((end - first + loop.step - 1) / loop.step)
		if passes*len(loop.Body) > maxUnrolledValues || slices.ContainsFunc(loop.Body, func(v *Value) bool { return v.Region != nil }) {
			return false
		}
		now := map[*Value]*Value{}
		renew := func(values []*Value) (out []*Value) {
			for _, v := range values {
				if loop.inside[v] {
					v = now[v]
				}
				out = append(out, v)
			}
			return out
		}
		var values, nexts []*Value
		for _, phi := range loop.Phis {
			values, nexts = append(values, phi.Args[0]), append(nexts, phi.Args[1])
		}
		b.Region(When, &Region{Phis: loop.Phis, Cond: []*Value{b.Int(0), b.Int(1)}}, func() {
			for range passes {
				for i, phi := range loop.Phis {
					now[phi] = values[i]
				}
				for _, v := range loop.Body {
					now[v] = b.like(v, renew(v.Args))
				}
				values = renew(nexts)
			}
		})
		for i, phi := range loop.Phis {
			phi.Args[1] = values[i]
		}
		return true
	})
}
