package ssa

import "slices"

// SkipBlends moves a Select into the When whose result it picks, if it picks that in
// no lane unless the When runs.
func SkipBlends(f *Func) {
	replaced := make([]*Value, f.values+1)
	renew := func(values []*Value) {
		for i, v := range values {
			if v.ID < len(replaced) && replaced[v.ID] != nil {
				values[i] = replaced[v.ID]
			}
		}
	}
	type place struct {
		when *Region // of which it is a Phi
		at   int
	}
	var list func(values []*Value)
	list = func(values []*Value) {
		places := map[*Value]place{}
		for at, v := range values {
			renew(v.Operands())
			places[v] = place{at: at + 1}
			if r := v.Region; r != nil {
				list(r.Body)
				for _, phi := range r.Phis {
					if renew(phi.Args); v.Op == When && len(r.Cond) == 1 && !slices.Contains(r.Phis, r.Cond[0]) {
						places[phi] = place{r, at + 1}
					} else {
						places[phi] = places[v]
					}
				}
			}
			if v.Op != Select {
				continue
			}
			mask, picked, other := v.Args[0], v.Args[1], v.Args[2]
			p := places[picked]
			if p.when == nil || places[mask].at >= p.at || places[other].at >= p.at || !needsLaneOf(mask, p.when.Cond[0], 3) {
				continue
			}
			b := NewBuilder(f)
			b.list = &p.when.Body
			phi := b.NewPhi(other)
			phi.Args[1] = b.Op(Select, v.Type, mask, picked.Args[1], other)
			p.when.Phis, places[phi], replaced[v.ID] = append(p.when.Phis, phi), p, phi
		}
	}
	list(f.Body)
}

// needsLaneOf reports whether mask is known to have no lane set if cond has none. It looks only so deep.
func needsLaneOf(mask, cond *Value, depth int) bool {
	within := func(m *Value) bool { return depth > 0 && needsLaneOf(m, cond, depth-1) }
	switch {
	case mask == cond, cond.Op == MOr && slices.Contains(cond.Args, mask):
		return true
	case mask.Op == MAnd:
		return slices.ContainsFunc(mask.Args, within)
	case mask.Op == MJoin:
		return within(mask.Args[0]) && within(mask.Args[1])
	}
	return (mask.Op == MAndNot || mask.Op == MLow || mask.Op == MHigh) && within(mask.Args[0])
}
