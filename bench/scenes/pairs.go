package scenes

import (
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space"
)

// Pairs returns a system that runs a pair kernel in a space of its own. If the options are refused, it fails with that error.
func Pairs[F space.Float](name string, q *core.Query, opts space.Options[F], kernel func(*space.Space[F]) error) core.System {
	s, refusal := space.New(q, opts)
	return core.System{Name: name, Run: func(*core.World, *core.Commands) error {
		if refusal != nil {
			return refusal
		}
		return kernel(s)
	}}
}
