package space

import (
	"cmp"
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/internal/errs"
)

// Index answers questions about the neighbours' places when [Space.Search] began. It may be used by any number of
// goroutines, as in a parallel pass, and is [core.ErrStale] once Search has returned.
type Index[F Float] struct {
	tree   *index[F]
	search uint64
}

// Neighbour is an entity that was found near a point.
type Neighbour[F Float] struct {
	Entity core.Entity
	Offset Vec3[F] // from the point to the entity's nearest image
	rank   int32
}

// Search calls run with an index of the space's neighbours, and returns its error. The index is rebuilt if
// any of them has moved, so ask all of a step's questions in one call. Until run returns, the space's
// pair kernels and Search are [core.ErrLocked].
func (s *Space[F]) Search(run func(Index[F]) error) error {
	const op = "Search"
	if run == nil {
		return errs.Invalid(op, "", "the function is nil")
	}
	if err := s.enter(op); err != nil {
		return err
	}
	defer s.leave()
	if s.peers != nil {
		return errs.Invalid(op, "use a pair kernel", "the world is split, and the entities that other ranks hold have no handles here")
	}
	if s.index == nil {
		s.index = newIndex(s)
	}
	if err := s.index.refresh(); err != nil {
		return errs.Renamed(err, op)
	}
	defer func() { s.index.search++ }()
	return run(Index[F]{s.index, s.index.search})
}

// Within appends the entities that are less than radius from a point, in the order of their keys. The radius need
// not be the space's own, but is at most half of each period. In a space with two axes, the point's Z is ignored.
func (x Index[F]) Within(dst []Neighbour[F], at Vec3[F], radius F) ([]Neighbour[F], error) {
	const op = "Within"
	p, err := x.probe(op, at)
	if err != nil {
		return dst, err
	}
	if !(radius >= 0) {
		return dst, errs.Invalid(op, "", "the radius is %v", radius)
	}
	for i, a := range p.axes {
		if err := a.checkRadius(op, axisNames[i], radius); err != nil {
			return dst, err
		}
	}
	p.limit = nearness[F]{radius * radius, 0}
	before := len(dst)
	dst = p.find(dst)
	slices.SortFunc(dst[before:], func(a, b Neighbour[F]) int { return cmp.Compare(a.rank, b.rank) })
	return dst, nil
}

// Nearest appends the k entities that are nearest to a point at any distance, or all if there are fewer. The nearest
// comes first, and of equals the one with the least key. An entity at the point itself is among them.
func (x Index[F]) Nearest(dst []Neighbour[F], at Vec3[F], k int) ([]Neighbour[F], error) {
	const op = "Nearest"
	p, err := x.probe(op, at)
	if err != nil || k == 0 {
		return dst, err
	}
	if k < 0 {
		return dst, errs.Invalid(op, "", "the count is %d", k)
	}
	p.limit, p.most, p.before = nearness[F]{F(math.Inf(1)), math.MaxInt32}, k, len(dst)
	dst = p.find(dst)
	slices.SortFunc(dst[p.before:], func(a, b Neighbour[F]) int {
		return cmp.Or(cmp.Compare(a.Offset.Len2(), b.Offset.Len2()), cmp.Compare(a.rank, b.rank))
	})
	return dst, nil
}

func (x Index[F]) probe(op string, at Vec3[F]) (p probe[F], err error) {
	if x.tree == nil || x.tree.search != x.search {
		return p, &core.Error{Kind: core.ErrStale, Op: op, Detail: "the index is used outside the Search that gave it"}
	}
	p.index = x.tree
	coordinates, rulers := [3]F{at.X, at.Y, at.Z}, p.rulers.all()
	for i, a := range p.axes {
		if err := p.checkCoordinate(i, coordinates[i]); err != nil {
			return p, errs.Renamed(err, op)
		}
		p.at[i], p.periods[i] = F(rulers[i].place(float64(coordinates[i]), 0)), a.Period
	}
	return p, nil
}
