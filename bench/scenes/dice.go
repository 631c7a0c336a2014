package scenes

import "github.com/stoa-ecs/stoa/kernels/kmath"

// Dice gives one entity its random numbers for one step, in turn. They are the
// same on every platform, and a kernel may roll them.
type Dice struct{ Seed, Step, ID, Draw uint32 }

// Bits returns 32 random bits.
func (d *Dice) Bits() uint32 {
	d.Draw++
	return kmath.Bits(d.Seed, d.Step, d.ID, d.Draw)
}

// Uniform returns a number from lo to hi.
func (d *Dice) Uniform(lo, hi float32) float32 {
	d.Draw++
	return lo + float32((hi-lo)*kmath.Uniform(d.Seed, d.Step, d.ID, d.Draw))
}

// Normal returns a normally distributed number with mean 0.
func (d *Dice) Normal(deviation float32) float32 {
	d.Draw++
	return float32(deviation * kmath.Normal(d.Seed, d.Step, d.ID, d.Draw))
}
