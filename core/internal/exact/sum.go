// Package exact adds floats without rounding, so that a sum does not depend on the order of its terms.
package exact

import (
	"math"
	"math/bits"
)

// A float64 is a 53-bit integer times a power of two from 2^-1074 up. A Sum is one long integer in that unit,
// in digits of 32 bits. Each digit has an int64, whose spare bits take the carries of many additions.
const (
	digitBits = 32
	digitMask = 1<<digitBits - 1
	digits    = 68 // 2,098 bits for one term, and 64 more for their number
	leastExp  = -1074

	// maxPending is how many terms the digits take before their carries must be passed on.
	maxPending = 1 << 30
)

// The words after the digits count the terms that are not finite.
const (
	plusInf = digits + iota
	minusInf
	notNumbers

	// Words is the length of what [Sum.Words] returns.
	Words
)

// Sum is a sum of float64 values. The zero value is 0.
type Sum struct {
	words   [Words]int64
	pending int
}

// Add adds each of the terms.
func Add[F ~float32 | ~float64](s *Sum, terms ...F) {
	for _, term := range terms {
		s.add(float64(term))
	}
}

func (s *Sum) add(x float64) {
	raw := math.Float64bits(x)
	exponent, significand := uint(raw>>52&0x7FF), raw&(1<<52-1)
	switch {
	case exponent == 0x7FF && significand != 0:
		s.words[notNumbers]++
		return
	case exponent == 0x7FF:
		s.words[plusInf+raw>>63]++
		return
	case exponent != 0:
		significand |= 1 << 52
		exponent--
	}
	sign := int64(raw) >> 63
	signed := int64(significand) ^ sign - sign
	shift, at := exponent%digitBits, s.words[exponent/digitBits:][:3]
	high := signed >> (digitBits - shift)
	at[0] += signed << shift & digitMask
	at[1] += high & digitMask
	at[2] += high >> digitBits
	if s.pending++; s.pending == maxPending {
		s.carry()
	}
}

// carry leaves each digit but the last within its 32 bits. The last has the sign.
func (s *Sum) carry() {
	for i := range digits - 1 {
		s.words[i+1] += s.words[i] >> digitBits
		s.words[i] &= digitMask
	}
	s.pending = 0
}

// Words returns the sum's own memory. Adding the words of up to 2^30 sums, element by element, adds the sums.
func (s *Sum) Words() []int64 {
	s.carry()
	s.pending = maxPending - 1 // what the caller adds is then carried with the next term
	return s.words[:]
}

// Merge adds other to s.
func (s *Sum) Merge(other *Sum) {
	s.carry()
	for i, word := range other.words {
		s.words[i] += word
	}
	s.carry()
}

// Float64 returns the sum, rounded once to the nearest float64.
func (s Sum) Float64() float64 {
	switch up, down := s.words[plusInf] > 0, s.words[minusInf] > 0; {
	case s.words[notNumbers] > 0 || up && down:
		return math.NaN()
	case up:
		return math.Inf(1)
	case down:
		return math.Inf(-1)
	}
	s.carry()
	if s.words[digits-1] >= 0 {
		return s.magnitude()
	}
	for i := range digits {
		s.words[i] = -s.words[i]
	}
	s.carry()
	return -s.magnitude()
}

// Float32 returns the sum, rounded once to the nearest float32.
func (s Sum) Float32() float32 {
	// Rounding twice goes wrong only if the first lands on a tie of the second. So if the first is not exact,
	// take whichever float64 beside the sum has an odd last bit, which is never such a tie.
	wide := s.Float64()
	if s.add(-wide); math.Float64bits(wide)&1 == 0 && !math.IsInf(wide, 0) {
		if rest := s.Float64(); rest != 0 {
			wide = math.Nextafter(wide, math.Inf(1)*rest)
		}
	}
	return float32(wide)
}

// magnitude rounds a sum that is carried and not negative.
func (s *Sum) magnitude() float64 {
	top := digits - 1
	for top > 1 && s.words[top] == 0 {
		top--
	}
	leading, exponent := uint64(s.words[top])<<digitBits|uint64(s.words[top-1]), (top-1)*digitBits+leastExp
	if top > 1 {
		// Fill the 64 bits from the next digit. What is left only decides a tie, so it counts as the last bit.
		room := bits.LeadingZeros64(leading)
		next := uint64(s.words[top-2]) << room
		rest := next & digitMask
		for _, digit := range s.words[:top-2] {
			rest |= uint64(digit)
		}
		leading, exponent = leading<<room|next>>digitBits|min(rest, 1), exponent-room
	}
	// The conversion rounds only a number of more than 53 bits, which scales to a normal float.
	return math.Ldexp(float64(leading), exponent)
}
