package nbody

import (
	"math"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

const (
	nucleusMass = 1
	discMass    = 0.12
	discRadius  = 1.7
)

// A galaxy starts as a nucleus inside a disc of stars on circular orbits.
type galaxy struct {
	at   position
	v    velocity
	tilt float32 // of the disc about the x axis, in radians
	tags []core.Value
}

func populate(w *core.World, setup scenes.Setup) error {
	home := galaxy{position{-2.2, -1.6, 0}, velocity{0.38, -0.04, 0}, 0.2, nil}
	other := galaxy{position{2.2, 1.6, 0}, velocity{-0.38, 0.04, 0}, -0.8, []core.Value{isVisitor.Default()}}
	if err := home.spawn(w, setup.N-setup.N/2, setup.Seed); err != nil {
		return err
	}
	return other.spawn(w, setup.N/2, setup.Seed)
}

func (g galaxy) spawn(w *core.World, n int, seed uint32) error {
	if n == 0 {
		return nil
	}
	if _, err := w.Spawn(append(g.tags, isNucleus.Default(), pos.Of(g.at), vel.Of(g.v), weight.Of(nucleusMass))...); err != nil {
		return err
	}
	first := w.Len()
	s, err := w.SpawnBatch(n-1, append(g.tags, pos.Default(), vel.Default(), weight.Of(discMass/mass(n)))...)
	for row := 0; err == nil && row < s.Len(); row++ {
		p, v := g.star(scenes.Dice{Seed: seed, ID: uint32(first + row)})
		if err = pos.SetAt(s, row, p); err == nil {
			err = vel.SetAt(s, row, v)
		}
	}
	return err
}

func (g galaxy) star(dice scenes.Dice) (position, velocity) {
	inside, angle := dice.Uniform(0.04, 1), dice.Uniform(0, 2*math.Pi) // the share of the disc, by radius and by mass
	radius, height := float32(inside*discRadius), dice.Normal(0.02)
	r2 := float32(radius*radius) + softening*softening
	speed := radius * kmath.Sqrt((nucleusMass+float32(inside*discMass))/(r2*kmath.Sqrt(r2)))
	cos, sin, flat, up := kmath.Cos(angle), kmath.Sin(angle), kmath.Cos(g.tilt), kmath.Sin(g.tilt)
	p := position{g.at.X + float32(radius*cos), g.at.Y + float32(radius*sin*flat), g.at.Z + float32(radius*sin*up) + height}
	return p, velocity{g.v.X - float32(speed*sin), g.v.Y + float32(speed*cos*flat), g.v.Z + float32(speed*cos*up)}
}
