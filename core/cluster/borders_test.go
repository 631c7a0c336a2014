package cluster_test

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stoa-ecs/stoa/bench/crowd"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/cluster"
	"github.com/stoa-ecs/stoa/core/space"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

// shares returns the least and the greatest number of entities on a rank.
func shares(c *cluster.Cluster, w *core.World) [2]int {
	ends := []float64{-float64(w.Len()), float64(w.Len())}
	c.Max(ends)
	return [2]int{-int(ends[0]), int(ends[1])}
}

func TestBordersFollowTheLoad(t *testing.T) {
	const people, ranks = 6000, 6
	for seed := range uint32(2) {
		got := onRanks(t, ranks, func(c *cluster.Cluster) (after [2][2]int) {
			town := newTown(c, 3*seed, people, "")
			check(town.split.Migrate())
			after[0] = shares(c, town.w)
			for _, e := range town.everyone() { // all crowd into a corner, but for one far away
				at := must(crowd.Pos.Get(town.w, e))
				if at = (crowd.Position{X: at.X / 50, Y: at.Y / 9}); must(idOf.Get(town.w, e)) == 5 {
					at.X = -1e12
				}
				check(town.w.Set(e, crowd.Pos.Of(at)))
			}
			check(town.split.Migrate())
			after[1] = shares(c, town.w)
			return after
		})
		for _, ends := range got {
			if ends[0] < 0.97*people/ranks || ends[1] > 1.03*people/ranks {
				t.Errorf("the ranks hold from %d to %d, want about %d each", ends[0], ends[1], people/ranks)
			}
		}
	}
}

// dropletBytes returns what all ranks send for a kernel, when a small crowd stands in a large periodic box.
func dropletBytes(t *testing.T, ranks int, centre float64) int64 {
	return onRanks(t, ranks, func(c *cluster.Cluster) int64 {
		w := must(core.NewWorld(core.Options{Workers: 1}))
		defer w.Close()
		lo, hi := c.Share(4000)
		for id := uint32(lo); id < uint32(hi); id++ {
			at := crowd.Position{X: centre + 60*(kmath.Uniform64(1, 0, id, 0)-0.5), Y: centre + 60*(kmath.Uniform64(1, 0, id, 1)-0.5)}
			must(w.Spawn(crowd.Pos.Of(at), crowd.People.Of(crowd.Person{ID: id})))
		}
		split := must(cluster.NewSplit(c, w, idOf, boxOf(1000, 1000)))
		streets := must(space.New(w.Query(), split.Options()))
		check(split.Migrate())
		before := c.Traffic().Bytes
		must(crowd.Infect(streets, 0, 0))
		sent := []int64{c.Traffic().Bytes - before}
		c.Sum(sent)
		return sent[0]
	})
}

// Around the origin, the crowd lies at both ends of each axis, and some rank has two of its edges with the void between them.
// The crowd is then also cut where the axes wrap, which adds to the borders.
func TestOnlyTheBordersOfACrowdAroundTheOriginAreCopied(t *testing.T) {
	for _, ranks := range []int{3, 8} {
		if got, inside := dropletBytes(t, ranks, 10), dropletBytes(t, ranks, 500); got > 3*inside {
			t.Errorf("%d ranks sent %d bytes, want at most three times the %d for a crowd in the middle of the box", ranks, got, inside)
		}
	}
}

// heapOfAll returns the bytes in use by ranks that are goroutines.
func heapOfAll(c *cluster.Cluster) int64 {
	var stats runtime.MemStats
	c.Sum([]int64{0})
	if c.Rank() == 0 {
		runtime.GC()
		runtime.ReadMemStats(&stats)
	}
	bytes := []int64{int64(stats.HeapAlloc)}
	c.Sum(bytes)
	return bytes[0]
}

// In each step a rank has another partner, to which it sends all of its entities, or copies of them all.
func TestMemoryDoesNotGrowWithEachNewPartner(t *testing.T) {
	const ranks, each, slab = 16, 512, 1024
	for _, sends := range []string{"entities", "copies"} {
		heap := onRanks(t, ranks, func(c *cluster.Cluster) (heap [ranks]int64) {
			w := must(core.NewWorld(core.Options{Workers: 1}))
			defer w.Close()
			placeIn := func(rank int, id uint32) core.Value {
				return crowd.Pos.Of(crowd.Position{X: float64(rank*slab + 2*int(id%each))})
			}
			for id, end := c.Share(ranks * each); id < end; id++ {
				must(w.Spawn(placeIn(c.Rank(), uint32(id)), crowd.People.Of(crowd.Person{ID: uint32(id)})))
			}
			split := must(cluster.NewSplit(c, w, idOf, boxOf(0, 0)))
			streets := must(space.New(w.Query(), split.Options()))
			check(split.Migrate())
			for step := 1; step < ranks; step++ {
				to := c.Rank() ^ step
				if sends == "copies" {
					to = min(to, c.Rank())
				}
				for _, e := range w.Query().AppendEntities(nil) {
					check(w.Set(e, placeIn(to, must(idOf.Get(w, e)))))
				}
				if sends == "entities" {
					check(split.Migrate())
				}
				must(crowd.Infect(streets, 0, 0))
				heap[step] = heapOfAll(c)
			}
			return heap
		})
		if early, late := heap[3], heap[ranks-1]; late > early*9/8 {
			t.Errorf("sending %s to new partners took the heap from %d to %d bytes, want it level", sends, early, late)
		}
	}
}

// The box is square, and each rank starts with a slab across one axis or the other.
func TestEntitiesThatAreInPlaceStay(t *testing.T) {
	for _, across := range []string{"X", "Y"} {
		stayed := onRanks(t, 2, func(c *cluster.Cluster) int64 {
			w := must(core.NewWorld(core.Options{Workers: 1}))
			defer w.Close()
			var all []core.Entity
			for id, end := c.Share(400); id < end; id++ {
				at := crowd.Position{X: float64(id / 20), Y: float64(id % 20)}
				if across == "Y" {
					at.X, at.Y = at.Y, at.X
				}
				all = append(all, must(w.Spawn(crowd.Pos.Of(at), crowd.People.Of(crowd.Person{ID: uint32(id)}))))
			}
			check(must(cluster.NewSplit(c, w, idOf, boxOf(20, 20))).Migrate())
			alive := []int64{int64(len(slices.DeleteFunc(all, func(e core.Entity) bool { return !w.Alive(e) })))}
			c.Sum(alive)
			return alive[0]
		})
		if stayed != 400 {
			t.Errorf("in slabs across %s, %d entities stayed, want all 400", across, stayed)
		}
	}
}

func TestBordersFollowTheTime(t *testing.T) {
	const people = 12_000
	stall := func(step int) time.Duration {
		if step == 50 {
			return time.Second
		}
		return 100
	}
	for _, c := range []struct {
		name     string
		cost     func(step int) time.Duration // of an entity on rank 0, where one on the others takes 100
		min, max int                          // of the entities that rank 0 ends with
	}{
		{"even", func(int) time.Duration { return 100 }, 3950, 4050},
		{"slow", func(int) time.Duration { return 130 }, 3300, 3650},
		{"fast", func(int) time.Duration { return 50 }, 4400, 5300},
		{"idle", func(int) time.Duration { return 0 }, 4500, 5500},
		{"one stall", stall, 3950, 4050},
	} {
		got := onRanks(t, 3, func(ranks *cluster.Cluster) int {
			town := newTown(ranks, 0, people, "")
			for step := range 100 {
				check(town.split.Migrate())
				cost := time.Duration(100)
				if ranks.Rank() == 0 {
					cost = c.cost(step)
				}
				cluster.Spend(ranks, cost*time.Duration(town.w.Len()))
			}
			held := make([]int64, 3)
			held[ranks.Rank()] = int64(town.w.Len())
			ranks.Sum(held)
			return int(held[0])
		})
		if got < c.min || got > c.max {
			t.Errorf("%s: rank 0 holds %d, want from %d to %d", c.name, got, c.min, c.max)
		}
	}
}

func TestACrowdAtOnePointIsNotDealtAgainAndAgain(t *testing.T) {
	got := onRanks(t, 3, func(c *cluster.Cluster) int64 {
		town := newTown(c, 0, 600, "")
		check(town.w.Query().Put(crowd.Pos.Default()))
		check(town.split.Migrate())
		before := c.Traffic()
		check(town.split.Migrate())
		return c.Traffic().Reductions - before.Reductions + c.Traffic().Messages - before.Messages
	})
	if got != 1 {
		t.Errorf("a migration with nothing to do communicates %d times, want once", got)
	}
}

// No borders can share a crowd at one point. They must not stay as they are once it has spread.
func TestACrowdThatSpreadsFromOnePointIsShared(t *testing.T) {
	const people, ranks = 2000, 4
	got := onRanks(t, ranks, func(c *cluster.Cluster) [2]int {
		town := newTown(c, 0, people, "")
		check(town.w.Query().Put(crowd.Pos.Default()))
		check(town.split.Migrate())
		for _, e := range town.everyone() {
			id := must(idOf.Get(town.w, e))
			check(town.w.Set(e, crowd.Pos.Of(crowd.Position{X: townSize * kmath.Uniform64(0, 0, id, 0), Y: townSize * kmath.Uniform64(0, 0, id, 1)})))
		}
		for range 30 {
			check(town.split.Migrate())
		}
		return shares(c, town.w)
	})
	if got[0] < 0.97*people/ranks || got[1] > 1.03*people/ranks {
		t.Errorf("the ranks hold from %d to %d, want about %d each", got[0], got[1], people/ranks)
	}
}

// rebuildsOfADrift returns how often a space rebuilds its lists while a crowd drifts round the box, and how often entities migrate.
func rebuildsOfADrift(t *testing.T, migrate bool) (rebuilds, migrations int64) {
	counts := onRanks(t, 2, func(c *cluster.Cluster) (counts [2]int64) {
		w := must(core.NewWorld(core.Options{Workers: 1}))
		defer w.Close()
		for id, end := c.Share(400); id < end; id++ {
			at := crowd.Position{X: float64(id) / 10, Y: float64(id % 4)}
			must(w.Spawn(crowd.Pos.Of(at), crowd.People.Of(crowd.Person{ID: uint32(id)})))
		}
		split := must(cluster.NewSplit(c, w, idOf, boxOf(40, 0)))
		streets, everyone := must(space.New(w.Query(), split.Options())), w.Query(core.Write(crowd.Pos))
		check(split.Migrate())
		for range 300 {
			for span := range everyone.Spans() {
				xs := posX.Mut(span)
				for i := range xs {
					xs[i] += 0.017
				}
			}
			before := c.Traffic()
			if migrate {
				check(split.Migrate())
			}
			between := c.Traffic()
			must(crowd.Infect(streets, 0, 0))
			counts[0] += c.Traffic().Reductions - between.Reductions - 2 // those for the drift and the total
			counts[1] += min(between.Messages-before.Messages, 1)
		}
		return counts
	})
	return counts[0], counts[1]
}

func TestMigrationsWaitForARebuild(t *testing.T) {
	want, _ := rebuildsOfADrift(t, false)
	if got, migrations := rebuildsOfADrift(t, true); got != want || migrations < 5 {
		t.Errorf("got %d rebuilds with %d migrations, want the %d that there are without any, and at least 5 migrations", got, migrations, want)
	}
}
