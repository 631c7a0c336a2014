package ssa

import "github.com/stoa-ecs/stoa/internal/compiler/ir"

// MergeChecks makes one Check of those that have no load, store or region between them.
// Nothing else can tell that a group bails out later.
func MergeChecks(f *Func) {
	var list func(values []*Value) []*Value
	list = func(values []*Value) (out []*Value) {
		b := NewBuilder(f)
		b.list = &out
		var failed *Value
		check := func() {
			if failed != nil {
				b.Do(Check, failed)
				failed = nil
			}
		}
		for _, v := range values {
			switch {
			case v.Op == Check && failed != nil && laneType(failed.Type) == laneType(v.Args[0].Type):
				failed = b.eitherMask(failed, v.Args[0])
				continue
			case v.Op == Check:
				check()
				failed = v.Args[0]
				continue
			case v.Region != nil:
				v.Region.Body = list(v.Region.Body)
				check()
			case v.Op.Accesses():
				check()
			}
			out = append(out, v)
		}
		check()
		return out
	}
	f.Body = list(f.Body)
}

// eitherMask returns MOr of x and y, with what they have in common taken out.
func (b *Builder) eitherMask(x, y *Value) *Value {
	for _, xs := range b.factors(x) {
		for _, ys := range b.factors(y) {
			if xs[0] == ys[0] {
				return b.Do(MAnd, xs[0], b.eitherMask(xs[1], ys[1]))
			}
		}
	}
	negative := func(m *Value) bool { return m.Op == Lt && m.Type == ir.I32 && m.Args[1].Is(0) }
	if negative(x) && negative(y) {
		return b.Op(Lt, ir.I32, b.Do(Or, x.Args[0], y.Args[0]), x.Args[1])
	}
	return b.Do(MOr, x, y)
}

// factors returns the pairs of masks of which m is the MAnd.
func (b *Builder) factors(m *Value) [][2]*Value {
	switch m.Op {
	case MAnd:
		return [][2]*Value{{m.Args[0], m.Args[1]}, {m.Args[1], m.Args[0]}}
	case MAndNot:
		return [][2]*Value{{m.Args[0], b.Do(MNot, m.Args[1])}}
	}
	return nil
}
