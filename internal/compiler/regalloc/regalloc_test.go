package regalloc

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// A writer makes a random function.
type writer struct {
	*ssa.Builder
	*rand.Rand
	live  [ssa.NumClasses][]*ssa.Value
	bails bool
}

func (w *writer) pick(class ssa.Class) *ssa.Value { return w.live[class][w.IntN(len(w.live[class]))] }

func (w *writer) push(values ...*ssa.Value) {
	for _, v := range values {
		w.live[v.Class()] = append(w.live[v.Class()], v)
	}
}

func (w *writer) address() ssa.Address {
	return ssa.Address{Pointer: w.Imm(ssa.Arg, ir.None, w.Int64N(8)), Index: w.pick(ssa.Scalar), Scale: 1, Memory: 1}
}

func (w *writer) statements(depth int) {
	for range w.IntN(25) {
		s, v, m := w.pick(ssa.Scalar), w.pick(ssa.Vector), w.pick(ssa.Mask)
		switch w.IntN(12) {
		case 0:
			w.push(w.Builder.Int(w.Int64N(9)), w.Word(w.Int64N(9)), w.Imm(ssa.Arg, ir.I64, w.Int64N(8)))
		case 1, 2:
			w.push(w.Do(ssa.SAdd, s, w.pick(ssa.Scalar)), w.Do(ssa.SIfAny, m, s, w.pick(ssa.Scalar)))
		case 3, 4:
			w.push(w.Op(ssa.Add, ir.F32, v, w.pick(ssa.Vector)), w.Do(ssa.Select, m, v, w.pick(ssa.Vector)))
		case 5:
			v = w.Op(ssa.Add, ir.F32, v, w.Access(ssa.Load, ir.F32, w.address()))
			w.push(w.Op(ssa.FMA, ir.F32, v, w.pick(ssa.Vector), w.pick(ssa.Vector)))
		case 6, 7:
			w.push(w.Op(ssa.Lt, ir.F32, v, w.pick(ssa.Vector)), w.Do(ssa.MAnd, m, w.pick(ssa.Mask)))
		case 8:
			at := w.address()
			at.Index = v
			w.push(w.Access(ssa.Gather, ir.F32, at, m))
		case 9:
			if w.bails {
				w.Do(ssa.Check, m)
			}
		case 10:
			w.Access(ssa.MaskedStore, ir.F32, w.address(), v, m)
		default:
			if depth > 0 {
				w.region(&ssa.Region{Brief: w.IntN(3) == 0}, depth-1)
			}
		}
	}
}

func (w *writer) region(r *ssa.Region, depth int) {
	counter, op := w.NewPhi(w.Builder.Int(0)), ssa.Loop
	if r.Cond = []*ssa.Value{counter, w.Builder.Int(w.Int64N(4))}; !r.Rows && w.IntN(2) == 0 {
		r.Cond, op = []*ssa.Value{w.pick(ssa.Mask)}, ssa.When
		if w.IntN(2) == 0 {
			r.Cond = []*ssa.Value{w.pick(ssa.Scalar), w.pick(ssa.Scalar)}
		}
	}
	for range w.IntN(10) {
		r.Phis = append(r.Phis, w.NewPhi(w.pick(ssa.Class(w.IntN(int(ssa.NumClasses))))))
	}
	r.Phis = append(r.Phis, counter)
	w.push(r.Phis...)
	outer := w.live
	w.Region(op, r, func() {
		w.statements(depth)
		for _, phi := range r.Phis {
			phi.Args[1] = w.pick(phi.Class())
			if phi.Class() == ssa.Vector && w.IntN(3) == 0 { // it cannot be made in its variable's register
				phi.Args[1] = w.Op(ssa.FMA, ir.F32, phi, phi.Args[1], w.pick(ssa.Vector))
			}
		}
		counter.Args[1] = w.Imm(ssa.SAddImm, ir.None, 1, counter)
	})
	w.live = outer
}

func randomFunc(r *rand.Rand) *ssa.Func {
	f := &ssa.Func{Lanes: 4 << r.IntN(3)}
	w := &writer{Builder: ssa.NewBuilder(f), Rand: r, bails: r.IntN(2) == 0}
	x := w.Imm(ssa.SplatArg, ir.F32, 1)
	w.push(w.Imm(ssa.Arg, ir.I64, 0), x, w.Op(ssa.Le, ir.F32, x, x))
	w.statements(1)
	w.region(&ssa.Region{Rows: true}, 2)
	if r.IntN(2) == 0 {
		w.region(&ssa.Region{Rows: true}, 1)
	}
	w.bails = false
	w.statements(1)
	for range 12 {
		w.Access(ssa.MaskedStore, ir.F32, w.address(), w.pick(ssa.Vector), w.pick(ssa.Mask))
	}
	return f
}

func randomMachine(r *rand.Rand) Machine {
	memory := r.IntN(2) == 0
	return Machine{
		Registers: [ssa.NumClasses]int{ssa.Scalar: 4 + r.IntN(10), ssa.Vector: 4 + r.IntN(12), ssa.Mask: r.IntN(2) * (2 + r.IntN(6))},
		Immediate: func(op ssa.Op, _ int, n int64) bool { return op == ssa.JumpIf && n < 3 },
		InMemory:  func(in *Instr, i int, _ *Loc) bool { return memory && i == 1 && !in.Op.Accesses() && in.Op != ssa.FMA },
		Remade:    func(v *ssa.Value) bool { return v.Op == ssa.Const },
		Folds:     func(v *ssa.Value) bool { return v.Op == ssa.Load },
		Needs: func(in *Instr) Needs {
			switch in.Op {
			case ssa.Gather:
				return Needs{Late: []int{1}, Temp: true}
			case ssa.FMA:
				return Needs{Late: []int{0, 1}}
			}
			return Needs{}
		},
	}
}

func TestAllocatedProgramsStoreTheSame(t *testing.T) {
	spilled := 0
	const functions = 300
	for seed := range uint64(functions) {
		r := rand.New(rand.NewPCG(seed, 0))
		f, machine := randomFunc(r), randomMachine(r)
		want := before{values: map[*ssa.Value]int64{}}
		want.list(f.Body)
		p := Allocate(f, machine)
		if got := (after{t, machine, p, map[place]int64{}}).run(); !slices.Equal(got, want.stored) {
			t.Fatalf("seed %d stores %v, want %v\n%v", seed, got, want.stored, f)
		}
		if p.Slots > 0 {
			spilled++
		}
	}
	if spilled < functions/2 {
		t.Errorf("%d of %d functions spill, want most", spilled, functions)
	}
}

func TestPressureBeforeALoopSpillsNothingInIt(t *testing.T) {
	f := &ssa.Func{Lanes: 8}
	b := ssa.NewBuilder(f)
	arg := func(i int) *ssa.Value { return b.Imm(ssa.Arg, ir.I64, int64(i)) }
	end := b.Do(ssa.SMul, arg(0), arg(1))
	var products []*ssa.Value
	for i := range 10 {
		products = append(products, b.Do(ssa.SMul, end, arg(i)))
	}
	for _, v := range products {
		b.Do(ssa.Bound, v, arg(2))
	}
	row := b.NewPhi(b.Int(0))
	b.Region(ssa.Loop, &ssa.Region{Phis: []*ssa.Value{row}, Cond: []*ssa.Value{row, end}, Rows: true}, func() {
		for i := range int64(3) {
			b.Access(ssa.SStore, ir.I64, ssa.Address{Pointer: b.Imm(ssa.Arg, ir.None, 10+i), Index: row, Scale: 8, Memory: 1}, row)
		}
		row.Args[1] = b.Do(ssa.SAdd, row, b.Int(1))
	})
	machine := randomMachine(rand.New(rand.NewPCG(0, 0)))
	machine.Registers[ssa.Scalar] = 5
	var got []ssa.Op
	for _, in := range Allocate(f, machine).Code {
		if in.Op == ssa.Label || len(got) > 0 {
			got = append(got, in.Op)
		}
	}
	if want := []ssa.Op{ssa.Label, ssa.SStore, ssa.SStore, ssa.SStore, ssa.SAddImm, ssa.JumpIf, ssa.Label}; !slices.Equal(got, want) {
		t.Errorf("the loop is %v, want %v", got, want)
	}
}

func TestPressureInABranchCostsOnlyTheBranch(t *testing.T) {
	f := &ssa.Func{Lanes: 8}
	b := ssa.NewBuilder(f)
	row := b.NewPhi(b.Int(0))
	at := ssa.Address{Pointer: b.Imm(ssa.Arg, ir.None, 1), Index: row, Scale: 4, Memory: 1}
	loadMany := func(n int) (all []*ssa.Value) {
		for range n {
			all = append(all, b.Access(ssa.Load, ir.F32, at))
		}
		return all
	}
	storeAll := func(all []*ssa.Value) {
		for _, v := range all {
			b.Access(ssa.Store, ir.F32, at, v)
		}
	}
	b.Region(ssa.Loop, &ssa.Region{Phis: []*ssa.Value{row}, Cond: []*ssa.Value{row, b.Imm(ssa.Arg, ir.I64, 0)}, Rows: true}, func() {
		common := loadMany(4)
		b.Region(ssa.When, &ssa.Region{Cond: []*ssa.Value{row, b.Int(1)}}, func() { storeAll(loadMany(8)) })
		storeAll(common)
		row.Args[1] = b.Do(ssa.SAdd, row, b.Int(1))
	})
	machine := randomMachine(rand.New(rand.NewPCG(0, 0)))
	machine.Registers = [ssa.NumClasses]int{ssa.Scalar: 8, ssa.Vector: 4}
	var inside, outside int
	var branch int64 = Early
	for _, in := range Allocate(f, machine).Code {
		switch {
		case in.Op == ssa.JumpUnless && in.Imm != RowsEnd:
			branch = in.Imm
		case in.Op == ssa.Label && in.Imm == branch:
			branch = Early
		case in.Op == ssa.Move && branch == Early:
			outside++
		case in.Op == ssa.Move:
			inside++
		}
	}
	if inside == 0 || outside > 0 {
		t.Errorf("%d moves in the branch and %d outside, want them all inside", inside, outside)
	}
}
