package ssa

import (
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

func count(f *Func, op Op) (n int) {
	Walk(f.Body, func(v *Value) {
		if v.Op == op {
			n++
		}
	})
	return n
}

func TestOnlyStoresDownFarColumnsAreInterchanged(t *testing.T) {
	for _, test := range []struct {
		width       int64
		bails, want bool
	}{{256, false, true}, {16, false, false}, {0, false, false}, {256, true, false}} {
		f := rowLoop(func(b *Builder, row, pointer *Value) *Value {
			if test.bails {
				b.Do(Bound, row, b.Int(1000))
			}
			repeat(b, b.Int(100), func(j *Value) {
				index := b.Do(SAdd, row, b.Do(SMul, j, b.Int(test.width)))
				b.Access(Store, ir.F32, Address{pointer, index, 4, 0, 1}, b.Float(ir.F32, 1))
			})
			return nil
		})
		Hoist(f)
		if got := Interchange(f); got != test.want {
			t.Errorf("%+v: got %v\n%v", test, got, f)
		}
		if err := Verify(f); err != nil {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestOnlyASlightLoopRunsTwoGroupsInAPass(t *testing.T) {
	for products, stores := range map[int]int{1: 3, fewest: 1} {
		f := rowLoop(func(b *Builder, row, pointer *Value) *Value {
			at := Address{pointer, row, 4, 0, 1}
			x := b.Access(Load, ir.F32, at)
			for range products {
				x = b.Op(Mul, ir.F32, x, x)
			}
			b.Access(Store, ir.F32, at, x)
			return nil
		})
		Hoist(f)
		Twice(f)
		if err := Verify(f); err != nil || count(f, Store) != stores {
			t.Errorf("%d products: want %d stores, and got the error %v for\n%v", products, stores, err, f)
		}
	}
}

func TestACarriedSumIsNotBlended(t *testing.T) {
	f := rowLoop(func(b *Builder, row, pointer *Value) *Value {
		at := Address{pointer, row, 4, 0, 1}
		x := b.Access(Load, ir.F32, at)
		sum := b.NewPhi(x)
		b.Region(Loop, &Region{Phis: []*Value{sum}, Cond: []*Value{b.Op(Lt, ir.F32, x, b.Bits(0))}}, func() {
			sum.Args[1] = b.Do(Select, b.Op(Lt, ir.F32, sum, x), b.Op(Add, ir.F32, sum, x), sum)
		})
		b.Access(Store, ir.F32, at, sum)
		return nil
	})
	SubtractMasked(f)
	Walk(f.Body, func(v *Value) {
		if v.Op == Phi && v.Class() == Vector && v.Args[1].Op != Sub {
			t.Errorf("the next sum is %v\n%v", v.Args[1], f)
		}
	})
}
