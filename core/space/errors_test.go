package space_test

import (
	"errors"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space"
	"github.com/stoa-ecs/stoa/core/space/pairrt"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %v with %q", err, kind, text)
	}
}

func TestBadOptions(t *testing.T) {
	w, elsewhere := newWorld(t, core.Options{}), newWorld(t, core.Options{})
	type options = space.Options[float32]
	plane, nan := axesOf[float32](0, 0), float32(math.NaN())
	for text, opts := range map[string]options{
		"2 or 3 axes, not 1":                           {Axes: plane[:1], Radius: 1},
		"the radius is 0":                              {Axes: plane},
		"the radius is NaN":                            {Axes: plane, Radius: nan},
		"the radius is 1e+20":                          {Axes: plane, Radius: 1e20},
		"radius 3 is over half the period 5 of axis Y": {Axes: axesOf[float32](6, 5), Radius: 3},
		"the period of axis X is -1":                   {Axes: axesOf[float32](-1, 0), Radius: 1},
		"the period of axis Y is NaN":                  {Axes: axesOf(0, nan), Radius: 1},
		"a float32 cannot resolve":                     {Axes: axesOf[float32](1e6, 0), Radius: 1},
		"axis X has no field":                          {Axes: make([]space.Axis[float32], 2), Radius: 1},
		"X and Y have the same field":                  {Axes: []space.Axis[float32]{plane[0], plane[0]}, Radius: 1},
		"another world":                                {Axes: plane, Radius: 1, Neighbours: elsewhere.Query()},
		"Changed or Added":                             {Axes: plane, Radius: 1, Neighbours: w.Query(core.Changed(traces))},
		"it holds a position":                          {Axes: plane, Radius: 1, Neighbours: w.Query(core.Without(place32))},
		"or the key":                                   {Axes: plane, Radius: 1, Neighbours: w.Query(core.Without(serials)), Key: space.ByID(serialOf)},
		"has no key":                                   {Axes: plane, Radius: 1, Peers: newPeers(1)[0]},
	} {
		_, err := space.New(w.Query(), opts)
		wantError(t, err, core.ErrInvalid, text)
	}
	_, err := space.New(nil, options{Axes: plane, Radius: 1})
	wantError(t, err, core.ErrInvalid, "the query is nil")
	_, err = space.ForKernel(nil, tracer[float32](), struct{}{})
	wantError(t, err, core.ErrInvalid, "space.New")
}

// row returns a world with entities one apart on the X axis, and a space in which each meets the next.
func row(t testing.TB, opts core.Options, n int) (*core.World, *space.Space[float32], []core.Entity) {
	w := newWorld(t, opts)
	var all []core.Entity
	for i := range n {
		all = append(all, must(w.Spawn(place32.Of(place[float32]{X: float32(i)}), serials.Of(serial(i)), traces.Of(trace(i)))))
	}
	return w, must(space.New(w.Query(), space.Options[float32]{Axes: axesOf[float32](0, 4), Radius: 1.5, Key: space.ByID(serialOf)})), all
}

func noSearch(space.Index[float32]) error { return nil }

func TestBadInputChangesNothing(t *testing.T) {
	at := func(x, y float64) core.Value { return place32.Of(place[float32]{X: float32(x), Y: float32(y)}) }
	for _, c := range []struct {
		text   string
		kind   error
		damage func(w *core.World, e core.Entity) error
	}{
		{"axis X is NaN", core.ErrInvalid, func(w *core.World, e core.Entity) error { return w.Set(e, at(math.NaN(), 0)) }},
		{"axis Y is -Inf", core.ErrInvalid, func(w *core.World, e core.Entity) error { return w.Set(e, at(0, math.Inf(-1))) }},
		{"so many periods away", core.ErrInvalid, func(w *core.World, e core.Entity) error { return w.Set(e, at(0, 1e9)) }},
		{"the id 2 is also that of", core.ErrInvalid, func(w *core.World, e core.Entity) error { return w.Set(e, serials.Of(2)) }},
		{"the space's key", core.ErrMissing, func(w *core.World, e core.Entity) error { return w.Remove(e, serials) }},
		{"the kernel uses it", core.ErrMissing, func(w *core.World, e core.Entity) error { return w.Remove(e, traces) }},
	} {
		for _, warm := range []bool{false, true} {
			w, s, all := row(t, core.Options{}, 40)
			kernel := tracer[float32]()
			if warm {
				must(space.ForKernel(s, kernel, struct{}{}))
				check(s.Search(noSearch))
			}
			var sound core.Checkpoint
			check(w.Checkpoint(&sound))
			check(c.damage(w, all[7]))
			before := must(w.Hash())
			for range 2 {
				_, err := space.ForKernel(s, kernel, struct{}{})
				wantError(t, err, c.kind, c.text)
				wantError(t, err, c.kind, all[7].String())
				if c.text != "the kernel uses it" {
					wantError(t, s.Search(noSearch), c.kind, c.text)
				}
			}
			if must(w.Hash()) != before {
				t.Errorf("%s: the world has changed", c.text)
			}
			check(w.Restore(&sound))
			if got := must(space.ForKernel(s, kernel, struct{}{}))[0].Integer; got != 78 {
				t.Errorf("%s: %d pairs once it is mended, want 78", c.text, got)
			}
		}
	}
}

func TestCallsOutOfPlace(t *testing.T) {
	w, s, _ := row(t, core.Options{}, 5)
	kernel, origin := tracer[float32](), space.Vec3[float32]{}
	pass := func() error {
		_, err := space.ForKernel(s, kernel, struct{}{})
		return err
	}
	check(w.Query().Parallel(func(core.Span) { wantError(t, pass(), core.ErrLocked, "tracer") }))
	var kept space.Index[float32]
	mine := errors.New("mine")
	wantError(t, s.Search(func(index space.Index[float32]) error {
		kept = index
		wantError(t, pass(), core.ErrLocked, "being searched")
		wantError(t, s.Search(noSearch), core.ErrLocked, "being searched")
		_, err := index.Within(nil, origin, 2.5)
		wantError(t, err, core.ErrInvalid, "over half the period")
		_, err = index.Within(nil, origin, -1)
		wantError(t, err, core.ErrInvalid, "the radius is -1")
		_, err = index.Nearest(nil, origin, -1)
		wantError(t, err, core.ErrInvalid, "the count is -1")
		_, err = index.Nearest(nil, space.Vec3[float32]{X: float32(math.Inf(1))}, 1)
		wantError(t, err, core.ErrInvalid, "not finite")
		return mine
	}), mine, "mine")
	_, err := kept.Nearest(nil, origin, 1)
	wantError(t, err, core.ErrStale, "outside the Search")

	solid := must(space.New(w.Query(), space.Options[float32]{Axes: axesOf[float32](0, 0, 0), Radius: 1}))
	_, err = space.ForKernel(solid, &pairrt.Kernel[float32, int]{Layout: pairrt.Layout{Axes: 2}}, 0)
	wantError(t, err, core.ErrInvalid, "the offset has 2 axes, and the space 3")

	untraced := must(space.New(w.Query(core.Without(traces)), space.Options[float32]{Axes: axesOf[float32](0, 0), Radius: 1}))
	_, err = space.ForKernel(untraced, kernel, struct{}{})
	wantError(t, err, core.ErrInvalid, "excludes the component, and the kernel uses it")
	wantError(t, err, core.ErrInvalid, traces.Name())

	check(w.Close())
	wantError(t, pass(), core.ErrClosed, "tracer")
	wantError(t, s.Search(noSearch), core.ErrClosed, "Search")
}

// lonePeer notes an abort, which ends nothing where there is one rank.
type lonePeer struct {
	*peer
	aborted error
}

func (p *lonePeer) Abort(err error) { p.aborted = err }

func TestSplitWorldHasNoHandlesOfNeighbours(t *testing.T) {
	w, _, _ := row(t, core.Options{}, 5)
	p := &lonePeer{peer: newPeers(1)[0]}
	s := must(space.New(w.Query(), space.Options[float32]{Axes: axesOf[float32](0, 0), Radius: 1, Key: space.ByID(serialOf), Peers: p}))
	wantError(t, s.Search(noSearch), core.ErrInvalid, "the world is split")
	_, err := space.ForKernel(s, &pairrt.Kernel[float32, int]{Layout: pairrt.Layout{Axes: 2, Other: []pairrt.Column{pairrt.Handles()}}}, 0)
	wantError(t, err, core.ErrInvalid, "its neighbour's handle")
	wantError(t, p.aborted, core.ErrInvalid, "its neighbour's handle")
}

func TestPanicPoisonsAndWritesNothing(t *testing.T) {
	w, s, _ := row(t, core.Options{}, 5)
	kernel := tracer[float32]()
	kernel.Run = func(*pairrt.Block[float32], *struct{}) { panic("ouch") }
	_, err := space.ForKernel(s, kernel, struct{}{})
	wantError(t, err, core.ErrPoisoned, "ouch")
	wantError(t, w.Err(), core.ErrPoisoned, "ouch")
}

func TestOnlyChangedRowsAreMarked(t *testing.T) {
	w, s, all := row(t, core.Options{}, 200)
	for i, e := range all {
		if i != 70 && i != 71 {
			check(w.Set(e, place32.Of(place[float32]{X: float32(-2 * i)})))
		}
	}
	changed := w.Query(core.Changed(traces, place32))
	changed.AppendEntities(nil)
	must(space.ForKernel(s, tracer[float32](), struct{}{}))
	if got := changed.AppendEntities(nil); len(got) != 2 || got[0] != all[70] || got[1] != all[71] {
		t.Errorf("%v are marked, want %v", got, all[70:72])
	}
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestCrowdPastTheMemoryLimitIsRefused(t *testing.T) {
	const limit = 16 << 20
	w := newWorld(t, core.Options{MemoryLimit: limit, Workers: 2})
	must(w.SpawnBatch(30_000, place32.Default(), traces.Default()))
	s := must(space.New(w.Query(), space.Options[float32]{Axes: axesOf[float32](0, 0), Radius: 1}))
	bytes := allocated(func() {
		_, err := space.ForKernel(s, tracer[float32](), struct{}{})
		wantError(t, err, core.ErrMemoryLimit, "spread the entities out")
	})
	if bytes > 5*limit { // which counts what growing slices leave behind
		t.Errorf("the refusal allocated %d bytes, with a limit of %d", bytes, limit)
	}
}

func TestCrowdInTheSkinIsNotRefused(t *testing.T) {
	const n = 8000
	w := newWorld(t, core.Options{MemoryLimit: 8 << 20, Workers: 2})
	must(w.SpawnBatch(n, place32.Default(), traces.Default(), sheep.Default()))
	pack := must(w.SpawnBatch(n, place32.Of(place[float32]{X: 1.03125}), traces.Default(), wolf.Default()))
	first, kernel := pack.Entities()[0], tracer[float32]()
	s := must(space.New(w.Query(core.With(wolf)), space.Options[float32]{Axes: axesOf[float32](0, 0), Radius: 1, Neighbours: w.Query(core.With(sheep))}))
	for _, want := range []int64{0, n} {
		if got := must(space.ForKernel(s, kernel, struct{}{}))[0].Integer; got != want {
			t.Errorf("%d pairs, want %d", got, want)
		}
		check(w.Set(first, place32.Of(place[float32]{X: 0.99}))) // by less than the skin that was given up
	}
}

func TestMemoryThatTheWorldGaveBackIsUsed(t *testing.T) {
	const n, limit = 1500, 8 << 20
	w, s, all := row(t, core.Options{MemoryLimit: limit, Workers: 1}, n)
	for w.Inspect().Bytes < limit-500<<10 {
		must(w.SpawnBatch(100, ballast.Default()))
	}
	kernel := tracer[float32]()
	must(space.ForKernel(s, kernel, struct{}{}))
	check(w.Query(core.With(ballast)).Despawn())
	check(w.Shrink())
	for _, e := range all {
		check(w.Set(e, place32.Default()))
	}
	if got := must(space.ForKernel(s, kernel, struct{}{}))[0].Integer; got != n*(n-1) {
		t.Errorf("%d pairs, want %d", got, n*(n-1))
	}
}

var ballast = core.Define[[64]uint64](core.Name("ballast"))

func TestMemoryDoesNotFollowTheExtent(t *testing.T) {
	measure := func(far float32) uint64 {
		w, s, all := row(t, core.Options{Workers: 1}, 3000)
		for i, e := range all[:6] {
			check(w.Set(e, place32.Of(place[float32]{X: far * float32(i-3)})))
		}
		return allocated(func() {
			must(space.ForKernel(s, tracer[float32](), struct{}{}))
			check(s.Search(noSearch))
		})
	}
	if near, far := measure(1), measure(1e30); far > near*3/2 {
		t.Errorf("a few entities far away take the memory from %d to %d bytes", near, far)
	}
}

func TestWarmCallsAllocateNothing(t *testing.T) {
	w, s, _ := row(t, core.Options{Workers: 1}, 1500)
	kernel, moving, x := tracer[float32](), w.Query(core.Write(place32)), core.FieldOf[float32](place32, "X")
	var found []space.Neighbour[float32]
	step := func() {
		for span := range moving.Spans() {
			for i := range x.Mut(span) {
				x.Mut(span)[i] += 0.125
			}
		}
		must(space.ForKernel(s, kernel, struct{}{}))
		check(s.Search(func(index space.Index[float32]) (err error) {
			found = must(index.Within(found[:0], space.Vec3[float32]{X: 50}, 2))
			found, err = index.Nearest(found[:0], space.Vec3[float32]{}, 9)
			return err
		}))
	}
	frames := func() {
		for range 10 {
			step()
		}
	}
	frames()
	if n := alloctest.PerRun(1, frames); n != 0 {
		t.Errorf("ten steps, with builds among them, allocate %v times", n)
	}
}
