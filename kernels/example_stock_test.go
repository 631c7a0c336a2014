package kernels_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/kernels"
)

func ExampleClamp() {
	speed := []float32{-3, 1, 4}
	kernels.Add(speed, speed)
	kernels.Clamp(speed, -5, 5)
	fmt.Println(speed)
	// Output: [-5 2 5]
}

func ExampleDot() {
	mass, speed := []float64{1, 2, 5}, []float64{4, -1, 2}
	fmt.Println(kernels.Dot(mass, speed) / kernels.Sum(mass))
	fmt.Println(kernels.MinMax(speed))
	// Output:
	// 1.5
	// -1 4
}
