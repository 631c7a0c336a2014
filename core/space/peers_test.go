package space_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space"
	"github.com/stoa-ecs/stoa/core/space/pairrt"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

// A peer is a goroutine with a channel from each other one.
type peer struct {
	rank     int
	mail     [][]chan any // by sender and receiver
	received int          // bytes
	middle   float64      // of its box on the first axis, or 0 if it has none
	cause    error        // of Abort
}

func newPeers(n int) (all []*peer) {
	mail := make([][]chan any, n)
	for from := range mail {
		for range n {
			mail[from] = append(mail[from], make(chan any, 4))
		}
		all = append(all, &peer{rank: from, mail: mail})
	}
	return all
}

func (p *peer) Rank() int            { return p.rank }
func (p *peer) Size() int            { return len(p.mail) }
func (p *peer) Begin(string, uint64) {}
func (p *peer) Lasting()             {}

func (p *peer) Middle(axis int) (float64, bool) { return p.middle, axis == 0 && p.middle != 0 }

// Abort ends this peer, and each other one when it next waits for this.
func (p *peer) Abort(err error) {
	p.cause = err
	for _, to := range p.mail[p.rank] {
		close(to)
	}
	runtime.Goexit()
}

func (p *peer) next(from int) any {
	message, open := <-p.mail[from][p.rank]
	if !open {
		p.Abort(fmt.Errorf("rank %d has ended", from))
	}
	return message
}

// onPeers runs a function for each peer at once. It returns the errors that they ended with.
func onPeers(peers []*peer, run func(p *peer)) (err error) {
	var ranks sync.WaitGroup
	for _, p := range peers {
		ranks.Go(func() { run(p) })
	}
	ranks.Wait()
	for _, p := range peers {
		err = errors.Join(err, p.cause)
	}
	return err
}

func combine[T any](p *peer, values []T, with func(a, b T) T) {
	mine := append([]T(nil), values...)
	for _, to := range p.mail[p.rank] {
		to <- mine
	}
	for from := range p.mail {
		for i, v := range p.next(from).([]T) {
			if from != p.rank {
				values[i] = with(values[i], v)
			}
		}
	}
}

func (p *peer) Max(values []float64) {
	combine(p, values, func(a, b float64) float64 { return max(a, b) })
}

func (p *peer) Sum(values []int64) { combine(p, values, func(a, b int64) int64 { return a + b }) }

func (p *peer) Exchange(send, receive [][]byte) {
	for to, message := range send {
		p.mail[p.rank][to] <- string(message)
	}
	for from, room := range receive {
		message := p.next(from).(string)
		if len(message) != len(room) {
			panic(fmt.Sprintf("rank %d expects %d bytes from rank %d, which sends %d", p.rank, len(room), from, len(message)))
		}
		p.received += copy(room, message)
	}
}

// testSplit deals the entities out in slabs, with some strays, and compares each step with brute force over all of them.
func testSplit[F space.Float](t *testing.T, r *rand.Rand) {
	entities, twoSided, windy := r.IntN(300), r.IntN(3) == 0, r.IntN(2) == 0
	s, peers, def := newScatter[F](r, entities), newPeers(1+r.IntN(5)), placeOf[F]()
	var own, others []*core.Query
	var spaces []*space.Space[F]
	for _, p := range peers {
		p.middle = float64(s.width) * r.Float64() * float64(r.IntN(2))
		w := newWorld(t, core.Options{Workers: 1})
		q, opts := w.Query(), space.Options[F]{Axes: axesOf(s.periods...), Radius: s.radius, Key: space.ByID(serialOf), Peers: p}
		if others = append(others, q); twoSided {
			q, opts.Neighbours = w.Query(core.With(wolf)), q
		}
		own, spaces = append(own, q), append(spaces, must(space.New(q, opts)))
	}
	spawned := 0
	spawn := func() {
		at, rank := s.position(), r.IntN(len(peers))
		if slab := at.X / s.width * F(len(peers)); slab >= 0 && slab < F(len(peers)) && r.IntN(200) > 0 {
			rank = int(slab)
		}
		spawned++
		must(own[rank].World().Spawn(def.Of(at), serials.Of(serial(spawned)), traces.Of(trace(r.Uint64())), []*core.Component[struct{}]{wolf, sheep}[r.IntN(2)].Default()))
	}
	for range entities {
		spawn()
	}
	gather := func(queries []*core.Query) (all []body[F]) {
		byID := make([]body[F], spawned+1)
		for _, q := range queries {
			for _, b := range bodiesOf[F](q, true) {
				byID[b.id] = b
			}
		}
		for _, b := range byID {
			if b.id != 0 {
				all = append(all, b)
			}
		}
		return all
	}
	kernel := tracer[F]()
	for step := range 12 {
		want, pairs, squares := s.bruteForce(gather(own), gather(others))
		check(onPeers(peers, func(p *peer) {
			sums := must(space.ForKernel(spaces[p.rank], kernel, struct{}{}))
			if got := sums[1].Float.Float64(); sums[0].Integer != int64(pairs) || got != exactSum(squares) {
				t.Errorf("step %d, rank %d: %d pairs with the sum %v, want %d with %v", step, p.rank, sums[0].Integer, got, pairs, exactSum(squares))
			}
		}))
		for i, got := range gather(own) {
			if got.trace != want[i] {
				t.Fatalf("step %d on %d ranks in %+v: got %+v, want the trace %d", step, len(peers), s.geometry, got, want[i])
			}
		}
		if windy {
			for _, q := range others {
				s.blow(q)
			}
		} else if r.IntN(6) == 0 {
			spawn()
		}
		q := others[r.IntN(len(peers))] // only one rank sees a move
		for _, b := range bodiesOf[F](q, true) {
			check(q.World().Set(b.entity, def.Of(s.nudge(b.at, 0.03))))
		}
	}
}

func TestSplitWorldEqualsBruteForce(t *testing.T) {
	trials := uint64(80)
	if testing.Short() {
		trials = 8
	}
	for seed := range trials {
		test := []func(*testing.T, *rand.Rand){testSplit[float32], testSplit[float64]}[seed%2]
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 7))) })
	}
}

// Each of two ranks has half of a ring, across a seam. It needs only the other's two ends.
func TestOnlyTheBorderIsCopied(t *testing.T) {
	const length = 1000
	check(onPeers(newPeers(2), func(p *peer) {
		w := newWorld(t, core.Options{Workers: 1})
		for i := range length / 2 {
			id := p.rank*length/2 + i
			must(w.Spawn(place64.Of(place[float64]{X: float64(id - 2)}), serials.Of(serial(id)), traces.Default()))
		}
		opts := space.Options[float64]{Axes: axesOf[float64](length, 0), Radius: 1.5, Key: space.ByID(serialOf), Peers: p}
		s, kernel := must(space.New(w.Query(), opts)), tracer[float64]()
		must(space.ForKernel(s, kernel, struct{}{}))
		p.received = 0
		must(space.ForKernel(s, kernel, struct{}{}))
		if want := 2 * (2*8 + 8); p.received != want {
			t.Errorf("rank %d received %d bytes, want %d: two coordinates and a trace of two entities", p.rank, p.received, want)
		}
	}))
}

// A mutePeer is rank 0 of two. The other has its entities at the origin, and sends no copies.
type mutePeer struct{ *peer }

func (mutePeer) Size() int              { return 2 }
func (mutePeer) Sum([]int64)            {}
func (mutePeer) Exchange(_, _ [][]byte) {}

func (mutePeer) Max(values []float64) {
	for i, x := range values {
		if math.IsInf(x, -1) {
			values[i] = 0
		}
	}
}

// The two regions overlap, so the peers announce copies at each rebuild, but no entity is near enough to be one.
func TestARebuildWithNoCopiesAllocatesNothing(t *testing.T) {
	w := newWorld(t, core.Options{Workers: 1})
	for id, x := range []float64{-10, 10} {
		must(w.Spawn(place64.Of(place[float64]{X: x}), serials.Of(serial(id)), traces.Default()))
	}
	opts := space.Options[float64]{Axes: axesOf[float64](0, 0), Radius: 1, Key: space.ByID(serialOf), Peers: mutePeer{new(peer)}}
	s, kernel, first := must(space.New(w.Query(), opts)), tracer[float64](), w.Query().AppendEntities(nil)[0]
	x := -10.0
	rebuild := func() {
		x--
		check(w.Set(first, place64.Of(place[float64]{X: x})))
		must(space.ForKernel(s, kernel, struct{}{}))
	}
	rebuild()
	if got := alloctest.PerRun(10, rebuild); got != 0 {
		t.Errorf("got %v allocations, want 0", got)
	}
}

// blockPoints returns how many neighbours the blocks load, when each of two peers has half of a lattice from a column on.
func blockPoints(t *testing.T, firstColumn int) int64 {
	const side = 128
	var total atomic.Int64
	count := &pairrt.Kernel[float64, struct{}]{
		Layout: pairrt.Layout{Name: "count", Axes: 3},
		Run:    func(b *pairrt.Block[float64], _ *struct{}) { total.Add(int64(len(b.Points))) },
	}
	check(onPeers(newPeers(2), func(p *peer) {
		w := newWorld(t, core.Options{Workers: 1})
		for id := p.rank * side * side / 2; id < (p.rank+1)*side*side/2; id++ {
			must(w.Spawn(place64.Of(place[float64]{X: float64(firstColumn + id/side), Y: float64(id % side)}), serials.Of(serial(id))))
		}
		s := must(space.New(w.Query(), space.Options[float64]{Axes: axesOf[float64](side, 0), Radius: 4, Key: space.ByID(serialOf), Peers: p}))
		must(space.ForKernel(s, count, struct{}{}))
	}))
	return total.Load()
}

func TestWorkDoesNotDependOnWhereTheBordersLie(t *testing.T) {
	want := blockPoints(t, 0)
	for _, firstColumn := range []int{2, 31, 63, -1000} {
		if got := blockPoints(t, firstColumn); got != want {
			t.Errorf("with a border at %d, the blocks load %d neighbours, want %d as with one at 0", firstColumn, got, want)
		}
	}
}

// Rank 1 has only two entities, but they lie at the two ends of rank 0's crowd.
func TestCopiesCountAgainstTheMemoryLimit(t *testing.T) {
	const crowd = 20_000
	peers := newPeers(2)
	err := onPeers(peers, func(p *peer) {
		w := newWorld(t, core.Options{Workers: 1, MemoryLimit: []int64{1 << 30, 2 << 20}[p.rank]})
		for id := p.rank; id < crowd; id += []int{1, crowd - 2}[p.rank] {
			must(w.Spawn(place64.Of(place[float64]{X: float64(id)}), serials.Of(serial(p.rank*crowd+id)), traces.Default()))
		}
		s := must(space.New(w.Query(), space.Options[float64]{Axes: axesOf[float64](0, 0), Radius: 1, Key: space.ByID(serialOf), Peers: p}))
		must(space.ForKernel(s, tracer[float64](), struct{}{}))
	})
	wantError(t, err, core.ErrMemoryLimit, "need more than")
	if peers[1].received > 100 {
		t.Errorf("rank 1 received %d bytes before it refused, want no copies", peers[1].received)
	}
}

func TestAnIDThatAPeerHasTooIsRefused(t *testing.T) {
	for _, ids := range [][]serial{{5, 5, 9}, {1, 7, 7}} { // the second pair meets only as copies on rank 0
		wantError(t, onPeers(newPeers(3), func(p *peer) {
			w := newWorld(t, core.Options{Workers: 1})
			must(w.Spawn(place64.Of(place[float64]{X: []float64{0, -0.9, 0.9}[p.rank]}), serials.Of(ids[p.rank]), traces.Default()))
			opts := space.Options[float64]{Axes: axesOf[float64](0, 0), Radius: 1, Key: space.ByID(serialOf), Peers: p}
			must(space.ForKernel(must(space.New(w.Query(), opts)), tracer[float64](), struct{}{}))
		}), core.ErrInvalid, "on another rank")
	}
}
