package space

import (
	"math"
	"sync/atomic"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/internal/errs"
	"github.com/stoa-ecs/stoa/core/internal/splitmark"
	"github.com/stoa-ecs/stoa/core/space/pairrt"
)

// Options describe a space. Axes and Radius are required.
type Options[F Float] struct {
	// Axes are X and Y, or X, Y and Z.
	Axes []Axis[F]

	// Radius is the distance below which two entities are neighbours. It is at most half of each period.
	Radius F

	// Neighbours is the query of the entities that are met, if that is not the space's own. An entity that is in both does not meet itself.
	Neighbours *core.Query

	// Key is the order in which neighbours are met. The zero Key is the order of their handles' slots.
	Key Key

	// Peers hold the rest of the world, if it is split. Package cluster sets this.
	Peers Peers
}

// Space knows which entities of a query are near each other. It needs no closing. It is not for use in a parallel pass,
// except through an [Index].
type Space[F Float] struct {
	world *core.World
	shape *shape[F]
	peers Peers
	busy  atomic.Bool

	own, other *side[F] // the same, unless there is a query of neighbours
	lists      lists[F]
	passes     map[*pairrt.Layout]any // the *pairPass of each kernel that has run
	index      *index[F]              // from the first search on
}

// A shape is the part of a space that never changes.
type shape[F Float] struct {
	*compiled[F]
	axes   []Axis[F]
	rulers rulers
	radius F
	key    Key
}

// The square of a radius in this range is a normal float32, with room to spare for a skin.
const leastRadius, greatestRadius = 1e-12, 1e12

// leastSteps is how many distinct distances a periodic axis must have within the radius.
const leastSteps = 256

// New returns a space over the entities of q that have the fields of all axes. It is [core.ErrInvalid] if the options
// contradict each other, or a query has a change filter or excludes a component of the axes or the key.
func New[F Float](q *core.Query, opts Options[F]) (*Space[F], error) {
	if err := opts.validate(q); err != nil {
		return nil, err
	}
	sh := &shape[F]{compiled: compiledFor[F](), axes: append([]Axis[F](nil), opts.Axes...), radius: opts.Radius, key: opts.Key}
	var periods [3]F
	for i, a := range opts.Axes {
		periods[i] = a.Period
	}
	sh.rulers = rulers{newRuler(periods[0]), newRuler(periods[1]), newRuler(periods[2])}

	s := &Space[F]{world: q.World(), shape: sh, peers: opts.Peers, passes: map[*pairrt.Layout]any{}}
	oneSided := opts.Neighbours == nil
	own, err := sh.sideQuery(q, oneSided)
	if err != nil {
		return nil, errs.Renamed(err, opNew)
	}
	s.own = newSide(own, sh, oneSided)
	if s.other = s.own; !oneSided {
		other, err := sh.sideQuery(opts.Neighbours, true)
		if err != nil {
			return nil, errs.Renamed(err, opNew)
		}
		s.other = newSide(other, sh, true)
	}
	s.lists.init(s)
	return s, nil
}

const opNew = "space.New"

func (o *Options[F]) validate(q *core.Query) error {
	const op = opNew
	switch radius := float64(o.Radius); {
	case q == nil:
		return errs.Invalid(op, "", "the query is nil")
	case o.Neighbours != nil && o.Neighbours.World() != q.World():
		return errs.Invalid(op, "", "the query of neighbours is of another world")
	case q.Terms().FiltersChanges() || o.Neighbours != nil && o.Neighbours.Terms().FiltersChanges():
		return errs.Invalid(op, "drop it: a space notices by itself what has moved", "a query has a Changed or Added term")
	case o.Peers != nil && o.Key.def == nil:
		return errs.Invalid(op, "give it one with space.ByID", "a space with peers has no key, and handles mean nothing to them")
	case len(o.Axes) != 2 && len(o.Axes) != 3:
		return errs.Invalid(op, "", "a space has 2 or 3 axes, not %d", len(o.Axes))
	case !(radius >= leastRadius && radius <= greatestRadius):
		return errs.Invalid(op, "", "the radius is %v, and must be from %v to %v", o.Radius, leastRadius, greatestRadius)
	}
	for i, a := range o.Axes {
		if err := a.validate(op, axisNames[i], o.Radius); err != nil {
			return err
		}
		for j, earlier := range o.Axes[:i] {
			if earlier.Field == a.Field {
				return errs.Invalid(op, "", "the axes %s and %s have the same field", axisNames[j], axisNames[i])
			}
		}
	}
	return nil
}

var axisNames = [3]string{"X", "Y", "Z"}

func (a Axis[F]) validate(op, name string, radius F) error {
	switch period := float64(a.Period); {
	case a.Field == core.Field[F]{}:
		return errs.Invalid(op, "make one with core.FieldOf", "axis %s has no field", name)
	case period == 0:
		return nil
	case !(period > 0) || math.IsInf(period, 0):
		return errs.Invalid(op, "give 0 for an open axis", "the period of axis %s is %v", name, a.Period)
	case newRuler(a.Period).step*leastSteps > float64(radius):
		return errs.Invalid(op, "use float64, or an open axis", "a %T cannot resolve the radius %v in the period %v of axis %s", radius, radius, a.Period, name)
	}
	return a.checkRadius(op, name, radius)
}

func (a Axis[F]) checkRadius(op, name string, radius F) error {
	if a.Period > 0 && radius > a.Period/2 {
		return errs.Invalid(op, "an entity would be met twice, so enlarge the box", "the radius %v is over half the period %v of axis %s", radius, a.Period, name)
	}
	return nil
}

// enter starts a call that changes the space. Unless it fails, leave must follow.
func (s *Space[F]) enter(op string) error {
	if s == nil || s.world == nil {
		return errs.Invalid(op, "make one with space.New", "the space is nil or zero")
	}
	// This reports a world that is closed, poisoned or in a parallel pass, for which queries would panic.
	if err := s.world.ParallelFor(0, 0, nothing); err != nil {
		return errs.Renamed(err, op)
	}
	if s.peers == nil && splitmark.Has(s.world, s.shape.axes[0].Field.Def()) {
		return errs.Invalid(op, "make it with the options that Split.Options returns", "the world is split among ranks, and this space would miss the neighbours that others hold")
	}
	if !s.busy.CompareAndSwap(false, true) {
		return &core.Error{Kind: core.ErrLocked, Op: op, Detail: "the space is being searched", Hint: "make the call after Search has returned"}
	}
	return nil
}

func nothing(int, int) {}

func (s *Space[F]) leave() { s.busy.Store(false) }
