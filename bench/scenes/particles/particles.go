package particles

import (
	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

// Position is where a particle is. The centre of gravity is at the origin.
type Position struct{ X, Y float32 }

// Velocity is how far a particle moves in a second.
type Velocity struct{ X, Y float32 }

// Lifetime holds the steps of a particle's birth and death. Unlike a countdown,
// it is never written in between.
type Lifetime struct{ Born, Dies uint32 }

// The components of a particle, and their columns.
var (
	Pos, Vel, Life = core.Define[Position](), core.Define[Velocity](), core.Define[Lifetime]()

	PosX, PosY = core.FieldOf[float32](Pos, "X"), core.FieldOf[float32](Pos, "Y")
	VelX, VelY = core.FieldOf[float32](Vel, "X"), core.FieldOf[float32](Vel, "Y")
	lifeDies   = core.FieldOf[uint32](Life, "Dies")
)

// Scene keeps its number of particles: each step emits as many as have died.
var Scene = scenes.Scene{
	Name: "particles", Size: 1_000_000, Steps: 1500, Shared: true,
	Populate: emit, Systems: systems, Baseline: baseline, Draw: draw,
}

// motion may run in another process, where it cannot record commands. So deaths
// are a pass of their own, which reads one column.
var motion = core.DefineSharedKernel("particles.Step", func(s core.Span, _ struct{}) { Step(s) }, StepAccess)

func systems(w *core.World, setup scenes.Setup) []core.System {
	const block = 4096
	return []core.System{
		{Name: "move", Run: func(w *core.World, _ *core.Commands) error {
			_, err := motion.Run(w, struct{}{})
			return err
		}},
		scenes.Pass("die", w.Query(core.Read(Life), core.Grain(block)), func(s core.Span) {
			var flags [block]bool
			dead := flags[:s.Len()]
			flagExpired(dead, lifeDies.Read(s), scenes.Now(w))
			s.Commands().DespawnWhere(dead)
		}),
		{Name: "emit", Run: func(w *core.World, _ *core.Commands) error { return emit(w, setup) }},
	}
}

// emit spawns the particles that the world lacks, as one batch.
func emit(w *core.World, setup scenes.Setup) error {
	now := scenes.Now(w)
	s, err := w.SpawnBatch(setup.N-w.Len(), Pos.Default(), Vel.Default(), Life.Of(Lifetime{Born: now}))
	if err != nil {
		return err
	}
	igniteAll(PosX.Mut(s), PosY.Mut(s), VelX.Mut(s), VelY.Mut(s), lifeDies.Mut(s), setup.Seed, now)
	return nil
}
