package bench_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/bench/scenes/lj"
	"github.com/stoa-ecs/stoa/core"
)

// BenchmarkScaleFluid is 20 steps of the Lennard-Jones scenes once they have melted, with list building. Its
// B/entity is the heap that the world and its space hold.
func BenchmarkScaleFluid(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for _, scene := range []scenes.Scene{lj.Scene, lj.Scene32} {
		for _, atoms := range []int{32_000, 256_000, 2_048_000} {
			b.Run(fmt.Sprintf("scene=%s/rows=%d", scene.Name, atoms), func(b *testing.B) {
				if testing.Short() && atoms > 32_000 {
					b.Skip("it takes half a minute")
				}
				const steps = 20
				before := heap()
				w, err := core.NewWorld(core.Options{Workers: 1})
				succeed(err)
				defer w.Close()
				succeed(scene.Start(w, scenes.Setup{N: atoms, Seed: 1}))
				succeed(w.Step(steps))
				for b.Loop() {
					succeed(w.Step(steps))
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*steps*atoms), "ns/entity")
				b.ReportMetric((heap()-before)/float64(atoms), "B/entity")
			})
		}
	}
}
