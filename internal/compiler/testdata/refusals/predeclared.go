package p

//stoa:kernel Clear
func clearKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = 0
	}
}

func len(x []float32) int { return 0 }
