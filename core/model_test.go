package core_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

var (
	modelSeedCount = flag.Int("model.seeds", 0, "seeds for each of the model, fault and mirror tests; 0 is a quick run")
	modelFirstSeed = flag.Uint64("model.first", 0, "the first of those seeds")
)

// modelSeeds runs a test for each seed, and stops at the first that fails.
func modelSeeds(t *testing.T, quick int, test func(t *testing.T, seed uint64)) {
	count := quick
	if *modelSeedCount > 0 {
		count = *modelSeedCount
	} else if testing.Short() {
		count = max(quick/8, 1)
	}
	for seed := *modelFirstSeed; seed < *modelFirstSeed+uint64(count); seed++ {
		if !t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { test(t, seed) }) {
			t.Fatalf("repeat it with -model.first %d -model.seeds 1", seed)
		}
	}
}

// TestModel plays each seed on both kinds of storage with different workers. Both runs must agree with the model
// after every call, and with each other in handles and row order.
func TestModel(t *testing.T) {
	modelSeeds(t, 20, func(t *testing.T, seed uint64) {
		modelPlayTwice(t, seed, func(m *modelRun) {
			m.batch = modelPick(m, []int{4, 4, 12, 150})
			m.play(150)
		})
	})
}

// TestModelOnLargeTables starts from a table with more rows than a default block, or than the 64 words of tags
// and marks that a filter takes at a time.
func TestModelOnLargeTables(t *testing.T) {
	modelSeeds(t, 1, func(t *testing.T, seed uint64) {
		modelPlayTwice(t, seed, func(m *modelRun) {
			m.crowd, m.batch = 10_000, 200
			m.spawnRows(4090+m.rng.IntN(200), []modelValue{{modelKeyDef, modelKey(1)}, {modelOddDef, modelOddDef.initial}})
			m.defs = append(m.defs, modelKeyDef, modelKeyDef, modelOddDef, modelFlag, modelDisabled)
			m.play(25)
		})
	})
}

// TestModelOfQueuedLinks crowds long buffers on a few entities, where whether a link closes a cycle depends on
// the removals and cascades that are queued before it.
func TestModelOfQueuedLinks(t *testing.T) {
	modelSeeds(t, 16, func(t *testing.T, seed uint64) {
		m := modelStart(t, seed, core.Options{Workers: 1})
		m.defs, m.calm = []*modelDef{modelChild, modelFollows, modelPick(m, modelRelations), modelPick(m, m.defs)}, true
		for range 60 {
			for len(m.entities) < 5 {
				m.spawnOne()
			}
			m.recordInto(m.buffers[0], 4+m.rng.IntN(14))
			m.play(m.rng.IntN(2))
			m.flushBuffer(m.buffers[0])
			m.despawnAll(m.seen.order[min(len(m.seen.order), 6):])
		}
		m.finish()
	})
}

// TestModelOfMarks has few components, so that the writes of nested and broken passes meet on the same rows.
func TestModelOfMarks(t *testing.T) {
	modelSeeds(t, 24, func(t *testing.T, seed uint64) {
		m := modelStart(t, seed, core.Options{Workers: 2})
		m.defs, m.calm = []*modelDef{modelKeyDef, modelKeyDef, modelLooseDef, modelPick(m, []*modelDef{modelFlag, modelDisabled, modelOddDef})}, true
		m.spawnRows([]int{2, 5, 5, 140}[seed%4], []modelValue{{modelKeyDef, modelKey(0)}, {modelLooseDef, modelLoose{}}})
		m.ops = modelWeigh([]modelOp{
			{10, (*modelRun).sequentialPass}, {2, (*modelRun).parallelPass}, {4, (*modelRun).pollQueries}, {4, (*modelRun).write},
			{2, (*modelRun).remove}, {1, (*modelRun).sort}, {1, (*modelRun).spawnOne}, {1, (*modelRun).despawnOne},
			{3, (*modelRun).step}, {1, (*modelRun).travel},
		})
		m.play(200)
		m.finish()
	})
}

func modelPlayTwice(t *testing.T, seed uint64, play func(*modelRun)) {
	var traces [2]uint64
	for i, opts := range []core.Options{{Workers: 1}, {Workers: []int{2, 8}[seed%2], Storage: core.SharedStorage}} {
		m := modelStart(t, seed, opts)
		play(m)
		m.finish()
		traces[i] = m.trace
	}
	equal(t, traces[1], traces[0], "handles and row order, on other storage and workers")
}
