package kmath

import (
	"math"

	"github.com/stoa-ecs/stoa/kernels/kmath/math64"
)

// Bits returns 32 random bits that depend only on its arguments, and so on no row
// order or thread. Give it the run's seed, the step, a number that identifies the
// entity, and a different draw for each number that the entity needs in that step.
//
// It is the first word of Threefry-2x32 with 20 rounds, with the key (seed, draw)
// and the counter (id, step). It is not for cryptography.
func Bits(seed, step, id, draw uint32) uint32 {
	return threefry(block{id, step}, seed, draw).a
}

// Uniform returns a multiple of 2^-24 in [0, 1), each as likely as any other. It
// is the top 24 bits of [Bits].
func Uniform(seed, step, id, draw uint32) float32 {
	return float32(float32(int32(Bits(seed, step, id, draw)>>8)) * 0x1p-24)
}

// Normal returns a normally distributed number with mean 0 and deviation 1. Its
// size is under 6.7. It is not independent of [Bits] or [Uniform] with the same
// four arguments, so give it a draw of its own.
func Normal(seed, step, id, draw uint32) float32 {
	return boxMuller(threefry(block{id, step}, seed, draw))
}

// Uniform64 returns a multiple of 2^-53 in [0, 1), each as likely as any other. Its
// top 24 bits are [Uniform] of the same arguments.
func Uniform64(seed, step, id, draw uint32) float64 {
	return threefry(block{id, step}, seed, draw).fraction()
}

// Normal64 returns a normally distributed number with mean 0 and deviation 1. Its
// size is under 8.6. Like [Normal], it needs a draw of its own.
func Normal64(seed, step, id, draw uint32) float64 {
	first := threefry(block{id, step}, seed, draw)
	return boxMuller64(first, threefry(first, seed, draw))
}

// boxMuller64 takes a radius from one block and an angle from the other.
func boxMuller64(r, a block) float64 {
	radius := math.Sqrt(float64(-2 * math64.Log(1-r.fraction())))
	return float64(radius * math64.Cos(float64(2*math.Pi*a.fraction())))
}

// boxMuller takes a radius from one word and an angle from the other.
func boxMuller(w block) float32 {
	u := float32((float32(int32(w.a>>1)) + 0.5) * 0x1p-31) // in (0, 1]
	radius := Sqrt(float32(-2 * logScaled(u, 0)))
	rest := float32(float32(int32(w.b)>>2) * (math.Pi / 4 * 0x1p-29))
	return float32(radius * sinQuarters(rest, w.b))
}

type block struct{ a, b uint32 }

// fraction returns the top 53 bits of x as a number in [0, 1).
func (x block) fraction() float64 {
	high, low := float64(int32(x.a>>5)), float64(int32(x.a&31<<21|x.b>>11))
	return horner64(high, 0x1p-27, float64(low*0x1p-53))
}

// threefry is Threefry-2x32-20, from Salmon, Moraes, Dror and Shaw, "Parallel
// random numbers: as easy as 1, 2, 3" (2011).
func threefry(counter block, k0, k1 uint32) block {
	k2 := k0 ^ k1 ^ 0x1bd11bda
	x := counter.add(k0, k1)
	x = x.oddRounds().add(k1, k2+1)
	x = x.evenRounds().add(k2, k0+2)
	x = x.oddRounds().add(k0, k1+3)
	x = x.evenRounds().add(k1, k2+4)
	return x.oddRounds().add(k2, k0+5)
}

func (x block) add(a, b uint32) block { return block{x.a + a, x.b + b} }

// mix is one round, given x.b rotated. Kernels shift only by constants, so the
// callers spell out each rotation.
func (x block) mix(rotated uint32) block {
	sum := x.a + x.b
	return block{sum, rotated ^ sum}
}

func (x block) oddRounds() block {
	x = x.mix(x.b<<13 | x.b>>19)
	x = x.mix(x.b<<15 | x.b>>17)
	x = x.mix(x.b<<26 | x.b>>6)
	return x.mix(x.b<<6 | x.b>>26)
}

func (x block) evenRounds() block {
	x = x.mix(x.b<<17 | x.b>>15)
	x = x.mix(x.b<<29 | x.b>>3)
	x = x.mix(x.b<<16 | x.b>>16)
	return x.mix(x.b<<24 | x.b>>8)
}
