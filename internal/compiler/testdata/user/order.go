package main

import maths "math"

type counter struct{ n float32 }

func (c *counter) next() uint32     { c.n++; return 1 }
func bump(p *float64) float64       { *p++; return 1 }
func flip(x []float64, i int) bool  { x[i] = -x[i]; return true }
func step[P ~*float64](p P) float64 { *p += 2; return 1 }

// A built-in function, && and || read their operands before a later call changes them.
//
//stoa:kernel Ordered
func ordered(x []float64, k []uint32) (hi float64) {
	for i := range x {
		v, c := x[i], counter{float32(k[i])}
		k[i] = maths.Float32bits(c.n) + c.next()
		a := maths.Abs(v) + bump(&v) + max(v, -3) + 2*step(&v) + max(v, -99)
		hi, a = max(hi, v), a+bump(&v)
		if (x[i] < -3 && x[i] > -20) == flip(x, i) {
			a += 100
		}
		x[i] += a
	}
	return hi
}
