// Package ecosystem is a meadow in which sheep eat grass and wolves eat sheep.
// Animals are born, follow their mothers in herds, hunt, starve and are caught.
//
// It shows commands recorded in parallel passes, two relations, lookups along them,
// strings, random numbers for each agent, and a checkpoint (in report.go).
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
		Species uint8
	}
	name    string
	follows struct{ Mother core.Entity } // zero for the leader of a herd
	hunts   struct{ Prey core.Entity }   // only wolves have it
	grass   float32                      // of a patch, from 0 to 1
)

var (
	pos, vel    = core.Define[position](core.Requires(vel)), core.Define[velocity]()
	fuel, turf  = core.Define[energy](), core.Define[grass]()
	who, called = core.Define[identity](core.Name("ecosystem.animal")), core.Define[name]()
	herd, hunt  = core.DefineRelation[follows](), core.DefineRelation[hunts]()

	patches, ids     = core.FieldOf[int32](pos, "Patch"), core.FieldOf[uint32](who, "ID")
	energies, blades = core.FieldOf[energy](fuel, ""), core.FieldOf[float32](turf, "")
	mothers, prey    = core.FieldOf[core.Entity](herd, "Mother"), core.FieldOf[core.Entity](hunt, "Prey")

	onlySheep, onlyWolves = core.And(core.With(who), core.Without(hunt)), core.With(hunt)
)

// Scene starts with n animals, one in twenty a wolf, on about 2n patches of grass.
// The patches are entities too.
var Scene = scenes.Scene{
	Name: "ecosystem", Size: 40_000, Steps: 600, Migrate: migrate,
	Components: []core.Def{pos, vel, fuel, who, called, herd, hunt, turf},
	Populate:   populate, Systems: systems, Baseline: baseline, Report: report, Draw: draw,
}

// sideFor returns the width of the meadow, in patches.
func sideFor(animals int) int32 { return min(int32(kmath.Sqrt(2*float32(animals))), 1<<15) }

// populate spawns herds of ten, each a line of mothers and daughters in one place, and then the grass.
func populate(w *core.World, setup scenes.Setup) (err error) {
	side, flock := sideFor(setup.N), setup.N-setup.N/20
	var at position
	var mother core.Entity
	for i := range setup.N {
		self, nth, extra := identity{uint32(i), sheep}, i, []core.Value{}
		if i >= flock {
			self.Species, nth, extra = wolf, i-flock, append(extra, hunt.Default())
		}
		if dice := (scenes.Dice{Seed: setup.Seed, ID: self.ID}); nth%10 == 0 {
			at, mother = place(dice.Uniform(0, float32(side)), dice.Uniform(0, float32(side)), side), 0
		}
		if mother, err = w.Spawn(append(extra, pos.Of(at), fuel.Of(1), who.Of(self), called.Of(nameFor(self.ID)), herd.Of(follows{mother}))...); err != nil {
			return err
		}
	}
	_, err = w.SpawnBatch(int(side*side), turf.Of(0.5))
	return err
}
