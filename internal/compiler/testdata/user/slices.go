package main

import (
	maths "math"
	"math/bits"

	"example.com/m/vec"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

//stoa:kernel Integrate
func integrate(g, AX []float32, stop float32) {
	for end := range g {
		g[end] += AX[end] * stop
	}
}

type (
	metres float32
	track  []metres
	wind   struct {
		vec.Vec[metres]
		gusty bool
	}
	summary struct {
		mean  metres
		calm  int
		worst struct{ gap float64 }
	}
)

//stoa:kernel Drift
func drift(x, y track, w wind, _ int32) (s summary) {
	if len(x) == 0 {
		return
	}
	push := w.Scaled(vec.Half)
	for i := range x {
		at := vec.Vec[metres]{X: x[i], Y: y[i]}.Add(push)
		if w.gusty && at != push {
			at.Turn()
		}
		if x[i], y[i] = vec.Split(at); at.Len() < 2 {
			s.calm++
		}
		s.mean += x[i]
		s.worst.gap = max(s.worst.gap, float64(y[i]))
	}
	s.mean /= metres(len(x))
	return s
}

//stoa:kernel Smooth
func smooth(out, src []float64) {
	for i := range out {
		sum := src[i]
		if i > 0 {
			sum += src[i-1]
		}
		if i+1 < len(src) {
			sum += src[i+1]
		}
		out[i] = sum
	}
}

//stoa:kernel Lookup
func lookup(out []float32, at []int32, table []float32) {
	for i, k := range at {
		if out[i] = -1; k >= 0 {
			out[i] = table[k]
		}
	}
}

//stoa:kernel Neighbours
func neighbours(sum []float32, lo, hi []int32, x []float32) {
	for i := range sum {
		sum[i] = 0
		for j := int(lo[i]); j < int(hi[i]); j++ {
			if j != i {
				sum[i] += x[j]
			}
		}
	}
}

// With a short delay the rows are too close for AVX-512, which must pass them on to AVX2.
//
//stoa:kernel Echo
func echo(x, delay []float32) {
	for i := 0; i < len(x)-len(delay); i++ {
		x[i+len(delay)] += x[i]
	}
}

//stoa:kernel Pull
func pull(out, x, sources []float32) {
	for i := range out {
		var sum float32
		for _, s := range sources {
			sum += kmath.Sin(s - x[i])
		}
		out[i] = sum
	}
}

func find(table []uint32, key uint32) int32 {
	for j := range table {
		if table[j] == key {
			return int32(j)
		}
	}
	return -1
}

//stoa:kernel Find
func findAll(at []int32, keys, table []uint32, from, to int) {
	for i := from; i < to; i++ {
		at[i] = find(table, bits.RotateLeft32(keys[i], -1))
	}
}

//stoa:kernel Wide
func wide(out []float64, k []int32) (total int) {
	for i := range out {
		n := int(k[i]) * 100_000
		out[i] = float64(n)
		total += n
	}
	return total
}

//stoa:kernel Spin
func spin(out []uint32, turns []int32) {
	for i := range out {
		for range turns[i] {
			out[i] = out[i]*3 + 1
		}
	}
}

//stoa:kernel Endless
func endless(k []int32, least, most int) {
	const top = int(^uint(0) >> 1)
	for i := range k {
		for j := -2; j <= top; j++ {
			if k[i]++; j > 2 {
				break
			}
		}
		for j := -i; j <= most; j++ {
			if k[i] += 10; j > 2 {
				break
			}
		}
		for j := 2; j > least; j-- {
			if k[i] += 100; j < -2 {
				break
			}
		}
		for j := i; j >= least; j -= 2 {
			if k[i] += 1000; j < -2 {
				break
			}
		}
		for j := least; j >= 0; j-- {
			if k[i] += 1e4; j != 1 {
				break
			}
		}
		for j := 0; j <= max(most, i); j++ {
			if k[i] += 1e5; j > 2 {
				break
			}
		}
		for j := 0; j > -most-1; j-- {
			if k[i] += 1e6; j < -2 {
				break
			}
		}
	}
}

//stoa:kernel Mirrored
func mirrored(k []int32) {
	for i := 0; len(k) > i; i++ {
		for j := 0; 3 >= j; j++ {
			k[i]++
		}
		for j := i; 2 < j; j-- {
			k[i] += 10
		}
		for j := i; 2 <= j; j -= 2 {
			k[i] += 1000
		}
	}
}

func itself[T any](v T) T { return v }

func boxed[T int32 | float32](v T) T {
	type box struct{ v T }
	return itself(box{v}).v + itself(struct{ w T }{v}).w
}

//stoa:kernel Boxed
func boxedAll(k []int32) {
	for i := range k {
		k[i] = boxed(k[i])
	}
}

// The shortest digits of this float32 give its neighbour when rounded by way of float64.
//
//stoa:kernel Signed
func signed(x []float32) {
	for i := range x {
		x[i] = float32(maths.Copysign(0x1.5c87fap-84, float64(x[i])))
	}
}

//stoa:kernel Ignore
func ignore(x, blank, declared, passed []float32) {
	for i := range x {
		_ = blank[i]
		var _ = declared[i]
		x[i] = former(x[i], passed[i]) + 1
	}
}

func former(a, _ float32) float32 { return a }
