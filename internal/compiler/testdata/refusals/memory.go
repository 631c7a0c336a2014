package p

//stoa:kernel Scatter
func scatterKernel(x, y []float32, k []int32) {
	for i := range x {
		x[k[i]] = y[i]
	}
}

//stoa:kernel Shifted
func shiftedKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i] = x[i-1]
	}
}

//stoa:kernel AllPairs
func allPairsKernel(x, y []float32, k []int32) {
	for i := range x {
		for j := range x {
			x[i] += x[j]
		}
	}
}

//stoa:kernel StoreBefore
func storeBeforeKernel(x, y []float32, k []int32) {
	x[0] = 1
	for i := range x {
		x[i]++
	}
}

//stoa:kernel Carry
func carryKernel(x, y []float32, k []int32) {
	var last float32
	for i := range x {
		x[i], last = last, x[i]
	}
}

//stoa:kernel Prefix
func prefixKernel(x, y []float32, k []int32) {
	var sum float32
	for i := range x {
		sum += y[i]
		x[i] = sum
	}
}

//stoa:kernel Product
func productKernel(x, y []float32, k []int32) (p float32) {
	for i := range x {
		p *= x[i]
	}
	return p
}

//stoa:kernel Search
func searchKernel(x, y []float32, k []int32) (best float32) {
	for i := range x {
		if x[i] > best {
			best = x[i]
		}
	}
	return best
}

//stoa:kernel TwoWays
func twoWaysKernel(x, y []float32, k []int32) (r float32) {
	for i := range x {
		r += x[i]
		r = max(r, y[i])
	}
	return r
}

//stoa:kernel Structs
func structsKernel(x []struct{ a float32 }) {
	for i := range x {
		x[i].a = 0
	}
}

//stoa:kernel Ints
func intsKernel(x []int) {
	for i := range x {
		x[i] = 0
	}
}

//stoa:kernel Text
func textKernel(x []float32, name string) {
	for i := range x {
		x[i] = 0
	}
}

//stoa:kernel Pointer
func pointerKernel(x []float32, p *float32) {
	for i := range x {
		x[i] = *p
	}
}

//stoa:kernel Rest
func restKernel(x ...float32) {
	for i := range x {
		x[i] = 0
	}
}

//stoa:kernel Opaque
func opaqueKernel(x []float32, p struct {
	a float32
	b [2]int8
}) {
	for i := range x {
		x[i] = p.a
	}
}

//stoa:kernel SliceResult
func sliceResultKernel(x, y []float32, k []int32) []float32 {
	for i := range x {
		x[i] = 0
	}
	return x
}

//stoa:kernel Many
func many(s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12, s13, s14, s15, s16, s17, s18, s19, s20, s21, s22, s23, s24, s25, s26, s27, s28, s29, s30, s31, s32, s33, s34, s35, s36, s37, s38, s39, s40, s41, s42, s43, s44, s45, s46, s47, s48, s49, s50, s51, s52, s53, s54, s55, s56, s57, s58, s59, s60, s61, s62, s63, s64 []float32) {
}
