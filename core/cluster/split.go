package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/internal/errs"
	"github.com/stoa-ecs/stoa/core/internal/splitmark"
	"github.com/stoa-ecs/stoa/core/space"
)

// Split is one rank's part of a world that is cut up in space. Each rank has an ordinary world with the same systems.
//
// Handles are local to a rank, so each entity that has a position also needs an id that is unique in the whole world. An
// entity without a position stays where it is. Resources are to be kept the same on all ranks.
type Split[F space.Float, I core.Integer] struct {
	cluster *Cluster
	world   *core.World
	id      core.Field[I]
	box     space.Options[F]
	placed  *core.Query // all that have a position, disabled or not
	named   *core.Query // all that have an id

	borders borders
	load    balance
	mover
	census census
}

// NewSplit joins this rank's world to the others'. Box has the axes, and the largest radius of any space that will be used.
// The worlds may hold any entities, since [Split.Migrate] takes them where they belong.
//
// It is collective. It refuses ranks that differ in the box, the tick or a component's layout, a repeated id, and more ranks
// than a periodic box has room for, if each is to be a radius wide.
func NewSplit[F space.Float, I core.Integer](c *Cluster, w *core.World, id core.Field[I], box space.Options[F]) (*Split[F, I], error) {
	s := &Split[F, I]{cluster: c, world: w, id: id, box: box}
	if err := s.start(); err != nil {
		return nil, c.fail(err)
	}
	return s, nil
}

func (s *Split[F, I]) start() error {
	const op = "NewSplit"
	s.cluster.begin(op, 0)
	if s.id == (core.Field[I]{}) {
		return errs.Invalid(op, "make one with core.FieldOf", "the id field is zero")
	}
	s.box.Axes, s.box.Key, s.box.Peers = slices.Clone(s.box.Axes), space.ByID(s.id), peers{s.cluster, &s.borders, &s.load}
	if _, err := space.New(s.world.Query(), s.box); err != nil {
		return err
	}
	terms, room := []core.Term{core.Optional(core.Disabled, s.id.Def())}, 1.0
	for _, a := range s.box.Axes {
		terms = append(terms, core.Read(a.Field.Def()))
		if a.Period == 0 {
			room = math.Inf(1)
		} else {
			room *= math.Floor(float64(a.Period) / float64(s.box.Radius))
		}
	}
	s.placed, s.named = s.world.Query(terms...), s.world.Query(core.Read(s.id.Def()), core.Optional(core.Disabled))
	if ranks := s.cluster.Size(); float64(ranks) > room {
		return errs.Invalid(op, "use fewer ranks", "a split among %d ranks is too fine: the box has room for %v parts as wide as the radius %v", ranks, room, s.box.Radius)
	}
	if err := s.compareSchemas(); err != nil {
		return err
	}
	s.mover.init(s.cluster.Size())
	if err := s.checkIDs(); err != nil {
		return err
	}
	if s.cluster.others > 0 {
		for _, a := range s.box.Axes {
			splitmark.Set(s.world, a.Field.Def())
		}
	}
	// The next id is noted now, so that the id of an entity which dies before the first birth is not given out. A resumed
	// world keeps the one that was saved, and so gives out the ids that the run which saved it would have.
	first := s.firstFree() // collective, so also on a rank that has no use for it
	if _, err := nextID.Get(s.world); err == nil {
		return nil
	}
	return nextID.Set(s.world, first)
}

// Options returns the box, with the key and the peers that make a space see the whole world. Give them to [space.New],
// with any query, and with a smaller radius or a query of neighbours if you like. On several ranks, a space over the same
// positions that lacks these peers is refused, since it would miss the neighbours across a border.
func (s *Split[F, I]) Options() space.Options[F] {
	box := s.box
	box.Axes = slices.Clone(box.Axes)
	return box
}

// compareSchemas checks the box, and that each component which some rank uses means the same on this one.
func (s *Split[F, I]) compareSchemas() error {
	clock := s.world.FixedTime()
	setup := fmt.Sprintf("the tick %d of %v s, the radius %v and the periods", clock.Tick, clock.Delta, s.box.Radius)
	names := []string{s.id.Def().Name()}
	for _, a := range s.box.Axes {
		setup, names = fmt.Sprint(setup, " ", a.Period), append(names, a.Field.Def().Name())
	}
	if setup += fmt.Sprintf(" of %q", names); !s.cluster.same([]byte(setup)) {
		return errs.Invalid("NewSplit", "set up each in the same way", "the ranks differ: this one has %s", setup)
	}
	for _, table := range s.world.Inspect().Tables {
		names = append(names, table.Components...)
	}
	slices.Sort(names)
	layouts := map[string]string{}
	for _, name := range slices.Compact(names) {
		def, err := s.world.FindDef(name)
		if err != nil {
			return err
		}
		layouts[name] = core.Describe(def).Layout
	}
	mine, err := encode(layouts)
	if err != nil {
		return err
	}
	for rank, message := range s.cluster.publish(mine) {
		if !bytes.Equal(message, mine) {
			err = errors.Join(err, s.checkLayouts(rank, message))
		}
	}
	return err
}

func (s *Split[F, I]) checkLayouts(rank int, message []byte) error {
	var theirs map[string]string
	if err := decode(message, &theirs); err != nil {
		return err
	}
	for name, layout := range theirs {
		def, err := s.world.FindDef(name)
		if err != nil {
			return fmt.Errorf("rank %d uses a component that this one cannot take: %w", rank, err)
		}
		if mine := core.Describe(def).Layout; mine != layout {
			detail := fmt.Sprintf("it is %s here, and %s on rank %d", strings.TrimSpace(mine), strings.TrimSpace(layout), rank)
			return &core.Error{Kind: core.ErrSchema, Op: "NewSplit", Component: name, Detail: detail}
		}
	}
	return nil
}
