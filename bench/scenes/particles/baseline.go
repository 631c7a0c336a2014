package particles

import (
	"math"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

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

// galaxy is the scene in plain Go. The lifetimes are a slice of their own, so that
// StepPlain does not carry them through the cache.
type galaxy struct {
	all       []Particle
	lives     []Lifetime
	seed, now uint32
}

func baseline(w *core.World, setup scenes.Setup) func() int { return copyGalaxy(w, setup).step }

func copyGalaxy(w *core.World, setup scenes.Setup) *galaxy {
	g := &galaxy{make([]Particle, 0, w.Len()), make([]Lifetime, 0, w.Len()), setup.Seed, scenes.Now(w)}
	for s := range w.Query(core.Read(Pos, Vel, Life)).Spans() {
		for row := range s.Len() {
			p, v := Pos.At(s, row), Vel.At(s, row)
			g.all, g.lives = append(g.all, Particle{p.X, p.Y, v.X, v.Y}), append(g.lives, Life.At(s, row))
		}
	}
	return g
}

// step puts each new particle in the place of one that has died.
func (g *galaxy) step() int {
	StepPlain(g.all)
	g.now++
	now, born := g.now, uint32(0)
	for i, l := range g.lives {
		if l.Dies == now {
			p, life := star(g.seed, now, born)
			g.all[i], g.lives[i] = p, Lifetime{now, now + life}
			born++
		}
	}
	return len(g.all)
}
