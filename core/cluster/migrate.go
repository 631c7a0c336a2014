package cluster

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

// slack is how far an entity may lie outside its rank's box, as a part of the radius. Each migration makes the spaces
// rebuild their lists, so they wait until one is that far out.
const slack = 0.5

// A mover is the scratch of a migration.
type mover struct {
	entities      []core.Entity
	points        [][3]float64
	leaving       [][]core.Entity // by rank
	batch         core.Batch
	send, receive [][]byte
}

func (m *mover) init(ranks int) {
	m.leaving, m.send, m.receive = make([][]core.Entity, ranks), make([][]byte, ranks), make([][]byte, ranks)
}

// Migrate takes entities that have crossed a border to the rank there, with all of their components and however far they
// have gone. It calls no hook, and their handles go stale. It also moves the borders, if a rank has 8% more than
// its share of the work. It is collective, and belongs after the systems that move entities and before the pair kernels.
//
// No result depends on who holds an entity, so it waits until one is half a radius outside its rank's box. It is
// [core.ErrInvalid] if an entity cannot travel: see [core.Batch.MoveOut].
func (s *Split[F, I]) Migrate() error {
	c := s.cluster
	if c.begin("Migrate", 0); c.others == 0 {
		return nil
	}
	if err := s.world.Err(); err != nil {
		return c.fail(err)
	}
	redraw, migrate := s.load.weigh(c, s.placed.Count(), s.hasStrays)
	if !migrate {
		return nil
	}
	if err := s.locate(); err != nil {
		return c.fail(err)
	}
	if redraw {
		s.borders.draw(c, s.points, s.load.units)
	}
	if err := s.move(); err != nil {
		return c.fail(err)
	}
	if redraw {
		s.load.settle(c, s.placed.Count())
	}
	return nil
}

func (s *Split[F, I]) hasStrays() bool {
	for span := range s.placed.Spans() {
		for axis, a := range s.box.Axes {
			if anyStrays(&s.borders, axis, a.Field.Read(span), slack*float64(s.box.Radius)) {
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
					err := invalid("Migrate", "", "the position on axis %c is %v, which is not finite", "XYZ"[axis], x)
					err.Entity, err.Component = span.Entities()[i], a.Field.Def().Name()
					return err
				}
				points[i][axis] = s.borders.wrap(axis, float64(x))
			}
		}
	}
	return nil
}

// move sends each entity to the rank whose box it is in.
func (s *Split[F, I]) move() (err error) {
	c := s.cluster
	for rank := range s.leaving {
		s.leaving[rank], s.send[rank] = s.leaving[rank][:0], s.send[rank][:0]
	}
	for i, e := range s.entities {
		if owner := s.borders.owner(&s.points[i]); owner != c.rank {
			s.leaving[owner] = append(s.leaving[owner], e)
		}
	}
	for rank, entities := range s.leaving {
		if len(entities) == 0 {
			continue
		}
		if err := s.batch.MoveOut(s.world, entities); err != nil {
			return cannotTravel(err, rank)
		}
		if s.send[rank], err = s.batch.AppendBinary(s.send[rank]); err != nil {
			return err
		}
	}
	c.deliver(s.send, s.receive)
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
