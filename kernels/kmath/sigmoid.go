package kmath

import "math"

// Tanh returns the hyperbolic tangent of x, within 1.4 ulp.
func Tanh(x float32) float32 {
	size := Abs(x)
	z := float32(x * x)
	t := horner(float32(size*z), tanhPoly(z), size)
	if size > 0.625 {
		t = 1 - float32(2/(Exp(float32(2*size))+1))
	}
	return copysign(t, x)
}

// Erf returns the error function of x, within 1.4 ulp.
func Erf(x float32) float32 {
	size := Abs(x)
	if size > 1 {
		return copysign(1-Exp(logErfcPoly(min(size, 4)-1)), x)
	}
	return horner(x, erfPoly(float32(x*x)), float32(x))
}

// Erfc returns 1 - Erf(x), within 0.8 ulp even where that is tiny. It falls through
// the subnormals to 0 above 10.06.
func Erfc(x float32) float32 {
	size := float64(min(Abs(x), 10.5))
	u := float64(1 / (size + 2.5))
	c := float64(wideExp2(float64(float64(size*size)*-math.Log2E)) * float64(u*erfcPoly(u)))
	if x < 0 {
		c = 2 - c
	}
	return float32(c)
}
