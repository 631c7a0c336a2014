package particles

import "github.com/stoa-ecs/stoa/kernels/kmath"

// The laws of the scene.
const (
	softening = 25      // added to the squared distance, so that the pull is finite at the centre
	gravity   = 50      // the centre's pull on a velocity, in one step
	drag      = 0.99999 // the share of its velocity that a particle keeps in one step
	dt        = 0.016   // seconds in one step
	wall      = 100     // the distance from the centre to each side of the box
)

// step moves a particle: it falls toward the centre, slows a little, and bounces
// off the walls.
//
//stoa:kernel Step p=Pos v=Vel
func step(p *Position, v *Velocity) {
	r2 := p.X*p.X + p.Y*p.Y + softening
	pull := gravity / (r2 * kmath.Sqrt(r2))
	v.X, v.Y = (v.X-pull*p.X)*drag, (v.Y-pull*p.Y)*drag
	p.X, p.Y = p.X+v.X*dt, p.Y+v.Y*dt
	if kmath.Abs(p.X) > wall {
		v.X = -v.X
	}
	if kmath.Abs(p.Y) > wall {
		v.Y = -v.Y
	}
}

// advance is step for a mortal particle. Reading its lifetime here is nearly free,
// because the loads overlap the root and the division.
//
//stoa:kernel advanceAll p=Pos v=Vel l=Life e=ended
func advance(p *Position, v *Velocity, l Lifetime, e *expired, now uint32) {
	step(p, v)
	*e = l.Dies == now
}
