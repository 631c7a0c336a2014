package lj

import (
	"math"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/cluster"
	"github.com/stoa-ecs/stoa/core/space"
	"github.com/stoa-ecs/stoa/kernels/kmath"
	"github.com/stoa-ecs/stoa/kernels/kmath/math64"
)

// A lattice is a face-centred cubic crystal of so many cells each way, with four atoms in each.
type lattice int

// latticeFor returns the crystal with about the setup's number of atoms that is at least two cutoffs wide.
func latticeFor(setup scenes.Setup) lattice {
	return lattice(max(math.Round(math64.Cbrt(float64(setup.N)/4)), 3))
}

var cellSide = math64.Cbrt(4 / density)

func (l lattice) atoms() int    { return int(4 * l * l * l) }
func (l lattice) side() float64 { return float64(l) * cellSide }

func (l lattice) site(i int) [3]float64 {
	cell, n := i/4, int(l)
	at := [4][3]float64{{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}[i%4]
	for axis, line := range [3]int{cell % n, cell / n % n, cell / n / n} {
		at[axis] = (at[axis] + float64(line)) * cellSide
	}
	return at
}

// velocities returns each atom's. They are uniformly random, with no momentum in all and exactly the temperature.
func (l lattice) velocities(setup scenes.Setup) func(i int) [3]float64 {
	draw := func(i, axis int) float64 { return kmath.Uniform64(setup.Seed, 0, uint32(i), uint32(axis)) }
	ranks, n := setup.Ranks(), float64(l.atoms())
	var mean [3]float64
	var spread cluster.Exact
	for axis := range mean {
		var sum cluster.Exact
		lo, hi := ranks.Share(l.atoms())
		for i := lo; i < hi; i++ {
			sum.Add(draw(i, axis))
		}
		mean[axis] = ranks.Total(&sum) / n
		for i := lo; i < hi; i++ {
			v := draw(i, axis) - mean[axis]
			spread.Add(v * v)
		}
	}
	squares := ranks.Total(&spread)
	scale := math.Sqrt(temperature * 3 * (n - 1) / squares)
	return func(i int) (v [3]float64) {
		for axis := range v {
			v[axis] = (draw(i, axis) - mean[axis]) * scale
		}
		return v
	}
}

func vec[F space.Float](v [3]float64) space.Vec3[F] {
	return space.Vec3[F]{X: F(v[0]), Y: F(v[1]), Z: F(v[2])}
}

// populate leaves the forces at zero, which they are in a perfect crystal.
func (f fluid[F]) populate(w *core.World, setup scenes.Setup) error {
	crystal := latticeFor(setup)
	velocity := crystal.velocities(setup)
	for i, end := setup.Ranks().Share(crystal.atoms()); i < end; i++ {
		a := atom[F]{Pos: vec[F](crystal.site(i)), Vel: vec[F](velocity(i))}
		if _, err := w.Spawn(f.atom.Of(a), identity.Of(id(i))); err != nil {
			return err
		}
	}
	return nil
}
