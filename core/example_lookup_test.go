package core_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

type Hunter struct {
	Target core.Entity
	Power  int16
}

var (
	Hunt, Health  = core.Define[Hunter](), core.Define[int16](core.Name("health"))
	Target, Power = core.FieldOf[core.Entity](Hunt, "Target"), core.FieldOf[int16](Hunt, "Power")
	HP            = core.FieldOf[int16](Health, "")
)

func ExampleLookup() {
	w, prey := inARow(3)
	must(w.Spawn(Hunt.Of(Hunter{Target: prey[1]})))
	must(w.Spawn(Hunt.Of(Hunter{Target: prey[2]})))
	check(w.Despawn(prey[1]))

	where := Pos.In(w)
	check(w.Query(core.Write(Hunt)).Parallel(func(s core.Span) {
		targets := Target.Mut(s)
		for i, target := range targets {
			if p, ok := where.Get(target); ok {
				fmt.Println("chase", p)
			} else {
				targets[i] = 0 // it has died
			}
		}
	}))
	// Output: chase {2 0}
}

func ExampleFieldLookup() {
	w, entities := inARow(3)
	check(w.Despawn(entities[0]))
	x := PosX.In(w)
	if p := x.Ptr(entities[2]); p != nil {
		*p += 10
	}
	xs, found := make([]float32, 3), make([]bool, 3)
	fmt.Println(x.Gather(entities, xs, found), xs, found)
	// Output: 2 [0 1 12] [false true true]
}

func ExampleAddTo() {
	w := must(core.NewWorld(core.Options{}))
	boar := must(w.Spawn(Health.Of(100)))
	must(w.SpawnBatch(10, Hunt.Of(Hunter{Target: boar, Power: 1})))

	check(w.Query(core.Read(Hunt)).Parallel(func(s core.Span) {
		damage, power := core.AddTo(s, HP), Power.Read(s)
		for i, target := range Target.Read(s) {
			damage.Add(target, -power[i])
		}
	}))
	fmt.Println(must(HP.Get(w, boar)))
	// Output: 90
}

func ExampleAccumulate_deposit() {
	w, _ := inARow(10)
	grid := make([]float32, 3)
	check(core.Accumulate(w.Query(core.Read(Pos)), grid, func(s core.Span, grid []float32) {
		for _, x := range PosX.Read(s) {
			grid[int(x/4)]++
		}
	}))
	fmt.Println(grid)
	// Output: [4 4 2]
}
