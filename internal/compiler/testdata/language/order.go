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
