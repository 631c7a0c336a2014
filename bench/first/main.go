package main

import (
	"fmt"
	"log"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels"
)

type Position struct{ X, Y float32 }
type Velocity struct{ X, Y float32 }

var (
	Pos, Vel   = core.Define[Position](), core.Define[Velocity]()
	PosX, VelX = core.FieldOf[float32](Pos, "X"), core.FieldOf[float32](Vel, "X")
)

func main() {
	w, err := core.NewWorld(core.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Close()
	all, err := w.SpawnBatch(1_000_000, Pos.Default(), Vel.Of(Velocity{X: 2}))
	if err != nil {
		log.Fatal(err)
	}
	err = w.Query(core.Write(Pos), core.Read(Vel)).Parallel(func(s core.Span) {
		kernels.AddScaled(PosX.Mut(s), VelX.Read(s), 0.25) // SIMD, on every core
	})
	fmt.Println(Pos.At(all, 0), err) // {0.5 0} <nil>
}
