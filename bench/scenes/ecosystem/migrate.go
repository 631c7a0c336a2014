package ecosystem

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

// oldIdentity is an animal's identity in a file of the first release.
type oldIdentity struct {
	ID      uint32
	Species core.SharedRef[species]
}

var (
	oldWho     = core.Define[oldIdentity](core.Name("ecosystem.identity"))
	oldSpecies = map[core.SharedRef[species]]uint8{core.BuiltinRef[species](1): sheep, core.BuiltinRef[species](2): wolf}
)

// migrate gives each animal of such a file today's identity. It keeps its handle, and so its links.
func migrate(w *core.World) error {
	for _, e := range w.Query(core.With(oldWho)).AppendEntities(nil) {
		old, err := oldWho.Get(w, e)
		if err != nil {
			return err
		}
		kind, known := oldSpecies[old.Species]
		if !known {
			return fmt.Errorf("animal %d is neither a sheep nor a wolf", old.ID)
		}
		if err := w.Exchange(e, []core.Def{oldWho}, who.Of(identity{old.ID, kind})); err != nil {
			return err
		}
	}
	return nil
}
