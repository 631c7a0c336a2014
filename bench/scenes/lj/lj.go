// Package lj is a Lennard-Jones fluid, set up as in LAMMPS's benchmark: a crystal that melts in a periodic box.
//
// It shows package space, a pair kernel, and one source for float64 and float32.
package lj

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

import (
	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space"
)

// These are in reduced units, in which an atom's mass, its size and the depth of its well are 1.
const density, temperature, cutoff, dt = 0.8442, 1.44, 2.5, 0.005

type (
	atom[F space.Float] struct{ Pos, Vel, Force space.Vec3[F] }
	id                  uint32
)

var (
	atom64, atom32 = core.Define[atom[float64]](core.Name("atom")), core.Define[atom[float32]](core.Name("atom32"))
	identity       = core.Define[id](core.Name("id"))
	ids            = core.FieldOf[id](identity, "")
)

//stoa:pair forces64 F=float64 a=atom64
//stoa:pair forces32 F=float32 a=atom32
func force[F space.Float](a *atom[F], d space.Vec3[F]) {
	r2 := 1 / d.Len2()
	r6 := r2 * r2 * r2
	pull := r6 * r2 * (24 - 48*r6)
	a.Force.X += pull * d.X
	a.Force.Y += pull * d.Y
	a.Force.Z += pull * d.Z
}

//stoa:kernel kick64 F=float64 a=atom64
//stoa:kernel kick32 F=float32 a=atom32
func kick[F space.Float](a *atom[F]) {
	a.Vel.X += dt / 2 * a.Force.X
	a.Vel.Y += dt / 2 * a.Force.Y
	a.Vel.Z += dt / 2 * a.Force.Z
}

// advance is the part of velocity Verlet that comes before the new forces.
//
//stoa:kernel advance64 F=float64 a=atom64
//stoa:kernel advance32 F=float32 a=atom32
func advance[F space.Float](a *atom[F]) {
	kick(a)
	a.Pos.X += dt * a.Vel.X
	a.Pos.Y += dt * a.Vel.Y
	a.Pos.Z += dt * a.Vel.Z
	a.Force = space.Vec3[F]{}
}

// A fluid is the simulation in one float type.
type fluid[F space.Float] struct {
	atom          *core.Component[atom[F]]
	advance, kick func(core.Span)
	forces        func(*space.Space[F]) error
	potential     func(*space.Space[F]) (float64, error)
}

// Scene is in float64, and Scene32 in float32.
var (
	Scene   = fluid[float64]{atom64, advance64, kick64, forces64, potential64}.scene("lj")
	Scene32 = fluid[float32]{atom32, advance32, kick32, forces32, potential32}.scene("lj32")
)

func (f fluid[F]) scene(name string) scenes.Scene {
	return scenes.Scene{
		Name: name, Size: 32_000, Steps: 100, Splits: true,
		Components: []core.Def{f.atom, identity},
		Populate:   f.populate, Systems: f.systems, Baseline: f.baseline, Report: f.report, Draw: f.draw,
	}
}

func (f fluid[F]) box(setup scenes.Setup) space.Options[F] {
	box := space.Options[F]{Radius: cutoff}
	for _, path := range []string{"Pos.X", "Pos.Y", "Pos.Z"} {
		box.Axes = append(box.Axes, space.Axis[F]{Field: core.FieldOf[F](f.atom, path), Period: F(latticeFor(setup).side())})
	}
	return box
}

func (f fluid[F]) systems(w *core.World, setup scenes.Setup) []core.System {
	atoms := w.Query(core.Write(f.atom))
	return []core.System{
		scenes.Pass("advance", atoms, f.advance),
		scenes.Pairs("forces", w, setup, ids, f.box(setup), f.forces),
		scenes.Pass("kick", atoms, f.kick),
	}
}
