package scenes

import (
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/cluster"
	"github.com/stoa-ecs/stoa/core/space"
)

// Ranks returns the processes that share the world.
func (s Setup) Ranks() *cluster.Cluster {
	if s.Cluster == nil {
		return new(cluster.Cluster)
	}
	return s.Cluster
}

// Pairs returns a system that takes entities to their ranks, and runs a pair kernel over all that have a place in the
// box. If the box is refused, the system fails with that error.
func Pairs[F space.Float, I core.Integer](name string, w *core.World, setup Setup, id core.Field[I], box space.Options[F], kernel func(*space.Space[F]) error) core.System {
	var near *space.Space[F]
	split, refusal := cluster.NewSplit(setup.Ranks(), w, id, box)
	if refusal == nil {
		near, refusal = space.New(w.Query(), split.Options())
	}
	return core.System{Name: name, Run: func(*core.World, *core.Commands) error {
		if refusal != nil {
			return refusal
		}
		if err := split.Migrate(); err != nil {
			return err
		}
		return kernel(near)
	}}
}

// Whole returns a space over all the ranks' entities, wherever they are.
func Whole[F space.Float, I core.Integer](w *core.World, setup Setup, id core.Field[I], box space.Options[F]) (*space.Space[F], error) {
	split, err := cluster.NewSplit(setup.Ranks(), w, id, box)
	if err != nil {
		return nil, err
	}
	return space.New(w.Query(), split.Options())
}
