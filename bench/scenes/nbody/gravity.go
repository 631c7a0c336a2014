package nbody

import "github.com/stoa-ecs/stoa/kernels/kmath"

const (
	dt        = 0.07
	softening = 0.25 // the distance below which the pull fades, so that it stays finite
)

//stoa:kernel driftAll p=pos v=vel
func drift(p *position, v velocity) {
	p.X += v.X * (dt / 2)
	p.Y += v.Y * (dt / 2)
	p.Z += v.Z * (dt / 2)
}

// kick speeds a body up toward the bodies in x, y, z and m. It may be one of
// them, because its pull on itself is zero.
//
//stoa:kernel kickAll p=pos v=vel
func kick(p position, v *velocity, x, y, z, m []float32) {
	var ax, ay, az float32
	for j := range m {
		dx, dy, dz := x[j]-p.X, y[j]-p.Y, z[j]-p.Z
		r2 := dx*dx + dy*dy + dz*dz + softening*softening
		pull := m[j] / (r2 * kmath.Sqrt(r2))
		ax, ay, az = ax+dx*pull, ay+dy*pull, az+dz*pull
	}
	v.X, v.Y, v.Z = v.X+ax*dt, v.Y+ay*dt, v.Z+az*dt
}

// potential returns the first bodies' half of the energy between them and the second.
//
//stoa:kernel potentialOf
func potential(x, y, z, m, x2, y2, z2, m2 []float32) (energy float64) {
	for i := range m {
		var depth float64
		for j := range m2 {
			dx, dy, dz := x2[j]-x[i], y2[j]-y[i], z2[j]-z[i]
			depth += float64(m2[j] / kmath.Sqrt(dx*dx+dy*dy+dz*dz+softening*softening))
		}
		energy -= depth * float64(m[i]) / 2
	}
	return energy
}
