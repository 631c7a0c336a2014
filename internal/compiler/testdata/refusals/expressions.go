package p

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

//stoa:kernel Map
func mapKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = prices[k[i]]
	}
}

//stoa:kernel MapWrite
func mapWriteKernel(x, y []float32, k []int32) {
	for i := range x {
		prices[k[i]] = x[i]
	}
}

//stoa:kernel CommaOk
func commaOkKernel(x, y []float32, k []int32) {
	for i := range x {
		_, ok := prices[k[i]]
		if ok {
			x[i] = 0
		}
	}
}

//stoa:kernel Assertion
func assertionKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = any(i).(float32)
	}
}

//stoa:kernel String
func stringKernel(x, y []float32, k []int32) {
	for i := range x {
		k[i] = int32(len(names[i]))
	}
}

//stoa:kernel Complex
func complexKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = real(complex(x[i], y[i]) * 2i)
	}
}

//stoa:kernel Append
func appendKernel(x, y []float32, k []int32) {
	for i := range x {
		y = append(y, x[i])
	}
}

//stoa:kernel Make
func makeKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = make([]float32, i+1)[i]
	}
}

//stoa:kernel Capacity
func capacityKernel(x, y []float32, k []int32) {
	for i := range x {
		k[i] = int32(cap(x[i:]))
	}
}

//stoa:kernel Interface
func interfaceKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = shape(square{x[i]}).area()
	}
}

//stoa:kernel FunctionValue
func functionValueKernel(x []float32, f func(float32) float32) {
	for i := range x {
		x[i] = f(x[i])
	}
}

//stoa:kernel Recursion
func recursionKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = ping(x[i])
	}
}

//stoa:kernel NoBody
func noBodyKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = external()
	}
}

//stoa:kernel Print
func printKernel(x, y []float32, k []int32) {
	for i := range x {
		fmt.Println(x[i])
	}
}

//stoa:kernel Clock
func clockKernel(x, y []float32, k []int32) {
	for i := range x {
		k[i] = int32(time.Now().Unix())
	}
}

//stoa:kernel Random
func randomKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = rand.Float32()
	}
}

//stoa:kernel Bessel
func besselKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = float32(math.J0(float64(x[i])))
	}
}

//stoa:kernel Inlined
func inlinedKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = outer(k[i])
	}
}

// Each of the three causes is reported once, and nothing that only follows from them.
//
//stoa:kernel Several
func severalKernel(x, y []float32, k []int32) {
	for i := range x {
		scratch := make([]float32, k[i])
		scratch[0] = prices[k[i]] + ping(y[i])
		rest := scratch[1:]
		x[i] += rest[0]
	}
}

//stoa:kernel TypeError
func typeErrorKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = k[i]
	}
}

//stoa:kernel BrokenType
func brokenTypeKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = broken{}.x
	}
}

type broken struct{ x missing }

var (
	prices map[int32]float32
	names  []string
)

type shape interface{ area() float32 }

type square struct{ side float32 }

func (s square) area() float32 { return s.side * s.side }
func ping(x float32) float32   { return pong(x) }
func pong(x float32) float32   { return ping(x) }
func external() float32
func outer(n int32) float32 { return inner(n) + 1 }
func inner(n int32) float32 { return prices[n] }

// A type error hides no other refusal, and causes none.
//
//stoa:kernel BesideTypeError
func besideTypeError(x []float32, k []int32) {
	scale := absent()
	for i := range x {
		v := k[i] + x[i]
		x[i] = v * scale
		if k[i] > 0 {
			x[i] = prices[k[i]]
			x[i].y++
		}
	}
}
