// Command fluid is the first program of docs/neighbours.md: soft discs that push each other apart in a periodic box.
package main

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

import (
	"fmt"
	"log"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

type Position struct{ X, Y float32 }
type Velocity struct{ X, Y float32 }

var Pos, Vel = core.Define[Position](), core.Define[Velocity]()

//stoa:pair Repel v=Vel
func repel(v *Velocity, d space.Vec2[float32], dt float32) (energy float32) {
	overlap := 1 - d.Len2()
	v.X -= 4 * overlap * d.X * dt
	v.Y -= 4 * overlap * d.Y * dt
	return overlap * overlap / 2
}

//stoa:kernel Drift p=Pos v=Vel
func drift(p *Position, v *Velocity, dt float32) {
	v.X, v.Y = v.X*(1-dt), v.Y*(1-dt)
	p.X, p.Y = p.X+v.X*dt, p.Y+v.Y*dt
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	w, err := core.NewWorld(core.Options{})
	check(err)
	defer w.Close()

	const size, dt = 30, 0.05
	for i := range uint32(1000) {
		at := Position{size * kmath.Uniform(1, 0, i, 0), size * kmath.Uniform(1, 0, i, 1)}
		_, err := w.Spawn(Pos.Of(at), Vel.Default())
		check(err)
	}
	discs := w.Query(DriftAccess)
	box, err := space.New(discs, space.Options[float32]{
		Radius: 1,
		Axes: []space.Axis[float32]{
			{Field: core.FieldOf[float32](Pos, "X"), Period: size},
			{Field: core.FieldOf[float32](Pos, "Y"), Period: size},
		},
	})
	check(err)
	for step := range 101 {
		energy, err := Repel(box, dt)
		check(err)
		check(discs.Parallel(func(s core.Span) { Drift(s, dt) }))
		if step%50 == 0 {
			fmt.Println(step, energy)
		}
	}
}
