package target_test

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// A sketch is a function of one buffer, just as a test wrote it: no builder has
// simplified it, so interpreting it checks the builder too.
type sketch struct {
	lanes, values int
	body          *[]*ssa.Value
	scratch       int64
	most, buffer  *ssa.Value
}

func newSketch(lanes int) *sketch {
	s := &sketch{lanes: lanes, body: new([]*ssa.Value)}
	s.most, s.buffer = s.imm(ssa.Arg, ir.I64, 0), s.imm(ssa.Arg, ir.None, 1)
	return s
}

func (s *sketch) vectorBytes() int64 { return 4 * int64(s.lanes) }

func (s *sketch) imm(op ssa.Op, t ir.Type, imm int64, args ...*ssa.Value) *ssa.Value {
	s.values++
	v := &ssa.Value{ID: s.values, Op: op, Type: t, Imm: imm, Args: args}
	if op != ssa.Phi {
		*s.body = append(*s.body, v)
	}
	return v
}

func (s *sketch) op(op ssa.Op, t ir.Type, args ...*ssa.Value) *ssa.Value {
	return s.imm(op, t, 0, args...)
}
func (s *sketch) do(op ssa.Op, args ...*ssa.Value) *ssa.Value { return s.imm(op, ir.None, 0, args...) }
func (s *sketch) int(n int64) *ssa.Value                      { return s.imm(ssa.SConst, ir.None, n) }
func (s *sketch) phi(first *ssa.Value) *ssa.Value             { return s.do(ssa.Phi, first, first) }

// constant returns a vector with these bits in each lane of type t.
func (s *sketch) constant(t ir.Type, n int64) *ssa.Value {
	if t.Size() < 8 {
		n = n<<32 | n&math.MaxUint32
	}
	return s.imm(ssa.Const, ir.None, n)
}

func (s *sketch) table(word func(k int) int) *ssa.Value {
	v := s.do(ssa.Table)
	for k := range s.lanes {
		v.Words = append(v.Words, int32(word(k)))
	}
	return v
}

// oneNaN returns x with a single kind of NaN, if t is a float.
func (s *sketch) oneNaN(t ir.Type, x *ssa.Value) *ssa.Value {
	if !t.IsFloat() {
		return x
	}
	return s.op(ssa.Select, t.Signed(), s.op(ssa.Eq, t, x, x), x, s.constant(t, fromFloat(t, math.NaN())))
}

func (s *sketch) access(op ssa.Op, t ir.Type, at ssa.Address, more ...*ssa.Value) *ssa.Value {
	if at.Pointer == nil {
		at.Pointer = s.buffer
	}
	if at.Index == nil {
		at.Index = s.int(0)
	}
	v := s.imm(op, t, at.Offset, append([]*ssa.Value{at.Pointer, at.Index}, more...)...)
	v.Scale, v.Memory = max(at.Scale, 1), at.Memory
	return v
}

// put stores a value of any class, which for a mask has lanes of type t.
func (s *sketch) put(t ir.Type, class ssa.Class, at ssa.Address, v *ssa.Value) {
	switch class {
	case ssa.Scalar:
		s.access(ssa.SStore, ir.I64, at, v)
	case ssa.Mask:
		s.access(ssa.Store, ir.I32, at, s.op(ssa.Select, width32or64(t), v, s.constant(ir.I32, 7), s.constant(ir.I32, 9)))
	default:
		s.access(ssa.Store, ir.I32, at, v)
	}
}

func width32or64(t ir.Type) ir.Type {
	if t.Size() == 8 {
		return ir.I64
	}
	return ir.I32
}

func (s *sketch) region(op ssa.Op, r *ssa.Region, body func()) {
	outer := s.body
	s.body = &r.Body
	body()
	s.body = outer
	s.do(op).Region = r
}

// rows appends a row loop whose counter rises by step up to the first parameter, and
// makes the counter the result.
func (s *sketch) rows(step int64, phis []*ssa.Value, body func(row *ssa.Value)) {
	row := s.phi(s.int(0))
	s.region(ssa.Loop, &ssa.Region{Phis: append(phis, row), Cond: []*ssa.Value{row, s.most}, Rows: true}, func() {
		body(row)
		row.Args[1] = s.imm(ssa.SAddImm, ir.None, step, row)
	})
	s.op(ssa.Result, ir.I64, row)
}

// build takes the sketch through a builder.
func (s *sketch) build() *ssa.Func {
	f := &ssa.Func{Signature: &ir.Signature{Args: []ir.Arg{{Buffer: &ir.Buffer{}}}}}
	b := ssa.NewBuilder(f)
	b.Scratch(s.scratch)
	for range sketchMemories {
		b.NewMemory()
	}
	built := make([]*ssa.Value, s.values+1)
	all := func(values []*ssa.Value) (out []*ssa.Value) {
		for _, v := range values {
			out = append(out, built[v.ID])
		}
		return out
	}
	var list func(values []*ssa.Value)
	list = func(values []*ssa.Value) {
		for _, v := range values {
			switch args, r := all(v.Args), v.Region; {
			case r != nil:
				for _, phi := range r.Phis {
					built[phi.ID] = b.NewPhi(built[phi.Args[0].ID])
				}
				b.Region(v.Op, &ssa.Region{Phis: all(r.Phis), Cond: all(r.Cond), Rows: r.Rows}, func() { list(r.Body) })
				for _, phi := range r.Phis {
					built[phi.ID].Args[1] = built[phi.Args[1].ID]
				}
			case v.Op == ssa.Table:
				built[v.ID] = b.Table(v.Words)
			case v.Op.Accesses():
				at := v.Address()
				at.Pointer, at.Index = args[0], args[1]
				built[v.ID] = b.Access(v.Op, v.Type, at, args[2:]...)
			default:
				built[v.ID] = b.Imm(v.Op, v.Type, v.Imm, args...)
			}
		}
	}
	list(*s.body)
	return f
}

// sketchMemories is the highest number of a memory that a sketch may use.
const sketchMemories = 3
