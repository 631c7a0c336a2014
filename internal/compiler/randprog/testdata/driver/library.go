package main

import "github.com/stoa-ecs/stoa/core"

// What the kernels use.

type (
	metres float32
	level  int16

	vec    struct{ X, Y float32 }
	record struct {
		X    float32
		Y    float64
		N    int16
		On   bool
		At   vec
		V    [4]float32
		Grid [2][3]int32
	}
	slices struct {
		X     []float32
		N     []int64
		Inner struct{ On []bool }
	}

	float   interface{ ~float32 | ~float64 }
	integer interface {
		~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint | ~uintptr
	}
)

var Body = core.Define[body](core.AllowNaN())

func (a vec) plus(b vec) vec { return vec{a.X + b.X, a.Y + b.Y} }

func at[T any](table []T, i int) T { return table[i] }

func mixed[T integer](a, b T) T { return a*3 + b }

func difference[F float](a, b F) F { return F(a) - F(b) }

func lower[T float | integer](x *T, limit T) {
	if *x > limit {
		*x = limit
	}
}

// keep adds x to total, unless one NaN would then hide all the other terms.
func keep[F float](total, x F) F {
	if x-x != 0 {
		return total + 1
	}
	return total + x
}
