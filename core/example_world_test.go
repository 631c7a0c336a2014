package core_test

import (
	"errors"
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

type Position struct{ X, Y float32 }
type Velocity struct{ X, Y float32 }

var (
	Pos, Vel   = core.Define[Position](), core.Define[Velocity]()
	PosX, VelX = core.FieldOf[float32](Pos, "X"), core.FieldOf[float32](Vel, "X")
)

// check and must stand in for a program's own handling of errors.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func ExampleDefine() {
	type Mood uint8
	type Animal struct {
		Energy float32
		Mood   Mood
	}
	animal := core.Define[Animal](
		core.Name("animal"),
		core.Default(Animal{Energy: 100}),
		core.Enum[Mood](0, 1, 2),
		core.Requires(Pos),
	)
	w := must(core.NewWorld(core.Options{}))
	e := must(w.Spawn(animal.Default()))
	fmt.Println(must(animal.Get(w, e)), w.Has(e, Pos))
	fmt.Println(errors.Is(w.Set(e, animal.Of(Animal{Mood: 3})), core.ErrInvalid))
	// Output:
	// {100 0} true
	// true
}

func ExampleWorld() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	e := must(w.Spawn(Pos.Of(Position{X: 1})))
	check(w.Add(e, Vel.Default()))
	check(VelX.Set(w, e, 2))
	fmt.Println(must(Pos.Get(w, e)), must(VelX.Get(w, e)))
	check(w.Despawn(e))
	fmt.Println(w.Alive(e))
	// Output:
	// {1 0} 2
	// false
}

func ExampleWorld_SpawnBatch() {
	w := must(core.NewWorld(core.Options{}))
	s := must(w.SpawnBatch(4, Pos.Default(), Vel.Of(Velocity{X: 1})))
	xs := PosX.Mut(s)
	for i := range xs {
		xs[i] = float32(10 * i)
	}
	fmt.Println(must(Pos.Get(w, s.Entities()[3])))
	// Output: {30 0}
}

func ExampleField_Gather() {
	w := must(core.NewWorld(core.Options{}))
	a, b := must(w.Spawn(Pos.Of(Position{X: 1}))), must(w.Spawn(Pos.Of(Position{X: 2})))
	xs := make([]float32, 3)
	check(PosX.Gather(w, []core.Entity{b, a, b}, xs))
	fmt.Println(xs)
	// Output: [2 1 2]
}

func ExampleError() {
	w := must(core.NewWorld(core.Options{}))
	e := must(w.Spawn(Pos.Default()))
	err := w.Remove(e, Vel)
	if detail, ok := errors.AsType[*core.Error](err); ok && errors.Is(err, core.ErrMissing) {
		fmt.Println(detail.Op, detail.Entity, detail.Component)
	}
	// Output: Remove 0v1 core_test.Velocity
}

func ExampleWorld_Err() {
	w := must(core.NewWorld(core.Options{}))
	e := must(w.Spawn(Pos.Default()))
	err := w.Query().Parallel(func(core.Span) { panic("a fault in a kernel") })
	fmt.Println(errors.Is(err, core.ErrPoisoned), errors.Is(w.Err(), core.ErrPoisoned), must(Pos.Get(w, e)))
	// Output: true true {0 0}
}

func ExampleWorld_Inspect() {
	w := must(core.NewWorld(core.Options{MemoryLimit: 1 << 20}))
	must(w.SpawnBatch(1000, Pos.Default()))
	_, err := w.SpawnBatch(1_000_000, Pos.Default())
	fmt.Println(errors.Is(err, core.ErrMemoryLimit), w.Inspect().Entities)

	before := w.Inspect().Bytes
	check(w.Query().Despawn())
	check(w.Shrink())
	fmt.Println(w.Inspect().Bytes < before)
	// Output:
	// true 1000
	// true
}
