package target_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

var (
	integers = []ir.Type{ir.I32, ir.U32, ir.I64, ir.U64}
	floats   = []ir.Type{ir.F32, ir.F64}
	numbers  = slices.Concat(integers, floats)
	widths   = []ir.Type{ir.I32, ir.I64}
	elements = slices.Concat([]ir.Type{ir.I8, ir.U8, ir.I16, ir.U16}, numbers)
)

// edges returns the bits of the values of type t at which operations tend to go wrong.
func edges(t ir.Type) (all []int64) {
	if t.IsFloat() {
		for _, f := range []float64{
			0, 1, 0.5, 1.5, 2.5, 0.1, 1 << 31, 1<<31 - 128, 1 << 32, 1<<32 - 0.5, 1<<52 + 1, 1 << 63, 1<<63 - 1<<39, 1 << 64,
			1e-40, 1e-310, math.MaxFloat32, math.Inf(1), math.NaN(),
		} {
			all = append(all, fromFloat(t, f), fromFloat(t, -f))
		}
		return all
	}
	for _, n := range []int64{
		0, 1, 2, 3, 7, 10, 31, 32, 63, 64, 256, 641, 1<<25 - 1, 1<<31 - 1, 1 << 31, 1<<32 + 1, 1<<53 + 1,
		1<<60 + 1<<36 + 1, 1<<63 - 1<<39 - 1<<38 - 1, math.MaxInt64, math.MinInt64,
	} {
		for _, n := range []int64{t.Wrap(n), t.Wrap(-n)} {
			if !slices.Contains(all, n) {
				all = append(all, n)
			}
		}
	}
	return all
}

// arbitrary returns the bits of a value of any magnitude.
func arbitrary(r *rand.Rand, t ir.Type) int64 {
	if t.IsFloat() {
		return fromFloat(t, math.Ldexp(r.NormFloat64(), r.IntN(80)-10))
	}
	return int64(r.Uint64()) >> r.IntN(64) >> (r.IntN(2) * (64 - t.Bits()))
}

// column is the bytes that each operand takes in memory. The results follow three of them.
const column = 1 << 14

// operands returns memory in which the first column starts with every edge, the first
// two have every pair of edges, and the rest is arbitrary.
func operands(t ir.Type, results int64) []byte {
	memory, r, all := make([]byte, 3*column+results), rand.New(rand.NewPCG(1, uint64(t))), edges(t)
	for k := range 3 * column / t.Size() {
		write(memory[k*t.Size():], t, arbitrary(r, t))
	}
	for k := range len(all) * len(all) {
		pair := k
		if k >= len(all) {
			pair += 128 // leaves arbitrary values for the tests that read only the start
		}
		write(memory[pair*t.Size():], t, all[k%len(all)])
		write(memory[column+pair*t.Size():], t, all[k/len(all)])
		write(memory[2*column+pair*t.Size():], t, all[r.IntN(len(all))])
	}
	return memory
}

// each adds a function that reads operands of type t from so many bytes of each column,
// and stores all that compute returns.
func (u *suite) each(name string, t ir.Type, load ssa.Op, bytes int64, compute func(s *sketch, x, y, z *ssa.Value) []*ssa.Value) {
	s := newSketch(u.level.Lanes)
	step, results := s.vectorBytes(), int64(0)
	if load == ssa.SLoad {
		step = 8
	}
	s.rows(step, nil, func(row *ssa.Value) {
		operand := func(i int64) *ssa.Value { return s.access(load, t, ssa.Address{Index: row, Offset: i * column}) }
		for _, v := range compute(s, operand(0), operand(1), operand(2)) {
			s.put(v.Type, v.Class(), ssa.Address{Index: row, Offset: 3*column + results, Memory: 1}, v)
			results += bytes
		}
	})
	u.add(s, call{Name: fmt.Sprintf("%s of %v", name, t), Most: int(bytes), Memory: operands(t, results)})
}

func list(values ...*ssa.Value) []*ssa.Value { return values }

// apply appends op, and hides the results that it does not promise.
func (s *sketch) apply(op ssa.Op, t ir.Type, args ...*ssa.Value) *ssa.Value {
	switch v := s.op(op, t, args...); {
	case op == ssa.SDiv:
		return s.do(ssa.SSelect, args[1], v, args[1])
	case op == ssa.Div && t.IsInteger():
		return s.op(ssa.Select, t.Signed(), s.op(ssa.Eq, t, args[1], s.constant(t, 0)), args[1], v)
	case v.Class() == ssa.Vector:
		return s.oneNaN(t, v)
	default:
		return v
	}
}

// convert appends a conversion that fills a whole register.
func (s *sketch) convert(op ssa.Op, to, from ir.Type, x, y *ssa.Value) *ssa.Value {
	v := s.imm(op, to, int64(from), x)
	if to.Size() < from.Size() {
		v = s.do(ssa.Join, v, s.imm(op, to, int64(from), y))
	}
	return s.oneNaN(to, v)
}

type typedOps struct {
	types []ir.Type
	ops   []ssa.Op
}

var (
	binaryOps = []typedOps{
		{numbers, []ssa.Op{ssa.Add, ssa.Sub, ssa.Mul, ssa.Div, ssa.Min, ssa.Max, ssa.Eq, ssa.Lt, ssa.Le}},
		{integers, []ssa.Op{ssa.MulHigh, ssa.ShlBy, ssa.ShrBy}},
		{[]ir.Type{ir.I64, ir.U64}, []ssa.Op{ssa.MulWide}},
		{widths, []ssa.Op{ssa.And, ssa.Or, ssa.Xor, ssa.AndNot, ssa.Even, ssa.Odd}},
		{[]ir.Type{ir.I32}, []ssa.Op{ssa.Join}},
		{[]ir.Type{ir.I64}, []ssa.Op{ssa.SAdd, ssa.SSub, ssa.SMul, ssa.SAnd, ssa.SOr, ssa.SXor, ssa.SMin, ssa.SMax, ssa.SEq}},
		{[]ir.Type{ir.I64, ir.U64}, []ssa.Op{ssa.SDiv, ssa.SMulHigh, ssa.SLess}},
	}
	unaryOps = []typedOps{
		{floats, []ssa.Op{ssa.Sqrt, ssa.Floor, ssa.Ceil, ssa.Trunc, ssa.RoundEven}},
		{[]ir.Type{ir.U32, ir.U64}, []ssa.Op{ssa.OnesCount, ssa.LeadingZeros, ssa.Not}},
	}
	shiftOps = []typedOps{
		{integers, []ssa.Op{ssa.Shl, ssa.Shr, ssa.Rotate}},
		{[]ir.Type{ir.I64, ir.U64}, []ssa.Op{ssa.SShl, ssa.SShr}},
	}
)

// forEach visits each operation with each of its types, and the load that gives it operands.
func forEach(table []typedOps, visit func(op ssa.Op, t ir.Type, load ssa.Op)) {
	for _, row := range table {
		for _, op := range row.ops {
			for _, t := range row.types {
				if op < ssa.Const {
					visit(op, t, ssa.SLoad)
				} else {
					visit(op, t, ssa.Load)
				}
			}
		}
	}
}

// start is the bytes of a column that are read where a function has many results.
const start = 768

func (u *suite) operations() {
	forEach(binaryOps, func(op ssa.Op, t ir.Type, load ssa.Op) {
		u.each(op.String(), t, load, column, func(s *sketch, x, y, _ *ssa.Value) []*ssa.Value { return list(s.apply(op, t, x, y)) })
		u.each(op.String()+" with constants", t, load, start, func(s *sketch, x, _, _ *ssa.Value) (out []*ssa.Value) {
			previous := x
			for i, n := range edges(t) {
				c := s.constant(t, n)
				if load == ssa.SLoad {
					c = s.int(n)
				}
				out = append(out, s.apply(op, t, x, c))
				if i%3 == 0 {
					out = append(out, s.apply(op, t, c, x), s.apply(op, t, previous, c))
				}
				previous = c
			}
			return append(out, s.apply(op, t, x, x))
		})
	})
	forEach(unaryOps, func(op ssa.Op, t ir.Type, load ssa.Op) {
		u.each(op.String(), t, load, column, func(s *sketch, x, _, _ *ssa.Value) []*ssa.Value { return list(s.apply(op, t, x)) })
	})
	forEach(shiftOps, func(op ssa.Op, t ir.Type, load ssa.Op) {
		u.each(op.String(), t, load, start, func(s *sketch, x, _, _ *ssa.Value) (out []*ssa.Value) {
			for n := range int64(t.Bits()) {
				out = append(out, s.imm(op, t, n, x))
			}
			return out
		})
	})
	u.conversions()
	u.masks()
	u.scalars()
	for _, t := range floats {
		u.each("FMA", t, ssa.Load, column, func(s *sketch, x, y, z *ssa.Value) []*ssa.Value {
			c := s.constant(t, fromFloat(t, 0.1))
			return list(s.apply(ssa.FMA, t, x, c, x), s.apply(ssa.FMA, t, x, y, c), s.apply(ssa.FMA, t, x, y, z))
		})
	}
	u.each("Permute and High", ir.I32, ssa.Load, start, func(s *sketch, x, y, _ *ssa.Value) (out []*ssa.Value) {
		for distance := range s.lanes {
			out = append(out, s.do(ssa.Permute, x, s.table(func(k int) int { return k ^ distance })))
		}
		return append(out,
			s.do(ssa.Permute, x, s.do(ssa.And, y, s.constant(ir.I32, int64(s.lanes-1)))),
			s.do(ssa.Permute, x, s.table(func(k int) int { return (3*k + 1) % s.lanes })),
			s.do(ssa.Join, s.do(ssa.High, x), s.do(ssa.High, y)))
	})
}

func (u *suite) conversions() {
	for _, from := range numbers {
		u.each("Convert", from, ssa.Load, column, func(s *sketch, x, y, _ *ssa.Value) (out []*ssa.Value) {
			for _, to := range numbers {
				if to.IsFloat() || from.IsFloat() || to.Size() >= from.Size() {
					out = append(out, s.convert(ssa.Convert, to, from, x, y))
				}
			}
			return out
		})
	}
	for _, t := range floats {
		u.each("Chop", t, ssa.Load, column, func(s *sketch, x, _, _ *ssa.Value) []*ssa.Value {
			size := s.do(ssa.AndNot, x, s.constant(t, 1<<(t.Bits()-1)))
			x = s.op(ssa.Select, t.Signed(), s.op(ssa.Lt, t, size, s.constant(t, fromFloat(t, 1<<31))), x, s.constant(t, 0))
			return list(s.convert(ssa.Chop, ir.I32, t, x, x))
		})
	}
}

func (u *suite) masks() {
	for _, t := range widths {
		u.each("masks", t, ssa.Load, start, func(s *sketch, x, y, z *ssa.Value) (out []*ssa.Value) {
			first := s.op(ssa.ToScalar, t, z)
			masks := list(s.op(ssa.Lt, t, x, z), s.op(ssa.MNot, t, s.op(ssa.Lt, t, y, z)), s.imm(ssa.MConst, t, 0), s.imm(ssa.MConst, t, -1),
				s.op(ssa.MSplat, t, s.imm(ssa.SShr, ir.I64, 63, first)))
			for _, m := range masks {
				out = append(out, s.op(ssa.MBits, t, m), s.do(ssa.SIfAny, m, first, s.int(5)), s.op(ssa.Select, t, m, x, y))
				if t == ir.I32 {
					out = append(out, s.op(ssa.MLow, ir.I64, m), s.op(ssa.MHigh, ir.I64, m))
				}
				for _, other := range masks {
					for _, op := range []ssa.Op{ssa.MAnd, ssa.MOr, ssa.MXor, ssa.MAndNot} {
						out = append(out, s.op(op, t, m, other))
					}
					if t == ir.I64 {
						out = append(out, s.op(ssa.MJoin, ir.I32, m, other))
					}
				}
			}
			return out
		})
	}
}

func (u *suite) scalars() {
	u.each("scalars", ir.I64, ssa.SLoad, start, func(s *sketch, x, y, z *ssa.Value) (out []*ssa.Value) {
		some := s.do(ssa.SSelect, x, x, s.int(8))
		out = list(s.do(ssa.SSelect, x, y, z), s.do(ssa.SLowest, some), s.do(ssa.SHighest, some))
		for _, t := range elements[:8] {
			out = append(out, s.op(ssa.SExtend, t, x), s.op(ssa.SExtend, ir.I16, s.op(ssa.SExtend, t, x)))
		}
		for _, t := range integers {
			out = append(out, s.op(ssa.ToScalar, t, s.do(ssa.Not, s.op(ssa.Splat, t, x))))
		}
		return out
	})
}
