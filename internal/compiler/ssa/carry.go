package ssa

import "slices"

// CarryStores keeps a vector in a register where each pass of an inner loop loads what the pass before stored.
func CarryStores(f *Func) {
	replaceLoops(f, func(b *Builder, v *Value) bool {
		loop, ok := asCounted(f, v)
		if !ok || loop.Rows || len(loop.Body) > reach || slices.ContainsFunc(loop.Body, func(v *Value) bool { return v.Region != nil || v.Bails() }) {
			return false
		}
		stores := map[*Value]*Value{} // by the load that they feed
		for i, load := range loop.Body {
			if store := loop.feeder(i); store != nil {
				stores[load] = store
			}
		}
		if len(stores) == 0 {
			return false
		}
		var atFirst func(v *Value) *Value
		atFirst = func(v *Value) *Value {
			switch {
			case !loop.inside[v]:
				return v
			case v.Op == Phi:
				return v.Args[0]
			}
			args := make([]*Value, len(v.Args))
			for i, a := range v.Args {
				args[i] = atFirst(a)
			}
			return b.like(v, args)
		}
		// Only a loop that runs may load its first vector. What follows goes on reading the old Phis.
		outer := &Region{Phis: loop.Phis, Cond: slices.Clone(loop.Cond)}
		own := map[*Value]*Value{}
		loop.Phis = nil
		b.Region(When, outer, func() {
			for _, phi := range outer.Phis {
				own[phi] = b.NewPhi(phi.Args[0])
				own[phi].Args[1], phi.Args[1], loop.Phis = phi.Args[1], own[phi], append(loop.Phis, own[phi])
			}
			for _, load := range loop.Body {
				if store := stores[load]; store != nil {
					own[load] = b.NewPhi(atFirst(load))
					own[load].Args[1], loop.Phis = store.Args[2], append(loop.Phis, own[load])
				}
			}
			replaceOperands(v, own)
			*b.list = append(*b.list, v)
		})
		return true
	})
}

// feeder returns the store that writes, in one pass, just what the load at position i reads in the next, or nil.
func (l counted) feeder(i int) *Value {
	load := l.Body[i]
	if load.Op != Load || load.Memory == 0 || load.Type.Size() < 4 {
		return nil
	}
	stride, ok := l.stride(load.Args[1], strideDepth)
	feeds := func(v *Value) bool {
		return v.Op == Store && v.Memory == load.Memory && v.Type == load.Type && l.f.comparable(v, load) && v.Imm-load.Imm == stride*load.Scale
	}
	at := slices.IndexFunc(l.Body, feeds)
	if !ok || at < 0 {
		return nil
	}
	for k, v := range l.Body {
		if v.Op.Stores() && (k != at && l.f.conflict(v, l.Body[at]) || k < i && l.f.conflict(v, load)) {
			return nil
		}
	}
	return l.Body[at]
}
