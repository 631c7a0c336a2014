package core_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

func ExampleAnyOf() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	burning := core.Define[struct{}](core.Name("burning"))
	poisoned := core.Define[struct{}](core.Name("poisoned"), core.Sparse())
	must(w.Spawn(burning.Default()))
	must(w.Spawn(poisoned.Default()))
	must(w.Spawn())
	fmt.Println(w.Query(core.AnyOf(burning, poisoned)).Count())
	// Output: 2
}

func ExampleOptionalWrite() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	must(w.Spawn(Pos.Default()))
	mover := must(w.Spawn(Pos.Default(), Vel.Of(Velocity{X: 4})))
	for s := range w.Query(core.With(Pos), core.OptionalWrite(Vel)).Spans() {
		vx := VelX.Mut(s) // nil where there is no velocity
		for i := range vx {
			vx[i] /= 2
		}
	}
	fmt.Println(must(VelX.Get(w, mover)))
	// Output: 2
}

func ExampleWorld_Exchange() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	idle := core.Define[struct{}](core.Name("idle"))
	e := must(w.Spawn(idle.Default()))
	check(w.Exchange(e, []core.Def{idle}, Vel.Of(Velocity{X: 1})))
	fmt.Println(w.Has(e, idle), w.Has(e, Vel))
	// Output: false true
}
