package space_test

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

// A trial is a world that changes at random, with a space over it.
type trial[F space.Float] struct {
	*scatter[F]
	t           *testing.T
	w           *core.World
	own, others *core.Query
	space       *space.Space[F]
	byID        bool
	windy       bool // only the wind changes the world
	spawned     int32
	saved       *core.Checkpoint
}

func newTrial[F space.Float](t *testing.T, r *rand.Rand, entities int) *trial[F] {
	w := newWorld(t, core.Options{Workers: []int{1, 2, 8}[r.IntN(3)]})
	tr := &trial[F]{scatter: newScatter[F](r, entities), t: t, w: w, byID: r.IntN(2) == 0, windy: r.IntN(3) == 0}
	awake := core.And(core.Without(asleep), []core.Term{{}, core.Masked(), core.Grain(32)}[r.IntN(3)])
	opts := space.Options[F]{Axes: axesOf(tr.periods...), Radius: tr.radius}
	tr.own = w.Query(awake)
	if tr.others = tr.own; r.IntN(3) == 0 {
		tr.own, tr.others = w.Query(awake, core.With(wolf)), w.Query(core.With(sheep))
		opts.Neighbours = tr.others
	}
	if tr.byID {
		opts.Key = space.ByID(serialOf)
	}
	tr.space = must(space.New(tr.own, opts))
	for range entities {
		tr.spawn()
	}
	return tr
}

// newID returns ids that are distinct, of both signs and in no order.
func (tr *trial[F]) newID() serial {
	tr.spawned++
	return serial(tr.spawned * -1640531527)
}

func (tr *trial[F]) spawn() {
	values := []core.Value{serials.Of(tr.newID()), traces.Of(trace(tr.Uint64()))}
	if tr.IntN(50) > 0 {
		values = append(values, placeOf[F]().Of(tr.position()))
	}
	for _, tag := range []*core.Component[struct{}]{wolf, sheep} {
		if tr.IntN(2) == 0 {
			values = append(values, tag.Default())
		}
	}
	must(tr.w.Spawn(values...))
}

func (tr *trial[F]) change() {
	w, def := tr.w, placeOf[F]()
	if tr.windy {
		tr.blow(w.Query())
		return
	}
	all := w.Query(core.With(def)).AppendEntities(nil)
	if len(all) == 0 {
		tr.spawn()
		return
	}
	switch e := all[tr.IntN(len(all))]; tr.IntN(24) {
	case 0:
		tr.spawn()
	case 1:
		check(w.Despawn(e))
	case 2: // as many rows as before
		check(w.Despawn(e))
		tr.spawn()
	case 3:
		check(w.Put(e, []*core.Component[struct{}]{wolf, sheep, asleep}[tr.IntN(3)].Default()))
	case 4:
		check(w.Set(e, def.Of(tr.position())))
	case 5:
		check(w.Set(e, serials.Of(tr.newID())))
	case 6:
		check(core.SortBy(w.Query(core.With(traces)), traceOf))
	case 7:
		tr.saved = new(core.Checkpoint)
		check(w.Checkpoint(tr.saved))
	case 8:
		if tr.saved != nil {
			check(w.Restore(tr.saved))
		}
	case 9:
	default:
		for _, e := range all {
			check(w.Set(e, def.Of(tr.nudge(must(def.Get(w, e)), 0.02))))
		}
	}
}

func exactSum[F space.Float](terms []F) float64 {
	total := new(big.Float).SetPrec(2200)
	for _, x := range terms {
		total.Add(total, big.NewFloat(float64(x)))
	}
	sum, _ := total.Float64()
	return sum
}

func (tr *trial[F]) run(steps int) {
	kernel := tracer[F]()
	for step := range steps {
		own, others := bodiesOf[F](tr.own, tr.byID), bodiesOf[F](tr.others, tr.byID)
		tr.search(others)
		want, pairs, squares := tr.bruteForce(own, others)
		sums := must(space.ForKernel(tr.space, kernel, struct{}{}))
		for i, got := range bodiesOf[F](tr.own, tr.byID) {
			if got.trace != want[i] || got.at != own[i].at {
				tr.t.Fatalf("step %d in %+v: %+v became %+v, want the trace %d", step, tr.geometry, own[i], got, want[i])
			}
		}
		if got := sums[1].Float.Float64(); sums[0].Integer != int64(pairs) || got != exactSum(squares) {
			tr.t.Fatalf("step %d: %d pairs with the sum %v, want %d with %v", step, sums[0].Integer, got, pairs, exactSum(squares))
		}
		tr.change()
	}
	check(tr.w.Check())
}

// search asks about a few points, and compares the answers with all the neighbours.
func (tr *trial[F]) search(others []body[F]) {
	type found struct {
		entity core.Entity
		offset space.Vec3[F]
	}
	expect := func(question string, got []space.Neighbour[F], want []found) {
		same := func(a space.Neighbour[F], b found) bool { // half a period away, either image is the nearest
			return a.Entity == b.entity && (a.Offset == b.offset || tr.atHalfPeriod(b.offset) && a.Offset.Len2() == b.offset.Len2())
		}
		if got[0].Entity != 0 || !slices.EqualFunc(got[1:], want, same) {
			tr.t.Fatalf("%s in %+v: got %v, want %v after what was there", question, tr.geometry, got, want)
		}
	}
	check(tr.space.Search(func(index space.Index[F]) error {
		for range 3 {
			p, radius, k := tr.position(), tr.radius/F(1+tr.IntN(2)), tr.IntN(1<<tr.IntN(8))
			var all, within []found
			for _, o := range others {
				f := found{o.entity, tr.offset(tr.reduce(p), tr.reduce(o.at))}
				if all = append(all, f); f.offset.Len2() < radius*radius {
					within = append(within, f)
				}
			}
			at := space.Vec3[F](p)
			expect(fmt.Sprint("within ", radius, " of ", p), must(index.Within(make([]space.Neighbour[F], 1), at, radius)), within)
			slices.SortStableFunc(all, func(a, b found) int { return cmp.Compare(a.offset.Len2(), b.offset.Len2()) })
			expect(fmt.Sprint("the nearest ", k, " to ", p), must(index.Nearest(make([]space.Neighbour[F], 1), at, k)), all[:min(k, len(all))])
		}
		return nil
	}))
}

func (g geometry[F]) atHalfPeriod(d space.Vec3[F]) bool {
	for axis, period := range g.periods {
		if period > 0 && math.Abs(float64([3]F{d.X, d.Y, d.Z}[axis])) == float64(period/2) {
			return true
		}
	}
	return false
}

func TestNeighboursEqualBruteForce(t *testing.T) {
	trials, level := 40, uint64(0)
	if testing.Short() {
		trials = 6
	}
	kerneltest.Levels(t, func(t *testing.T) {
		level++
		for seed := range uint64(trials) {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				r := rand.New(rand.NewPCG(seed, level))
				entities, steps := r.IntN(1<<(3+r.IntN(6))), 25
				if seed < 2 && !testing.Short() {
					entities, steps = 2300, 3 // several blocks
				}
				if seed%2 == 0 {
					newTrial[float32](t, r, entities).run(steps)
				} else {
					newTrial[float64](t, r, entities).run(steps)
				}
			})
		}
	})
}

// Two entities close in on each other from just outside the widest skin, at every pace, with others that keep the lists alive.
func TestNoApproachIsMissed(t *testing.T) {
	for _, pace := range []float64{0.004, 0.011, 0.05, 0.13, 0.4} {
		for _, period := range []float64{0, 8} {
			w := newWorld(t, core.Options{Workers: 1})
			x := core.FieldOf[float64](place64, "X")
			a := must(w.Spawn(place64.Of(place[float64]{X: 2.5}), traces.Default(), wolf.Default()))
			b := must(w.Spawn(place64.Of(place[float64]{X: 5.5}), traces.Default(), sheep.Default()))
			opts := space.Options[float64]{Axes: axesOf(period, period), Radius: 1, Neighbours: w.Query(core.With(sheep))}
			s, kernel := must(space.New(w.Query(core.With(wolf)), opts)), tracer[float64]()
			for from, to := 2.5, 5.5; from < to; from, to = from+pace, to-pace {
				check(x.Set(w, a, from))
				check(x.Set(w, b, to))
				if got := must(space.ForKernel(s, kernel, struct{}{}))[0].Integer; (got == 1) != (to-from < 1) {
					t.Fatalf("at the pace %v and the period %v, there are %d pairs at the distance %v", pace, period, got, to-from)
				}
			}
		}
	}
}

// The sign of a zero offset decides between π and -π in math.Atan2.
func TestZeroOffsetsKeepTheirSign(t *testing.T) {
	w, minusZero := newWorld(t, core.Options{}), math.Copysign(0, -1)
	spawn := func(x, y float64, id serial) core.Entity {
		return must(w.Spawn(place64.Of(place[float64]{X: x, Y: y}), serials.Of(id), traces.Default()))
	}
	spawn(3.75, 0, 1)
	across := spawn(4.25, minusZero, 2) // met as an image
	g := geometry[float64]{[]float64{8, 0}, 1}
	s := must(space.New(w.Query(), space.Options[float64]{Axes: axesOf(g.periods...), Radius: g.radius}))
	before := bodiesOf[float64](w.Query(), false)
	want, _, _ := g.bruteForce(before, before)
	must(space.ForKernel(s, tracer[float64](), struct{}{}))
	for i, got := range bodiesOf[float64](w.Query(), false) {
		if got.trace != want[i] {
			t.Errorf("%v met its neighbour at another offset than b - a", got.entity)
		}
	}
	for _, y := range []float64{minusZero, 0} {
		check(w.Set(across, place64.Of(place[float64]{X: 4.25, Y: y})))
		check(s.Search(func(index space.Index[float64]) error {
			if got := must(index.Nearest(nil, space.Vec3[float64]{X: 4.5}, 1))[0].Offset.Y; math.Signbit(got) != math.Signbit(y) {
				t.Errorf("a search gives the offset %v, want %v", got, y)
			}
			return nil
		}))
	}
}
