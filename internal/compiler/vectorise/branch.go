package vectorise

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// worthSkipping is the cost above which it pays to test whether any lane is active.
const worthSkipping = 40

// A block gathers the lanes that leave an [ir.Block] early.
type block struct {
	stmt  *ir.Block
	exits []*state
}

func (v *vectoriser) stmts(list []ir.Stmt) {
	for i, s := range list {
		depth := len(v.path)
		switch s := s.(type) {
		case *ir.Assign:
			v.slots[s.Var.ID] = v.expr(s.X)
		case *ir.Store:
			v.slots[v.slot(s.Slice)] = v.expr(s.X)
		case *ir.Lookup:
			if x := v.lookup(s.Slice, s.Index); s.Var != nil {
				v.slots[s.Var.ID] = x
			}
		case *ir.Accumulate:
			v.accumulate(s)
		case *ir.If:
			v.ifStmt(s)
		case *ir.Block:
			v.block(s)
		case *ir.Loop:
			v.loop(s)
		case *ir.Exit:
			b := v.blocks[slices.IndexFunc(v.blocks, func(b *block) bool { return b.stmt == s.Block })]
			b.exits, v.state = append(b.exits, v.state), nil
		}
		if v.state == nil {
			return
		}
		if len(v.path) > depth && v.skippable(list[i+1:]) {
			return
		}
	}
}

// skippable runs a costly list in a region that is skipped when no lane is active.
// It reports false, and does nothing, for a cheap one.
func (v *vectoriser) skippable(list []ir.Stmt) bool {
	// Regions are not nested without end: each costs a pass over what is in it.
	if v.skipping >= 4 || ir.Cost(list) < worthSkipping {
		return false
	}
	earlier := map[*block]int{}
	for _, b := range v.blocks {
		earlier[b] = len(b.exits)
	}
	r := &ssa.Region{Cond: []*ssa.Value{v.active()}}
	zero, scalarZero, sure := v.Bits(0), v.Int(0), v.sure
	v.sure, v.skipping = len(v.path), v.skipping+1
	v.Region(ssa.When, r, func() { v.stmts(list) })
	v.sure, v.skipping = sure, v.skipping-1

	// What the region computed leaves it through its variables. If it is skipped, no
	// lane uses them.
	inside := map[*ssa.Value]bool{}
	ssa.Walk(r.Body, func(x *ssa.Value) { inside[x] = true })
	phis := map[*ssa.Value]*ssa.Value{}
	export := func(x *ssa.Value) *ssa.Value {
		if !inside[x] {
			return x
		}
		if phis[x] == nil {
			phis[x] = v.NewPhi(map[bool]*ssa.Value{false: zero, true: scalarZero}[x.Scalar()])
			phis[x].Args[1] = x
			r.Phis = append(r.Phis, phis[x])
		}
		return phis[x]
	}
	exported := map[*value]*value{}
	exportAll := func(values []*value) {
		for i, x := range values {
			if x == nil || !inside[x.scalar] && !slices.ContainsFunc(x.parts, func(p *ssa.Value) bool { return inside[p] }) {
				continue
			}
			if exported[x] == nil {
				exported[x] = &value{typ: x.typ, scalar: export(x.scalar), ramp: x.ramp}
				for _, part := range x.parts {
					exported[x].parts = append(exported[x].parts, export(part))
				}
			}
			values[i] = exported[x]
		}
	}
	leaving := []*state{v.state}
	for _, b := range v.blocks {
		leaving = append(leaving, b.exits[earlier[b]:]...)
	}
	for _, s := range leaving {
		if s != nil {
			exportAll(s.slots)
			exportAll(s.path)
		}
	}
	return true
}

func (v *vectoriser) ifStmt(s *ir.If) {
	cond, entry := v.expr(s.Cond), v.state
	depth := len(entry.path)
	side := func(cond *value, list []ir.Stmt) *state {
		v.state = entry.clone()
		if v.path = append(v.path, cond); !v.skippable(list) {
			v.stmts(list)
		}
		return v.state
	}
	then, otherwise := side(cond, s.Then), side(v.not(cond), s.Else)
	switch {
	case then == nil:
		v.state = otherwise
	case otherwise == nil:
		v.state = then
	default:
		v.state = entry
		if len(then.path) > depth+1 || len(otherwise.path) > depth+1 {
			// Some lanes have left, on one side or the other.
			v.path = append(v.path, v.logic(ssa.Or, v.all(then.path[depth:]), v.all(otherwise.path[depth:])))
		}
		v.merge(cond, then, otherwise)
	}
}

func (v *vectoriser) block(s *ir.Block) {
	b, entry := &block{stmt: s}, v.state
	depth := len(entry.path)
	v.blocks, v.state = append(v.blocks, b), entry.clone()
	elsewhere := v.exitsFromEnclosing()
	v.stmts(s.Body)
	arrivals := b.exits
	if v.state != nil {
		arrivals = append(arrivals, v.state)
	}
	someLeft := v.exitsFromEnclosing() > elsewhere
	if v.blocks = v.blocks[:len(v.blocks)-1]; len(arrivals) == 0 {
		return
	}
	v.state = entry
	merged := arrivals[len(arrivals)-1]
	arrived := v.all(merged.path[depth:])
	for _, exit := range slices.Backward(arrivals[:len(arrivals)-1]) {
		taken := v.all(exit.path[depth:])
		v.merge(taken, exit, merged)
		merged, arrived = v.state, v.logic(ssa.Or, arrived, taken)
	}
	if len(arrivals) == 1 {
		v.merge(nil, merged, merged)
	}
	if someLeft {
		v.path = append(v.path, arrived)
	}
}

// exitsFromEnclosing counts the exits from the blocks around the innermost one.
func (v *vectoriser) exitsFromEnclosing() (n int) {
	for _, b := range v.blocks[:len(v.blocks)-1] {
		n += len(b.exits)
	}
	return n
}

// merge sets each slot that is in scope from a where cond holds, and otherwise from b.
func (v *vectoriser) merge(cond *value, a, b *state) {
	for i, old := range v.slots {
		if old != nil {
			v.slots[i] = v.choose(cond, a.slots[i], b.slots[i])
		}
	}
}

func (v *vectoriser) choose(cond, a, b *value) *value {
	if a == b || a.scalar != nil && a.scalar == b.scalar && a.ramp == b.ramp {
		return a
	}
	as, bs := v.registers(a), v.registers(b)
	chosen := vector(a.typ)
	for i, mask := range v.masks(cond, len(as)) {
		chosen.parts = append(chosen.parts, v.Do(ssa.Select, mask, as[i], bs[i]))
	}
	return chosen
}

// masks returns a bool as one register of 32-bit lanes, or two of 64-bit lanes.
func (v *vectoriser) masks(x *value, registers int) []*ssa.Value {
	switch first := x.parts[0]; {
	case len(x.parts) == registers:
		return x.parts
	case first.Op == ssa.Not && x.parts[len(x.parts)-1].Op == ssa.Not:
		return v.not(vector(ir.Bool, v.masks(v.not(x), registers)...)).parts
	case registers == 2:
		return []*ssa.Value{v.Do(ssa.Widen, first), v.Do(ssa.Widen, v.Do(ssa.High, first))}
	case first == x.parts[1] && first.Uniform:
		return x.parts[:1]
	}
	return []*ssa.Value{v.Do(ssa.Even, x.parts...)}
}

func (v *vectoriser) not(x *value) *value {
	return v.each(x, func(p *ssa.Value) *ssa.Value { return v.Do(ssa.Not, p) })
}

// logic combines two bools, in 64-bit lanes if that needs no conversion.
func (v *vectoriser) logic(op ssa.Op, a, b *value) *value {
	registers := 1
	if wa, wb := len(a.parts) == 2, len(b.parts) == 2; wa && (wb || b.parts[0].Uniform) || wb && a.parts[0].Uniform {
		registers = 2
	}
	return v.zip(op, ir.Opaque, vector(ir.Bool, v.masks(a, registers)...), vector(ir.Bool, v.masks(b, registers)...))
}

func (v *vectoriser) all(conds []*value) *value {
	all := vector(ir.Bool, v.Bits(-1))
	for _, c := range conds {
		all = v.logic(ssa.And, all, c)
	}
	return all
}

// active returns the mask of the lanes that have got here.
func (v *vectoriser) active() *ssa.Value { return v.words(v.all(v.path)) }

// bailIf bails out if the mask is set in an active lane.
func (v *vectoriser) bailIf(mask *ssa.Value) { v.Do(ssa.Check, v.Do(ssa.And, v.active(), mask)) }
