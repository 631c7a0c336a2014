package language

// Its inner loop is the longer one, and still adds in Go's order.
//
//stoa:kernel FewRows
func fewRows(out, x []float32) {
	for i := range 12 {
		s := out[i]
		for _, v := range x {
			s += v
		}
		out[i] = s
	}
}

// The first call of assembly may run all the rows, some of them, or none.
//
//stoa:kernel Folded
func folded(x []float32, y []float64, stop float32) (sum float32, product float64) {
	product = 3
	for i := 0; i < len(x) && x[i] != stop; i++ {
		sum += x[i]
		product *= y[i]
	}
	return sum, product
}

// No row reads what the one before it has left, and all 64 bits of it are the result.
//
//stoa:kernel LastWide
func lastWide(x []int64, y []uint64, a int64) (_ int64, b uint64) {
	for i := range x {
		a, b = x[i], y[i]*3
	}
	return a, b
}
