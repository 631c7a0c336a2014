package target_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// A level joins an operation to its user only if it has no other. These tests give
// each value one user, by loading fresh operands for each result.
func (u *suite) fusions() {
	for _, t := range numbers {
		u.fresh("operations under a mask", t, maskedOperations)
		u.fresh("comparisons", t, comparisons)
	}
	u.fresh("logic", ir.I32, logic)
	u.fresh("constant choices", ir.I32, constantChoices)
	u.maskChecks()
	u.scalarChecks()
}

// A supply gives operands of one type that nothing else uses.
type supply struct {
	*sketch
	t    ir.Type
	next func() *ssa.Value
	keep func(*ssa.Value)
}

func (u *suite) fresh(name string, t ir.Type, body func(supply)) {
	s, loads, results := newSketch(u.level.Lanes), 0, int64(0)
	s.rows(s.vectorBytes(), nil, func(row *ssa.Value) {
		next := func() *ssa.Value {
			// Operands are loads, broadcasts and constants in turn. Loads with a Memory are not shared.
			loads++
			at := ssa.Address{Index: row, Offset: int64(loads%3*column + loads%7*128), Memory: 1}
			switch loads % 5 {
			case 0:
				return s.access(ssa.Broadcast, t, at)
			case 1:
				return s.constant(t, edges(t)[loads%len(edges(t))])
			}
			return s.access(ssa.Load, t, at)
		}
		body(supply{s, t, next, func(v *ssa.Value) {
			if v.Class() == ssa.Vector {
				v = s.oneNaN(t, v)
			}
			s.put(t, v.Class(), ssa.Address{Index: row, Offset: 3*column + results, Memory: 2}, v)
			results += start
		}})
	})
	u.add(s, call{Name: fmt.Sprintf("%s of %v", name, t), Most: start, Memory: operands(t, results)})
}

func (s supply) mask() *ssa.Value { return s.op(ssa.Lt, s.t, s.next(), s.next()) }

func (s supply) choose(mask, x, y *ssa.Value) { s.keep(s.op(ssa.Select, s.t.Signed(), mask, x, y)) }

func maskedOperations(s supply) {
	ops := []ssa.Op{ssa.Add, ssa.Sub, ssa.Mul, ssa.Min, ssa.And, ssa.Or, ssa.Xor, ssa.AndNot, ssa.Floor}
	if s.t.IsInteger() {
		ops = append(ops[:len(ops)-1], ssa.ShrBy, ssa.Shr, ssa.Rotate)
	}
	for _, op := range ops {
		of := func(x *ssa.Value) *ssa.Value {
			switch op {
			case ssa.Floor:
				return s.op(op, s.t, x)
			case ssa.And, ssa.Or, ssa.Xor, ssa.AndNot:
				return s.op(op, s.t.Signed(), x, s.next())
			case ssa.Shr, ssa.Rotate:
				return s.imm(op, s.t, 5, x)
			}
			return s.op(op, s.t, x, s.next())
		}
		x, zero := s.next(), s.constant(s.t, 0)
		s.choose(s.mask(), of(x), x)
		s.choose(s.mask(), of(s.next()), x)
		s.choose(s.mask(), x, of(s.next()))
		s.choose(s.mask(), of(s.next()), s.next())
		s.choose(s.mask(), of(s.next()), zero)
		s.choose(s.mask(), zero, of(s.next()))
	}
}

func comparisons(s supply) {
	lane := s.t.Signed()
	for _, op := range []ssa.Op{ssa.Eq, ssa.Lt, ssa.Le} {
		compare := func() *ssa.Value {
			if op == ssa.Eq && s.t.IsInteger() {
				return s.op(op, s.t, s.do(ssa.And, s.next(), s.next()), s.constant(s.t, 0))
			}
			return s.op(op, s.t, s.next(), s.next())
		}
		s.keep(s.op(ssa.MNot, lane, compare()))
		s.keep(s.op(ssa.MAnd, lane, s.mask(), compare()))
		s.keep(s.op(ssa.MAndNot, lane, s.mask(), compare()))
		for _, swapped := range []bool{false, true} {
			x, y := s.next(), s.next()
			mask := s.op(op, s.t, x, y)
			if swapped {
				x, y = y, x
			}
			s.choose(mask, x, y)
		}
	}
}

func logic(s supply) {
	ops := []ssa.Op{ssa.And, ssa.Or, ssa.Xor, ssa.AndNot}
	for _, outer := range ops {
		for _, inner := range ops {
			x, y := s.next(), s.next()
			s.keep(s.do(outer, s.do(inner, x, s.next()), s.next()))
			s.keep(s.do(outer, y, s.do(inner, s.next(), s.constant(ir.I64, 0x1234567890))))
			s.keep(s.do(ssa.Not, s.do(outer, x, s.do(inner, y, s.do(ssa.Xor, x, s.next())))))
		}
	}
}

func constantChoices(s supply) {
	for step := 1; step < 6; step++ {
		mask := s.op(ssa.Lt, ir.I32, s.table(func(k int) int { return k*step%7 - 3 }), s.constant(ir.I32, 0))
		moved := func(by int) *ssa.Value {
			return s.do(ssa.Permute, s.next(), s.table(func(k int) int { return (k*step + by) % s.lanes }))
		}
		s.choose(mask, s.next(), s.next())
		s.choose(mask, moved(1), s.next())
		s.choose(mask, moved(2), moved(3))
	}
}

// checks adds a function whose rows each make a test, and store what that returns.
func (u *suite) checks(name string, test func(s *sketch, row *ssa.Value) *ssa.Value) {
	const rows = 64
	s := newSketch(u.level.Lanes)
	s.rows(1, nil, func(row *ssa.Value) {
		s.put(ir.I64, ssa.Scalar, ssa.Address{Index: row, Scale: 8, Memory: 1}, test(s, row))
	})
	u.add(s, call{Name: name, Most: rows, Memory: noise(0, 8*rows)})
}

func (u *suite) maskChecks() {
	for _, t := range widths {
		for _, op := range []ssa.Op{ssa.MAnd, ssa.MAndNot, ssa.MNot} {
			mask := func(s *sketch, row *ssa.Value) *ssa.Value {
				x := s.op(ssa.Add, ir.I32, s.op(ssa.Splat, ir.I32, row), s.table(func(k int) int { return k }))
				between := func(low, high int64) *ssa.Value {
					m := s.op(ssa.MXor, ir.I32, s.op(ssa.Lt, ir.I32, x, s.constant(ir.I32, low)), s.op(ssa.Lt, ir.I32, x, s.constant(ir.I32, high)))
					if t == ir.I64 {
						return s.op(ssa.MHigh, t, m)
					}
					return m
				}
				if op == ssa.MNot {
					return s.op(op, t, between(0, 40))
				}
				return s.op(op, t, between(25, 45), between(20, 30))
			}
			u.checks(fmt.Sprintf("Check of %v for %v", op, t), func(s *sketch, row *ssa.Value) *ssa.Value {
				s.do(ssa.Check, mask(s, row))
				return row
			})
			u.checks(fmt.Sprintf("SIfAny of %v for %v", op, t), func(s *sketch, row *ssa.Value) *ssa.Value {
				return s.do(ssa.SIfAny, mask(s, row), row, s.int(-1))
			})
		}
	}
}

func (u *suite) scalarChecks() {
	for _, t := range []ir.Type{ir.I64, ir.U64, ir.None} {
		for form := range 8 {
			u.checks(fmt.Sprintf("Bound %d of a comparison of %v", form, t), func(s *sketch, row *ssa.Value) *ssa.Value {
				op, x, y := ssa.SLess, s.do(ssa.SSub, s.int(20), row), s.int(-5)
				if t == ir.None {
					op = ssa.SEq
				}
				if form&1 != 0 {
					x, y = y, x
				}
				holds := s.op(op, t, x, y)
				if form&2 != 0 {
					holds = s.do(ssa.SXor, holds, s.int(-1))
				}
				if form&4 != 0 {
					s.do(ssa.Bound, holds, s.int(1))
				} else {
					s.do(ssa.Bound, s.int(0), holds)
				}
				return row
			})
		}
	}
	u.checks("a guarded load", func(s *sketch, row *ssa.Value) *ssa.Value {
		at := s.do(ssa.SMul, s.do(ssa.SSub, row, s.int(9)), s.int(1<<40))
		ok := s.op(ssa.SLess, ir.U64, at, s.int(1))
		return s.do(ssa.SSelect, ok, s.access(ssa.SLoad, ir.I64, ssa.Address{Index: at, Memory: 1}, ok), row)
	})
}
