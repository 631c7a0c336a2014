package bench_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// A workload is one job, done by several implementations. The baseline is first.
type workload []implementation

// An implementation's setup returns a pass over rows entities that can be repeated
// for ever. What it registers with tb.Cleanup checks that the passes did the job.
type implementation struct {
	name  string
	setup func(tb testing.TB, rows int) (pass func())
}

var worldSizes = []struct {
	name string
	rows int
}{{"1k", 1 << 10}, {"16k", 1 << 14}, {"1M", 1 << 20}}

func (w workload) benchmark(b *testing.B) {
	for _, size := range worldSizes {
		b.Run("rows="+size.name, func(b *testing.B) {
			for _, impl := range w {
				b.Run("impl="+impl.name, func(b *testing.B) { measure(b, size.rows, impl.setup(b, size.rows)) })
			}
		})
	}
}

// measure times a pass over so many entities.
func measure(b *testing.B, entities int, pass func()) {
	pass() // grows the storage and touches its pages
	for b.Loop() {
		pass()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(entities), "ns/entity")
}

var workloads = map[string]workload{
	"Move": move, "MoveTables": moveTables, "Particles": particleStep,
	"Spawn": spawn, "SpawnBatch": spawnBatch,
	"AddRemove": addRemove, "AddRemoveWide": addRemoveWide, "AddRemoveBatch": addRemoveBatch,
	"ReadField": readField, "ReadComponent": readComponent,
	"UpdateField": updateField, "UpdateComponent": updateComponent, "Damage": damage, "Deposit": deposit(256), "DepositLarge": deposit(1 << 20),
	"CommandSpawn": commandSpawn, "CommandAddRemove": commandAddRemove, "CommandSet": commandSet, "CommandMixed": commandMixed,
	"Masked": masked, "KernelTracked": kernelTracked, "TwoThreads": twoThreads,
	"MoveTracked": moveTracked, "SpawnJournal": spawnJournal,
}

// TestWorkloads runs each implementation's own checks, at a size that a parallel
// pass shares among its workers.
func TestWorkloads(t *testing.T) {
	for name, w := range workloads {
		for _, impl := range w {
			t.Run(name+"/"+impl.name, func(t *testing.T) {
				pass := impl.setup(t, 1<<14)
				pass()
				if allocs := testing.AllocsPerRun(20, pass); allocs != 0 {
					t.Errorf("a warm pass makes %v allocations, want none", allocs)
				}
			})
		}
	}
}

// Components are two float64, unless a workload says otherwise.
type (
	position struct{ X, Y float64 }
	velocity struct{ X, Y float64 }
	// filler is a different type for each T.
	filler[T any] struct{ X, Y float64 }
)

var (
	pos, vel   = core.Define[position](), core.Define[velocity]()
	posX, posY = core.FieldOf[float64](pos, "X"), core.FieldOf[float64](pos, "Y")
	velX, velY = core.FieldOf[float64](vel, "X"), core.FieldOf[float64](vel, "Y")

	// fillers are components that no workload reads.
	fillers = []core.Value{
		newFiller[[0]int](), newFiller[[1]int](), newFiller[[2]int](), newFiller[[3]int](), newFiller[[4]int](),
		newFiller[[5]int](), newFiller[[6]int](), newFiller[[7]int](), newFiller[[8]int](), newFiller[[9]int](),
	}
)

func newFiller[T any]() core.Value { return core.Define[filler[T]]().Default() }

// newWorld returns a world that is checked and closed when tb ends.
func newWorld(tb testing.TB, workers int) *core.World {
	w, err := core.NewWorld(core.Options{Workers: workers})
	succeed(err)
	tb.Cleanup(func() {
		succeed(w.Check())
		succeed(w.Close())
	})
	return w
}

// succeed panics on an error. Unlike tb.Fatal, it is cheap enough for a timed loop.
func succeed(err error) {
	if err != nil {
		panic(err)
	}
}

// finally checks a value when tb ends.
func finally[T comparable](tb testing.TB, what string, gotAndWant func() (got, want T)) {
	tb.Cleanup(func() {
		if got, want := gotAndWant(); got != want {
			tb.Errorf("%s is %v, want %v", what, got, want)
		}
	})
}
