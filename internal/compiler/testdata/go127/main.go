package main

import (
	"fmt"
	"slices"

	"example.com/m/lib"
)

type half struct{}

func (half) of[T lib.Number](v T) T { return T(float32(v) / 2) }

type crate struct {
	n int32
	lib.Box[float32]
}

//stoa:kernel Methods
func methods(x []float32) {
	for i, v := range x {
		c := crate{2, lib.Box[float32]{V: v}}
		c.Add(c.n, 1.5)
		c.Add[float64, int32](2, 1)
		x[i] = half{}.of(c.V) + float32(c.As[int32]().Times[float64](3)) + (half{}.of[float32])(v)
	}
}

type (
	point struct{ x, y float32 }
	body  struct {
		mass float32
		point
	}
	ship struct {
		x float32
		body
		crate
	}
)

//stoa:kernel Keys
func keys(x []float32) {
	for i, v := range x {
		s := ship{y: v, x: 2, mass: 3, V: v + 1}
		x[i] = s.y + 10*s.x + 100*s.mass + 1000*s.point.x + 10000*s.V + float32(s.n)
	}
}

func agree(kernel, source func([]float32)) bool {
	got := []float32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
	want := slices.Clone(got)
	kernel(got)
	source(want)
	return slices.Equal(got, want)
}

func main() { fmt.Println(agree(Methods, methods), agree(Keys, keys)) }
