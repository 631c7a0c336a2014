// Package kmath is float32 maths and random numbers for kernels.
//
// Every function is written in the subset of Go that kernelgen compiles, so a
// kernel that calls one is still vectorised. Each gives the same bits on every
// CPU and platform, inside a kernel or called from ordinary Go, which package
// math does not. Each takes any argument, and has the special cases of its namesake
// in package math. Which NaN comes out is not promised. For float64 a kernel calls
// package math itself, and gets the functions of [math64].
//
// Errors are stated in ulps: units in the last place of the exact result,
// as a float32. They are the largest measured, with a small margin.
package kmath

import (
	"math"

	"github.com/stoa-ecs/stoa/kernels/kmath/math64"
)

// Throughout the package each product and quotient is converted to its own type,
// which forbids the compiler to fuse it into a sum. Each if becomes a mask in a
// kernel, where both of its arms are paid for unless no lane takes one, so only rare
// cases have long arms.
// The polynomials are minimax fits of the relative error.

// Sqrt returns the square root of x, correctly rounded. It is NaN for x < 0.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Abs returns x with a positive sign.
func Abs(x float32) float32 { return float32(math.Abs(float64(x))) }

// Copysign returns the size of f with the sign of sign. Every NaN counts as
// positive, since the sign of a computed one differs between CPUs.
func Copysign(f, sign float32) float32 {
	if IsNaN(sign) {
		sign = 1
	}
	return copysign(f, sign)
}

// copysign is Copysign for callers whose result is NaN anyway if sign is.
func copysign(f, sign float32) float32 { return float32(math.Copysign(float64(f), float64(sign))) }

// Signbit reports whether x is negative or -0. It is false for every NaN.
func Signbit(x float32) bool { return Copysign(1, x) < 0 }

// IsNaN reports whether f is NaN.
func IsNaN(f float32) bool { return f != f }

// IsInf reports whether f is +Inf if sign > 0, -Inf if sign < 0, and either if
// sign is 0.
func IsInf(f float32, sign int) bool {
	return sign >= 0 && f > math.MaxFloat32 || sign <= 0 && f < -math.MaxFloat32
}

// Min returns the smaller of x and y. Unlike the built-in min, it is -Inf if one is
// -Inf and the other NaN.
func Min(x, y float32) float32 {
	if IsInf(x, -1) || IsInf(y, -1) {
		return float32(math.Inf(-1))
	}
	return min(x, y)
}

// Max returns the larger of x and y. Unlike the built-in max, it is +Inf if one is
// +Inf and the other NaN.
func Max(x, y float32) float32 {
	if IsInf(x, 1) || IsInf(y, 1) {
		return float32(math.Inf(1))
	}
	return max(x, y)
}

// Floor returns the greatest whole number that is not above x.
func Floor(x float32) float32 { return float32(math.Floor(float64(x))) }

// Ceil returns the least whole number that is not below x.
func Ceil(x float32) float32 { return float32(math.Ceil(float64(x))) }

// Trunc returns x without its fraction.
func Trunc(x float32) float32 { return float32(math.Trunc(float64(x))) }

// Round returns the nearest whole number, with halves rounded away from zero.
func Round(x float32) float32 {
	const underHalf = 0.5 - 0x1p-25 // adding 0.5 would round this very number up to 1
	return Trunc(float32(x) + copysign(underHalf, x))
}

// RoundToEven returns the nearest whole number, with halves rounded to the even one.
func RoundToEven(x float32) float32 { return float32(math.RoundToEven(float64(x))) }

// Mod returns the exact remainder of x/y, with the sign of x. It is NaN if x is
// infinite or y is 0, and x if only y is infinite.
func Mod(x, y float32) float32 { return float32(math64.Mod(float64(x), float64(y))) }

// FMA returns x*y + z, rounded once. It is one instruction in a kernel, and much
// slower than x*y + z in ordinary Go.
func FMA(x, y, z float32) float32 {
	// The product is exact in float64, and lost is what the sum rounds away.
	product, addend := float64(float64(x)*float64(y)), float64(z)
	sum := product + addend
	part := sum - product
	lost := (product - (sum - part)) + (addend - part)

	// An inexact sum moves to its odd neighbour, which the second rounding cannot
	// mistake for a tie.
	bits := math.Float64bits(sum)
	if math.Abs(lost) > 0 && bits&1 == 0 {
		if (lost > 0) == (sum > 0) {
			bits++
		} else {
			bits--
		}
	}
	return float32(math.Float64frombits(bits))
}

// horner returns p*x + c, rounded twice.
func horner(p, x, c float32) float32 { return float32(p*x) + c }

// horner64 is horner in float64.
func horner64(p, x, c float64) float64 { return float64(p*x) + c }

const (
	infBits = 0x7f800000
	nanBits = 0x7fc00000
)
