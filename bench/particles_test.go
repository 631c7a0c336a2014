package bench_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes/particles"
	"github.com/stoa-ecs/stoa/core"
)

// BenchmarkParticles is the motion of the particle scene, all in float32, without
// births and deaths. Stoa runs the compiled kernel, and "hand" the same pass with
// the kernel written by hand.
func BenchmarkParticles(b *testing.B) { particleStep.benchmark(b) }

var particleStep = workload{
	{"go", particlesPlain}, {"stoa", particlesStoa(1, particles.Step)}, {"parallel", particlesStoa(2, particles.Step)},
	{"hand", particlesStoa(1, stepByHand)}, {"kernel", particlesBare},
}

func stepByHand(s core.Span) {
	particles.StepByHand(particles.PosX.Mut(s), particles.PosY.Mut(s), particles.VelX.Mut(s), particles.VelY.Mut(s))
}

// scatter returns particles with places within ±100 and velocities within ±20.
func scatter(rows int) []particles.Particle {
	r := rand.New(rand.NewPCG(1, 2))
	within := func(limit float32) float32 { return (2*r.Float32() - 1) * limit }
	all := make([]particles.Particle, rows)
	for i := range all {
		all[i] = particles.Particle{X: within(100), Y: within(100), VX: within(20), VY: within(20)}
	}
	return all
}

// scatterInto fills four columns as scatter would.
func scatterInto(x, y, vx, vy []float32) {
	for i, p := range scatter(len(x)) {
		x[i], y[i], vx[i], vy[i] = p.X, p.Y, p.VX, p.VY
	}
}

// mustMove checks, when tb ends, that x has changed and is still a number.
func mustMove(tb testing.TB, x *float32) {
	start := *x
	finally(tb, "whether the last particle moved", func() (got, want bool) {
		return *x != start && !math.IsNaN(float64(*x)), true
	})
}

func particlesPlain(tb testing.TB, rows int) func() {
	all := scatter(rows)
	mustMove(tb, &all[rows-1].X)
	return func() { particles.StepPlain(all) }
}

func particlesStoa(workers int, step func(core.Span)) func(testing.TB, int) func() {
	return func(tb testing.TB, rows int) func() {
		w := newWorld(tb, workers)
		s, err := w.SpawnBatch(rows, particles.Pos.Default(), particles.Vel.Default())
		succeed(err)
		x := particles.PosX.Mut(s)
		scatterInto(x, particles.PosY.Mut(s), particles.VelX.Mut(s), particles.VelY.Mut(s))
		mustMove(tb, &x[rows-1]) // no row moves, so the view stays good
		q := w.Query(particles.StepAccess)
		return func() { succeed(q.Parallel(step)) }
	}
}

func particlesBare(tb testing.TB, rows int) func() {
	c := bareColumns[float32](rows)
	scatterInto(c[0], c[1], c[2], c[3])
	mustMove(tb, &c[0][rows-1])
	return func() { particles.StepByHand(c[0], c[1], c[2], c[3]) }
}
