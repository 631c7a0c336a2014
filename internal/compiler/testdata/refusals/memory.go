package p

import "github.com/stoa-ecs/stoa/core"

//stoa:kernel Ragged
func raggedKernel(x []float32, rows [][]float32) {
	for i := range x {
		x[i] = rows[i][0]
	}
}

//stoa:kernel Linked
func linkedKernel(x []float32, nodes []node) {
	for i := range x {
		x[i] = nodes[i].next.value
	}
}

//stoa:kernel StoredPointer
func storedPointerKernel(x []node) {
	for i := range x {
		x[i].next = nil
	}
}

//stoa:kernel EitherSlice
func eitherSliceKernel(x, y []float32, k []int32) {
	for i := range x {
		s := x
		if k[i] > 0 {
			s = y
		}
		s[i] = 0
	}
}

//stoa:kernel EitherPointer
func eitherPointerKernel(x, y []float32, k []int32) {
	for i := range x {
		p := &x[i]
		if k[i] > 0 {
			p = &y[i]
		}
		*p = 0
	}
}

//stoa:kernel Consumed
func consumedKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i], y = y[0], y[1:]
	}
}

//stoa:kernel NilSlice
func nilSliceKernel(x, y []float32, k []int32) {
	for i := range x {
		if y[i:] == nil {
			x[i] = 0
		}
	}
}

//stoa:kernel Overlap
func overlapKernel(x, y []float32, k []int32) {
	for i := range x {
		copy(x[i:], x[k[i]:])
	}
}

//stoa:kernel HugeLocal
func hugeLocalKernel(x, y []float32, k []int32) {
	for i := range x {
		var scratch [5000]float32
		scratch[k[i]] = 1
		x[i] = scratch[7]
	}
}

//stoa:kernel Recurrence
func recurrenceKernel(x, y []float32, k []int32) {
	for i := range x {
		x[i+1] = x[i] * y[i]
	}
}

//stoa:kernel Prefix
func prefixKernel(x, y []float32) {
	var sum float32
	for i := range x {
		sum += y[i]
		x[i] = sum
	}
}

type node struct {
	value float32
	next  *node
}

type holder struct {
	Count int
	Data  core.UniqueRef[int]
}

var Holder = core.Define[holder]()

//stoa:kernel WholeComponent h=Holder
func wholeComponent(h *holder) { *h = holder{} }

//stoa:kernel Views
func views(x []float32) {
	to, from := x[1:], x[:len(x)-1]
	for i := range from {
		to[i] = from[i] * 2
	}
}
