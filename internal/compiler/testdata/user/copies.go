package main

import (
	gomath "math"

	"example.com/m/gas"
	"example.com/m/vec"
)

// These kernels test the copies that the portable code is made of.

//stoa:kernel Stirred
func stirred(x []float32, k []int32, start gas.Cell) (last gas.Cell) {
	for i, v := range x {
		c := gas.New(v, 2)
		if c.Stir(k[i]); c.State() == gas.Boiling {
			x[i] = c.Energy() + start.Energy()
		}
	}
	stir := start.Stir
	stir(1)
	(*gas.Cell).Stir(&start, 2)
	return start
}

//stoa:kernel StirCells c=gas.Cells
func stirCells(c *gas.Cell, k int32) float32 {
	c.Stir(k)
	return c.Energy()
}

type converted struct {
	i8  int8
	i16 int16
	i64 int64
	u8  uint8
	u16 uint16
	u64 uint64
	u   uint
	ptr uintptr
}

//stoa:kernel Convert32 F=float32
//stoa:kernel Convert64 F=float64
func convert[F float32 | float64](out []converted, x []F) {
	for i, v := range x {
		out[i] = converted{int8(v), int16(v), int64(v), uint8(v), uint16(v), uint64(v), uint(v), uintptr(v)}
	}
}

//stoa:kernel Unfused
func unfused(x []float64, a, b float64) (scaled, viaCall float64) {
	for i := range x {
		x[i] += a * a
	}
	scaled, viaCall = a, a
	scaled *= a
	at := func() *float64 { return &viaCall }
	*at() *= a
	return scaled + b, viaCall + b
}

//stoa:kernel Special
func special(x []float64, nan float64) (bits uint64, sign, gamma float64) {
	exp := gomath.Exp
	for i := range x {
		x[i] = gomath.Sin(x[i])
	}
	return gomath.Float64bits(nan), gomath.Copysign(exp(0), nan), gomath.Gamma(5) + gomath.Asinh(0) + gomath.Erfinv(0)
}

type squarer float32

func (s squarer) apply(v float32) float32 { return float32(s) * v * v }

func applyTo[A interface{ apply(float32) float32 }](a A, v float32) float32 { return a.apply(v) }

func successive(v float32) (float32, float32) { return v, v + 1 }

func (s squarer) between(a, b float32) float32 { return s.apply(b) - s.apply(a) }

func twiceOf[T any](v T) [2]T { return [2]T{v, v} }

// The locals take the names of what generated code needs.
//
//stoa:kernel Tangled F=float32 V=vec.Vec[float32]
func tangled[F ~float32, V any](x []F, kernelrt V) (negative F, kind string) {
	type pair struct{ a, b F }
	const row, next = 2, 3
	len, unsafe, int64 := F(1), squarer(row), int32(next)
	for i, float64 := range x {
		p := twiceOf(pair{float64, len})[1]
		x[i] = p.a*p.b + F(applyTo(unsafe, float32(p.a))) + F(unsafe.between(successive(1))) + F(int64)
	}
	switch v := any(kernelrt).(type) {
	case vec.Vec[float32]:
		kind = "vector" + string(rune('0'+int(v.X)))
	default:
		kind = "other"
	}
	return F(1) / -F(0), kind
}
