package particles

import "math"

// Particle is one particle of the plain Go baseline.
type Particle struct{ X, Y, VX, VY float32 }

// StepPlain is the step as one would write it without Stoa. The compiler may fuse
// its operations, so its last bits differ between platforms.
func StepPlain(all []Particle) {
	for i := range all {
		p := &all[i]
		x, y := p.X, p.Y
		r2 := x*x + y*y + softening
		pull := gravity / (r2 * float32(math.Sqrt(float64(r2))))
		vx, vy := (p.VX-pull*x)*drag, (p.VY-pull*y)*drag
		x, y = x+vx*dt, y+vy*dt
		if x > wall || x < -wall {
			vx = -vx
		}
		if y > wall || y < -wall {
			vy = -vy
		}
		*p = Particle{x, y, vx, vy}
	}
}

func baseline(n int, seed uint32) (step func()) {
	all := stars(n, seed)
	return func() { StepPlain(all) }
}

func stars(n int, seed uint32) []Particle {
	all := make([]Particle, n)
	for i := range all {
		all[i] = star(seed, uint32(i))
	}
	return all
}
