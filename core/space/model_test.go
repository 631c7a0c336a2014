package space_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space"
	"github.com/stoa-ecs/stoa/core/space/pairrt"
)

type (
	place[F space.Float] struct{ X, Y, Z F }
	serial               int32
	trace                uint64 // a hash of all that an entity has met, in order
)

var (
	place32, place64 = core.Define[place[float32]](core.AllowNaN()), core.Define[place[float64]](core.AllowNaN())
	serials, traces  = core.Define[serial](), core.Define[trace]()
	serialOf         = core.FieldOf[serial](serials, "")
	traceOf          = core.FieldOf[trace](traces, "")

	wolf, sheep = core.Define[struct{}](core.Name("wolf")), core.Define[struct{}](core.Name("sheep"))
	asleep      = core.Define[struct{}](core.Name("asleep"), core.Sparse())
)

func placeOf[F space.Float]() *core.Component[place[F]] {
	if def, ok := any(place32).(*core.Component[place[F]]); ok {
		return def
	}
	return any(place64).(*core.Component[place[F]])
}

func axesOf[F space.Float](periods ...F) (axes []space.Axis[F]) {
	for i, period := range periods {
		axes = append(axes, space.Axis[F]{Field: core.FieldOf[F](placeOf[F](), "XYZ"[i:i+1]), Period: period})
	}
	return axes
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newWorld(t testing.TB, opts core.Options) *core.World {
	w := must(core.NewWorld(opts))
	t.Cleanup(func() {
		if w.Err() == nil {
			check(w.Check())
		}
		check(w.Close())
	})
	return w
}

// meet folds a neighbour's trace and offset into an entity's trace.
func meet[F space.Float](mine, theirs trace, d space.Vec3[F]) trace {
	for _, part := range []uint64{uint64(theirs), math.Float64bits(float64(d.X)), math.Float64bits(float64(d.Y)), math.Float64bits(float64(d.Z))} {
		mine = (mine ^ trace(part)) * 0x9E3779B97F4A7C15
		mine ^= mine >> 29
	}
	return mine
}

// tracer is a pair kernel as kernelgen would write it, which reads and writes one field. It counts the pairs, and sums their squared distances.
func tracer[F space.Float]() *pairrt.Kernel[F, struct{}] {
	layout := pairrt.Layout{
		Name: "tracer", Axes: 3, Own: []pairrt.Column{pairrt.Write(traceOf)}, Other: []pairrt.Column{pairrt.Read(traceOf)},
		Totals: []pairrt.Total{pairrt.IntegerTotal[int](), pairrt.FloatTotal[F]()},
	}
	return &pairrt.Kernel[F, struct{}]{Layout: layout, Run: func(b *pairrt.Block[F], _ *struct{}) {
		mine, theirs := pairrt.View[trace](&b.Own[0]), pairrt.View[trace](&b.Other[0])
		counts, squares := pairrt.View[int](&b.Totals[0]), pairrt.View[F](&b.Totals[1])
		for g := range b.Groups() {
			lo, hi, near := b.Group(g)
			for i := lo; i < hi; i++ {
				for _, j := range near {
					p := b.Points[j]
					if d := (space.Vec3[F]{X: p.X - b.X[i], Y: p.Y - b.Y[i], Z: p.Z - b.Z[i]}); d.Len2() < b.Reach && p.Tag != b.Tags[i] {
						mine[i], counts[i], squares[i] = meet(mine[i], theirs[j], d), counts[i]+1, squares[i]+d.Len2()
					}
				}
			}
		}
	}}
}

// A body is an entity as the model sees it.
type body[F space.Float] struct {
	entity core.Entity
	at     place[F]
	id     serial
	trace  trace
}

func bodiesOf[F space.Float](q *core.Query, byID bool) (all []body[F]) {
	w := q.World()
	for _, e := range q.AppendEntities(nil) {
		if w.Has(e, placeOf[F]()) {
			all = append(all, body[F]{e, must(placeOf[F]().Get(w, e)), must(serials.Get(w, e)), must(traces.Get(w, e))})
		}
	}
	slices.SortFunc(all, func(a, b body[F]) int {
		if byID {
			return cmp.Compare(a.id, b.id)
		}
		return cmp.Compare(a.entity.Slot(), b.entity.Slot())
	})
	return all
}

// A geometry is a space's options as the model has them.
type geometry[F space.Float] struct {
	periods []F
	radius  F
}

// reduce is the first half of the formula of space.Axis: a coordinate rounded to the period's spacing, less whole periods.
func (g geometry[F]) reduce(p place[F]) (at [3]F) {
	for axis, period := range g.periods {
		if at[axis] = [3]F{p.X, p.Y, p.Z}[axis]; period == 0 {
			continue
		}
		step := math.Nextafter(float64(period), math.Inf(1)) - float64(period)
		if narrow, ok := any(period).(float32); ok {
			step = float64(math.Nextafter32(narrow, math.MaxFloat32) - narrow)
		}
		at[axis] = F(math.Remainder(math.RoundToEven(float64(at[axis])/step)*step, float64(period)) + 0) // never -0
	}
	return at
}

func (g geometry[F]) offset(from, to [3]F) space.Vec3[F] {
	var d [3]F
	for axis, period := range g.periods {
		if d[axis] = to[axis] - from[axis]; period > 0 && 2*max(d[axis], -d[axis]) > period {
			d[axis] -= F(math.Copysign(float64(period), float64(d[axis])))
		}
	}
	return space.Vec3[F]{X: d[0], Y: d[1], Z: d[2]}
}

// bruteForce returns the traces of the entities after a pass of the tracer, and each one's totals.
func (g geometry[F]) bruteForce(own, others []body[F]) (after []trace, pairs int, squares []F) {
	var places [][3]F
	for _, o := range others {
		places = append(places, g.reduce(o.at))
	}
	for _, b := range own {
		var sum F
		from := g.reduce(b.at)
		for j, o := range others {
			if d := g.offset(from, places[j]); d.Len2() < g.radius*g.radius && o.id != b.id {
				b.trace, pairs, sum = meet(b.trace, o.trace, d), pairs+1, sum+d.Len2()
			}
		}
		after, squares = append(after, b.trace), append(squares, sum)
	}
	return after, pairs, squares
}

// A scatter makes up positions that are hard on a space.
type scatter[F space.Float] struct {
	*rand.Rand
	geometry[F]
	width F // of the crowd
	style int
}

func newScatter[F space.Float](r *rand.Rand, entities int) *scatter[F] {
	s := &scatter[F]{Rand: r, style: r.IntN(5)}
	s.radius = []F{1, 0.3, 2.5, 1e-3, 4e5}[r.IntN(5)]
	axes := 2 + r.IntN(2)
	s.width = s.radius * F(2+math.Pow(float64(entities), 1/float64(axes))*r.Float64())
	if r.IntN(3) == 0 { // a period just under a power of two leaves no exact coordinates beyond it
		_, exponent := math.Frexp(float64(s.width))
		s.width = F(math.Ldexp(0.999, exponent+1))
	}
	for range axes {
		s.periods = append(s.periods, []F{0, s.width, s.width, 2 * s.radius, 2.1 * s.radius, 3 * s.width}[r.IntN(6)])
	}
	return s
}

func (s *scatter[F]) coordinate(axis int) F {
	x := s.width * F(s.Float64())
	switch s.style {
	case 1: // a lattice, on which many are exactly a radius apart, on the seam or coincident
		x = F(int(x/s.radius*2)) * s.radius / 2
		if x == 0 && s.IntN(2) == 0 {
			x = -x
		}
	case 2: // a few very far away
		if _, narrow := any(x).(float32); s.IntN(40) == 0 && axis < len(s.periods) && s.periods[axis] == 0 {
			largest := math.MaxFloat64
			if narrow {
				largest = math.MaxFloat32
			}
			x = F(math.Ldexp(largest, -s.IntN(3)*s.IntN(50)) * float64(1-2*s.IntN(2)))
		}
	case 3: // in other images of the box
		if axis < len(s.periods) {
			x += s.periods[axis] * F(s.IntN(7)-3) * F(int(1)<<s.IntN(18))
		}
	case 4: // a clump
		if s.IntN(3) == 0 {
			x /= 1000
		}
	}
	return x
}

func (s *scatter[F]) position() place[F] {
	return place[F]{s.coordinate(0), s.coordinate(1), s.coordinate(2)}
}

// blow moves all of a query's entities one way, by an eighth of the radius, and nudges each. They cross the seams while no row changes.
func (s *scatter[F]) blow(q *core.Query) {
	for _, b := range bodiesOf[F](q, false) {
		by := s.radius / 14
		check(q.World().Set(b.entity, placeOf[F]().Of(s.nudge(place[F]{b.at.X + by, b.at.Y - by, b.at.Z + by}, 0.02))))
	}
}

// nudge moves a position by up to a part of the radius, and sometimes to another image of the box.
func (s *scatter[F]) nudge(p place[F], part F) place[F] {
	by := func() F { return s.radius * part * F(2*s.Float64()-1) }
	p = place[F]{p.X + by(), p.Y + by(), p.Z + by()}
	if s.IntN(8) == 0 {
		p.X += s.periods[0] * F(1-2*s.IntN(2))
	}
	return p
}
