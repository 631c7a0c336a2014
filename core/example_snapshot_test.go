package core_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"

	"github.com/stoa-ecs/stoa/core"
)

type Sled struct{ X, Speed float64 }

var (
	Sleds            = core.Define[Sled](core.Name("sled"))
	SledX, SledSpeed = core.FieldOf[float64](Sleds, "X"), core.FieldOf[float64](Sleds, "Speed")
	// Tailwind is how fast the sleds gain speed.
	Tailwind = core.DefineResource[float64](core.Name("wind"))
)

// sledWorld returns a world with one sled at rest, in no wind.
func sledWorld() (*core.World, core.Entity) {
	w, err := core.NewWorld(core.Options{})
	if err != nil {
		log.Fatal(err)
	}
	sleds := w.Query(core.Write(Sleds))
	slide := func(w *core.World, _ *core.Commands) error {
		wind, err := Tailwind.Get(w)
		if err != nil {
			return err
		}
		for s := range sleds.Spans() {
			x, speed := SledX.Mut(s), SledSpeed.Mut(s)
			for i := range x {
				speed[i] += *wind
				x[i] += speed[i]
			}
		}
		return nil
	}
	sled, err := w.Spawn(Sleds.Default())
	if err := errors.Join(err, Tailwind.Set(w, 0), w.AddSystem(core.FixedUpdate, core.System{Name: "slide", Run: slide})); err != nil {
		log.Fatal(err)
	}
	return w, sled
}

// A rollback loop: when an input arrives late, go back to its tick and play forward again.
func ExampleWorld_Restore() {
	w, sled := sledWorld()
	defer w.Close()

	var history [8]core.Checkpoint // of the latest ticks
	inputs := map[uint64]float64{}
	playTo := func(end uint64) error {
		for tick := w.FixedTime().Tick; tick < end; tick++ {
			if err := w.Checkpoint(&history[tick%8]); err != nil {
				return err
			}
			if err := errors.Join(Tailwind.Set(w, inputs[tick]), w.Step(1)); err != nil {
				return err
			}
		}
		return nil
	}

	if err := playTo(20); err != nil {
		log.Fatal(err)
	}
	fmt.Println(Sleds.Get(w, sled))

	inputs[15] = 2 // arrives five ticks late
	if err := w.Restore(&history[15%8]); err != nil {
		log.Fatal(err)
	}
	if err := playTo(20); err != nil {
		log.Fatal(err)
	}
	fmt.Println(Sleds.Get(w, sled))
	// Output:
	// {0 0} <nil>
	// {10 2} <nil>
}

// A parameter sweep: set the world up once, and start each run from that state.
func ExampleWorld_Checkpoint() {
	w, sled := sledWorld()
	defer w.Close()

	var start core.Checkpoint
	if err := w.Checkpoint(&start); err != nil {
		log.Fatal(err)
	}
	for _, wind := range []float64{0.5, 1, 2} {
		if err := errors.Join(w.Restore(&start), Tailwind.Set(w, wind), w.Step(100)); err != nil {
			log.Fatal(err)
		}
		x, err := SledX.Get(w, sled)
		fmt.Println(wind, x, err)
	}
	// Output:
	// 0.5 2525 <nil>
	// 1 5050 <nil>
	// 2 10100 <nil>
}

func ExampleWorld_Save() {
	w, sled := sledWorld()
	defer w.Close()
	resumed, _ := sledWorld()
	defer resumed.Close()
	if err := errors.Join(Tailwind.Set(w, 1), w.Step(3)); err != nil {
		log.Fatal(err)
	}

	var file bytes.Buffer
	if err := w.Save(&file); err != nil {
		log.Fatal(err)
	}
	if err := resumed.Load(&file); err != nil {
		log.Fatal(err)
	}
	fmt.Println(resumed.FixedTime().Tick)
	fmt.Println(Sleds.Get(resumed, sled))
	// Output:
	// 3
	// {6 3} <nil>
}

// Peers that run in lockstep compare hashes to find out that they have drifted apart.
func ExampleWorld_Hash() {
	here, sled := sledWorld()
	defer here.Close()
	there, _ := sledWorld()
	defer there.Close()
	inStep := func() (bool, error) {
		ours, ourErr := here.Hash()
		theirs, theirErr := there.Hash()
		return ours == theirs, errors.Join(ourErr, theirErr)
	}

	fmt.Println(inStep())
	if err := SledX.Set(here, sled, 1e-300); err != nil {
		log.Fatal(err)
	}
	fmt.Println(inStep())
	// Output:
	// true <nil>
	// false <nil>
}

func ExampleWorld_Reset() {
	w, sled := sledWorld()
	defer w.Close()
	if err := errors.Join(w.Step(10), w.Reset()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.Len(), w.FixedTime().Tick)
	again, err := w.Spawn(Sleds.Default())
	fmt.Println(again == sled, err)
	// Output:
	// 0 0
	// true <nil>
}

// A fixed system sees the same changes when its steps are played again.
func ExampleAdded_rollback() {
	w, _ := sledWorld()
	arrived := w.Query(core.Added(Sleds))
	greet := func(w *core.World, _ *core.Commands) error {
		fmt.Println("tick", w.FixedTime().Tick, arrived.AppendEntities(nil))
		return nil
	}
	check(w.AddSystem(core.FixedUpdate, core.System{Name: "greet", Run: greet}))
	check(w.Step(1))
	must(w.Spawn(Sleds.Default()))
	var c core.Checkpoint
	check(w.Checkpoint(&c))
	check(w.Step(1))
	check(w.Restore(&c))
	check(w.Step(1))
	// Output:
	// tick 1 [0v1]
	// tick 2 [1v1]
	// tick 2 [1v1]
}
