package core_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/alloctest"
	"github.com/stoa-ecs/stoa/internal/table"
)

// tree is entities whose cNum is to be the number of their ancestors.
type tree struct {
	*rig
	nodes ents // a node's parent is always before it
	q     *core.Query
	count func(core.Span)
}

// newTree spreads n nodes over three tables, of which one lacks the relation.
func newTree(r *rig, n, grain int) *tree {
	t := &tree{rig: r, nodes: r.numbered(3)}
	t.nodes = append(t.nodes, r.numbered(n/2, rLikes.Default())...)
	t.nodes = append(t.nodes, r.numbered(n/2, rLikes.Default(), cPos.Default())...)
	rng := rand.New(rand.NewPCG(1, 1))
	rng.Shuffle(len(t.nodes)-3, func(i, j int) { t.nodes[3+i], t.nodes[3+j] = t.nodes[3+j], t.nodes[3+i] })
	t.reparent(rng, 2*n)
	t.q = r.w.Query(core.Write(cNum), core.Optional(rLikes), core.Grain(grain))
	t.count = func(s core.Span) {
		nums := fNum.Mut(s)
		clear(nums)
		for i, parent := range fLikes.Read(s) {
			if parent != 0 {
				nums[i] = must(fNum.Get(r.w, parent)) + 1
			}
		}
	}
	return t
}

func (t *tree) reparent(rng *rand.Rand, times int) {
	for range times {
		i := 3 + rng.IntN(len(t.nodes)-3)
		check(fLikes.Set(t.w, t.nodes[i], t.nodes[rng.IntN(i)]))
	}
}

// play reparents and descends a few times, checks every depth, and returns the hash.
func (t *tree) play() uint64 {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 4 {
		t.reparent(rng, len(t.nodes)/50)
		t.ok(rLikes.TopDown(t.q, t.count))
		for _, e := range t.nodes {
			want := 0
			for range rLikes.Ancestors(t.w, e) {
				want++
			}
			equal(t, must(fNum.Get(t.w, e)), want, e)
		}
	}
	return must(t.w.Hash())
}

func TestTopDownIsReproducible(t *testing.T) {
	var first uint64
	for _, workers := range []int{1, 2, 8} {
		tr := newTree(newRigWith(t, core.Options{Workers: workers}), 2000, 16)
		tr.play()
		var c core.Checkpoint
		var file bytes.Buffer
		tr.ok(errors.Join(tr.w.Checkpoint(&c), tr.w.Save(&file)))
		hash := tr.play()
		if workers == 1 {
			first = hash
		}
		equal(t, hash, first, workers, "workers")
		tr.ok(tr.w.Restore(&c))
		equal(t, tr.play(), first, "after Restore")
		tr.ok(tr.w.Load(&file))
		equal(t, tr.play(), first, "after Load")
	}
}

// One world keeps its depths from pass to pass, and the other is made to measure them each time. The query leaves a
// table out, whose entities are still ancestors.
func TestTopDownMendsDepthsAsItWouldMeasureThem(t *testing.T) {
	link := core.DefineRelation[struct{ To core.Entity }](core.Name("topdown.any"), core.AllowCycles(), core.AllowSelf())
	to := core.FieldOf[core.Entity](link, "To")
	play := func(afresh bool) (trace []uint64) {
		r, rng := newRig(t), rand.New(rand.NewPCG(3, 3))
		nodes := append(r.numbered(3), r.numbered(1500, link.Default())...)
		nodes = append(append(nodes, r.numbered(500, link.Default(), cPos.Default())...), r.numbered(500, link.Default(), cVel.Default())...)
		rng.Shuffle(len(nodes)-3, func(i, j int) { nodes[3+i], nodes[3+j] = nodes[3+j], nodes[3+i] })
		q := r.w.Query(core.With(cNum), core.Without(cVel))
		for step, times := 0, 2*len(nodes); step < 150; step, times = step+1, rng.IntN(12) {
			for range times {
				i := 3 + rng.IntN(len(nodes)-3)
				r.ok(to.Set(r.w, nodes[i], [...]core.Entity{nodes[rng.IntN(i)], 0, nodes[i]}[max(rng.IntN(20)-17, 0)]))
			}
			a, b := nodes[3+rng.IntN(20)], nodes[30+rng.IntN(20)]
			cycle := step%10 == 9
			if cycle {
				r.ok(errors.Join(to.Set(r.w, a, b), to.Set(r.w, b, a)))
			}
			if afresh {
				r.ok(r.w.Shrink())
			}
			var spans atomic.Uint64
			err := link.TopDown(q, func(s core.Span) { spans.Add(uint64(s.Entities()[0]) * uint64(s.Len())) })
			if err != nil {
				r.is(err, core.ErrCycle)
				spans.Store(1)
			}
			if cycle {
				r.ok(to.Set(r.w, a, 0))
			}
			trace = append(trace, spans.Load(), must(r.w.Hash()))
		}
		return trace
	}
	mended, measured := play(false), play(true)
	for i := range mended {
		equal(t, mended[i], measured[i], "step", i/2)
	}
}

func TestTopDownWhenWarm(t *testing.T) {
	tr := newTree(newRigWith(t, core.Options{Workers: 2}), 2000, 16)
	tr.play()
	epoch := tr.w.StructureEpoch()
	tr.ok(rLikes.TopDown(tr.q, tr.count))
	equal(t, tr.w.StructureEpoch(), epoch, "the epoch, when no link has changed")
	turn := 0
	step := func() {
		turn++
		check(fLikes.Set(tr.w, tr.nodes[1000], tr.nodes[turn%2*999]))
		check(rLikes.TopDown(tr.q, tr.count))
	}
	step()
	step()
	differ(t, tr.w.StructureEpoch(), epoch)
	if !table.Debug { // which moves a table to a new slab to end its views
		equal(t, alloctest.PerRun(4, step), 0.0)
	}
}

// The rows start in the opposite order to their depths, so that the first of them has to climb the whole chain.
func TestTopDownAlongADeepChain(t *testing.T) {
	r := newRig(t)
	chain := r.numbered(sized(200_000), rLikes.Default())
	for i, e := range chain[1:] {
		r.ok(fLikes.Set(r.w, chain[i], e))
	}
	next := len(chain) - 1
	r.ok(rLikes.TopDown(r.w.Query(core.Read(cNum)), func(s core.Span) {
		if s.Len() == 1 && fNum.Read(s)[0] == next {
			next--
		}
	}))
	equal(t, next, -1, "the first that came out of turn")
}

func TestTopDownRefuses(t *testing.T) {
	r := newRig(t)
	ring := core.DefineRelation[edgeTo](core.Name("topdown.ring"), core.AllowCycles(), core.AllowSelf())
	e := r.numbered(4, ring.Default())
	q, rows := r.w.Query(core.Write(cNum)), 0
	visit := func(s core.Span) { rows += s.Len() }
	for i, target := range []int{1, 2, 1, 3} {
		r.ok(r.w.Set(e[i], ring.Of(edgeTo{e[target]})))
	}
	r.refuses(core.ErrCycle, func() error { return ring.TopDown(q, visit) })
	r.refuses(core.ErrInvalid, func() error { return ring.TopDown(q, nil) })
	r.ok(r.w.Set(e[2], ring.Of(edgeTo{e[3]})))
	r.inPass(func() { r.is(ring.TopDown(q, visit), core.ErrLocked) })
	equal(t, rows, 0)
	r.ok(ring.TopDown(q, func(s core.Span) {
		if s.Entities()[0] == e[1] {
			r.is(fNum.Gather(r.w, ents{e[2], e[1]}, make([]int, 2)), core.ErrLocked)
			r.ok(fNum.Gather(r.w, ents{e[2], e[0]}, make([]int, 2)))
			s.Commands().Despawn(e[0])
		}
		visit(s)
	}))
	equal(t, rows, 4)
	equal(t, r.w.Alive(e[0]), false)
}

func TestTopDownAfterAFailedBlock(t *testing.T) {
	tr := newTree(newRigWith(t, core.Options{Workers: 1}), 200, 16)
	var c core.Checkpoint
	tr.ok(tr.w.Checkpoint(&c))
	tr.is(rLikes.TopDown(tr.q, func(core.Span) { panic("broken") }), core.ErrPoisoned, "broken")
	tr.ok(tr.w.Restore(&c))
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = rLikes.TopDown(tr.q, func(core.Span) { runtime.Goexit() })
	}()
	<-ended
	tr.is(tr.w.Err(), core.ErrPoisoned)
	tr.ok(tr.w.Restore(&c))
	tr.play()
}

// Scratch counts only past some MiB, so this takes a larger world than the model's. Each limit lets the pass get further.
func TestTopDownAtTheMemoryLimit(t *testing.T) {
	tr := newTree(newRig(t), 100_000, 1)
	var c core.Checkpoint
	tr.ok(tr.w.Checkpoint(&c))
	hash, refused := must(tr.w.Hash()), 0
	for limit := int64(4 << 20); limit < 64<<20; limit += 1 << 20 {
		w := must(core.NewWorld(core.Options{Workers: 1, MemoryLimit: limit}))
		if w.Restore(&c) != nil {
			continue
		}
		epoch := w.StructureEpoch()
		err := rLikes.TopDown(w.Query(core.Read(cNum), core.Grain(1)), func(core.Span) {})
		if err == nil {
			less(t, 1, refused)
			return
		}
		refused++
		tr.is(err, core.ErrMemoryLimit)
		equal(t, must(w.Hash()), hash, "with a limit of", limit)
		equal(t, w.StructureEpoch(), epoch, "with a limit of", limit)
		tr.ok(errors.Join(w.Check(), w.Close()))
	}
	t.Error("the pass never succeeds")
}

// There are more levels than the query has blocks of its own.
func TestTopDownSumsLandAtTheEnd(t *testing.T) {
	r := newRig(t)
	chain := r.numbered(5, rLikes.Default())
	for i, e := range chain[1:] {
		r.ok(fLikes.Set(r.w, e, chain[i]))
	}
	r.ok(rLikes.TopDown(r.w.Query(core.Read(cNum, rLikes)), func(s core.Span) {
		core.AddTo(s, fNum).Add(fLikes.Read(s)[0], 10*fNum.Read(s)[0])
	}))
	equal(t, r.runs(), [][]int{{10, 21, 32, 43, 4}})
}
