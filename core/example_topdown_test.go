package core_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

func ExampleRelation_TopDown() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	type ChildOf struct{ Parent core.Entity }
	type Place struct{ Local, Global float32 }
	childOf, place := core.DefineRelation[ChildOf](), core.Define[Place]()
	parent := core.FieldOf[core.Entity](childOf, "Parent")
	local, global := core.FieldOf[float32](place, "Local"), core.FieldOf[float32](place, "Global")

	barrel := must(w.Spawn(place.Of(Place{Local: 1})))
	ship := must(w.Spawn(place.Of(Place{Local: 100}), childOf.Default()))
	turret := must(w.Spawn(place.Of(Place{Local: 10}), childOf.Of(ChildOf{ship})))
	check(w.Add(barrel, childOf.Of(ChildOf{turret})))

	nodes, origins := w.Query(core.Write(place), core.Read(childOf)), global.In(w)
	check(childOf.TopDown(nodes, func(s core.Span) {
		locals, globals := local.Read(s), global.Mut(s)
		for i, p := range parent.Read(s) {
			origin, _ := origins.Get(p) // zero for a root
			globals[i] = origin + locals[i]
		}
	}))
	fmt.Println(must(global.Get(w, ship)), must(global.Get(w, turret)), must(global.Get(w, barrel)))
	// Output: 100 110 111
}
