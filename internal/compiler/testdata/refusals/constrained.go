//go:build linux

package p

//stoa:kernel Constrained
func constrainedKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = 0
	}
}
