package bench_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// BenchmarkTopDown gives 1% of a forest other parents, and then adds each node's offset to its parent's position.
func BenchmarkTopDown(b *testing.B) { topDown.benchmark(b) }

var topDown = workload{{"go", topDownPlain}, {"stoa", topDownStoa}}

// A forest has a root for each 32 nodes. Nodes are numbered so that every parent comes before its children.
type forest struct {
	parents []int // -1 for a root
	rng     *rand.Rand
}

func newForest(nodes int) *forest {
	f := &forest{make([]int, nodes), rand.New(rand.NewPCG(1, 2))}
	for i := range f.parents {
		if f.parents[i] = i / 2; i < nodes/32 {
			f.parents[i] = -1
		}
	}
	return f
}

// reparent moves a node that is no root.
func (f *forest) reparent() (node int) {
	roots := len(f.parents) / 32
	node = roots + f.rng.IntN(len(f.parents)-roots)
	f.parents[node] = f.rng.IntN(node/2 + 1)
	return node
}

// place returns the position that a node should have, if each is offset by cruise.
func (f *forest) place(node int) (p position) {
	for ; node >= 0; node = f.parents[node] {
		p = position{p.X + cruise.X, p.Y + cruise.Y}
	}
	return p
}

// topDownPlain counts on the numbering, and so needs no depths.
func topDownPlain(tb testing.TB, rows int) func() {
	f, places, offsets := newForest(rows), make([]position, rows), make([]velocity, rows)
	for i := range offsets {
		offsets[i] = cruise
	}
	finally(tb, "the last position", func() (got, want position) { return places[rows-1], f.place(rows - 1) })
	return func() {
		for range rows / 100 {
			f.reparent()
		}
		for i, parent := range f.parents {
			var origin position
			if parent >= 0 {
				origin = places[parent]
			}
			places[i] = position{origin.X + offsets[i].X, origin.Y + offsets[i].Y}
		}
	}
}

func topDownStoa(tb testing.TB, rows int) func() {
	w, f, nodes := newWorld(tb, 1), newForest(rows), make([]core.Entity, rows)
	for i, parent := range f.parents {
		var link parentLink
		if parent >= 0 {
			link.Parent = nodes[parent]
		}
		nodes[i] = spawnOne(w, pos.Default(), vel.Of(cruise), childOf.Of(link))
	}
	q, above := w.Query(core.Write(pos), core.Read(vel, childOf)), pos.In(w)
	finally(tb, "the last position", func() (got, want position) {
		got, _ = above.Get(nodes[rows-1])
		return got, f.place(rows - 1)
	})
	place := func(s core.Span) {
		x, y, dx, dy := posX.Mut(s), posY.Mut(s), velX.Read(s), velY.Read(s)
		for i, parent := range parentOf.Read(s) {
			origin, _ := above.Get(parent)
			x[i], y[i] = origin.X+dx[i], origin.Y+dy[i]
		}
	}
	return func() {
		for range rows / 100 {
			node := f.reparent()
			succeed(parentOf.Set(w, nodes[node], nodes[f.parents[node]]))
		}
		succeed(childOf.TopDown(q, place))
	}
}

// BenchmarkRestoreFamilies restores 50,000 parents and their children. Its baseline copies as many bytes as their
// columns, handles and records take, and so leaves out the index of the relation.
func BenchmarkRestoreFamilies(b *testing.B) {
	const parents = 50_000
	for _, children := range []int{1, 4} {
		for _, impl := range restoreFamilies(children) {
			b.Run(fmt.Sprintf("children=%d/impl=%s", children, impl.name), func(b *testing.B) {
				measure(b, parents*(1+children), impl.setup(b, parents))
			})
		}
	}
}

func restoreFamilies(children int) workload {
	plain := func(tb testing.TB, parents int) func() {
		const entityBytes, linkBytes = 16 + 8 + 12, 8
		from := bytes.Repeat([]byte{1}, parents*(entityBytes+children*(entityBytes+linkBytes)))
		to := make([]byte, len(from))
		finally(tb, "the last byte", func() (got, want byte) { return to[len(to)-1], 1 })
		return func() { copy(to, from) }
	}
	stoa := func(tb testing.TB, parents int) func() {
		w, c := newWorld(tb, 1), new(core.Checkpoint)
		for range parents {
			_, err := w.SpawnBatch(children, pos.Of(spot), childOf.Of(parentLink{spawnOne(w, pos.Of(spot))}))
			succeed(err)
		}
		mustEndAs(tb, w, func() {})
		succeed(w.Checkpoint(c))
		succeed(w.Reset())
		return func() { succeed(w.Restore(c)) }
	}
	return workload{{"go", plain}, {"stoa", stoa}}
}

// TestHierarchyWorkloads runs each implementation's own checks.
func TestHierarchyWorkloads(t *testing.T) {
	for _, w := range []workload{topDown, restoreFamilies(1), restoreFamilies(4)} {
		for _, impl := range w {
			pass := impl.setup(t, 1<<12)
			pass()
			pass()
		}
	}
}
