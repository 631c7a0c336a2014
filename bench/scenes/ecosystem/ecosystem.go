// Package ecosystem is a meadow in which sheep eat grass and wolves eat sheep.
// Animals are born, follow their mothers in herds, hunt, starve and are caught.
//
// It shows commands recorded in parallel passes, two relations, strings, shared
// species data, random numbers for each agent, and a checkpoint (in report.go).
package ecosystem

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

import (
	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

type (
	position struct {
		X, Y  float32
		Patch int32 // the square of the meadow that it is in, counted row by row
	}
	velocity struct{ X, Y float32 }
	energy   float32
	identity struct {
		ID      uint32 // keys its random numbers
		Species core.SharedRef[species]
	}
	name    string
	follows struct{ Mother core.Entity } // zero for the leader of a herd
	hunts   struct{ Prey core.Entity }   // only wolves have it
	grass   float32                      // of a patch, from 0 to 1
)

var (
	pos, vel    = core.Define[position](core.Requires(vel)), core.Define[velocity]()
	fuel, turf  = core.Define[energy](), core.Define[grass]()
	who, called = core.Define[identity](), core.Define[name]()
	herd, hunt  = core.DefineRelation[follows](), core.DefineRelation[hunts]()

	posX, posY, patches = core.FieldOf[float32](pos, "X"), core.FieldOf[float32](pos, "Y"), core.FieldOf[int32](pos, "Patch")
	velX, velY          = core.FieldOf[float32](vel, "X"), core.FieldOf[float32](vel, "Y")
	energies, blades    = core.FieldOf[float32](fuel, ""), core.FieldOf[float32](turf, "")
	ids, kinds          = core.FieldOf[uint32](who, "ID"), core.FieldOf[core.SharedRef[species]](who, "Species")
	mothers, prey       = core.FieldOf[core.Entity](herd, "Mother"), core.FieldOf[core.Entity](hunt, "Prey")

	onlySheep, onlyWolves = core.And(core.With(who), core.Without(hunt)), core.With(hunt)
)

// Scene starts with n animals, one in twenty a wolf, on about 2n patches of grass.
// The patches are entities too.
var Scene = scenes.Scene{
	Name: "ecosystem", Size: 40_000, Steps: 600,
	Populate: populate, Systems: systems, Baseline: baseline, Report: report, Draw: draw,
}

// sideFor returns the width of the meadow, in patches.
func sideFor(animals int) int32 { return min(int32(kmath.Sqrt(2*float32(animals))), 1<<15) }

func populate(w *core.World, setup scenes.Setup) error {
	side := sideFor(setup.N)
	if _, err := w.SpawnBatch(int(side*side), turf.Of(0.5)); err != nil {
		return err
	}
	// Each herd of ten starts as a line of mothers and daughters, around one place.
	var mother core.Entity
	for i := range uint32(setup.N) {
		first, kind := i-i%10, sheep
		if i%200 >= 190 {
			kind = wolf
		}
		if i == first {
			mother = 0
		}
		dice := scenes.Dice{Seed: setup.Seed, ID: first}
		at := place(dice.Uniform(0, float32(side)), dice.Uniform(0, float32(side)), side)
		e, err := w.Spawn(pos.Of(at), fuel.Of(1), who.Of(identity{i, kind}), called.Of(nameFor(i)), herd.Of(follows{mother}))
		if err == nil && kind == wolf {
			err = w.Add(e, hunt.Default())
		}
		if err != nil {
			return err
		}
		mother = e
	}
	return nil
}
