package space

import (
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/internal/errs"
	"github.com/stoa-ecs/stoa/core/space/pairrt"
)

// A side is a copy of the places of one query's entities. Its rows are those of the query's passes, across tables,
// and then any copies from a halo, which have no handle.
type side[F Float] struct {
	*shape[F]
	query *core.Query
	keyed bool   // its entities are met as neighbours, and so need an order
	frame rulers // those of the shape, with this peer's origins

	entities []core.Entity
	keys     []uint64          // if it is keyed by a field
	points   []pairrt.Point[F] // as of the last look
	anchors  []pairrt.Point[F] // the points when the side was last anchored

	order                 []ranked // all rows by key, as of the last sort
	ranking               []ranked // those of the entities, if sorted
	sorted                bool
	copies, merged, spare []ranked // scratch for the sort

	// A seat is a row's place in the copies that a pass works on. See regroup.
	seats  []int32 // by row
	seated []pairrt.Point[F]

	zeros []F // the third coordinates in a plane

	// These are bound once, so that a pass allocates nothing.
	seating             func(lo, hi int)
	following, settling func(core.Span) drift
}

// A drift is what has happened to a side since it was anchored.
type drift struct {
	moved   float64 // the square of the farthest move
	changed bool    // the rows or their keys are others
	bad     bool    // some row cannot be placed, or has no key
}

func mergeDrifts(a, b drift) drift {
	return drift{max(a.moved, b.moved), a.changed || b.changed, a.bad || b.bad}
}

// sideQuery narrows the user's query to the entities that have a position, with the right to read that and any key.
func (sh *shape[F]) sideQuery(q *core.Query, keyed bool) (*core.Query, error) {
	var terms []core.Term
	for _, a := range sh.axes {
		terms = append(terms, core.Read(a.Field.Def()))
	}
	if keyed && sh.key.def != nil {
		terms = append(terms, core.Optional(sh.key.def))
	}
	return extend(q, "it holds a position or the key", terms)
}

// extend returns a query with more terms. It fails if they name a component that q excludes, and why says what needs that.
func extend(q *core.Query, why string, terms []core.Term) (_ *core.Query, err error) {
	w := q.World()
	defer func() { // World.Query panics on such terms, but the user has not written them
		if r := recover(); r != nil {
			cause, ok := r.(*core.Error)
			if !ok || cause.Kind != core.ErrInvalid {
				panic(r)
			}
			refusal := errs.Invalid("", "drop the Without term", "a query of the space excludes the component, and %s", why)
			refusal.Component, err = cause.Component, refusal
		}
	}()
	return w.Query(q.Terms(), core.And(terms...)), nil
}

// newSide takes a query from sideQuery.
func newSide[F Float](q *core.Query, sh *shape[F], keyed bool) *side[F] {
	s := &side[F]{shape: sh, query: q, keyed: keyed, frame: sh.rulers}
	if len(sh.axes) == 2 {
		s.zeros = make([]F, 4096)
	}
	s.seating = s.seatRange
	s.following = func(span core.Span) drift { return s.visit(span, false) }
	s.settling = func(span core.Span) drift { return s.visit(span, true) }
	return s
}

func (s *side[F]) byField() bool { return s.keyed && s.key.def != nil }

// follow brings the points up to date, each as the image that is nearest to its anchor. If the rows have changed, the
// points are not to be used until the side is anchored again.
func (s *side[F]) follow() (drift, error) {
	if s.query.Count() != len(s.entities) {
		return drift{changed: true}, nil
	}
	return s.look(s.following)
}

// anchor makes the points the anchors. Afresh, it takes the rows as they are, with each point as the image nearest to the
// origin. Otherwise the points must be up to date, and stay in their images, so that no group is torn apart at the seam.
func (s *side[F]) anchor(afresh bool) error {
	if !afresh {
		copy(s.anchors, s.points)
		return nil
	}
	if n := s.query.Count(); n != len(s.entities) {
		s.entities, s.points, s.anchors = resize(s.entities, n), resize(s.points, n), resize(s.anchors, n)
		if s.sorted = false; s.byField() {
			s.keys = resize(s.keys, n)
		}
	}
	_, err := s.look(s.settling)
	return err
}

// local returns the points of the entities, without those of any copies.
func (s *side[F]) local() []pairrt.Point[F] { return s.points[:len(s.entities)] }

// setCopies makes room for so many copies after the entities, each anchored at the origin.
func (s *side[F]) setCopies(copies int) {
	n := len(s.entities)
	s.points, s.keys = slices.Grow(s.points[:n], copies)[:n+copies], slices.Grow(s.keys[:n], copies)[:n+copies]
	s.anchors = slices.Grow(s.anchors[:n], copies)[:n+copies]
	clear(s.anchors[n:]) // no entity has the tag 0
}

// look visits all rows, and turns a bad one into an error.
func (s *side[F]) look(visit func(core.Span) drift) (drift, error) {
	d, err := core.Reduce(s.query, drift{}, visit, mergeDrifts)
	if err == nil && d.bad {
		err = s.findFault()
	}
	if d.changed || err != nil {
		s.sorted = false
	}
	return d, err
}

// visit copies a span's handles, keys and points. To settle is to make the points the anchors too.
func (s *side[F]) visit(span core.Span, settle bool) (d drift) {
	for run := range span.Runs() {
		lo, hi := run.Offset(), run.Offset()+run.Len()
		if entities := run.Entities(); !slices.Equal(s.entities[lo:hi], entities) {
			copy(s.entities[lo:hi], entities)
			d.changed = true
		}
		if s.byField() {
			d.bad = d.bad || !run.Has(s.key.def)
			d.changed = s.key.update(run, s.keys[lo:hi]) || d.changed
		}
		points, anchors := s.points[lo:hi], s.anchors[lo:hi]
		if settle {
			for i, e := range s.entities[lo:hi] {
				anchors[i] = pairrt.Point[F]{Tag: tagOf[F](e.Slot())}
			}
		}
		d = mergeDrifts(d, s.place(run, points, anchors))
		if settle {
			copy(anchors, points)
		}
	}
	return d
}

func (s *side[F]) place(run core.Span, points, anchors []pairrt.Point[F]) drift {
	x, y, z := s.axes[0].Field.Read(run), s.axes[1].Field.Read(run), s.zeros
	if len(s.axes) == 3 {
		z = s.axes[2].Field.Read(run)
	}
	return s.placeColumns(points, anchors, x, y, z, &s.frame)
}

// placeColumns is placeAll for a z that may be the side's zeros, and so shorter than x and y.
func (s *side[F]) placeColumns(points, anchors []pairrt.Point[F], x, y, z []F, r *rulers) (d drift) {
	for lo := 0; lo < len(x); lo += len(z) {
		hi := min(lo+len(z), len(x))
		moved, bad := s.placeAll(points[lo:hi], anchors[lo:hi], x[lo:hi], y[lo:hi], z[:hi-lo], *r)
		d = mergeDrifts(d, drift{moved: float64(moved), bad: bad > 0})
	}
	return d
}

// tagOf returns a distinct normal float for each number below 2^31. A kernel then tells an entity from its neighbours
// with a mask as wide as that of the distances.
func tagOf[F Float](n uint32) F {
	const leastNormal, sign = 1 << 23, 1 << 31
	return F(math.Float32frombits(leastNormal + n>>1 | n*sign))
}

// findFault returns the error of the first row that cannot be placed or has no key.
func (s *side[F]) findFault() error {
	for span := range s.query.Spans() {
		for run := range span.Runs() {
			if s.byField() && !run.Has(s.key.def) {
				return missing(run.Entities()[0], s.key.def, "it holds the space's key")
			}
			for i, a := range s.axes {
				for row, x := range a.Field.Read(run) {
					if err := s.checkCoordinate(i, x); err != nil {
						err.Entity, err.Component = run.Entities()[row], a.Field.Def().Name()
						return err
					}
				}
			}
		}
	}
	return errs.Invalid("", "", "a position changed while it was being read")
}

func (s *shape[F]) checkCoordinate(axis int, x F) *core.Error {
	switch wide := float64(x); {
	case s.rulers.all()[axis].holds(wide):
		return nil
	case math.IsNaN(wide) || math.IsInf(wide, 0):
		return errs.Invalid("", "", "the position on axis %s is %v, which is not finite", axisNames[axis], x)
	}
	return errs.Invalid("", "wrap positions into the box", "the position %v on axis %s is so many periods away that its place in the box is lost", x, axisNames[axis])
}

func missing(e core.Entity, def core.Def, why string) error {
	return &core.Error{Kind: core.ErrMissing, Entity: e, Component: def.Name(), Detail: why, Hint: "add it, or leave such entities out by naming it in the space's query, or for neighbours in Options.Neighbours"}
}
