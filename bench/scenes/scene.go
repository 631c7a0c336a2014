// Package scenes says what the runner needs of an example simulation. Each scene
// is a package below this one, and uses only Stoa's public packages.
package scenes

import (
	"image"

	"github.com/stoa-ecs/stoa/core"
)

// Scene is an example simulation. All of its state is in the world, so the same
// n, seed and number of steps give the same state on any CPU and worker count.
type Scene struct {
	Name string

	// Size and Steps are the defaults for a run, chosen to give a good picture.
	Size, Steps int

	// Populate spawns the first n entities into an empty world.
	Populate func(w *core.World, n int, seed uint32) error

	// Prepare makes the scene's queries, and returns what advances w by one step.
	Prepare func(w *core.World) (step func() error)

	// Baseline returns one step of the same simulation, written as plain Go over
	// slices of structs, for one thread.
	Baseline func(n int, seed uint32) (step func())

	// Hash summarises the state of w.
	Hash func(w *core.World) uint64

	// Draw pictures the state of w.
	Draw func(w *core.World) image.Image
}
