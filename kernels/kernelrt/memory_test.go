package kernelrt_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

func TestApart(t *testing.T) {
	var x [6]int32
	for a := range len(x) {
		for aEnd := a; aEnd <= len(x); aEnd++ {
			for b := range len(x) {
				for bEnd := b; bEnd <= len(x); bEnd++ {
					if got, want := kernelrt.Apart(x[a:aEnd], x[b:bEnd]), max(a, b) >= min(aEnd, bEnd); got != want {
						t.Errorf("Apart(x[%d:%d], x[%d:%d]) is %v, want %v", a, aEnd, b, bEnd, got, want)
					}
				}
			}
		}
	}
	if kernelrt.Apart(kernelrt.One(&x), x[5:]) {
		t.Error("an array is apart from its last element")
	}
}

func TestTry(t *testing.T) {
	var x []int
	if kernelrt.Try(func() { x[0]++ }) {
		t.Error("Try reports true after a panic")
	}
	if !kernelrt.Try(func() { x = append(x, 1) }) || len(x) != 1 {
		t.Errorf("Try reports false, or did not call its function: x is %v", x)
	}
}

func TestProductFoldsHalves(t *testing.T) {
	p := kernelrt.NewProduct[float32]()
	p.Partials[0], p.Partials[1], p.Partials[8], p.Partials[9] = 0x1p100, 0x1p100, 0x1p-100, 0x3p-100
	if got := p.Total(); got != 3 { // in the order of the rows it would overflow
		t.Errorf("the product is %v, want 3", got)
	}
}

func TestCover(t *testing.T) {
	x := []int{0, 1, 2, 3, 4, 5}
	for _, c := range []struct{ a, b, want []int }{
		{x[1:3], x[2:5], x[1:5]},
		{x[4:], x[:1], x},
		{x[2:3], x[1:5], x[1:5]},
		{x[3:3], x[1:2], x[1:3]},
		{x, x[6:], nil},
		{x[:2:2], x[2:], nil},
		{x, make([]int, 6), nil},
	} {
		got := kernelrt.Cover(c.a, c.b)
		if len(got) != len(c.want) || cap(got) != cap(c.want) || got != nil && &got[0] != &c.want[0] {
			t.Errorf("Cover(%v, %v) = %v, want %v", c.a, c.b, got, c.want)
		}
	}
}
