package ssa

import (
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// innermost counts the operations in the last and deepest loop of f, outside its regions.
func innermost(f *Func, op Op) (n int) {
	var loop *Region
	Walk(f.Body, func(v *Value) {
		if v.Op == Loop {
			loop = v.Region
		}
	})
	for _, v := range loop.Body {
		if v.Op == op {
			n++
		}
	}
	return n
}

// repeat appends a loop of so many passes.
func repeat(b *Builder, passes *Value, body func(j *Value)) {
	j := b.NewPhi(b.Int(0))
	b.Region(Loop, &Region{Phis: []*Value{j}, Cond: []*Value{j, passes}}, func() {
		body(j)
		j.Args[1] = b.Imm(SAddImm, ir.None, 1, j)
	})
}

func TestPassesTakeWorkOutOfLoops(t *testing.T) {
	type row struct {
		*Builder
		at          Address
		x, positive *Value
	}
	store := func(r row, v *Value) { r.Access(Store, ir.F32, r.at, v) }
	gather := func(r row, mask *Value) *Value {
		return r.Access(Gather, ir.F32, Address{Pointer: r.at.Pointer, Index: r.x, Scale: 4}, mask)
	}
	column := func(distance int64) func(row) {
		return func(r row) {
			repeat(r.Builder, r.Imm(Arg, ir.I64, 3), func(j *Value) {
				r.at.Index = r.Do(SMul, j, r.Int(100))
				above := r.at
				above.Offset = -distance
				store(r, r.Op(Sqrt, ir.F32, r.Access(Load, ir.F32, above)))
			})
		}
	}
	for _, test := range []struct {
		name          string
		pass          func(*Func)
		op            Op
		before, after int
		body          func(row)
	}{
		{"checks around a gather", MergeChecks, Check, 3, 2, func(r row) {
			r.Do(Check, r.positive)
			r.Do(Check, r.Op(Eq, ir.F32, r.x, r.x))
			r.Do(Check, r.Op(Lt, ir.F32, gather(r, r.positive), r.x))
		}},
		{"gathers in two arms", ShareGathers, Gather, 2, 1, func(r row) {
			store(r, r.Do(Select, r.positive, r.Op(Sqrt, ir.F32, gather(r, r.positive)), gather(r, r.Do(MNot, r.positive))))
		}},
		{"a gather whose mask needs the other", ShareGathers, Gather, 2, 2, func(r row) {
			store(r, gather(r, r.Op(Lt, ir.F32, gather(r, r.positive), r.x)))
		}},
		{"a load of the last store", CarryStores, Load, 1, 0, column(400)},
		{"a load of an older store", CarryStores, Load, 1, 1, column(800)},
		{"a product of the counter", func(f *Func) { Hoist(f); ReduceStrength(f) }, SMul, 1, 0, column(800)},
		{"three passes", func(f *Func) { Unroll(f); Share(f) }, Store, 1, 3, func(r row) {
			repeat(r.Builder, r.Int(3), func(j *Value) {
				r.at.Index = j
				store(r, r.x)
			})
		}},
		{"a blend after a branch", SkipBlends, Select, 1, 0, func(r row) {
			root := r.NewPhi(r.Bits(0))
			r.Region(When, &Region{Phis: []*Value{root}, Cond: []*Value{r.positive}}, func() { root.Args[1] = r.Op(Sqrt, ir.F32, r.x) })
			store(r, r.Do(Select, r.positive, root, r.x))
		}},
		{"what only a branch needs", SinkIntoBranches, Sqrt, 1, 0, func(r row) {
			root := r.Op(Sqrt, ir.F32, r.x)
			r.Region(When, &Region{Cond: []*Value{r.positive}}, func() { store(r, root) })
		}},
	} {
		f := rowLoop(func(b *Builder, index, pointer *Value) *Value {
			at := Address{pointer, index, 4, 0, 1}
			x := b.Access(Load, ir.F32, at)
			test.body(row{b, at, x, b.Op(Lt, ir.F32, b.Bits(0), x)})
			return nil
		})
		before := innermost(f, test.op)
		test.pass(f)
		DropDead(f)
		if after := innermost(f, test.op); before != test.before || after != test.after || Verify(f) != nil {
			t.Errorf("%s: %v goes from %d to %d, want from %d to %d; error %v\n%v", test.name, test.op, before, after, test.before, test.after, Verify(f), f)
		}
	}
}

func TestInterleavingStopsAtTheRegisters(t *testing.T) {
	for registers, want := range map[int]int{1: 1, 2: 2, 16: 3} {
		f := rowLoop(func(b *Builder, row, pointer *Value) *Value {
			for memory := 1; memory <= 3; memory++ {
				at := Address{pointer, row, 4, 0, memory}
				b.Access(Store, ir.F32, at, b.Op(Ceil, ir.F32, b.Op(Floor, ir.F32, b.Access(Load, ir.F32, at))))
			}
			return nil
		})
		Interleave(f, Timing{Latency: func(*Value) int { return 4 }, Divider: func(*Value) int { return 0 }, PerCycle: 2}, [NumClasses]int{Vector: registers})
		open, most := 0, 0
		Walk(f.Body, func(v *Value) {
			switch v.Op {
			case Floor:
				open++
			case Store:
				open--
			}
			most = max(most, open)
		})
		if most != want {
			t.Errorf("%d chains run at once in %d registers, want %d\n%v", most, registers, want, f)
		}
	}
}

func TestASumIsMaskedUnlessItMayBeMinusZero(t *testing.T) {
	for start, want := range map[int64]Op{0: Add, -1 << 31: Select} {
		f := rowLoop(func(b *Builder, row, pointer *Value) *Value {
			at := Address{pointer, row, 4, 0, 1}
			x := b.Access(Load, ir.F32, at)
			positive := b.Op(Lt, ir.F32, b.Bits(0), x)
			first := b.NewPhi(b.Word(start))
			b.Region(When, &Region{Phis: []*Value{first}, Cond: []*Value{positive}}, func() { first.Args[1] = b.Float(ir.F32, 1) })
			second := b.NewPhi(first)
			b.Region(When, &Region{Phis: []*Value{second}, Cond: []*Value{positive}}, func() { second.Args[1] = b.Float(ir.F32, 3) })
			b.Access(Store, ir.F32, at, b.Do(Select, positive, b.Op(Add, ir.F32, second, x), second))
			return nil
		})
		MaskSums(f)
		Walk(f.Body, func(v *Value) {
			if v.Op == Store && v.Args[2].Op != want {
				t.Errorf("a sum that starts with the bits %#x ends in %v, want %v", start, v.Args[2].Op, want)
			}
		})
	}
}
