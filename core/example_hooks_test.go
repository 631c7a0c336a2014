package core_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

func ExampleComponent_OnAdd() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	stop := Pos.OnAdd(w, func(e core.Entity, p Position) { fmt.Println(e, "appears at", p.X) })
	must(w.Spawn(Pos.Of(Position{X: 1})))
	stop()
	must(w.Spawn(Pos.Of(Position{X: 2})))
	// Output: 0v1 appears at 1
}

func ExampleComponent_OnRemove() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	type Cost struct{ Gold int32 }
	cost := core.Define[Cost]()
	treasury := core.DefineResource[int32](core.Name("treasury"))
	check(treasury.Set(w, 0))

	cost.OnRemove(w, func(_ core.Entity, c Cost) { *must(treasury.Get(w)) += c.Gold / 2 })
	must(w.SpawnBatch(3, cost.Of(Cost{10})))
	check(w.Query(core.With(cost)).Despawn())
	fmt.Println(*must(treasury.Get(w)))
	// Output: 15
}

func ExampleWorld_Clone() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	type ChildOf struct{ Parent core.Entity }
	childOf := core.DefineRelation[ChildOf](core.Cascade())

	off := core.Disabled.Default()
	tank := must(w.Spawn(off, Pos.Default(), Vel.Of(Velocity{X: 2})))
	must(w.Spawn(off, Pos.Of(Position{Y: 1}), childOf.Of(ChildOf{tank}))) // its turret
	for i := range 3 {
		must(w.Clone(tank, Pos.Of(Position{X: float32(10 * i)})))
	}

	fmt.Println(w.Query(core.With(Vel)).Count(), "tanks")
	for _, turret := range w.Query(core.With(childOf)).AppendEntities(nil) {
		fmt.Println("a turret on the one at", must(PosX.Get(w, must(childOf.Target(w, turret)))))
	}
	// Output:
	// 3 tanks
	// a turret on the one at 0
	// a turret on the one at 10
	// a turret on the one at 20
}
