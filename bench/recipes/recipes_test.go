package recipes

import (
	"errors"
	"fmt"
	"log"
	"slices"

	"github.com/stoa-ecs/stoa/core"
)

func ExampleHistogram() {
	x := make([]float32, 100)
	Integrate(x, slices.Repeat([]float32{-1, 1, 3, 3.5, 9}, 20), 1)
	counts := make([]int, 3)
	Histogram(counts, x, 0, 2)
	fmt.Println(counts)
	// Output: [20 40 0]
}

func ExampleDiffuse() {
	const side = 40
	heat, next := make([]float32, side*side), make([]float32, side*side)
	heat[5*side+5] = 8
	Diffuse(next, heat, side, side, 0.125)
	fmt.Println(next[5*side+3:][:5], next[6*side+5])
	// Output: [0 1 4 1 0] 1
}

func ExampleDensity64() {
	x, y := []float64{0, 3}, []float64{0, 4}
	start, near := []int32{0, 20, 21}, append(slices.Repeat([]int32{1}, 20), 0)
	rho := make([]float64, 2)
	Density64(rho, x, y, start, near, 10)
	fmt.Println(rho)
	// Output: [10 0.5]
}

func ExampleBounce() {
	w, err := core.NewWorld(core.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Close()
	for _, x := range []float32{0.5, 2.5, 7} {
		if _, err := w.SpawnBatch(10_000, Pos.Of(Position{x, -1}), Vel.Of(Velocity{Y: -4}), Mat.Of(Material{0.5, 1})); err != nil {
			log.Fatal(err)
		}
	}
	grid := make([]float32, 4)

	bounced := w.Query(BounceAccess).Parallel(func(s core.Span) { Bounce(s, 0) })

	total, summed := core.Reduce(w.Query(EnergyAccess), 0, Energy, func(a, b float32) float32 { return a + b })
	culled := w.Query(EscapedAccess).Parallel(func(s core.Span) { s.Commands().DespawnWhere(Escaped(s, 4)) })
	deposited := core.Accumulate(w.Query(DepositAccess), grid, Deposit)

	fmt.Println(total, w.Len(), grid, errors.Join(bounced, summed, culled, deposited))
	// Output: 60000 20000 [10000 0 10000 0] <nil>
}

func ExampleDrift() {
	w, err := core.NewWorld(core.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer w.Close()
	asleep := core.Define[struct{}](core.Name("asleep"), core.Sparse())
	s, err := w.SpawnBatch(5, Pos.Default(), Vel.Of(Velocity{X: 2}))
	if err != nil {
		log.Fatal(err)
	}
	tagged := w.Add(s.Entities()[1], asleep.Default())

	awake := w.Query(DriftAccess, core.Without(asleep), core.Masked())
	drifted := awake.Parallel(func(s core.Span) { Drift(s, 0.5) })

	fmt.Println(core.FieldOf[float32](Pos, "X").Read(s), errors.Join(tagged, drifted))
	// Output: [1 0 1 1 1] <nil>
}
