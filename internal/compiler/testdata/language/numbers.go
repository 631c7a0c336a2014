package language

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/stoa-ecs/stoa/kernels/kmath"
)

//stoa:kernel Bits8
func bits8(out []int, in []uint8) {
	for i, v := range in {
		turned := bits.RotateLeft8(v, int(int8(v))) ^ bits.Reverse8(v)
		out[i] = bits.OnesCount8(v) | bits.LeadingZeros8(v)<<4 | bits.TrailingZeros8(v)<<8 | bits.Len8(v)<<12 | int(turned)<<16
	}
}

//stoa:kernel Bits16
func bits16(out, in []uint16) {
	for i, v := range in {
		out[i] = bits.ReverseBytes16(v) + bits.Reverse16(v)*3 + uint16(bits.TrailingZeros16(v)+bits.LeadingZeros16(v))
	}
}

//stoa:kernel Bits32
func bits32(out, in []uint32) {
	for i, v := range in {
		hi, lo := bits.Mul32(v, out[i])
		sum, carry := bits.Add32(hi, lo, v&1)
		out[i] = bits.RotateLeft32(sum, -int(v)) + carry + bits.Reverse32(v) ^ bits.ReverseBytes32(v) + uint32(bits.Len32(v))
	}
}

//stoa:kernel Bits64
func bits64(out, in []uint64) {
	for i, v := range in {
		hi, lo := bits.Mul64(v, out[i])
		diff, borrow := bits.Sub64(hi, lo, v&1)
		counts := bits.TrailingZeros64(v) + bits.OnesCount64(v)<<8 + bits.LeadingZeros64(v)<<16
		out[i] = bits.RotateLeft64(diff, 7) + borrow + bits.Reverse64(v) + uint64(counts) + bits.Rem64(hi, lo, v|1)
	}
}

//stoa:kernel Arithmetic
func arithmetic(out []int64, a []int16, b []uint8) {
	for i := range out {
		x, y := a[i], b[i]
		out[i] = out[i]/int64(x|1) + int64(x%(int16(y)+1)) + int64(x>>y) + 1<<(x&63) + int64(cmp.Compare(y, 9))
	}
}

//stoa:kernel Maths
func maths(x []float64, y []float32, power float64) {
	for i := range x {
		x[i] = math.Min(math.FMA(x[i], 3, math.Exp(power)), math.Inf(i%3-1)) + math.Sin(math.RoundToEven(x[i]))
		y[i] = kmath.FMA(y[i], kmath.Sqrt(y[i]), float32(math.Floor(float64(y[i]))))
	}
}

//stoa:kernel Extremes
func extremes(x []float64, y []float32) (lo, hi float64, lo32, hi32, widened float32) {
	lo, lo32 = math.MaxFloat64, math.MaxFloat32
	for i := range x {
		lo, hi = math.Min(lo, x[i]), math.Max(math.Abs(x[i]), hi)
		if x[i] > 0 {
			lo32, hi32 = kmath.Min(lo32, y[i]), kmath.Max(hi32, y[i])
		}
		widened = float32(math.Max(float64(widened), float64(y[i])))
	}
	return
}

//stoa:kernel CellMinima
func cellMinima(least, x []float64, cell []uint8) {
	for i, c := range cell {
		least[c&3] = math.Min(least[c&3], x[i])
	}
}
