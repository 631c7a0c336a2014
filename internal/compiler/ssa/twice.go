package ssa

import "slices"

// fewest is the most operations on vectors in a loop that spends much of its time on counting.
const fewest = 6

// Twice puts a copy before the first row loop that runs two groups in each pass, if they
// have next to nothing to do, and pass nothing on. The loop itself is left at most one.
func Twice(f *Func) (changed bool) {
	at := slices.IndexFunc(f.Body, isRowLoop)
	if at < 0 {
		return false
	}
	loop, ok := asCounted(f, f.Body[at])
	if !ok || len(loop.Phis) > 1 || !isSlight(loop.Body) {
		return false
	}
	var made []*Value
	b := NewBuilder(f)
	b.list = &made
	first := loop.counter.Args[0]
	end := b.Do(SSub, loop.end, b.Int(loop.step))
	row := b.NewPhi(first)
	b.Region(Loop, &Region{Rows: true, Phis: []*Value{row}, Cond: []*Value{row, end}}, func() {
		next := row
		for range 2 {
			now := map[*Value]*Value{loop.counter: next}
			for _, v := range loop.Body {
				args := slices.Clone(v.Args)
				for i, a := range args {
					if loop.inside[a] {
						args[i] = now[a]
					}
				}
				now[v] = b.like(v, args)
			}
			next = now[loop.counter.Args[1]]
		}
		row.Args[1] = next
	})
	loop.counter.Args[0] = row
	f.Body = slices.Insert(f.Body, at, made...)
	return true
}

func isRowLoop(v *Value) bool { return v.Op == Loop && v.Region.Rows }

// isSlight reports whether a body has only addresses, and a few operations that are one instruction each.
func isSlight(body []*Value) bool {
	n := 0
	for _, v := range body {
		switch {
		case v.Op == SAddImm, v.Op == SAdd, v.Op == SSub:
		case v.Op == Load, v.Op == Store, v.Op == Add, v.Op == Sub, v.Type.IsFloat() && (v.Op == Mul || v.Op == FMA || v.Op == Broadcast):
			if n++; v.Type.Size() < 4 {
				return false
			}
		default:
			return false
		}
	}
	return n <= fewest
}
