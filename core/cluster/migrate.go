package cluster

import (
	"fmt"
	"math"

	"github.com/stoa-ecs/stoa/core"
)

// slack is how far an entity may lie outside its rank's box, as a part of the radius. Each migration makes the spaces
// rebuild their lists, so they wait until one is that far out.
const slack = 0.5

// uneven is how many times its even share a rank may hold before the borders move.
const uneven = 1.1

// A balance says when the borders are to move.
type balance struct {
	tally [3]int64 // summed over the ranks: those with strays, those with too many entities, and the entities
	total int64    // as of the last call
	worst float64  // the greatest share of a rank when the borders last moved, or 0 before that
}

// A mover is the scratch of a migration.
type mover struct {
	entities      []core.Entity
	points        [][3]float64
	leaving       [][]core.Entity // by rank
	batch         core.Batch
	send, receive [][]byte
	greatest      [1]float64
}

func (m *mover) init(ranks int) {
	m.leaving, m.send, m.receive = make([][]core.Entity, ranks), make([][]byte, ranks), make([][]byte, ranks)
}

// Migrate takes entities that have crossed a border to the rank there, with all of their components and however far they
// have gone. It calls no hook, and their handles go stale. It also moves the borders, if a rank has a tenth more than
// its share of the entities. It is collective, and belongs after the systems that move entities and before the pair kernels.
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
	count := int64(s.placed.Count())
	s.load.tally = [3]int64{2: count}
	if s.load.worst == 0 || s.overloaded(count) {
		s.load.tally[1] = 1
	} else if s.hasStrays() {
		s.load.tally[0] = 1
	}
	c.sum(s.load.tally[:])
	strays, redraw := s.load.tally[0] > 0, s.load.tally[1] > 0
	if s.load.total = s.load.tally[2]; !strays && !redraw {
		return nil
	}
	if err := s.locate(); err != nil {
		return c.fail(err)
	}
	if redraw {
		s.borders.draw(c, s.points)
	}
	if err := s.move(); err != nil {
		return c.fail(err)
	}
	if redraw { // the load may stay uneven, as where many entities are at one point
		s.greatest[0] = float64(s.placed.Count()) / float64(max(s.load.total, 1))
		c.max(s.greatest[:])
		s.load.worst = max(s.greatest[0], 1/float64(c.Size()))
	}
	return nil
}

// overloaded allows for chance, which moves a count by about its root.
func (s *Split[F, I]) overloaded(count int64) bool {
	most := s.load.worst * float64(s.load.total)
	return float64(count) > uneven*most+3*math.Sqrt(most)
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
	if home := b.home[axis]; b.periods[axis] > 0 && home.hi-home.lo >= b.periods[axis] {
		return false
	}
	for _, x := range coordinates {
		if b.strays(axis, float64(x), slack) {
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
