package regalloc

import (
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// The tests run a function before and after allocation. Counting means what it says,
// and every other operation gives a hash of its operands.
func compute(op ssa.Op, imm int64, args []int64) int64 {
	switch op {
	case ssa.SConst:
		return imm
	case ssa.SAddImm:
		return args[0] + imm
	}
	if op.Commutes() {
		slices.Sort(args[:2])
	}
	hash := uint64(op)<<32 + uint64(imm)
	for _, a := range args {
		hash = (hash ^ hash>>29 + uint64(a)) * 0x9E3779B97F4A7C15
	}
	return int64(hash ^ hash>>32)
}

func holds(cond []int64) bool {
	return len(cond) == 1 && cond[0]&1 == 0 || len(cond) == 2 && cond[0] < cond[1]
}

func fails(args []int64) bool { return compute(ssa.Check, 0, args)%16 == 0 }

// before runs a function, and collects what it stores.
type before struct {
	values map[*ssa.Value]int64
	stored []int64
}

func (m *before) read(values []*ssa.Value) (out []int64) {
	for _, v := range values {
		out = append(out, m.values[v])
	}
	return out
}

func (m *before) list(values []*ssa.Value) (finished bool) {
	for _, v := range values {
		switch args := m.read(v.Args); {
		case v.Region != nil:
			if !m.region(v) && !v.Region.Rows {
				return false
			}
		case v.Bails():
			if fails(args) {
				return false
			}
		case v.HasResult():
			m.values[v] = compute(v.Op, v.Imm, args)
		default:
			m.stored = append(m.stored, compute(v.Op, v.Imm, args))
		}
	}
	return true
}

func (m *before) region(v *ssa.Value) (finished bool) {
	r := v.Region
	update := func(operand int) {
		var next []int64
		for _, phi := range r.Phis {
			next = append(next, m.values[phi.Args[operand]])
		}
		for i, phi := range r.Phis {
			m.values[phi] = next[i]
		}
	}
	for update(0); holds(m.read(r.Cond)); {
		if !m.list(r.Body) {
			return false
		}
		if update(1); v.Op == ssa.When {
			break
		}
	}
	return true
}

// after runs a program on a machine, and fails the test where it asks too much of that.
type after struct {
	t       *testing.T
	machine Machine
	*Program
	places map[place]int64
}

// A place is a register, or with a register of -1 the 8 bytes at a slot.
type place struct {
	class ssa.Class
	reg   int
	slot  int64
}

func (m after) placesOf(l *Loc) (all []place) {
	if l.Reg >= 0 {
		limit := m.machine.Registers[l.Class]
		if l.Class == ssa.Scalar && m.Has(ssa.Yield) {
			limit--
		}
		if l.Reg >= limit {
			m.t.Fatalf("register %d of class %d is used, of %d", l.Reg, l.Class, limit)
		}
		return []place{{class: l.Class, reg: l.Reg}}
	}
	for at := l.Slot; at == l.Slot || l.Class == ssa.Vector && at < l.Slot+m.Vector; at += 8 {
		if all = append(all, place{reg: -1, slot: at}); at >= m.Slots {
			m.t.Fatalf("byte %d of the frame is used, of %d", at, m.Slots)
		}
	}
	return all
}

func (m after) get(l *Loc) int64 {
	if l.Load != nil {
		return compute(l.Load.Op, l.Load.Imm, m.operands(l.Load))
	}
	if l.Reg < 0 && l.Origin != nil {
		return compute(l.Origin.Op, l.Origin.Imm, nil)
	}
	all := m.placesOf(l)
	for _, p := range all {
		if m.places[p] != m.places[all[0]] {
			return -1
		}
	}
	return m.places[all[0]]
}

func (m after) set(l *Loc, n int64) {
	if l == nil {
		return
	}
	for _, p := range m.placesOf(l) {
		m.places[p] = n
	}
}

// operands reads those of an instruction, which meanwhile overwrites what it may.
func (m after) operands(in *Instr) (args []int64) {
	m.set(in.Temp, -1)
	inMemory := 0
	for i, l := range in.Src {
		if _, constant := l.Constant(); l.Reg < 0 && !constant {
			if inMemory++; inMemory > 1 || in.Op != ssa.Move && !m.machine.InMemory(in, i, l) {
				m.t.Fatalf("operand %d of %v is in memory", i, in.Op)
			}
		}
		args = append(args, m.get(l))
	}
	if in.Op == ssa.Load && in.Dst.Reg < 0 { // it is an operand
		return args
	}
	if in.Dst != nil && in.Dst.Reg < 0 && (in.Op != ssa.Move || inMemory > 0) {
		m.t.Fatalf("the result of %v is in memory", in.Op)
	}
	m.set(in.Dst, -1)
	for _, i := range m.machine.Needs(in).Late {
		args[i] = m.get(in.Src[i])
	}
	return args
}

func (m after) run() (stored []int64) {
	for k, steps := 0, 0; k < len(m.Code) && steps < 1e6; k, steps = k+1, steps+1 {
		in, jumps := m.Code[k], false
		switch args := m.operands(in); in.Op {
		case ssa.Label:
		case ssa.JumpIf, ssa.JumpUnless:
			jumps = holds(args) == (in.Op == ssa.JumpIf)
		case ssa.Check:
			jumps = fails(args)
		case ssa.Move:
			m.set(in.Dst, args[0])
		case ssa.Yield:
			for p := range m.places {
				if p.reg >= 0 && !slices.ContainsFunc(in.Live, func(l *Loc) bool { return l.Class == p.class && l.Reg == p.reg }) {
					delete(m.places, p)
				}
			}
		case ssa.Store, ssa.MaskedStore, ssa.SStore:
			stored = append(stored, compute(in.Op, in.Imm, args))
		default:
			m.set(in.Dst, compute(in.Op, in.Imm, args))
			m.set(in.Temp, -1)
		}
		if jumps && in.Imm == Early {
			break
		} else if jumps {
			label := m.throughStub(in.Imm)
			k = slices.IndexFunc(m.Code, func(to *Instr) bool { return to.Op == ssa.Label && to.Imm == label })
		}
	}
	return stored
}

// throughStub runs the stub with this label, if there is one, and returns where the program goes on.
func (m after) throughStub(label int64) int64 {
	i := slices.IndexFunc(m.Stubs, func(s Stub) bool { return s.Label == label })
	if i < 0 {
		return label
	}
	for _, in := range m.Stubs[i].Code {
		if args := m.operands(in); in.Op == ssa.Move {
			m.set(in.Dst, args[0])
		} else {
			m.set(in.Dst, compute(in.Op, in.Imm, args))
		}
	}
	return m.Stubs[i].To
}
