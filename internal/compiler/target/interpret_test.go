package target_test

import (
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// An interpreter runs a sketch as op.go describes it.
type interpreter struct {
	*call
	bytes     int // in a vector
	registers []register
	frame     []byte
}

// interpret returns what c becomes when s runs.
func interpret(s *sketch, c call) call {
	c.Memory = append([]byte(nil), c.Memory...)
	m := interpreter{&c, 4 * s.lanes, make([]register, s.values+1), make([]byte, s.scratch)}
	m.list(*s.body)
	return c
}

func (m interpreter) of(v *ssa.Value) *register { return &m.registers[v.ID] }

func (m interpreter) holds(cond []*ssa.Value) bool {
	if len(cond) == 1 {
		return *m.of(cond[0]) != register{}
	}
	return m.of(cond[0]).scalar() < m.of(cond[1]).scalar()
}

// list reports false if it bailed out.
func (m interpreter) list(values []*ssa.Value) bool {
	for _, v := range values {
		switch {
		case v.Region != nil:
			if !m.region(v) && !v.Region.Rows {
				return false
			}
		case v.Op == ssa.Check:
			if m.holds(v.Args) {
				return false
			}
		case v.Op == ssa.Bound:
			if uint64(m.of(v.Args[0]).scalar()) >= uint64(m.of(v.Args[1]).scalar()) {
				return false
			}
		case v.Op == ssa.Result:
			m.Done = int(m.of(v.Args[0]).scalar())
		case v.Op.Accesses():
			*m.of(v) = m.access(v)
		case v.Class() == ssa.Scalar:
			m.of(v).set(ir.I64, 0, m.scalar(v))
		default:
			*m.of(v) = m.vector(v)
		}
	}
	return true
}

func (m interpreter) region(v *ssa.Value) bool {
	r := v.Region
	values := make([]register, len(r.Phis))
	update := func(operand int) {
		for i, phi := range r.Phis {
			values[i] = *m.of(phi.Args[operand])
		}
		for i, phi := range r.Phis {
			*m.of(phi) = values[i]
		}
	}
	for update(0); m.holds(r.Cond); {
		if !m.list(r.Body) {
			return false
		}
		if update(1); v.Op == ssa.When {
			break
		}
	}
	return true
}

// operands returns three registers, the last of which repeat the last operand of v.
func (m interpreter) operands(v *ssa.Value) (x, y, z *register) {
	n := len(v.Args) - 1
	if n < 0 {
		return nil, nil, nil
	}
	return m.of(v.Args[0]), m.of(v.Args[min(1, n)]), m.of(v.Args[n])
}

func (m interpreter) scalar(v *ssa.Value) int64 {
	x, y, z := m.operands(v)
	switch t := v.Type; v.Op {
	case ssa.Arg, ssa.Frame:
		return [...]int64{int64(m.Most), 0, int64(len(m.Memory))}[v.Imm]
	case ssa.SConst:
		return v.Imm
	case ssa.SExtend, ssa.ToScalar:
		return x.lane(t, 0)
	case ssa.SSelect, ssa.SIfAny:
		if m.holds(v.Args[:1]) {
			return y.scalar()
		}
		return z.scalar()
	case ssa.MBits:
		var set int64
		for k := range m.bytes / width(t) {
			set |= x.lane(t, k) & (1 << k)
		}
		return set
	case ssa.SAddImm, ssa.SShl, ssa.SShr:
		return integerLane(v.Op, max(t, ir.I64), x.scalar(), v.Imm)
	default:
		return integerLane(v.Op, max(t, ir.I64), x.scalar(), y.scalar())
	}
}

func (m interpreter) vector(v *ssa.Value) (out register) {
	x, y, z := m.operands(v)
	t, from := v.Type, ir.Type(v.Imm)
	if t == ir.None {
		t = ir.I32
	}
	n := m.bytes / width(t)
	if v.Op == ssa.Convert || v.Op == ssa.Chop {
		n = min(n, m.bytes/width(from))
	}
	either := func(k int) *register { return []*register{x, y}[2*k/n] }
	for k := range n {
		var lane int64
		switch v.Op {
		case ssa.Const, ssa.MConst:
			lane = v.Imm >> (k * t.Bits() % 64)
		case ssa.Table:
			lane = int64(v.Words[k])
		case ssa.Splat, ssa.MSplat:
			lane = x.scalar()
		case ssa.Select:
			lane = x.lane(t, k)&y.lane(t, k) | z.lane(t, k)&^x.lane(t, k)
		case ssa.Convert, ssa.Chop:
			lane = convertLane(t, from, x.lane(from, k))
		case ssa.High:
			lane = x.lane(t, k%(n/2)+n/2)
		case ssa.Join:
			lane = either(k).lane(t, k%(n/2))
		case ssa.Even, ssa.MJoin:
			lane = either(k).lane(t, 2*k%n)
		case ssa.Odd:
			lane = either(k).lane(t, 2*k%n+1)
		case ssa.Permute:
			lane = x.lane(t, int(y.lane(t, k)))
		case ssa.MLow:
			lane = x.lane(ir.I32, k)
		case ssa.MHigh:
			lane = x.lane(ir.I32, n+k)
		case ssa.Shl, ssa.Shr, ssa.Rotate:
			lane = integerLane(v.Op, t, x.lane(t, k), v.Imm)
		default:
			if t.IsFloat() {
				lane = floatLane(v.Op, t, x.lane(t, k), y.lane(t, k), z.lane(t, k))
			} else {
				lane = integerLane(v.Op, t, x.lane(t, k), y.lane(t, k))
			}
		}
		out.set(t, k, lane)
	}
	return out
}

func (m interpreter) access(v *ssa.Value) (out register) {
	t, memory, index, last := v.Type, m.Memory, m.of(v.Args[1]), m.of(v.Args[len(v.Args)-1])
	if v.Args[0].Op == ssa.Frame {
		memory = m.frame
	}
	if (v.Op == ssa.SLoad || v.Op == ssa.Broadcast) && len(v.Args) > 2 && last.scalar() == 0 {
		return out
	}
	start := index.scalar()*v.Scale + v.Imm
	switch v.Op {
	case ssa.SLoad:
		out.set(ir.I64, 0, read(memory[start:], t))
		return out
	case ssa.SStore, ssa.StoreLane:
		write(memory[start:], t, last.scalar())
		return out
	}
	for k := range m.bytes / width(t) {
		at := start + int64(k*t.Size())
		switch masked := v.Op == ssa.MaskedLoad || v.Op == ssa.MaskedStore || v.Op == ssa.Gather; {
		case masked && last.lane(t, k) == 0:
		case v.Op.Stores():
			write(memory[at:], t, m.of(v.Args[2]).lane(t, k))
		case v.Op == ssa.Gather:
			out.set(t, k, read(memory[index.lane(ir.I32, k)*v.Scale+v.Imm:], t))
		case v.Op == ssa.Broadcast:
			out.set(t, k, read(memory[start:], t))
		default:
			out.set(t, k, read(memory[at:], t))
		}
	}
	return out
}
