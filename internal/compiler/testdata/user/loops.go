package main

import "example.com/m/vec"

// These kernels test what surrounds the vector code of a loop.

//stoa:kernel SumUntil
func sumUntil(x []float32, stop float32) (float32, int) {
	s := float32(100)
	for i, v := range x {
		if v == stop {
			return s, i
		}
		s += v
	}
	return s, -1
}

//stoa:kernel SumLines
func sumLines(x []float32, stop float32) (s, seen float32) {
	const width = 50
	tries := 0
again:
	tries++
lines:
	for lo := 0; lo+width <= len(x); lo += width {
	line:
		for _, v := range x[lo : lo+width] {
			switch {
			case v == stop:
				seen = s
				continue lines
			case v == 2*stop:
				break line
			case v == 3*stop && tries == 1:
				goto again
			}
			s += v
		}
	}
	return s, seen
}

//stoa:kernel Product
func product(x []float64) float64 {
	p := 3.0
	for i := len(x) - 1; i >= 0; i-- {
		p *= x[i]
	}
	return p
}

//stoa:kernel Counted
func counted(x []int32, n uint8) (last uint8) {
	for last = range n {
		x[last] += int32(last)
	}
	return last
}

type sink struct {
	total float32
	scale float32
	out   []float32
}

//stoa:kernel Pour
func pour(s *sink, x []float32) {
	for i, v := range x {
		s.out[i] = v * s.scale
		s.total += v
	}
}

//stoa:kernel AddInto
func addInto(total *float32, x []float32) {
	for _, v := range x {
		*total += v
	}
}

//stoa:kernel ScaleBy
func scaleBy(x []float32, k *float32) {
	for i := range x {
		if x[i] != 0 {
			x[i] *= *k
		}
	}
}

//stoa:kernel Pick
func pickLine(x []float32, lines [][]float32, j int) {
	for i := range x {
		if x[i] > 0 {
			x[i] += lines[j][i]
		}
	}
}

//stoa:kernel Near
func nearSums(f, x []float32, start, near []int32) {
	for i := range f {
		for _, j := range near[start[i]:start[i+1]] {
			f[i] += x[j] - x[i]
		}
	}
}

type census struct {
	mass  float64
	heavy int
}

//stoa:kernel Census b=core m=weight
func takeCensus(b body, m vec.Mass) (census, float32) {
	if m > 10 {
		return census{float64(m), 1}, b.X
	}
	return census{mass: float64(m)}, 0
}

//stoa:kernel Count t=tag
func countAwake(t awake) int { return 1 }

//stoa:kernel Heavy m=weight
func heavy(m vec.Mass, limit vec.Mass) bool { return m > limit }

type bins struct {
	counts []int32
	edges  []float32
}

func (b *bins) count(v float32) {
	for i, edge := range b.edges {
		if v < edge {
			b.counts[i]++
			return
		}
	}
}

//stoa:kernel Bin m=weight
func bin(m vec.Mass, b bins) { b.count(float32(m)) }

// The map keeps the rows in Go.
//
//stoa:kernel Offset b=core
func offset(b *body, by map[uint32]float32, x []float32) {
	for _, v := range x {
		b.X += v
	}
	b.Y += by[b.id]
}

//stoa:kernel AddPicked
func addPicked(total *float32, x []float32, start, at []int32) {
	for i := range len(start) - 1 {
		for _, j := range at[start[i]:start[i+1]] {
			*total += x[j]
		}
	}
}

//stoa:kernel Recovered
func recovered(x []float32, at []int32) (total float32) {
	defer func() { recover() }()
	total = 1000
	for _, j := range at {
		total += x[j]
	}
	return -1
}
