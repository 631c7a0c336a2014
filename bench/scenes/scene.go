// Package scenes says what the runner needs of an example simulation. Each scene
// is a package below this one, and uses only Stoa's public packages.
//
// Go may fuse a product into a sum on some CPUs, which changes the last bit. So
// outside its kernels, code that decides a scene's state converts each product,
// as in float32(a*b) + c, and takes its functions from kmath.
package scenes

import (
	"bytes"
	"errors"
	"fmt"
	"image"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/cluster"
)

// Scene is an example simulation. All that decides its future is in the world, so
// a Setup and a number of steps give one state on any CPU and worker count, also
// when the world is saved and loaded on the way.
type Scene struct {
	Name string // of at most 16 bytes

	// Size and Steps are the defaults for a run, chosen to give a good picture.
	Size, Steps int

	// Shared is whether it has a shared kernel, which an executor can run.
	Shared bool

	// Splits is whether several ranks can each hold a part of its world.
	Splits bool

	// Components lists all that its entities can have, in the order of an export's columns.
	Components []core.Def

	// Populate spawns the first entities into an empty world.
	Populate func(*core.World, Setup) error

	// Migrate, if not nil, turns a world loaded from a file of an earlier release into
	// today's. It leaves any other world as it is.
	Migrate func(*core.World) error

	// Systems returns the parts of one step, in order.
	Systems func(*core.World, Setup) []core.System

	// Baseline copies the world into slices of structs, and returns a step of the
	// same algorithm in plain Go, for one thread. A step returns how many entities
	// it began with.
	Baseline func(*core.World, Setup) (step func() (entities int))

	// Report, if not nil, describes the world in a few lines, and leaves it as it was.
	Report func(*core.World, Setup) (string, error)

	// Draw pictures the world.
	Draw func(*core.World, Setup) image.Image
}

// Setup is what a run starts from.
type Setup struct {
	N    int // particles, bodies, birds, animals or atoms
	Seed uint32

	Cluster *cluster.Cluster // nil for one rank
}

// origin lets a snapshot say what it is. The name is an array because saved files
// have it so, and Load refuses a field whose type has changed.
type origin struct {
	Scene [16]byte
	N     int64
	Seed  uint32
}

var theOrigin = core.DefineResource[origin]()

// Start fills an empty world, which [core.World.Step] then advances.
func (s Scene) Start(w *core.World, setup Setup) error {
	o := origin{N: int64(setup.N), Seed: setup.Seed}
	copy(o.Scene[:], s.Name)
	if err := theOrigin.Set(w, o); err != nil {
		return err
	}
	if err := s.Populate(w, setup); err != nil {
		return err
	}
	return s.AddSystems(w, setup)
}

// AddSystems is all of Start that a world loaded from a snapshot still needs.
func (s Scene) AddSystems(w *core.World, setup Setup) error {
	for _, system := range s.Systems(w, setup) {
		if err := w.AddSystem(core.FixedUpdate, system); err != nil {
			return err
		}
	}
	return nil
}

// Identify returns the scene and the setup that a world was started with.
func Identify(w *core.World) (scene string, setup Setup, err error) {
	o, err := theOrigin.Get(w)
	if errors.Is(err, core.ErrMissing) {
		return "", Setup{}, fmt.Errorf("the world is not from a scene: %w", err)
	} else if err != nil {
		return "", Setup{}, err
	}
	return string(bytes.TrimRight(o.Scene[:], "\x00")), Setup{N: int(o.N), Seed: o.Seed}, nil
}

// Pass returns a system that runs over a query on the world's threads.
func Pass(name string, q *core.Query, run func(core.Span)) core.System {
	return core.System{Name: name, Run: func(*core.World, *core.Commands) error { return q.Parallel(run) }}
}

// Now returns the number of the step under way, counted from 1, or between steps
// that of the last one.
func Now(w *core.World) uint32 { return uint32(w.FixedTime().Tick) }
