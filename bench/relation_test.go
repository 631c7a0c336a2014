package bench_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

type parentLink struct{ Parent core.Entity }

var (
	childOf  = core.DefineRelation[parentLink](core.Name("childOf"))
	partOf   = core.DefineRelation[parentLink](core.Name("partOf"), core.Cascade())
	parentOf = core.FieldOf[core.Entity](childOf, "Parent")
)

const families = 100_000 // parents, with two children each

func spawnOne(w *core.World, values ...core.Value) core.Entity {
	e, err := w.Spawn(values...)
	succeed(err)
	return e
}

// BenchmarkFamily builds, retargets and visits 100,000 parents with two children each. Times are per child.
func BenchmarkFamily(b *testing.B) {
	for _, work := range []implementation{{"build", buildFamilies}, {"retarget", retargetFamilies}, {"visit", visitFamilies}} {
		b.Run("work="+work.name+"/impl=stoa", func(b *testing.B) { measure(b, 2*families, work.setup(b, families)) })
	}
}

func spawnFamilies(w *core.World, parents, children []core.Entity) {
	for i := range parents {
		parents[i] = spawnOne(w, vel.Default())
		for k := range 2 {
			children[2*i+k] = spawnOne(w, pos.Of(spot), childOf.Of(parentLink{parents[i]}))
		}
	}
}

func familyWorld(tb testing.TB, n int) (w *core.World, parents, children []core.Entity) {
	w, parents, children = newWorld(tb, 1), make([]core.Entity, n), make([]core.Entity, 2*n)
	spawnFamilies(w, parents, children)
	finally(tb, "the last parent's count", func() (got, want int) { return childOf.Count(w, parents[n-1]), 2 })
	return w, parents, children
}

// buildFamilies starts from a new world each time.
func buildFamilies(tb testing.TB, n int) func() {
	parents, children, count := make([]core.Entity, n), make([]core.Entity, 2*n), 0
	finally(tb, "the number built", func() (got, want int) { return count, 3 * n })
	return func() {
		w, err := core.NewWorld(core.Options{Workers: 1})
		succeed(err)
		spawnFamilies(w, parents, children)
		count = w.Len()
		succeed(w.Close())
	}
}

func retargetFamilies(tb testing.TB, n int) func() {
	w, parents, children := familyWorld(tb, n)
	shift := 0
	return func() {
		shift++
		for i, child := range children {
			succeed(parentOf.Set(w, child, parents[(i/2+shift)%n]))
		}
	}
}

// visitFamilies makes one pass over all children, and looks at each one's position and parent.
func visitFamilies(tb testing.TB, n int) func() {
	w, _, _ := familyWorld(tb, n)
	q := w.Query(core.Read(pos, childOf))
	return summing(tb, float64(2*n)*spot.X, func() (sum float64) {
		for s := range q.Spans() {
			x := posX.Read(s)
			for i, parent := range parentOf.Read(s) {
				if parent != 0 {
					sum += x[i]
				}
			}
		}
		return sum
	})
}

// BenchmarkLink detaches, attaches and retargets ten holders of a target that has many. Times are per write.
func BenchmarkLink(b *testing.B) {
	for _, holders := range []int{10, 100_000, 1_000_000} {
		b.Run(fmt.Sprintf("holders=%d/impl=stoa", holders), func(b *testing.B) {
			w := newWorld(b, 1)
			first, second := spawnOne(w), spawnOne(w)
			spawnOne(w, childOf.Of(parentLink{second}))
			s, err := w.SpawnBatch(holders, childOf.Of(parentLink{first}))
			succeed(err)
			some := shuffled(slices.Clone(s.Entities()))[:10]
			finally(b, "the count", func() (got, want int) { return childOf.Count(w, first), holders })
			measure(b, 4*len(some), func() {
				for _, e := range some {
					for _, target := range [...]core.Entity{0, first, second, first} {
						succeed(parentOf.Set(w, e, target))
					}
				}
			})
		})
	}
}

// BenchmarkCascade builds a chain or a fan, and despawns its root.
func BenchmarkCascade(b *testing.B) {
	workload{{"deep", cascade(true)}, {"wide", cascade(false)}}.benchmark(b)
}

func cascade(deep bool) func(testing.TB, int) func() {
	return func(tb testing.TB, rows int) func() {
		w := newWorld(tb, 1)
		mustEndEmpty(tb, w.Len)
		return func() {
			root := spawnOne(w)
			for i, target := 1, root; i < rows; i++ {
				if e := spawnOne(w, partOf.Of(parentLink{target})); deep {
					target = e
				}
			}
			succeed(w.Despawn(root))
		}
	}
}
