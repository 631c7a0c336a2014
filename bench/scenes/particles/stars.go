package particles

import (
	"math"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

const (
	longestLife = 1500   // steps
	armTwist    = -2.9   // radians for each e-fold of the radius
	armSpin     = 0.0013 // radians in a step
)

// ignite gives a batch of new particles their first state.
//
//stoa:kernel igniteAll
func ignite(x, y, vx, vy []float32, dies []uint32, seed, now uint32) {
	for i := range x {
		p, life := star(seed, now, uint32(i))
		x[i], y[i], vx[i], vy[i], dies[i] = p.X, p.Y, p.VX, p.VY, now+life
	}
}

// star returns a particle of the batch that is born now, and how many steps it lives.
func star(seed, now, id uint32) (Particle, uint32) {
	own := scenes.Dice{Seed: seed, Step: now, ID: id}
	life, share := uint32(own.Uniform(1, longestLife)), own.Uniform(0, 1)

	// The stars of a cluster roll the same dice for their place, for eight steps.
	place, scatter := own, float32(1)
	place.Draw = 16
	if share < 0.3 {
		place.Step, place.ID, place.Draw, scatter = now&^7, uint32(share*share*200), 32, 0.06
	}
	along := place.Uniform(-1, 1) // its sign picks the arm
	radius := 98 - 86*kmath.Sqrt(kmath.Abs(along))
	angle := armTwist*kmath.Log(radius) + armSpin*float32(now) + place.Normal(0.13)
	if along < 0 {
		angle += math.Pi
	}
	if share > 0.92 { // the bulge
		radius, scatter = 0, 1+(share-0.92)*70
	}
	dx, dy := own.Normal(1.5*scatter), own.Normal(1.5*scatter)
	p := orbit(radius*kmath.Cos(angle)+dx, radius*kmath.Sin(angle)+dy)
	p.VX, p.VY = p.VX+dx/6, p.VY+dy/6 // a cluster spreads
	return p, life
}

// orbit returns a particle on a circular orbit, at (x, y) or the nearest place
// inside the walls.
func orbit(x, y float32) Particle {
	x, y = min(max(x, -wall), wall), min(max(y, -wall), wall)
	r2 := x*x + y*y + softening
	rate := kmath.Sqrt(gravity / dt / (r2 * kmath.Sqrt(r2))) // radians in a second
	return Particle{x, y, -y * rate, x * rate}
}
