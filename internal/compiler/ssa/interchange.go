package ssa

import "slices"

const (
	farStride  = 512 // bytes between the passes of a loop, from which they crowd into few sets of the cache
	lightNests = 60  // the most values in a nest that waits for memory
)

// Interchange turns the first row loop inside out, if it holds only a loop whose stores
// go down the columns of a matrix. Each pass of that loop then runs along a strip of as
// many groups as there are lanes. The rows of a strip must be able to run in step.
func Interchange(f *Func) (changed bool) {
	at := slices.IndexFunc(f.Body, isRowLoop)
	if at < 0 {
		return false
	}
	groups := f.Body[at]
	rows, ok := asCounted(f, groups)
	inner := slices.IndexFunc(groups.Region.Body, func(v *Value) bool { return v.Op == Loop })
	if !ok || inner < 0 || !rows.holdsOnlyColumns(rows.Body[inner]) {
		return false
	}
	down := rows.Body[inner]
	var steps []*Value
	for _, phi := range down.Region.Phis {
		steps = append(steps, phi.Args[1])
	}
	work := slices.DeleteFunc(down.Region.Body, func(v *Value) bool { return slices.Contains(steps, v) })
	rows.Body = slices.Concat(rows.Body[:inner], work, rows.Body[inner+1:])
	down.Region.Body = append(steps, groups)

	var made []*Value
	b := NewBuilder(f)
	b.list = &made
	first := b.NewPhi(rows.counter.Args[0])
	strips := &Region{Rows: true, Phis: []*Value{first}, Cond: []*Value{first, rows.end}}
	b.Region(Loop, strips, func() {
		length := b.Do(SMin, b.Do(SSub, rows.end, first), b.Int(rows.step*int64(f.Lanes)))
		rows.Rows, rows.Brief = false, true
		rows.counter.Args[0], rows.Cond[1] = first, b.Do(SAdd, first, length)
		*b.list = append(*b.list, down)
		first.Args[1] = b.Do(SAdd, first, b.Do(SAnd, b.Do(SAdd, length, b.Int(rows.step-1)), b.Int(-rows.step)))
	})
	Walk(f.Body[at+1:], func(v *Value) {
		for i, a := range v.Operands() {
			if a == rows.counter {
				v.Operands()[i] = first
			}
		}
	})
	f.Body = slices.Replace(f.Body, at, at+1, made...)
	return true
}

// holdsOnlyColumns reports whether all that the rows do is in one light loop, which makes the same passes for
// each, keeps nothing between them, never bails out, and stores far from where the pass before did.
func (l counted) holdsOnlyColumns(inner *Value) bool {
	down, ok := asCounted(l.f, inner)
	if !ok || down.Brief || len(l.Phis) > 1 || len(l.inside) > lightNests || l.inside[down.end] {
		return false
	}
	for _, phi := range down.Phis {
		if down.steps[phi] == 0 || l.inside[phi.Args[0]] {
			return false
		}
	}
	for v := range l.inside {
		switch {
		case v.Bails(), v.Op == Loop && v != inner && v.Region != l.Region:
			return false
		case !down.inside[v]:
			if v.Op.Accesses() || v.Op == When || slices.ContainsFunc(v.Operands(), func(a *Value) bool { return down.inside[a] }) {
				return false
			}
		case v.Op.Accesses() && v.Args[0].Op == Frame: // which all groups share
			return false
		case v.Op.Stores():
			if stride, known := down.stride(v.Args[1], strideDepth); !known || max(stride, -stride)*v.Scale < farStride {
				return false
			}
		}
	}
	return true
}
