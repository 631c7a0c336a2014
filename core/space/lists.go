package space

import (
	"errors"
	"math"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/internal/errs"
	"github.com/stoa-ecs/stoa/core/space/pairrt"
)

// Lists hold, for each group of a space's entities, all that may be their neighbours.
type lists[F Float] struct {
	*shape[F]
	world      *core.World
	own, other *side[F]
	halo       *halo[F] // nil without peers
	offsets    [numShifts]Vec3[F]
	workers    int

	built   bool
	skin    float64
	wander  float64 // the most that a point can have moved since the groups were made, and so lie outside a periodic box
	history history
	sizes   sizes
	blocks  []block
	lanes   []int32 // the seats of the entities, group by group

	// What only a build uses.
	reach     F         // the square of the radius with the skin
	exact     bool      // the lists will last long enough to be worth making short
	items     []item[F] // by lane
	next      []int32   // the next free seat of each block
	shifts    []uint8   // of each neighbour
	root      candidates[F]
	builders  pool[builder[F]]
	allowance allowance

	runSplits, runMoves, runLists func(lo, hi int)
}

// A block is the lists of some groups.
type block struct {
	near    []int32   // the seats of all images that are near the block
	shifted []shifted // those of them that are moved by a period
	starts  []int     // of each group's list, and then the end of the last
	lists   []uint32  // indices in near
}

// A shifted image is one that lies a period away from its entity on some axes.
type shifted struct {
	index int32 // in near
	shift uint8
}

func (l *lists[F]) init(s *Space[F]) {
	l.shape, l.world, l.own, l.other = s.shape, s.world, s.own, s.other
	if s.peers != nil && s.peers.Size() > 1 {
		l.halo = newHalo(s.peers, s.own, s.other)
	}
	l.offsets, l.workers = s.shape.offsets(), s.world.Inspect().Workers
	l.runSplits, l.runMoves, l.runLists = l.splitTasks, l.moveItems, l.listTasks
}

// refresh brings the points up to date, and the lists if they may lack a neighbour.
func (l *lists[F]) refresh() error {
	changed := true
	if l.built {
		l.built = false // until nothing has failed
		own, other, err := l.follow()
		if err != nil {
			return err
		}
		closed := math.Sqrt(own.moved) + math.Sqrt(other.moved) // the most by which two entities can have closed in
		changed = own.changed || other.changed
		l.history.note(closed/float64(l.radius), changed)
		if !changed && closed <= l.skin {
			l.built = true
			return nil
		}
		l.wander += float64(math.Sqrt(max(own.moved, other.moved)) * (1 + margin))
	}
	err := l.build(l.prepare(changed))
	if l.built = err == nil; !l.built {
		l.blocks = nil
	}
	return err
}

// prepare chooses the skin, and reports whether the points are to be taken and grouped afresh.
func (l *lists[F]) prepare(rowsChanged bool) (afresh bool) {
	radius, next := float64(l.radius), l.history.plan(len(l.axes), rowsChanged)
	// No image beyond the next may come within reach, and no image that is listed may get farther than a period from 0.
	room := math.Inf(1)
	for _, r := range l.rulers.all() {
		if r.period > 0 {
			room = min(room, r.period/2-radius)
		}
	}
	l.skin, l.exact = min(next.skin*radius, room/2), next.exact
	afresh = rowsChanged || !(l.wander <= min(farthestWander*radius, room/2-l.skin))
	if afresh {
		l.wander = 0
	}
	return afresh
}

// follow returns what has happened to both sides since the build, on any peer.
func (l *lists[F]) follow() (own, other drift, err error) {
	own, err = l.own.follow()
	other = own
	if err == nil && l.other != l.own {
		other, err = l.other.follow()
	}
	if err == nil && l.halo != nil {
		own, other = l.halo.agree(own, other)
	}
	return own, other, err
}

// margin widens the lists by a part of their reach, so that rounding cannot drop a neighbour. It is far more
// than the relative error of a distance in float32.
const margin = 1e-5

// floatsPerEntity and bytesPerEntity add up to what an entity takes in a space, about, without its lists.
// With a halo, it is also in the merged order.
const floatsPerEntity, bytesPerEntity, bytesPerMerged = 38, 90, 20

// allow starts to count memory, for the entities and some copies.
func (l *lists[F]) allow(copies int) error {
	rows, bytes := max(l.own.query.Count(), l.other.query.Count()+copies), floatsPerEntity*pairrt.SizeOf[F]()+bytesPerEntity
	if rows > maxEntities {
		return errs.Invalid("", "split the world among more ranks of package cluster", "there are %d entities, and a space holds at most %d", rows, maxEntities)
	}
	if l.halo != nil {
		bytes += bytesPerMerged
	}
	return l.allowance.start(l.world, rows, int64(bytes))
}

func (l *lists[F]) build(afresh bool) error {
	if err := l.allow(0); err != nil {
		return err
	}
	distance := l.setReach()
	if err := l.anchor(distance, afresh); err != nil {
		return err
	}
	if !afresh {
		if err := l.world.ParallelFor(len(l.items), 0, l.runMoves); err != nil {
			return err
		}
		if err := l.list(distance); !errors.Is(err, core.ErrMemoryLimit) {
			return err
		}
		l.allowance.restart() // new groups are tighter, and their lists may fit
	}
	if err := l.regroup(); err != nil {
		return err
	}
	return l.list(distance)
}

// list makes the lists of the groups.
func (l *lists[F]) list(distance float64) error {
	if l.other == l.own {
		l.other.seatInOrder(len(l.own.entities))
	} else {
		l.other.seatInOrder(0)
	}
	l.own.seated = resize(l.own.seated, len(l.own.points))
	l.other.seated = resize(l.other.seated, len(l.other.points))
	l.listImages(distance + l.wander)
	for again := true; again; again = l.makeRoom() {
		if err := l.world.ParallelFor(ceilDiv(len(l.items), l.sizes.task), 1, l.runLists); err != nil {
			return err
		}
	}
	return l.allowance.err()
}

// setReach sets the reach from the skin, and returns it as a distance.
func (l *lists[F]) setReach() float64 {
	distance := (float64(l.radius) + l.skin) * (1 + margin)
	l.reach = F(distance * distance)
	return distance
}

// makeRoom reports whether lists that did not fit are worth another try, and prepares for it. The world may have freed memory
// since it was asked. Failing that, the shortest lists may fit: a crowd can lie in the skin without making one pair.
func (l *lists[F]) makeRoom() bool {
	switch {
	case l.allowance.take(0):
		return false
	case l.allowance.ask(l.world):
	case !l.exact:
		l.exact = true
	case l.skin > 0 && l.halo == nil: // peers must have one skin, to agree on when to rebuild
		l.skin = 0
		l.setReach()
	default:
		return false
	}
	l.allowance.restart()
	return true
}

// anchor takes both sides as they are, with the copies that lie within a distance, and orders the neighbours.
func (l *lists[F]) anchor(distance float64, afresh bool) error {
	err := l.anchorSides(afresh)
	if err == nil && afresh && l.halo != nil && l.halo.centre() {
		err = l.anchorSides(afresh)
	}
	if err != nil {
		return err
	}
	if l.halo != nil {
		copies := l.halo.choose(distance)
		if err := l.allow(copies); err != nil {
			return err
		}
		l.halo.fetch(copies)
	}
	return l.other.sort()
}

func (l *lists[F]) anchorSides(afresh bool) error {
	if err := l.own.anchor(afresh); err != nil || l.other == l.own {
		return err
	}
	return l.other.anchor(afresh)
}

// blockSeats returns the seats of a block's entities, lane by lane.
func (l *lists[F]) blockSeats(i int) []int32 {
	return l.lanes[i*l.sizes.block : min((i+1)*l.sizes.block, len(l.lanes))]
}

// load fills in the points and the lists of a block.
func (l *lists[F]) load(dst *pairrt.Block[F], i int) {
	b, seats := &l.blocks[i], l.blockSeats(i)
	dst.Reach, dst.GroupSize, dst.Starts, dst.Lists = l.radius*l.radius, l.sizes.group, b.starts, b.lists

	n := len(seats)
	dst.X, dst.Y, dst.Z, dst.Tags = enlarge(dst.X, n), enlarge(dst.Y, n), enlarge(dst.Z, n), enlarge(dst.Tags, n)
	x, y, z, tags, own := dst.X[:n], dst.Y[:n], dst.Z[:n], dst.Tags[:n], l.own.seated
	for i, seat := range seats {
		p := &own[seat]
		x[i], y[i], z[i], tags[i] = p.X, p.Y, p.Z, p.Tag
	}

	dst.Points = enlarge(dst.Points, len(b.near))
	points, other := dst.Points[:len(b.near)], l.other.seated
	for i, seat := range b.near {
		points[i] = other[seat]
	}
	for _, image := range b.shifted {
		p, by := &points[image.index], &l.offsets[image.shift%numShifts]
		p.X, p.Y, p.Z = p.X+by.X, p.Y+by.Y, p.Z+by.Z
	}
}
