package core_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

func ExampleBatch_OmitRequired() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	wheels := core.Define[int8](core.Name("wheels"))
	cart := core.Define[struct{}](core.Name("cart"), core.Requires(wheels))
	var wrecks core.Batch
	check(wrecks.AppendRows(1, cart))
	wrecks.OmitRequired()
	e := must(wrecks.Spawn(w, nil))[0]
	for _, def := range core.Required(cart) {
		fmt.Println(def.Name(), w.Has(e, def))
	}
	// Output: wheels false
}
