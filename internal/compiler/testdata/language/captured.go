package language

// These kernels give a function literal to the function that holds the loop.

func forEach(n int, f func(int)) {
	for i := range n {
		f(i)
	}
}

//stoa:kernel CapturedSlices
func capturedSlices(x, y []int32, k int32) {
	forEach(len(x), func(i int) { x[i] = y[i]*k + prices["a"] })
}

func forValues[T any](x []T, f func(T)) { forEach(len(x), func(i int) { f(x[i]) }) }

//stoa:kernel CapturedResults F=float32
func capturedResults[F float32 | float64](x []F, limit F) (sum F, over int) {
	forValues(x, func(v F) {
		if sum += v; v > limit {
			over++
		}
	})
	return sum, over
}

//stoa:kernel CapturedTwice
func capturedTwice(x []int32) {
	by := int32(2)
	scale := func(i int) { x[i] *= by }
	forEach(len(x), scale)
	by++
	forEach(len(x)/2, scale)
}

//stoa:kernel InLiteral
func inLiteral(x, y []float32) (total float32) {
	double := func(s []float32) {
		for i := range s {
			total += s[i]
			s[i] *= 2
		}
	}
	double(x)
	double(y)
	return total
}
