package core_test

import (
	"errors"
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

func ExampleChanged() {
	w, entities := inARow(3)
	moved := w.Query(core.Changed(Pos))
	fmt.Println(moved.AppendEntities(nil)) // the first pass sees everything
	check(PosX.Set(w, entities[1], 5))
	fmt.Println(moved.AppendEntities(nil))
	// Output:
	// [0v1 1v1 2v1]
	// [1v1]
}

func ExampleWorld_Journal() {
	w := must(core.NewWorld(core.Options{}))
	journal := w.Journal()
	cursor := journal.Cursor()
	check(w.Despawn(must(w.Spawn(Pos.Default()))))

	changes, cursor, err := journal.ReadAfter(cursor, nil)
	if errors.Is(err, core.ErrOverflow) {
		fmt.Println("too far behind: read the whole world again")
	}
	for _, c := range changes {
		fmt.Println(c.Kind, c.Entity)
	}
	fmt.Println("next cursor:", cursor)
	// Output:
	// ComponentAdded 0v1
	// EntityRemoved 0v1
	// next cursor: 2
}

func ExampleWorld_SetDerived() {
	w, entities := inARow(1)
	journal, moved := w.Journal(), w.Query(core.Changed(Pos))
	moved.AppendEntities(nil)
	check(w.SetDerived(entities[0], Pos.Of(Position{X: 5})))
	changes, _, err := journal.ReadAfter(0, nil)
	fmt.Println(moved.Count(), changes[0].Kind, err)
	// Output: 0 DerivedChanged <nil>
}

func ExampleWorld_Update() {
	w := must(core.NewWorld(core.Options{Time: core.TimePolicy{FixedDelta: 0.25}}))
	check(w.AddSystem(core.FixedUpdate, core.System{Name: "emit", Run: func(w *core.World, cmd *core.Commands) error {
		cmd.Spawn(Pos.Default())
		return nil
	}}))
	check(w.AddSystem(core.Update, core.System{Name: "draw", Run: func(w *core.World, _ *core.Commands) error {
		clock := w.FixedTime()
		fmt.Println(w.Len(), "entities,", clock.Overstep/clock.Delta, "of the way to the next step")
		return nil
	}}))
	check(w.Update(0.625))
	// Output: 2 entities, 0.5 of the way to the next step
}

func ExampleSystem() {
	say := func(word string) func(*core.World, *core.Commands) error {
		return func(w *core.World, _ *core.Commands) error {
			fmt.Println(w.FixedTime().Tick, word)
			return nil
		}
	}
	w := must(core.NewWorld(core.Options{}))
	check(w.AddSystem(core.FixedUpdate, core.System{
		Name: "report", Run: say("report"), After: []string{"physics"},
		If: func(w *core.World) bool { return w.FixedTime().Tick%2 == 0 },
	}))
	check(w.AddSystem(core.FixedUpdate, core.System{Name: "move", Run: say("move"), Sets: []string{"physics"}}))
	check(w.Step(2))
	// Output:
	// 1 move
	// 2 move
	// 2 report
}

func ExampleResource() {
	w := must(core.NewWorld(core.Options{}))
	type Weather struct{ Wind float32 }
	weather := core.DefineResource[Weather]()
	check(weather.Set(w, Weather{Wind: 3}))
	must(weather.Get(w)).Wind++
	fmt.Println(*must(weather.Get(w)))
	// Output: {4}
}
