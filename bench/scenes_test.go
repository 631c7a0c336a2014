package bench_test

import (
	"bytes"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/bench/scenes/battle"
	"github.com/stoa-ecs/stoa/bench/scenes/boids"
	"github.com/stoa-ecs/stoa/bench/scenes/ecosystem"
	"github.com/stoa-ecs/stoa/bench/scenes/lj"
	"github.com/stoa-ecs/stoa/bench/scenes/nbody"
	"github.com/stoa-ecs/stoa/bench/scenes/particles"
	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
)

var allScenes = []scenes.Scene{particles.Scene, nbody.Scene, boids.Scene, ecosystem.Scene, battle.Scene, lj.Scene, lj.Scene32}

// BenchmarkScene is each example simulation at its default size, or with -short a twentieth of it. Its ns/entity
// is for one step. The work in a step changes as a scene develops, so every
// implementation repeats the same few steps, from the middle of a run.
func BenchmarkScene(b *testing.B) {
	for _, scene := range allScenes {
		b.Run("scene="+scene.Name, func(b *testing.B) {
			setup := scenes.Setup{N: scene.Size, Seed: 1}
			if testing.Short() {
				setup.N /= 20
			}
			var snapshot bytes.Buffer
			w := scenetest.Start(b, scene, setup, core.Options{})
			succeed(w.Step(scene.Steps / 2))
			succeed(w.Save(&snapshot))

			run := func(workers int, stepper func(*core.World, scenes.Setup) func() int) func(*testing.B) {
				return func(b *testing.B) {
					w := newWorld(b, workers)
					succeed(scene.AddSystems(w, setup))
					entities := 0
					for b.Loop() {
						b.StopTimer()
						succeed(w.Load(bytes.NewReader(snapshot.Bytes())))
						step := stepper(w, setup)
						step() // grows the storage and touches its pages
						b.StartTimer()
						for range max(scene.Steps/60, 1) {
							entities += step()
						}
					}
					b.ReportMetric(float64(b.Elapsed())/float64(entities), "ns/entity")
				}
			}
			b.Run("impl=go", run(1, scene.Baseline))
			b.Run("impl=stoa", run(1, stepSystems))
			b.Run("impl=parallel", run(2, stepSystems))
		})
	}
}

func stepSystems(w *core.World, _ scenes.Setup) func() int {
	return func() int {
		entities := w.Len()
		succeed(w.Step(1))
		return entities
	}
}

// The steps before the count let the ecosystem's first boom grow its storage.
func TestAWarmStepAllocatesNothing(t *testing.T) {
	if stoadebug {
		t.Skip("a stoadebug build moves a table to a new slab to end its views")
	}
	for _, scene := range allScenes {
		w := scenetest.Start(t, scene, scenes.Setup{N: scene.Size / 200, Seed: 1}, core.Options{Workers: 2})
		succeed(w.Step(100))
		if allocs := testing.AllocsPerRun(20, func() { succeed(w.Step(1)) }); allocs != 0 {
			t.Errorf("%s: a step makes %v allocations, want none", scene.Name, allocs)
		}
	}
}

func TestParticleSceneHasOneHashEverywhere(t *testing.T) {
	const steps = 10
	start := func(t *testing.T, opts core.Options) *core.World {
		return scenetest.Start(t, particles.Scene, scenes.Setup{N: 20_003, Seed: 1}, opts)
	}
	want := scenetest.HashAfter(t, start(t, core.Options{Workers: 1}), steps) // inline: no other thread exists
	own := venue{name: "own executor", executor: func(testing.TB) core.Executor { return backwards{} }}
	for _, v := range []venue{onLocalThreads, onSharedThreads, onProcesses, own} {
		t.Run(v.name, func(t *testing.T) {
			w := start(t, core.Options{Workers: 2, Storage: v.storage})
			if v.executor != nil {
				x := &counting{Executor: v.executor(t)}
				succeed(w.SetExecutor(x))
				finally(t, "the number of jobs", func() (got, want int) { return x.jobs, steps })
			}
			if got := scenetest.HashAfter(t, w, steps); got != want {
				t.Errorf("hash %#x, want %#x", got, want)
			}
		})
	}
}

// counting counts the jobs that an executor has finished.
type counting struct {
	core.Executor
	jobs int
}

func (c *counting) Execute(job *core.Job) (err error) {
	if err = c.Executor.Execute(job); err == nil {
		c.jobs++
	}
	return err
}

// stoadebug says whether the build has that tag.
var stoadebug bool
