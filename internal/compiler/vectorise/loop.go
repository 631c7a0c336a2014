package vectorise

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// An inner is an inner loop that is being vectorised.
type inner struct {
	*vectoriser
	*ir.Loop
	changed []int // the slots from outside the loop that its body sets
}

func (v *vectoriser) loop(s *ir.Loop) {
	l := inner{vectoriser: v, Loop: s}
	vars, stored := ir.Writes(s.Body)
	for _, x := range ir.Sorted(vars) {
		if v.slots[x.ID] != nil {
			l.changed = append(l.changed, x.ID)
		}
	}
	for _, column := range v.kernel.Slices {
		if stored[column] {
			l.changed = append(l.changed, v.slot(column))
		}
	}
	from, to := v.shared(v.expr(s.From)), v.shared(v.expr(s.To))
	switch {
	case from.scalar != nil && to.scalar != nil && !from.ramp && !to.ramp:
		l.together(from.scalar, to.scalar)
	case s.Step == 1 && l.indexes():
		l.union(v.words(from), v.words(to))
	default:
		l.apart(v.words(from), v.words(to))
	}
}

// indexes reports whether the body reads a slice at a place that depends on the counter.
func (l inner) indexes() (found bool) {
	derived := ir.Derived(l.Body, l.Index)
	ir.Walk(l.Body, func(s ir.Stmt) {
		lookup, ok := s.(*ir.Lookup)
		found = found || ok && lookup.Index.Mentions(derived)
	})
	return found
}

// repeatWhile emits a loop that carries the changed slots, beside r's own Phis.
func (l inner) repeatWhile(r *ssa.Region, body func()) {
	for _, slot := range l.changed {
		l.slots[slot] = l.carry(r, l.slots[slot])
	}
	top := l.state
	l.state = top.clone()
	l.Region(ssa.Loop, r, func() {
		body()
		for _, slot := range l.changed {
			l.feed(top.slots[slot], l.slots[slot])
		}
	})
	l.state = top
}

// pass runs the body once, for the active lanes that are in mask and have not
// stopped. There is one. It returns those of them that go on.
func (l inner) pass(index *value, mask *ssa.Value) *ssa.Value {
	top, sure := l.state, l.sure
	running := vector(ir.Bool, l.running(mask))
	l.state = top.clone()
	l.path = append(l.path, running)
	l.slots[l.Index.ID], l.sure = index, len(l.path)
	l.stmts(l.Body)
	for _, slot := range l.changed {
		top.slots[slot] = l.choose(running, l.slots[slot], top.slots[slot])
	}
	l.state, l.sure = top, sure
	return l.Do(ssa.And, l.active(), l.running(mask))
}

// running returns the lanes of mask that have not stopped.
func (l inner) running(mask *ssa.Value) *ssa.Value {
	if l.Stop == nil {
		return mask
	}
	return l.Do(ssa.AndNot, mask, l.words(l.slots[l.Stop.ID]))
}

// count emits a loop of a scalar from first up to end, and returns where it ended.
// It ends early if step says that no lane goes on.
func (l inner) count(r *ssa.Region, first, end *ssa.Value, step func(j *ssa.Value) (goOn *ssa.Value)) *ssa.Value {
	j, end := l.NewPhi(first), l.NewPhi(end)
	r.Phis, r.Cond = append(r.Phis, j, end), []*ssa.Value{j, end}
	l.repeatWhile(r, func() {
		if goOn := step(j); l.Stop != nil {
			end.Args[1] = l.Do(ssa.SIfAny, goOn, end, j)
		}
		j.Args[1] = l.Imm(ssa.SAddImm, ir.Opaque, l.Step, j)
	})
	return j
}

// together runs a loop whose bounds are the same in all lanes.
func (l inner) together(from, to *ssa.Value) {
	index := value{typ: ir.Int, extent: []*ssa.Value{from, to}}
	if l.Stop != nil { // the bound may be a huge one that is never reached
		index.extent = nil
	}
	if from.Op == ssa.SConst && from.Imm >= 0 {
		index.below = to
	}
	if len(l.path) > l.sure {
		to = l.Do(ssa.SIfAny, l.active(), to, from)
	}
	l.count(&ssa.Region{}, from, to, func(j *ssa.Value) *ssa.Value {
		index.scalar = j
		return l.pass(&index, l.Bits(-1))
	})
}

// apart gives each lane its own counter.
func (l inner) apart(from, to *ssa.Value) {
	j := l.NewPhi(from)
	live := l.NewPhi(l.Do(ssa.And, l.active(), l.Op(ssa.Lt, ir.I32, from, to)))
	l.repeatWhile(&ssa.Region{Phis: []*ssa.Value{j, live}, Cond: []*ssa.Value{live}}, func() {
		goOn := l.pass(vector(ir.Int, j), live)
		// The distance to the bound cannot overflow, as the next counter might.
		more := l.Op(ssa.Lt, ir.U32, l.Word(l.Step), l.Op(ssa.Sub, ir.I32, to, j))
		j.Args[1], live.Args[1] = l.Op(ssa.Add, ir.I32, j, l.Word(l.Step)), l.Do(ssa.And, goOn, more)
	})
}

// union walks one scalar counter over all the lanes' ranges, jumping the gaps
// between them, with each lane active in its own. So x[j] is a broadcast and not
// a gather, and the passes are at most the sum of the ranges' lengths.
func (l inner) union(from, to *ssa.Value) {
	never, bias := l.Word(math.MaxInt32), l.Word(math.MinInt32)
	live := l.Do(ssa.And, l.active(), l.Op(ssa.Lt, ir.I32, from, to))
	// With the bias, one signed comparison tells whether from <= j < to.
	length := l.Do(ssa.Xor, l.Do(ssa.And, live, l.Op(ssa.Sub, ir.I32, to, from)), bias)

	start := l.NewPhi(l.across(ssa.Min, l.Do(ssa.Select, live, from, never)))
	l.repeatWhile(&ssa.Region{Phis: []*ssa.Value{start}, Cond: []*ssa.Value{start, l.Int(math.MaxInt32)}}, func() {
		here := l.Do(ssa.Splat, start)
		begun := l.Do(ssa.AndNot, l.running(live), l.Op(ssa.Lt, ir.I32, here, from))
		end := l.across(ssa.Max, l.Do(ssa.Select, begun, to, bias))
		offset := l.NewPhi(l.Do(ssa.Xor, l.Op(ssa.Sub, ir.I32, here, from), bias))
		reached := l.count(&ssa.Region{Phis: []*ssa.Value{offset}}, start, end, func(j *ssa.Value) *ssa.Value {
			goOn := l.pass(&value{typ: ir.Int, scalar: j, extent: []*ssa.Value{}}, l.Op(ssa.Lt, ir.I32, offset, length))
			offset.Args[1] = l.Op(ssa.Add, ir.I32, offset, l.Word(1))
			if l.Stop == nil {
				return nil
			}
			return l.Do(ssa.And, goOn, l.Op(ssa.Lt, ir.I32, offset.Args[1], length))
		})
		here = l.Do(ssa.Splat, reached)
		unfinished := l.Do(ssa.And, l.running(live), l.Op(ssa.Lt, ir.I32, here, to))
		start.Args[1] = l.across(ssa.Min, l.Do(ssa.Select, unfinished, l.Op(ssa.Max, ir.I32, from, here), never))
	})
}

// across returns the least or the greatest lane of x.
func (v *vectoriser) across(op ssa.Op, x *ssa.Value) *ssa.Value {
	for distance := v.lanes / 2; distance > 0; distance /= 2 {
		x = v.Op(op, ir.I32, x, v.Imm(ssa.Swap, ir.Opaque, distance, x))
	}
	return v.Do(ssa.ToScalar, x)
}
