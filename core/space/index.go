package space

import (
	"math"

	"github.com/stoa-ecs/stoa/core"
)

// A node of the tree has fanOut children, and a leaf has leafSize items.
const fanOut, leafSize = 4, 16

// An index is a tree of boxes over a space's neighbours. Node i of a level has the nodes of the level below from
// i*fanOut on. An item's row is its rank: its place in the order of the keys.
type index[F Float] struct {
	*side[F]
	world  *core.World
	items  []item[F]
	levels [][]node[F] // from the leaves up to the root
	built  bool
	search uint64 // counts the starts and the ends of searches

	splitters pool[splitter[F]]
	allowance allowance
	level     int // that is being built
	runNodes  func(lo, hi int)
}

type node[F Float] struct {
	box[F]
	first int32 // the least rank in it
}

func newIndex[F Float](s *Space[F]) *index[F] {
	x := &index[F]{side: newSide(s.other.query, s.shape, true), world: s.world}
	x.runNodes = x.buildNodes
	return x
}

// itemsPerNode returns how many items a full node of a level has.
func itemsPerNode(level int) int64 { return leafSize << (2 * level) }

// indexedBytes is what an entity takes in an index in float64, about.
const indexedBytes = 230

func (x *index[F]) refresh() error {
	if x.built {
		x.built = false // until nothing has failed
		d, err := x.follow()
		if err != nil {
			return err
		}
		if x.built = !d.changed && x.atAnchors(); x.built {
			return nil
		}
	}
	if err := x.allowance.start(x.world, x.query.Count(), indexedBytes); err != nil {
		return err
	}
	if err := x.anchor(true); err != nil {
		return err
	}
	if err := x.sort(); err != nil {
		return err
	}
	x.items = resize(x.items, len(x.order))
	for rank, r := range x.order {
		p := &x.points[r.row]
		x.items[rank] = item[F]{[3]F{p.X, p.Y, p.Z}, int32(rank)}
	}
	x.sizeLevels()
	for x.level = len(x.levels) - 1; x.level >= 0; x.level-- {
		grain := int(max(4096/itemsPerNode(x.level), 1))
		if err := x.world.ParallelFor(len(x.levels[x.level]), grain, x.runNodes); err != nil {
			return err
		}
	}
	x.built = true
	return nil
}

// atAnchors reports whether no coordinate has changed. The farthest move cannot tell, since it is 0 for a tiny move and
// for one between 0 and -0.
func (x *index[F]) atAnchors() bool {
	same := func(a, b F) bool { return math.Float64bits(float64(a)) == math.Float64bits(float64(b)) }
	for row, p := range x.points {
		if a := &x.anchors[row]; !same(p.X, a.X) || !same(p.Y, a.Y) || !same(p.Z, a.Z) {
			return false
		}
	}
	return true
}

func (x *index[F]) sizeLevels() {
	all := x.levels[:cap(x.levels)]
	depth := 0
	for nodes := ceilDiv(len(x.items), leafSize); nodes > 0; nodes = ceilDiv(nodes, fanOut) {
		if depth == len(all) {
			all = append(all, nil)
		}
		all[depth] = resize(all[depth], nodes)
		if depth++; nodes == 1 {
			break
		}
	}
	x.levels = all[:depth]
}

func (x *index[F]) itemsOf(level, i int) []item[F] {
	each := itemsPerNode(level)
	return x.items[int64(i)*each : min(int64(i+1)*each, int64(len(x.items)))]
}

// buildNodes bounds some nodes of the current level, and splits their items among their children.
func (x *index[F]) buildNodes(lo, hi int) {
	s := x.splitters.get()
	defer x.splitters.put(s)
	for i := lo; i < hi; i++ {
		items, first := x.itemsOf(x.level, i), int32(math.MaxInt32)
		for _, it := range items {
			first = min(first, it.row)
		}
		x.levels[x.level][i] = node[F]{x.bound(items), first}
		if x.level > 0 {
			s.split(x.compiled, items, int(itemsPerNode(x.level-1)))
		}
	}
}
