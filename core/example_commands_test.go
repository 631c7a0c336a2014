package core_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

func ExampleSpan_Commands() {
	type ChildOf struct{ Parent core.Entity }
	childOf := core.DefineRelation[ChildOf]()
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	must(w.SpawnBatch(2, Pos.Default()))

	check(w.Query(core.With(Pos)).Parallel(func(s core.Span) {
		cmd := s.Commands()
		for range s.Len() {
			ship := cmd.Spawn(Vel.Default())
			cmd.Spawn(childOf.Of(ChildOf{ship}))
		}
	}))
	for _, ship := range w.Query(core.With(Vel)).AppendEntities(nil) {
		fmt.Println(ship, childOf.AppendHolders(nil, w, ship))
	}
	// Output:
	// 2v1 [3v1]
	// 4v1 [5v1]
}
