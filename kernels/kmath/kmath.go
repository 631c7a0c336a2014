// Package kmath is float32 maths and random numbers for kernels.
//
// Every function is written in the subset of Go that kernelgen compiles, so a
// kernel that calls one is still vectorised. Each gives the same bits on every
// CPU and platform, inside a kernel or called from ordinary Go, which package
// math does not. Which NaN comes out is not promised.
//
// Errors are stated in ulps: units in the last place of the exact result,
// as a float32.
package kmath

import "math"

// Throughout the package each product and quotient is converted to its own type,
// which forbids the compiler to fuse it into a sum. Each if becomes a mask in a
// kernel, where both of its arms are paid for, so the arms are kept short.
// The polynomials are minimax fits of the relative error.

// Sqrt returns the square root of x, correctly rounded. It is NaN for x < 0.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Abs returns x with a positive sign.
func Abs(x float32) float32 { return float32(math.Abs(float64(x))) }

// horner returns p*x + c, rounded twice.
func horner(p, x, c float32) float32 { return float32(p*x) + c }

const (
	infBits = 0x7f800000
	nanBits = 0x7fc00000
)
