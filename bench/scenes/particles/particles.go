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

// expired is whether the step under way is a particle's last.
type expired bool

// The components of a particle, and their columns.
var (
	Pos, Vel, Life = core.Define[Position](), core.Define[Velocity](), core.Define[Lifetime]()
	ended          = core.Define[expired]()

	PosX, PosY = core.FieldOf[float32](Pos, "X"), core.FieldOf[float32](Pos, "Y")
	VelX, VelY = core.FieldOf[float32](Vel, "X"), core.FieldOf[float32](Vel, "Y")
	lifeDies   = core.FieldOf[uint32](Life, "Dies")
	deaths     = core.FieldOf[bool](ended, "")
)

// Scene keeps its number of particles: each step emits as many as have died.
var Scene = scenes.Scene{
	Name: "particles", Size: 1_000_000, Steps: 1500, Shared: true,
	Components: []core.Def{Pos, Vel, Life, ended},
	Populate:   emit, Systems: systems, Baseline: baseline, Draw: draw,
}

// motion may run in another process, where it cannot record commands. So it only
// flags the deaths, and a pass in this process carries them out.
var motion = core.DefineSharedKernel("particles.advance", advanceAll, advanceAllAccess)

func systems(w *core.World, setup scenes.Setup) []core.System {
	return []core.System{
		{Name: "move", Run: func(w *core.World, _ *core.Commands) error {
			_, err := motion.Run(w, scenes.Now(w))
			return err
		}},
		scenes.Pass("die", w.Query(core.Read(ended)), func(s core.Span) { s.Commands().DespawnWhere(deaths.Read(s)) }),
		{Name: "emit", Run: func(w *core.World, _ *core.Commands) error { return emit(w, setup) }},
	}
}

// emit spawns the particles that the world lacks, as one batch.
func emit(w *core.World, setup scenes.Setup) error {
	now := scenes.Now(w)
	s, err := w.SpawnBatch(setup.N-w.Len(), Pos.Default(), Vel.Default(), Life.Of(Lifetime{Born: now}), ended.Default())
	if err != nil {
		return err
	}
	igniteAll(PosX.Mut(s), PosY.Mut(s), VelX.Mut(s), VelY.Mut(s), lifeDies.Mut(s), setup.Seed, now)
	return nil
}
