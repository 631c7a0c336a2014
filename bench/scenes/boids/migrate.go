package boids

import (
	"github.com/stoa-ecs/stoa/core"
)

// A bird in a file of the first release has these two, which follow from the positions:
// its cell of a grid, and the number of birds in its sight.
var oldCell, oldCompany = core.Define[int32](core.Name("boids.cell")), core.Define[int32](core.Name("boids.company"))

// migrate numbers the birds of such a file. None of them is a hawk.
func migrate(w *core.World) error {
	for i, e := range w.Query(core.With(oldCell)).AppendEntities(nil) {
		if err := w.Exchange(e, []core.Def{oldCell, oldCompany}, identity.Of(id(i)), sees.Default(), fear.Default()); err != nil {
			return err
		}
	}
	return nil
}
