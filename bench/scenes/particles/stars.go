package particles

import (
	"math"

	"github.com/stoa-ecs/stoa/kernels/kmath"
)

// The first state must be the same on every platform too. So it uses kmath, and
// converts each product that feeds a sum, which forbids the compiler to fuse them.

// A stream gives one star or cluster its random numbers, in turn.
type stream struct{ seed, kind, id, draw uint32 }

const (
	starStream = iota
	clusterStream
)

func (s *stream) uniform(lo, hi float32) float32 {
	s.draw++
	return lo + float32((hi-lo)*kmath.Uniform(s.seed, s.kind, s.id, s.draw))
}

func (s *stream) normal(deviation float32) float32 {
	s.draw++
	return float32(deviation * kmath.Normal(s.seed, s.kind, s.id, s.draw))
}

// star returns the first state of a particle.
func star(seed, id uint32) Particle {
	const clusters = 1500
	r := &stream{seed: seed, kind: starStream, id: id}
	switch share := r.uniform(0, 1); {
	case share < 0.13: // the bulge
		size := r.uniform(1, 12)
		return orbit(r.normal(size), r.normal(size)).stirred(r, 0, 2)
	case share < 0.24: // the haze
		radius, angle := r.uniform(0, 55)+r.uniform(0, 44), r.uniform(0, 2*math.Pi)
		return orbit(float32(radius*kmath.Cos(angle)), float32(radius*kmath.Sin(angle))).stirred(r, 0, 0.3)
	case share < 0.72:
		return inCross(r).stirred(r, 0, 0.12)
	}
	// Squaring makes a few clusters large and many small.
	u := r.uniform(0, 1)
	cluster := &stream{seed: seed, kind: clusterStream, id: uint32(u * u * clusters)}
	centre := inCross(cluster)
	size := cluster.uniform(0.02, 0.3)
	return centre.stirred(r, size, size/16)
}

// inCross returns a particle that circles from a random place in the cross, whose
// horizontal bar is the denser.
func inCross(r *stream) Particle {
	out := kmath.Sqrt(r.uniform(0, 1))
	along, across := float32(out*r.uniform(45, 97)), r.normal(1+float32(10*out))
	if r.uniform(0, 1) < 0.5 {
		along = -along
	}
	if r.uniform(0, 1) < 0.3 {
		along, across = across, along
	}
	return orbit(along, across)
}

// orbit returns a particle at (x, y) on a circular orbit.
func orbit(x, y float32) Particle {
	r2 := float32(x*x) + float32(y*y) + softening
	rate := kmath.Sqrt(gravity / dt / (r2 * kmath.Sqrt(r2))) // radians in a second
	return Particle{x, y, float32(-y * rate), float32(x * rate)}
}

// stirred returns p with noise of the given deviations, and inside the walls.
func (p Particle) stirred(r *stream, place, speed float32) Particle {
	return Particle{
		X:  min(max(p.X+r.normal(place), -wall), wall),
		Y:  min(max(p.Y+r.normal(place), -wall), wall),
		VX: p.VX + r.normal(speed),
		VY: p.VY + r.normal(speed),
	}
}
