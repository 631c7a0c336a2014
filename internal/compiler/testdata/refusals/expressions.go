package p

import (
	"math"
	"math/bits"
)

//stoa:kernel Divide
func divideKernel(x, y []float32, k []int32) {
	for i := range x {
		k[i] /= 3
	}
}

//stoa:kernel Remainder
func remainderKernel(x, y []float32, k []int32) {
	for i := range x {
		k[i] = k[i] % 3
	}
}

//stoa:kernel Shift
func shiftKernel(x, y []float32, k []int32) {
	for i := range x {
		k[i] = 1 << k[i]
	}
}

//stoa:kernel Rotate
func rotateKernel(x, y []float32, k []int32) {
	for i := range x {
		k[i] = int32(bits.RotateLeft32(1, int(k[i])))
	}
}

//stoa:kernel Sine
func sineKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = float32(math.Sin(float64(x[i])))
	}
}

//stoa:kernel Minimum
func minimumKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = float32(math.Min(1, float64(x[i])))
	}
}

//stoa:kernel Infinity
func infinityKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = float32(math.Inf(i))
	}
}

//stoa:kernel Wide
func wideKernel(x, y []float32, k []int32) {
	for i := range x {
		k[i] = int32(int64(k[i]) * 3)
	}
}

//stoa:kernel Byte
func byteKernel(x, y []float32, k []int32) {
	for i := range x {
		var b uint8
		k[i] = int32(b)
	}
}

//stoa:kernel Array
func arrayKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = [2]float32{1, 2}[k[i]]
	}
}

//stoa:kernel Map
func mapKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = map[int32]float32{}[k[i]]
	}
}

//stoa:kernel CommaOk
func commaOkKernel(x, y []float32, k []int32) {
	for i := range x {
		_, ok := any(i).(int)
		_ = ok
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
		s := "a"
		k[i] = int32(len(s))
	}
}

//stoa:kernel Closure
func closureKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = func() float32 { return 1 }()
	}
}

//stoa:kernel Global
func globalKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] *= gravity
	}
}

//stoa:kernel Reslice
func resliceKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = y[1:][i]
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
		_ = make([]float32, i)
	}
}

//stoa:kernel Panic
func panicKernel(x, y []float32, k []int32) {
	for i := range x {
		if x[i] < 0 {
			panic(i)
		}
	}
}

//stoa:kernel Nil
func nilKernel(x, y []float32, k []int32) {
	for i := range x {
		var p *float32
		x[i] = *p
	}
}

//stoa:kernel Repoint
func repointKernel(x, y []float32, k []int32) {
	for i := range x {
		p := &x[i]
		p = &y[i]
		*p = 0
	}
}

//stoa:kernel Interface
func interfaceKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = shape(square{x[i]}).area()
	}
}

//stoa:kernel MethodExpression
func methodExpressionKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = square.area(square{x[i]})
	}
}

//stoa:kernel Variadic
func variadicKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = first(1, 2)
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

//stoa:kernel PointerResult
func pointerResultKernel(x, y []float32, k []int32) {
	for i := range x {
		*pick(&x[i]) = 1
	}
}

//stoa:kernel Inlined
func inlinedKernel(x, y []float32, k []int32) {
	for i := range x {
		k[i] = outer(k[i])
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

var gravity float32

type shape interface{ area() float32 }

type square struct{ side float32 }

type broken struct{ x missing }

func (s square) area() float32   { return s.side * s.side }
func first(x ...float32) float32 { return x[0] }
func ping(x float32) float32     { return pong(x) }
func pong(x float32) float32     { return ping(x) }
func external() float32
func pick(p *float32) *float32 { return p }
func outer(n int32) int32      { return inner(n) + 1 }
func inner(n int32) int32      { return n / 7 }

//stoa:kernel TestsNaN
func testsNaN(x []float64, bad []bool) {
	for i := range x {
		bad[i] = math.IsNaN(x[i])
	}
}

//stoa:kernel TestsInf
func testsInf(x []float64, bad []bool) {
	for i := range x {
		bad[i] = math.IsInf(x[i], 0)
	}
}
