package cluster

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/internal/errs"
)

// slack is how far an entity may lie outside its rank's box, as a part of the radius. Each migration makes the spaces
// rebuild their lists, so they wait until one is that far out.
const slack = 0.5

// A mover is the scratch of a migration. It keeps no memory for each rank: in time any of them may be sent this one's
// whole share, and those buffers would add up to the whole world.
type mover struct {
	entities      []core.Entity
	points        [][3]float64
	owners        []int32       // by entity
	counts        []int64       // by rank, how many of those name it
	leaving       []core.Entity // those of other ranks, rank after rank
	ends          []int         // by rank, where its part ends: in leaving, and then in out
	batch         core.Batch
	send, receive [][]byte
	out, in       []byte // the memory of those
}

func (m *mover) init(ranks int) {
	m.counts, m.ends = make([]int64, ranks), make([]int, ranks)
	m.send, m.receive = make([][]byte, ranks), make([][]byte, ranks)
}

// Migrate takes entities that have crossed a border to the rank there, with all of their components and however far they
// have gone. It calls no hook, and their handles go stale. It also moves the borders, if a rank has or would get 8% more than
// its share of the work. It is collective, and belongs after the systems that move entities and before the pair kernels.
//
// No result depends on who holds an entity, so it waits until one is half a radius outside its rank's box. Until the
// spaces are due to rebuild their lists, which a migration makes them do, those limits are 12% and three quarters of a radius.
//
// It is [core.ErrInvalid] if an entity cannot travel: see [core.Batch.MoveOut]. It is [core.ErrLocked] in a pass, and while recorded
// commands are waiting to be flushed, also on a single rank.
func (s *Split[F, I]) Migrate() error {
	c := s.cluster
	c.begin("Migrate", 0)
	// Moving nothing finds a misplaced call at once, and not only on the ranks and in the steps where some entity leaves.
	if err := s.batch.MoveOut(s.world, nil); err != nil || c.others == 0 {
		return c.fail(errs.Renamed(err, "Migrate"))
	}
	redraw, migrate := s.load.weigh(c, s.placed.Count(), s.hasStrays)
	if !migrate {
		return nil
	}
	if err := s.locate(); err != nil {
		return c.fail(err)
	}
	if !redraw {
		s.findOwners()
		redraw = s.load.foresee(c, s.counts)
	}
	if redraw {
		s.borders.draw(c, s.points, s.load.units)
		s.findOwners()
	}
	if err := s.move(); err != nil {
		return c.fail(err)
	}
	if redraw {
		s.load.settle(c, s.placed.Count())
	}
	return nil
}

func (s *Split[F, I]) hasStrays(leeway float64) bool {
	for span := range s.placed.Spans() {
		for axis, a := range s.box.Axes {
			if anyStrays(&s.borders, axis, a.Field.Read(span), leeway*slack*float64(s.box.Radius)) {
				return true
			}
		}
	}
	return false
}

func anyStrays[F float32 | float64](b *borders, axis int, coordinates []F, slack float64) bool {
	home, period := b.home[axis], b.periods[axis]
	if period > 0 && home.hi-home.lo >= period {
		return false
	}
	near := extent{home.lo - slack, home.hi + slack}
	for _, x := range coordinates {
		if !near.has(float64(x), period) {
			return true
		}
	}
	return false
}

// locate lists the entities with their places in the box.
func (s *Split[F, I]) locate() error {
	s.entities = s.placed.AppendEntities(s.entities[:0])
	s.points = resize(s.points, len(s.entities))
	for axis, a := range s.box.Axes {
		s.borders.periods[axis] = float64(a.Period)
		for span := range s.placed.Spans() {
			points := s.points[span.Offset():]
			for i, x := range a.Field.Read(span) {
				if x-x != 0 {
					err := errs.Invalid("Migrate", "", "the position on axis %c is %v, which is not finite", "XYZ"[axis], x)
					err.Entity, err.Component = span.Entities()[i], a.Field.Def().Name()
					return err
				}
				points[i][axis] = s.borders.wrap(axis, float64(x))
			}
		}
	}
	return nil
}

// findOwners fills in the owners, and how many entities each has.
func (s *Split[F, I]) findOwners() {
	s.owners = resize(s.owners, len(s.entities))
	clear(s.counts)
	for i := range s.entities {
		owner := s.borders.owner(&s.points[i])
		s.owners[i] = int32(owner)
		s.counts[owner]++
	}
}

// listLeaving fills in leaving and its ends.
func (s *Split[F, I]) listLeaving() {
	here, total := s.cluster.rank, 0
	for rank, count := range s.counts {
		if s.ends[rank] = total; rank != here {
			total += int(count)
		}
	}
	s.leaving = resize(s.leaving, total)
	for i, owner := range s.owners {
		if int(owner) != here {
			s.leaving[s.ends[owner]] = s.entities[i]
			s.ends[owner]++
		}
	}
}

// pack takes the entities that leave out of the world, and into the messages.
func (s *Split[F, I]) pack() (err error) {
	s.out = s.out[:0]
	start := 0
	for rank, end := range s.ends {
		if end > start {
			if err := s.batch.MoveOut(s.world, s.leaving[start:end]); err != nil {
				return cannotTravel(err, rank)
			}
			if s.out, err = s.batch.AppendBinary(s.out); err != nil {
				return err
			}
		}
		start, s.ends[rank] = end, len(s.out)
	}
	start = 0
	for rank, end := range s.ends {
		s.send[rank], start = s.out[start:end], end
	}
	return nil
}

// move sends each entity to the rank whose box it is in.
func (s *Split[F, I]) move() (err error) {
	s.listLeaving()
	if err := s.pack(); err != nil {
		return err
	}
	s.in = s.cluster.deliver(s.send, s.receive, s.in)
	for _, message := range s.receive {
		if len(message) == 0 {
			continue
		}
		if err := s.batch.Decode(s.world, message); err != nil {
			return err
		}
		if s.entities, err = s.batch.MoveIn(s.world, s.entities[:0]); err != nil {
			return err
		}
	}
	return nil
}

func cannotTravel(err error, rank int) error {
	return fmt.Errorf("an entity cannot migrate to rank %d: %w", rank, err)
}
