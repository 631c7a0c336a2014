package bench_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only unlinks what pools and cleanups hold
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// BenchmarkScaleRows runs the main workloads at 1M and 10M entities.
func BenchmarkScaleRows(b *testing.B) {
	for _, work := range []implementation{
		{"move", moveStoa(1, 1)}, {"spawn", spawnStoa}, {"spawnBatch", spawnBatchStoa}, {"addRemove", addRemoveStoa(nil)}, {"read", readFieldStoa},
	} {
		for _, millions := range []int{1, 10} {
			b.Run(fmt.Sprintf("work=%s/rows=%dM/impl=stoa", work.name, millions), func(b *testing.B) {
				if millions > 1 && testing.Short() {
					b.Skip("it takes some 2 GB")
				}
				measure(b, millions<<20, work.setup(b, millions<<20))
			})
		}
	}
}

// kinds is 1,000 component types.
var kinds = sync.OnceValue(func() (values []core.Value) {
	for i := range 1000 {
		values = append(values, core.Define[struct{ V float32 }](core.Name(fmt.Sprint("kind", i))).Default())
	}
	return values
})

// BenchmarkScaleTables spreads 100 entities to a table over many tables, made of 1,000 component types.
func BenchmarkScaleTables(b *testing.B) {
	const perTable = 100
	for _, tables := range []int{100, 1000, 10_000} {
		w := newWorld(b, 1)
		for t := range tables {
			_, err := w.SpawnBatch(perTable, pos.Default(), vel.Of(cruise), kinds()[t%1000], kinds()[(t%1000+1+t/1000)%1000])
			succeed(err)
		}
		if got := len(w.Inspect().Tables); got != tables {
			b.Fatalf("there are %d tables, want %d", got, tables)
		}
		q := w.Query(core.Write(pos), core.Read(vel))
		all := q.AppendEntities(nil)
		b.Run(fmt.Sprintf("work=move/tables=%d/impl=stoa", tables), func(b *testing.B) { measure(b, len(all), func() { moveQuery(q) }) })
		b.Run(fmt.Sprintf("work=removeAdd/tables=%d/impl=stoa", tables), func(b *testing.B) {
			measure(b, len(all), func() {
				for _, e := range all {
					succeed(w.Remove(e, vel))
					succeed(w.Add(e, vel.Of(cruise)))
				}
			})
		})
	}
}

// overhead spawns entities, and returns the bytes of heap for each beyond the capacity of the component columns.
func overhead(rows, batch int) float64 {
	before := liveHeap()
	w, err := core.NewWorld(core.Options{})
	succeed(err)
	defer w.Close()
	for range rows / batch {
		_, err := w.SpawnBatch(batch, pos.Default(), vel.Default())
		succeed(err)
	}
	const rowBytes = 32
	return float64(liveHeap()-before-int64(w.Inspect().Tables[0].Capacity)*rowBytes) / float64(w.Len())
}

// BenchmarkMemory reports what an entity costs on top of its columns: its handle, its record and all slack.
func BenchmarkMemory(b *testing.B) {
	for _, batch := range []int{10_000_000, 1000} {
		b.Run(fmt.Sprint("rows=10M/batch=", batch), func(b *testing.B) {
			var bytes float64
			for b.Loop() {
				bytes = overhead(10_000_000, batch)
			}
			b.ReportMetric(bytes, "B/entity")
		})
	}
}

type pedigree struct {
	Name  string
	Marks []int32
}

var pedigrees = core.Define[pedigree]()

// TestSoakKeepsMemoryLevel churns a world through systems, commands, links, strings, slices and observers.
func TestSoakKeepsMemoryLevel(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2)) // each thread that a collection starts takes some 5 KB of heap
	frames := 100_000
	if testing.Short() {
		frames = 5_000
	}
	w, random := newWorld(t, 2), rand.New(rand.NewPCG(3, 4))
	herd, marks := make([]core.Entity, 1000), make([]int32, 40)
	w.Journal()
	changed := w.Query(core.Changed(pos), core.Write(pos), core.Read(vel))
	succeed(w.AddSystem(core.FixedUpdate, core.System{Name: "churn", Run: func(w *core.World, cmd *core.Commands) error {
		for range 4 {
			e, other := &herd[random.IntN(len(herd))], herd[random.IntN(len(herd))]
			if !w.Alive(other) {
				other = 0
			}
			cmd.Put(other, vel.Of(cruise))
			cmd.Despawn(*e)
			*e = cmd.Spawn(pos.Default(), childOf.Of(parentLink{other}), pedigrees.Of(pedigree{"ewe", marks[:random.IntN(len(marks))]}))
		}
		return changed.Parallel(moveSpan)
	}}))
	succeed(w.Step(frames / 2))
	heap, charged := liveHeap(), w.Inspect().Bytes
	succeed(w.Step(frames / 2))
	// A leak of 8 bytes for each birth would be past the slack.
	slack := int64(frames/2*4*8) - 1
	if grown := liveHeap() - heap; grown > slack || w.Inspect().Bytes-charged > min(slack, 64<<10) {
		t.Errorf("in %d frames the heap grew by %d bytes, and the world from %d to %d", frames/2, grown, charged, w.Inspect().Bytes)
	}
}
