package kernelrt

import "unsafe"

// Run is the number of rows after which a [Sum] empties its partial sums.
//
// It is the largest multiple of 64 that keeps any float32 sum within 1e-5 of the sum
// of its terms' magnitudes. That allows 167 roundings of 2⁻²⁴. A term meets 159 in
// its partial sum, four in the fold and one in Total, which leaves one for a product
// and one for adding the total to a variable.
const Run = 2560

// RunEnd returns the end of the run that starts at row i, in a loop that stops before
// row end. It needs i <= end.
func RunEnd(i, end int) int { return i + int(min(uint(end-i), Run)) }

// Sum adds up floats in the order that every level follows. Add row i to
// Partials[i&15], and call EndRun after every [Run] rows, counted from the first.
// The zero value is an empty sum.
//
// Infinities and NaN spread as in any sum. A total of zero is +0.
type Sum[F ~float32 | ~float64] struct {
	Partials [16]F
	ended    float64 // the runs so far
}

var zeros [16]float64

// Before returns the partial sums for assembly to start from at a row, and not to write. For
// row 0 they are not s's own: a wide load has to wait for the narrower stores that cleared those.
func (s *Sum[F]) Before(row int) *[16]F {
	if row == 0 {
		return (*[16]F)(unsafe.Pointer(&zeros))
	}
	return &s.Partials
}

// EndRun folds the partial sums, adds the result to a float64, and clears them.
func (s *Sum[F]) EndRun() {
	p := &s.Partials // Fold is written out, because a call of it costs as much again
	a, b := (p[0]+p[8])+(p[4]+p[12]), (p[1]+p[9])+(p[5]+p[13])
	c, d := (p[2]+p[10])+(p[6]+p[14]), (p[3]+p[11])+(p[7]+p[15])
	s.ended += float64(F((a + c) + (b + d)))
	*p = [16]F{}
}

// Total returns the sum of all runs, the present one included.
func (s *Sum[F]) Total() F { return F(s.ended + float64(Fold(&s.Partials))) }

// Fold returns the sum of 16 partial sums, to each of which a kernel has added
// every sixteenth element. It adds the upper half to the lower four times over.
func Fold[F ~float32 | ~float64](p *[16]F) F {
	a, b := (p[0]+p[8])+(p[4]+p[12]), (p[1]+p[9])+(p[5]+p[13])
	c, d := (p[2]+p[10])+(p[6]+p[14]), (p[3]+p[11])+(p[7]+p[15])
	return (a + c) + (b + d)
}
