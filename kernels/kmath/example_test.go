package kmath_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/kernels/kmath"
)

func Example() {
	const x, y = -3, 4
	heading, distance := kmath.Atan2(y, x), kmath.Sqrt(x*x+y*y)
	fmt.Printf("%.4f %.4f\n", distance*kmath.Cos(heading), distance*kmath.Sin(heading))
	fmt.Printf("%.4f\n", kmath.Exp(kmath.Log(kmath.Abs(x))))
	// Output:
	// -3.0000 4.0000
	// 3.0000
}

// An entity's numbers are the same whenever, and on whichever thread, it asks.
func ExampleUniform() {
	const seed, step = 42, 7
	const heading, speed = 0, 1 // a draw for each purpose
	for _, id := range []uint32{1, 2, 1} {
		fmt.Printf("%d: %.3f %.3f\n", id, kmath.Uniform(seed, step, id, heading), kmath.Normal(seed, step, id, speed))
	}
	// Output:
	// 1: 0.610 0.768
	// 2: 0.790 -1.570
	// 1: 0.610 0.768
}

func ExampleNormal64() {
	const seed, step, id = 42, 7, 1
	fmt.Printf("%.12f %.12f\n", kmath.Uniform64(seed, step, id, 0), kmath.Normal64(seed, step, id, 1))
	// Output: 0.610195454143 0.977770248175
}
