package nbody

import (
	"math"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

// body is one body of the plain Go baseline.
type body struct {
	p position
	m float32
	v velocity
}

func baseline(w *core.World, _ scenes.Setup) func() int {
	all := copyBodies(w)
	return func() int {
		stepPlain(all)
		return len(all)
	}
}

func copyBodies(w *core.World) (all []body) {
	for s := range w.Query(core.Read(pos, vel, weight)).Spans() {
		for row, m := range weights.Read(s) {
			all = append(all, body{pos.At(s, row), m, vel.At(s, row)})
		}
	}
	return all
}

func stepPlain(all []body) {
	for i := range all {
		drift(&all[i].p, all[i].v)
	}
	for i := range all {
		p, v := all[i].p, &all[i].v
		var ax, ay, az float32
		for j := range all {
			other := &all[j]
			dx, dy, dz := other.p.X-p.X, other.p.Y-p.Y, other.p.Z-p.Z
			// Cubing the root lets it be taken in place. With r2*sqrt(r2), amd64's scalar
			// root waits for the last pair's, whose register it reuses.
			r := float32(math.Sqrt(float64(dx*dx + dy*dy + dz*dz + softening*softening)))
			pull := other.m / (r * r * r)
			ax, ay, az = ax+dx*pull, ay+dy*pull, az+dz*pull
		}
		v.X, v.Y, v.Z = v.X+ax*dt, v.Y+ay*dt, v.Z+az*dt
	}
	for i := range all {
		drift(&all[i].p, all[i].v)
	}
}
