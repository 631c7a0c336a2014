package main

import (
	"fmt"

	"example.com/Lib"
	"example.com/m/one/unit"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

const (
	gain  = 2
	spare = 5
)

type (
	inner struct{ k float32 }
	outer struct{ inner }
)

func (n inner) Get() float32 { return n.k }

func (n inner) unused() float32 { return spare }

//stoa:kernel Scale
func scale(x []float32) {
	for i := range x {
		x[i] = min(x[i]*gain, 1000) + unit.One + outer{inner{3}}.Get() // a private remark
	}
}

//stoa:kernel Shift
func shift(x []float32) {
	for i := range x {
		x[i] = kmath.Abs(x[i]) + lib.Twice(lib.Step{})
	}
}

func main() {
	x := []float32{1}
	Scale(x)
	Shift(x)
	fmt.Println("ran", x)
}
