// Package nbody is two galaxies that pass each other, with the gravity of every
// body on every other, in three dimensions.
//
// It shows a kernel with an inner loop over other tables' columns, a small Grain
// for heavy rows, and a sum by Reduce.
package nbody

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

import (
	"fmt"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

type (
	position struct{ X, Y, Z float32 }
	velocity struct{ X, Y, Z float32 }
	mass     float32 // times the constant of gravity
	nucleus  struct{}
	visitor  struct{} // of the second galaxy
)

// The two tags spread the bodies over four tables.
var (
	pos, vel, weight     = core.Define[position](), core.Define[velocity](), core.Define[mass]()
	isNucleus, isVisitor = core.Define[nucleus](), core.Define[visitor]()

	posX, posY, posZ = core.FieldOf[float32](pos, "X"), core.FieldOf[float32](pos, "Y"), core.FieldOf[float32](pos, "Z")
	weights          = core.FieldOf[float32](weight, "")
)

// Scene ends after the closest approach, when each galaxy has drawn a tail out of
// the other.
var Scene = scenes.Scene{
	Name: "nbody", Size: 8192, Steps: 140,
	Components: []core.Def{pos, vel, weight, isNucleus, isVisitor},
	Populate:   populate, Systems: systems, Baseline: baseline, Report: report, Draw: draw,
}

// grain is small because each row visits all the others.
var grain = core.Grain(64)

// source is the columns of one table, as they pull on other bodies.
type source struct{ x, y, z, m []float32 }

func appendSources(dst []source, bodies *core.Query) []source {
	for s := range bodies.Spans() {
		dst = append(dst, source{posX.Read(s), posY.Read(s), posZ.Read(s), weights.Read(s)})
	}
	return dst
}

// systems is a leapfrog, which keeps energy over long runs: half a drift, a kick,
// and half a drift.
func systems(w *core.World, _ scenes.Setup) []core.System {
	bodies, drifting, kicked := w.Query(core.Read(pos, weight)), w.Query(driftAllAccess), w.Query(kickAllAccess, grain)
	var sources []source
	kickSpan := func(s core.Span) {
		for _, from := range sources {
			kickAll(s, from.x, from.y, from.z, from.m)
		}
	}
	return []core.System{
		scenes.Pass("drift in", drifting, driftAll),
		{Name: "kick", Run: func(*core.World, *core.Commands) error {
			sources = appendSources(sources[:0], bodies)
			return kicked.Parallel(kickSpan)
		}},
		scenes.Pass("drift out", drifting, driftAll),
	}
}

// totals are what the motion conserves.
type totals struct {
	energy   float64
	momentum [3]float64
}

func (a totals) plus(b totals) totals {
	a.energy += b.energy
	for i, p := range b.momentum {
		a.momentum[i] += p
	}
	return a
}

func measure(w *core.World) (totals, error) {
	bodies := w.Query(core.Read(pos, vel, weight), grain)
	sources := appendSources(nil, bodies)
	return core.Reduce(bodies, totals{}, func(s core.Span) (sum totals) {
		for _, from := range sources {
			sum.energy += potentialOf(posX.Read(s), posY.Read(s), posZ.Read(s), weights.Read(s), from.x, from.y, from.z, from.m)
		}
		for row := range s.Len() {
			v, m := vel.At(s, row), float64(weight.At(s, row))
			speed2 := float32(v.X*v.X) + float32(v.Y*v.Y) + float32(v.Z*v.Z)
			own := m / softening // the potential has counted each body with itself
			sum = sum.plus(totals{float64(m / 2 * (float64(speed2) + own)), [3]float64{m * float64(v.X), m * float64(v.Y), m * float64(v.Z)}})
		}
		return sum
	}, totals.plus)
}

func report(w *core.World, _ scenes.Setup) (string, error) {
	t, err := measure(w)
	return fmt.Sprintf("energy %.6f\nmomentum %.6f %.6f %.6f\n", t.energy, t.momentum[0], t.momentum[1], t.momentum[2]), err
}
