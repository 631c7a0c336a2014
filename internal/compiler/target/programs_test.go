package target_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

var (
	programCount = flag.Int("programs", 100, "how many random functions run on each level")
	firstSeed    = flag.Int("seed", 0, "the seed of the first random function")
)

// A kind is what an operand may be.
type kind int

const (
	scalar kind = iota
	vector
	mask32
	mask64
	kinds
)

func maskFor(t ir.Type) kind { return mask32 + kind(width(t)/8) }

func (k kind) class() ssa.Class { return min(ssa.Class(k), ssa.Mask) }

func (k kind) lane() ir.Type { return widths[k/mask64] }

// A writer makes a random function, with more values live than there are registers.
type writer struct {
	*sketch
	*rand.Rand
	live  [kinds][]*ssa.Value
	bails bool
}

// The memory of a random function has data that it only reads, data that it changes, and results.
const (
	programData = 4 << 10
	programRoom = 64 << 10
)

func pick[T any](w *writer, from []T) T { return from[w.IntN(len(from))] }

// any returns a value of a kind, and often a recent one, so that patterns arise for the builder to simplify.
func (w *writer) any(k kind) *ssa.Value {
	if all := w.live[k]; w.IntN(2) == 0 {
		return pick(w, all[max(len(all)-3, 0):])
	}
	return pick(w, w.live[k])
}

func (w *writer) push(k kind, v *ssa.Value) { w.live[k] = append(w.live[k], v) }

func (w *writer) pushResult(v *ssa.Value) {
	if v.Class() == ssa.Mask {
		w.push(maskFor(v.Type), v)
	} else {
		w.push(kind(v.Class()), v)
	}
}

// address returns one in the data that is only read, or in that which changes.
func (w *writer) address(memory int) ssa.Address {
	index := w.do(ssa.SAnd, w.any(scalar), w.int(15))
	return ssa.Address{Index: index, Scale: 1 + w.Int64N(12), Offset: int64(memory)*programData + w.Int64N(64), Memory: memory}
}

func (w *writer) operation() {
	t, m := pick(w, numbers), mask32+kind(w.IntN(2))
	switch row := pick(w, binaryOps); w.IntN(20) {
	case 0:
		w.push(vector, w.constant(t, pick(w, edges(t)[:6])))
		w.push(scalar, w.int(pick(w, edges(ir.I64))))
	case 1:
		w.push(vector, w.access(pick(w, []ssa.Op{ssa.Load, ssa.Broadcast}), pick(w, elements), w.address(w.IntN(2))))
		w.push(scalar, w.access(ssa.SLoad, pick(w, elements[:8]), w.address(w.IntN(2))))
	case 2, 3, 4:
		w.push(vector, w.op(ssa.Select, m.lane(), w.any(m), w.any(vector), w.any(vector)))
	case 5, 6:
		w.push(m, w.op(pick(w, []ssa.Op{ssa.MAnd, ssa.MOr, ssa.MXor, ssa.MAndNot}), m.lane(), w.any(m), w.any(m)))
		w.push(m, w.op(ssa.MNot, m.lane(), w.any(m)))
	case 7:
		w.push(mask64, w.op(pick(w, []ssa.Op{ssa.MLow, ssa.MHigh}), ir.I64, w.any(mask32)))
		w.push(mask32, w.op(ssa.MJoin, ir.I32, w.any(mask64), w.any(mask64)))
	case 8:
		w.push(vector, w.op(ssa.Splat, m.lane(), w.any(scalar)))
		w.push(m, w.op(ssa.MSplat, m.lane(), w.do(ssa.SLess, w.any(scalar), w.any(scalar))))
	case 9:
		w.push(scalar, w.op(ssa.ToScalar, pick(w, integers), w.any(vector)))
		w.push(scalar, w.do(ssa.SIfAny, w.any(m), w.op(ssa.MBits, m.lane(), w.any(m)), w.any(scalar)))
	case 10:
		w.push(vector, w.convert(ssa.Convert, t, pick(w, floats), w.any(vector), w.any(vector)))
		w.push(vector, w.apply(ssa.FMA, pick(w, floats), w.any(vector), w.any(vector), w.any(vector)))
	case 11:
		w.push(vector, w.imm(pick(w, shiftOps[0].ops), pick(w, integers), w.Int64N(32), w.do(ssa.Not, w.any(vector))))
	case 12:
		w.push(maskFor(t), w.op(ssa.Lt, t, w.any(vector), w.any(vector)))
	default:
		op, k := pick(w, row.ops), vector
		if op < ssa.Const {
			k = scalar
		}
		w.pushResult(w.apply(op, pick(w, row.types), w.any(k), w.any(k)))
	}
}

// effect appends a check that seldom fails, or once those are over a store.
func (w *writer) effect() {
	switch t := pick(w, elements); {
	case w.bails && w.IntN(2) == 0:
		w.do(ssa.Bound, w.int(0), w.do(ssa.SXor, w.do(ssa.SAnd, w.any(scalar), w.int(63)), w.int(37)))
	case w.bails:
		w.do(ssa.Check, w.op(ssa.Eq, ir.I32, w.do(ssa.And, w.any(vector), w.constant(ir.I32, 255)), w.constant(ir.I32, 77)))
	case w.IntN(2) == 0:
		w.access(ssa.Store, t, w.address(1), w.any(vector))
	default:
		w.access(ssa.MaskedStore, t, w.address(1), w.any(vector), w.any(maskFor(t)))
	}
}

func (w *writer) statements(n, depth int) {
	for range n {
		switch choice := w.IntN(20); {
		case choice == 0:
			w.effect()
		case choice == 1 && depth > 0:
			w.inner(depth - 1)
		default:
			w.operation()
		}
	}
}

// carrying calls open with some variables, and with a function that appends a body which sets them.
func (w *writer) carrying(open func(phis []*ssa.Value, body func(statements func()))) {
	var phis []*ssa.Value
	var of []kind
	for range w.IntN(12) {
		k := kind(w.IntN(int(kinds)))
		phis, of = append(phis, w.phi(w.any(k))), append(of, k)
	}
	for i, phi := range phis {
		w.push(of[i], phi)
	}
	outer := w.live
	open(slices.Clone(phis), func(statements func()) {
		statements()
		for i, phi := range phis {
			phi.Args[1] = w.any(of[i])
		}
	})
	w.live = outer
}

func (w *writer) inner(depth int) {
	r, op := &ssa.Region{Cond: list(w.any(mask32))}, pick(w, []ssa.Op{ssa.When, ssa.Loop})
	counter, end := w.phi(w.int(0)), w.do(ssa.SAnd, w.any(scalar), w.int(3))
	if op == ssa.Loop || w.IntN(2) == 0 {
		r.Cond = list(counter, end)
	}
	w.carrying(func(phis []*ssa.Value, body func(func())) {
		r.Phis = append(phis, counter)
		w.region(op, r, func() {
			w.push(scalar, counter)
			body(func() { w.statements(1+w.IntN(20), depth) })
			counter.Args[1] = w.imm(ssa.SAddImm, ir.None, 1, counter)
		})
	})
}

// keepAll stores every value from offset on.
func (w *writer) keepAll(offset int64) {
	for k, values := range w.live {
		for _, v := range values {
			w.put(kind(k).lane(), kind(k).class(), ssa.Address{Offset: offset, Memory: 2}, v)
			offset += w.vectorBytes()
		}
	}
}

func randomProgram(lanes int, seed uint64) *sketch {
	w := &writer{sketch: newSketch(lanes), Rand: rand.New(rand.NewPCG(3, seed)), bails: true}
	w.push(scalar, w.most)
	for range 3 {
		w.push(vector, w.access(ssa.Load, ir.I32, w.address(0)))
	}
	w.push(mask32, w.op(ssa.Lt, ir.I32, w.live[vector][0], w.live[vector][1]))
	w.push(mask64, w.op(ssa.Lt, ir.I64, w.live[vector][1], w.live[vector][2]))
	w.push(vector, w.constant(ir.I64, 1)) // the same in lanes of only one width
	w.statements(w.IntN(20), 1)
	w.carrying(func(phis []*ssa.Value, body func(func())) {
		w.rows(1, phis, func(row *ssa.Value) {
			w.push(scalar, row)
			body(func() {
				w.statements(w.IntN(30), 2)
				w.bails = false
				w.statements(w.IntN(30), 2)
				w.keepAll(2*programData + programRoom/2)
			})
		})
	})
	w.statements(w.IntN(10), 1)
	w.keepAll(2 * programData)
	return w.sketch
}

// chain returns a function whose row loop is long enough to be pipelined. It changes
// floats in place, after reading those that are so many bytes further on.
func chain(lanes int, distance int64, checks bool) *sketch {
	s := newSketch(lanes)
	other, sum := s.phi(s.int(0)), s.phi(s.constant(ir.F32, 0))
	s.rows(int64(lanes), list(other, sum), func(row *ssa.Value) {
		at := ssa.Address{Index: row, Scale: 4, Offset: 2 * programData, Memory: 1}
		ahead := at
		ahead.Offset += distance
		old := s.access(ssa.Load, ir.I32, ahead)
		x := s.imm(ssa.Convert, ir.F32, int64(ir.U32), s.do(ssa.Xor, old, s.access(ssa.Load, ir.I32, ssa.Address{Index: other, Scale: 2})))
		for i := range 12 {
			x = s.op(ssa.Add, ir.F32, s.op(ssa.Mul, ir.F32, x, s.constant(ir.F32, fromFloat(ir.F32, 0.9))), s.constant(ir.F32, fromFloat(ir.F32, float64(i))))
		}
		if checks {
			s.do(ssa.Bound, row, s.int(40))
		}
		s.access(ssa.Store, ir.F32, at, x)
		s.access(ssa.Store, ir.I32, ssa.Address{Index: row, Scale: 4, Offset: programData, Memory: 2}, old)
		other.Args[1], sum.Args[1] = s.imm(ssa.SAddImm, ir.None, 2*int64(lanes), other), s.op(ssa.Add, ir.F32, sum, x)
	})
	s.access(ssa.Store, ir.F32, ssa.Address{Offset: 2*programData - s.vectorBytes(), Memory: 2}, sum)
	return s
}

// downward returns a function whose inner loop adds to each vector the one so many passes back,
// and then gathers under a mask and under its opposite.
func downward(lanes int, back int64) *sketch {
	s := newSketch(lanes)
	s.rows(1, nil, func(row *ssa.Value) {
		j, sum := s.phi(s.int(0)), s.phi(s.constant(ir.I32, 1))
		s.region(ssa.Loop, &ssa.Region{Phis: list(j, sum), Cond: list(j, row)}, func() {
			at := ssa.Address{Index: s.do(ssa.SMul, j, s.int(20)), Scale: 4, Offset: programData + 160, Memory: 1}
			above := at
			above.Offset -= 80 * back
			x := s.op(ssa.Add, ir.I32, s.access(ssa.Load, ir.I32, above), s.access(ssa.Load, ir.I32, at))
			s.access(ssa.Store, ir.I32, at, x)
			table, negative := ssa.Address{Index: s.do(ssa.And, x, s.constant(ir.I32, 255)), Scale: 4}, s.op(ssa.Lt, ir.I32, x, s.constant(ir.I32, 0))
			y := s.op(ssa.Mul, ir.I32, sum, s.access(ssa.Gather, ir.I32, table, negative))
			z := s.op(ssa.Sub, ir.I32, sum, s.access(ssa.Gather, ir.I32, table, s.op(ssa.MNot, ir.I32, negative)))
			j.Args[1], sum.Args[1] = s.imm(ssa.SAddImm, ir.None, 1, j), s.op(ssa.Select, ir.I32, negative, y, z)
		})
		s.access(ssa.Store, ir.I32, ssa.Address{Index: s.do(ssa.SMul, row, s.int(64)), Offset: programData * 3 / 2, Memory: 2}, sum)
	})
	return s
}

// long returns a function whose inner loop yields several times, with values of every kind live.
func long(lanes int) *sketch {
	s := newSketch(lanes)
	s.scratch = s.vectorBytes()
	kept := ssa.Address{Pointer: s.do(ssa.Frame), Memory: 2}
	s.access(ssa.Store, ir.I32, kept, s.access(ssa.Load, ir.I32, ssa.Address{}))
	s.rows(1, nil, func(*ssa.Value) {
		j, n, x := s.phi(s.int(0)), s.phi(s.most), s.phi(s.constant(ir.I32, 1))
		s.region(ssa.Loop, &ssa.Region{Phis: list(j, n, x), Cond: list(j, s.int(60000))}, func() {
			y := s.access(ssa.Load, ir.I32, ssa.Address{Index: s.do(ssa.SAnd, j, s.int(255))})
			x.Args[1] = s.op(ssa.Add, ir.I32, s.op(ssa.Mul, ir.I32, x, y), s.access(ssa.Load, ir.I32, kept))
			j.Args[1], n.Args[1] = s.imm(ssa.SAddImm, ir.None, 1, j), s.do(ssa.SAdd, n, s.op(ssa.ToScalar, ir.I32, x))
		})
		s.put(ir.I32, ssa.Vector, ssa.Address{Offset: programData, Memory: 1}, x)
		s.put(ir.I64, ssa.Scalar, ssa.Address{Offset: programData + s.vectorBytes(), Memory: 1}, n)
	})
	return s
}

// addHalved adds a function that has twice the lanes of the level.
func (u *suite) addHalved(s *sketch, c call) {
	f := s.build()
	if f.Lanes = s.lanes; !ssa.Halve(f) {
		u.t.Fatalf("%s cannot be halved", c.Name)
	}
	u.compile(c.Name, fmt.Sprint("f", len(u.calls)), f)
	u.calls, u.want = append(u.calls, c), append(u.want, interpret(s, c))
}

func (u *suite) programs() {
	lanes := u.level.Lanes
	for seed := *firstSeed; seed < *firstSeed+*programCount; seed++ {
		c := call{Name: fmt.Sprint("random function ", seed), Most: seed % 7, Memory: noise(uint64(seed), 2*programData+programRoom)}
		if seed%2 == 0 || 8*lanes > len(register{}) {
			u.add(randomProgram(lanes, uint64(seed)), c)
		} else {
			u.addHalved(randomProgram(2*lanes, uint64(seed)), c)
		}
	}
	for _, groups := range []int{0, 1, 2, 3, 20} {
		for _, distance := range []int64{0, -4, -64} {
			// The last group ends with the memory, though the bound is no multiple of the step.
			c := call{Name: fmt.Sprintf("%d groups at distance %d", groups, distance), Most: (groups-1)*lanes + 1}
			c.Memory = noise(0, 2*programData+4*lanes*groups)
			u.add(chain(lanes, distance, groups > 2), c)
		}
	}
	for back := range int64(3) {
		u.add(downward(lanes, back), call{Name: fmt.Sprint("a column that looks back by ", back), Most: 6, Memory: noise(0, 2*programData)})
	}
	u.add(long(lanes), call{Name: "a long loop", Most: 1, Memory: noise(0, 2*programData)})
}
