package main

import (
	"fmt"
	"log"

	"github.com/stoa-ecs/stoa/core"
)

func Example() {
	main()
	// Output: {0.5 0} <nil>
}

func Example_bounce() {
	w, err := core.NewWorld(core.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Close()
	all, err := w.SpawnBatch(100, Pos.Of(Position{Y: -1}), Vel.Of(Velocity{Y: -4}))
	if err != nil {
		log.Fatal(err)
	}
	err = w.Query(BounceAccess).Parallel(func(s core.Span) { Bounce(s, 0) })
	fmt.Println(Pos.At(all, 0), Vel.At(all, 0), err)
	// Output: {0 0} {0 2} <nil>
}
