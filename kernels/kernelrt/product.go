package kernelrt

import "unsafe"

// Product multiplies floats in the order that every level follows. Multiply
// Partials[i&15] by row i.
type Product[F ~float32 | ~float64] struct{ Partials [16]F }

// NewProduct returns the product of no rows.
func NewProduct[F ~float32 | ~float64]() Product[F] {
	return Product[F]{[16]F{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}}
}

var ones32, ones64 = [16]float32{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, [16]float64{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}

// Before is as [Sum.Before].
func (s *Product[F]) Before(row int) *[16]F {
	switch {
	case row != 0:
		return &s.Partials
	case unsafe.Sizeof(s.Partials) == unsafe.Sizeof(ones32):
		return (*[16]F)(unsafe.Pointer(&ones32))
	}
	return (*[16]F)(unsafe.Pointer(&ones64))
}

// Total returns the product. It multiplies the lower half by the upper four times over.
func (s *Product[F]) Total() F {
	p := &s.Partials
	a, b := F(F(p[0]*p[8])*F(p[4]*p[12])), F(F(p[1]*p[9])*F(p[5]*p[13]))
	c, d := F(F(p[2]*p[10])*F(p[6]*p[14])), F(F(p[3]*p[11])*F(p[7]*p[15]))
	return F(F(a*c) * F(b*d))
}
