package cluster_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/stoa-ecs/stoa/bench/crowd"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/cluster"
	"github.com/stoa-ecs/stoa/core/space"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

// outbreak stands for a whole simulation.
func outbreak(chance float64) (cases int, err error) { return int(1000 * chance), nil }

func ExampleSweep() {
	dir := must(os.MkdirTemp("", "sweep"))
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "cases")

	err := cluster.Run(func(c *cluster.Cluster) error {
		chances := []float64{0.1, 0.2, 0.4}
		cases, err := cluster.Sweep(c, chances, cluster.SweepOptions{File: file}, func(_ int, chance float64) (int, error) {
			return outbreak(chance)
		})
		if c.Rank() == 0 {
			fmt.Println(cases, err)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [100 200 400] <nil>
}

var (
	posX, posY = core.FieldOf[float64](crowd.Pos, "X"), core.FieldOf[float64](crowd.Pos, "Y")
	state      string // a directory that all ranks can reach
)

// walk stands for the systems that move people.
func walk(w *core.World, step uint32) error {
	return w.Query(core.Write(crowd.Pos), core.Read(crowd.People)).Parallel(func(s core.Span) {
		x := posX.Mut(s)
		for i, id := range idOf.Read(s) {
			x[i] += kmath.Uniform64(2, step, id, 0) - 0.5
		}
	})
}

func epidemic(c *cluster.Cluster) error {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	if !must(c.Resume(w, state)) {
		lo, hi := c.Share(2000)
		for id := uint32(lo); id < uint32(hi); id++ {
			at := crowd.Position{X: 50 * kmath.Uniform64(1, 0, id, 0), Y: 50 * kmath.Uniform64(1, 0, id, 1)}
			must(w.Spawn(crowd.Pos.Of(at), crowd.People.Of(crowd.Person{ID: id, Sick: id < 10})))
		}
	}
	split := must(cluster.NewSplit(c, w, idOf, space.Options[float64]{
		Radius: 1, Axes: []space.Axis[float64]{{Field: posX, Period: 50}, {Field: posY, Period: 50}},
	}))
	town := must(space.New(w.Query(), split.Options()))
	check(w.AddSystem(core.FixedUpdate, core.System{Name: "day", Run: func(w *core.World, _ *core.Commands) error {
		day := uint32(w.FixedTime().Tick)
		check(walk(w, day))
		check(split.Migrate())
		cases, err := crowd.Infect(town, day, 0.3) // of the whole world
		if c.Rank() == 0 && day%10 == 0 {
			fmt.Println(day, cases)
		}
		return err
	}}))
	for w.FixedTime().Tick < 30 {
		check(w.Step(10))
		check(c.Checkpoint(w, state))
	}
	return nil
}

func ExampleSplit() {
	state = must(os.MkdirTemp("", "state"))
	defer os.RemoveAll(state)
	check(cluster.Run(epidemic))
	// Output:
	// 10 12
	// 20 12
	// 30 25
}
