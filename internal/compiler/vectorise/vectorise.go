// Package vectorise turns the row loop of an [ir.Kernel] into an [ssa.Func] that
// runs several rows at once.
//
// Both sides of a branch are computed and then blended. A group of rows stores
// nothing until its end, so it can still bail out: where an index is out of range
// or an int outgrows its 32-bit lane, the portable code runs that group instead,
// and panics or carries on exactly as Go does.
package vectorise

import (
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// A value is one number or bool for each lane. It is immutable.
type value struct {
	typ ir.Type

	// One register, or two if the lanes have 64 bits. A bool has the width of what
	// was compared.
	parts []*ssa.Value

	// Instead of parts, an Int may be the same scalar in each lane, or as a ramp
	// that scalar plus the lane's number.
	scalar *ssa.Value
	ramp   bool
	extent []*ssa.Value // if not nil, scalars that fit an int32 only if all lanes do
	below  *ssa.Value   // if not nil, the scalar is in [0, below)

	wide *value // if not nil, an Int with the same value as this I32
}

func vector(t ir.Type, parts ...*ssa.Value) *value { return &value{typ: t, parts: parts} }

// A state is what the lanes on one path through the body know.
type state struct {
	slots []*value // the variables by ID, and then each slice's element at the row
	path  []*value // the conditions that a lane meets if it is active
}

func (s *state) clone() *state { return &state{slices.Clone(s.slots), slices.Clone(s.path)} }

type vectoriser struct {
	*ssa.Builder
	*state   // nil where no lane can be
	kernel   *ir.Kernel
	params   []ssa.Param
	lanes    int64
	row      *ssa.Value
	blocks   []*block
	sure     int // some lane meets this many conditions of the path
	skipping int // the regions around here that may be skipped
}

// Params returns the parameters of the assembly for k, which are the same on all levels.
func Params(k *ir.Kernel) []ssa.Param {
	measured := map[*ir.Slice]bool{}
	ir.WalkExprs(k.Rows.Body, func(e *ir.Expr) { measured[e.Slice] = measured[e.Slice] || e.Op == ir.Len })
	params := []ssa.Param{{}, {}}
	for _, s := range k.Slices {
		if whole := s.Table || measured[s]; whole || s.ByRow {
			params = append(params, ssa.Param{Slice: s, Whole: whole})
		}
	}
	for _, r := range k.Rows.Reductions {
		params = append(params, ssa.Param{Reduction: r})
	}
	for _, v := range k.Rows.Inputs() {
		params = append(params, ssa.Param{Var: v})
	}
	return params
}

// Kernel vectorises k for registers of this many 32-bit lanes.
func Kernel(k *ir.Kernel, lanes int) *ssa.Func {
	f := &ssa.Func{Params: Params(k)}
	v := &vectoriser{
		Builder: ssa.NewBuilder(f), kernel: k, params: f.Params, lanes: int64(lanes),
		state: &state{slots: make([]*value, k.Vars+len(k.Slices))},
	}
	lo, hi := v.Imm(ssa.Arg, ir.Int, 0), v.Imm(ssa.Arg, ir.Int, 1)
	v.row = v.NewPhi(lo)
	loop := &ssa.Region{Phis: []*ssa.Value{v.row}, Cond: []*ssa.Value{v.row, hi}}
	v.slots[k.Rows.Index.ID] = &value{typ: ir.Int, scalar: v.row, ramp: true, extent: []*ssa.Value{hi}}

	partials := map[*ir.Reduction][]*value{}
	for i, p := range f.Params {
		switch {
		case p.Var != nil:
			v.slots[p.Var.ID] = v.argument(p.Var.Type, int64(i))
		case p.Reduction != nil:
			for _, first := range v.startPartials(p.Reduction, int64(i), lo) {
				partials[p.Reduction] = append(partials[p.Reduction], v.carry(loop, first))
			}
			v.slots[p.Reduction.Var.ID] = partials[p.Reduction][0]
		}
	}
	v.Region(ssa.Loop, loop, func() {
		v.group()
		// The partial results take turns, so that each gets every sixteenth row.
		for _, r := range k.Rows.Reductions {
			for i, next := range append(slices.Clone(partials[r][1:]), v.slots[r.Var.ID]) {
				v.feed(partials[r][i], next)
			}
		}
		v.row.Args[1] = v.Imm(ssa.SAddImm, ir.Opaque, v.lanes, v.row)
	})
	for i, p := range f.Params {
		for turn, partial := range partials[p.Reduction] {
			v.store(v.pointer(int64(i)), v.partialIndex(p.Reduction, v.row, turn), partial)
		}
	}
	v.Do(ssa.Return, v.row)
	return f
}

// group runs one group of rows.
func (v *vectoriser) group() {
	for _, s := range v.kernel.Slices {
		if s.ByRow && s.Elem != ir.Entity {
			v.slots[v.slot(s)] = v.load(ssa.Load, s.Elem, v.base(s), v.row)
		}
	}
	v.stmts(v.kernel.Rows.Body)
	for _, s := range v.kernel.Slices {
		if s.Written {
			v.store(v.base(s), v.row, v.slots[v.slot(s)])
		}
	}
}

func (v *vectoriser) slot(s *ir.Slice) int { return v.kernel.Vars + slices.Index(v.kernel.Slices, s) }

func (v *vectoriser) argument(t ir.Type, i int64) *value {
	switch t {
	case ir.Int:
		return &value{typ: t, scalar: v.Imm(ssa.Arg, t, i)}
	case ir.Bool:
		return vector(t, v.Do(ssa.Splat, v.Do(ssa.SSub, v.Int(0), v.Imm(ssa.Arg, t, i))))
	}
	return v.repeat(t, v.Imm(ssa.SplatArg, t, i))
}

// repeat returns the value that has x in each of its registers.
func (v *vectoriser) repeat(t ir.Type, x *ssa.Value) *value {
	if t == ir.F64 {
		return vector(t, x, x)
	}
	return vector(t, x)
}

// startPartials returns the first partial results of r, in the order of their turns.
// A float sum goes on from the array in parameter i. The others start afresh, and
// the wrapper folds their lanes after each call.
func (v *vectoriser) startPartials(r *ir.Reduction, i int64, lo *ssa.Value) (partials []*value) {
	t := r.Var.Type
	if !r.Ordered() {
		return []*value{v.repeat(t, v.identity(r))}
	}
	for turn := range int(ir.Partials / v.lanes) {
		partials = append(partials, v.load(ssa.Load, t, v.pointer(i), v.partialIndex(r, lo, turn)))
	}
	return partials
}

func (v *vectoriser) partialIndex(r *ir.Reduction, row *ssa.Value, turn int) *ssa.Value {
	if !r.Ordered() {
		return v.Int(0)
	}
	return v.Do(ssa.SAnd, v.Imm(ssa.SAddImm, ir.Opaque, int64(turn)*v.lanes, row), v.Int(ir.Partials-1))
}

func (v *vectoriser) identity(r *ir.Reduction) *ssa.Value {
	switch t := r.Var.Type; {
	case r.Op == ir.Add, r.Op == ir.Max && t == ir.U32:
		return v.Bits(0)
	case t == ir.U32:
		return v.Bits(-1)
	case t.IsFloat():
		return v.Float(t, math.Inf(map[ir.Op]int{ir.Min: 1, ir.Max: -1}[r.Op]))
	case r.Op == ir.Min:
		return v.Word(math.MaxInt32)
	}
	return v.Word(math.MinInt32)
}

func (v *vectoriser) accumulate(s *ir.Accumulate) {
	x, id := v.expr(s.X), s.To.Var.ID
	if x.typ == ir.Int && s.To.Op != ir.Add {
		// The wrapper takes a lane that holds the identity for one that saw no row.
		v.bailIf(v.Op(ssa.Eq, ir.I32, v.words(x), v.identity(s.To)))
	}
	v.slots[id] = v.binary(s.To.Op, v.slots[id], x)
}

// carry makes x a variable of the region.
func (v *vectoriser) carry(r *ssa.Region, x *value) *value {
	phis := vector(x.typ)
	for _, part := range v.registers(x) {
		phis.parts = append(phis.parts, v.NewPhi(part))
	}
	r.Phis = append(r.Phis, phis.parts...)
	return phis
}

// feed sets what a carried variable is in the next pass.
func (v *vectoriser) feed(phis, next *value) {
	for i, part := range v.registers(next) {
		phis.parts[i].Args[1] = part
	}
}

// registers returns x in the form that its type alone decides.
func (v *vectoriser) registers(x *value) []*ssa.Value {
	if x.typ == ir.F64 {
		return x.parts
	}
	return []*ssa.Value{v.words(x)}
}
