package cluster_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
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

// onRanks returns what main gives, which must be the same on each rank.
func onRanks[T comparable](t *testing.T, ranks int, main func(*cluster.Cluster) T) T {
	t.Helper()
	all := make([]T, ranks)
	if err := cluster.RunAsGoroutines(ranks, func(c *cluster.Cluster) error {
		all[c.Rank()] = main(c)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	if len(slices.Compact(slices.Clone(all))) != 1 {
		t.Fatalf("the ranks differ: %+v", all)
	}
	return all[0]
}

func TestOneResultOnAnyNumberOfRanks(t *testing.T) {
	for seed := range uint32(8) {
		people := []int{300, 3}[seed/4]
		run := func(c *cluster.Cluster) summary { return runTown(c, seed, people, 17, "") }
		want := onRanks(t, 1, run)
		if want.Hooks != want.People || people > 3 && want.Cases == 0 {
			t.Errorf("seed %d: one rank gives %+v, want some cases, and hooks that count the people", seed, want)
		}
		for _, ranks := range [][]int{{2, 7}, {3, 8}, {4}, {5}}[seed%4] {
			if got := onRanks(t, ranks, run); got != want {
				t.Errorf("seed %d: %d ranks give %+v, want %+v", seed, ranks, got, want)
			}
		}
		if testing.Short() {
			break
		}
	}
}

func names(dir string) (all []string) {
	for _, entry := range must(os.ReadDir(dir)) {
		all = append(all, entry.Name())
	}
	return all
}

func TestACheckpointResumesOnOtherRanks(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "state")
	want := onRanks(t, 1, func(c *cluster.Cluster) summary { return runTown(c, 3, 200, 15, "") })
	var got summary
	for i, ranks := range []int{3, 2, 5, 1, 4} {
		got = onRanks(t, ranks, func(c *cluster.Cluster) summary { return runTown(c, 3, 200, 3*uint64(i+1), dir) })
	}
	if got.Hooks = want.Hooks; got != want { // a resumed run has not seen the earlier births
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got, want := names(dir), []string{"checkpoint.json", "generation-5"}; !slices.Equal(got, want) {
		t.Errorf("the directory has %v, want %v", got, want)
	}
}

func TestAFailedCheckpointLeavesTheLastOne(t *testing.T) {
	dir := t.TempDir()
	want := onRanks(t, 3, func(c *cluster.Cluster) summary { return runTown(c, 1, 100, 2, dir) })
	for text, spoil := range map[string]func(*town){
		"differ in their resources": func(t *town) { check(cases.Set(t.w, -1)) },
		`field "Text"`:              func(t *town) { must(t.w.Spawn(letters.Of(letter{must(core.NewUniqueRef(t.w, "", nil))}))) },
	} {
		wantError(t, cluster.RunAsGoroutines(4, func(c *cluster.Cluster) error {
			town := newTown(c, 1, 100, dir)
			check(town.w.Step(1))
			if c.Rank() == 3 {
				spoil(town)
			}
			return c.Checkpoint(town.w, dir)
		}), text)
	}
	got := onRanks(t, 2, func(c *cluster.Cluster) summary { return runTown(c, 1, 100, 2, dir) })
	if got.Hooks = want.Hooks; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestDamagedCheckpoints(t *testing.T) {
	for name, text := range map[string]string{"checkpoint.json": "checkpoint.json is damaged", "generation-1/part-00002.stoa": "part-00002.stoa"} {
		dir := t.TempDir()
		onRanks(t, 3, func(c *cluster.Cluster) summary { return runTown(c, 1, 30, 0, dir) })
		check(os.Truncate(filepath.Join(dir, name), 20))
		w := must(core.NewWorld(core.Options{}))
		found, err := new(cluster.Cluster).Resume(w, dir)
		if wantError(t, err, text); found || !errors.Is(err, core.ErrCorrupt) || w.Len() != 0 {
			t.Errorf("with %s cut short: found %v, error %v, and %d entities", name, found, err, w.Len())
		}
	}
}

func TestPartsReplaceThoseOfMoreRanks(t *testing.T) {
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, "part-9.txt"), nil, 0o666))
	write := func(ranks, failing int) error {
		return cluster.RunAsGoroutines(ranks, func(c *cluster.Cluster) error {
			return c.WriteParts(dir, ".txt", func(out io.Writer) error {
				if fmt.Fprint(out, c.Rank(), " of ", ranks); c.Rank() == failing {
					return io.ErrShortWrite
				}
				return nil
			})
		})
	}
	check(write(4, -1))
	check(write(2, -1))
	if got, want := names(dir), []string{"part-00000.txt", "part-00001.txt", "part-9.txt"}; !slices.Equal(got, want) {
		t.Errorf("the directory has %v, want %v", got, want)
	}
	wantError(t, write(3, 2), "short write")
	if got := string(must(os.ReadFile(filepath.Join(dir, "part-00001.txt")))); got != "1 of 2" {
		t.Errorf("after a failure, a part has %q, want the last whole set's", got)
	}
}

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

type (
	letter struct{ Text core.UniqueRef[string] }
	friend struct{ Who core.Entity }
	ward   struct{ Of core.Entity }
)

var letters, friends, wards = core.Define[letter](), core.Define[friend](), core.DefineRelation[ward](core.Cascade())

// Rank 0 has the two on the left. One of them goes to the right.
func TestWhatCannotTravelIsRefusedByName(t *testing.T) {
	for i, c := range []struct {
		text string
		tie  func(w *core.World, leaves, stays core.Entity) error
	}{
		{`letter" field "Text"`, func(w *core.World, leaves, _ core.Entity) error {
			return w.Add(leaves, letters.Of(letter{must(core.NewUniqueRef(w, "dear", nil))}))
		}},
		{`friend" field "Who"`, func(w *core.World, leaves, stays core.Entity) error { return w.Add(leaves, friends.Of(friend{stays})) }},
		{`friend" field "Who"`, func(w *core.World, leaves, stays core.Entity) error { return w.Add(stays, friends.Of(friend{leaves})) }},
		{`ward"`, func(w *core.World, leaves, stays core.Entity) error { return w.Add(leaves, wards.Of(ward{stays})) }},
		{`ward"`, func(w *core.World, leaves, stays core.Entity) error { return w.Add(stays, wards.Of(ward{leaves})) }},
		{"axis Y is +Inf", func(w *core.World, leaves, _ core.Entity) error {
			return w.Set(leaves, crowd.Pos.Of(crowd.Position{X: 50, Y: math.Inf(1)}))
		}},
		{"", func(w *core.World, leaves, stays core.Entity) error { // together they can
			return errors.Join(w.Add(stays, wards.Of(ward{leaves})), w.Set(stays, crowd.Pos.Of(crowd.Position{X: 60})))
		}},
	} {
		err := cluster.RunAsGoroutines(2, func(rank *cluster.Cluster) error {
			w, id := must(core.NewWorld(core.Options{Workers: 1})), uint32(2*rank.Rank())
			leaves, stays := must(w.Spawn(person(id, crowd.Position{X: float64(id)})...)), must(w.Spawn(person(id+1, crowd.Position{X: float64(id + 1)})...))
			split := must(cluster.NewSplit(rank, w, idOf, boxOf(0, 0)))
			if check(split.Migrate()); rank.Rank() == 0 {
				check(w.Set(leaves, crowd.Pos.Of(crowd.Position{X: 50})))
				check(c.tie(w, leaves, stays))
			}
			check(split.Migrate())
			for _, e := range w.Query(core.With(wards)).AppendEntities(nil) {
				if got := must(idOf.Get(w, must(wards.Target(w, e)))); got != 0 || rank.Rank() != 1 {
					t.Errorf("the ward is on rank %d, and is of %d", rank.Rank(), got)
				}
			}
			return w.Check()
		})
		if c.text != "" {
			wantError(t, err, "rank 0 of 2", c.text)
		} else if err != nil {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func TestRefusalsAtTheStart(t *testing.T) {
	type narrow struct{ N int8 }
	type wide struct{ N int64 }
	twins := []core.Value{core.Define[narrow](core.Name("twin")).Default(), core.Define[wide](core.Name("twin")).Default()}
	for text, differ := range map[string]func(w *core.World, rank int, period *float64){
		"too fine":         func(_ *core.World, _ int, period *float64) { *period = 2.5 },
		"the ranks differ": func(_ *core.World, rank int, period *float64) { *period += float64(rank) },
		"has the tick":     func(w *core.World, rank int, _ *float64) { check(w.Step(rank)) },
		"schema mismatch":  func(w *core.World, rank int, _ *float64) { must(w.Spawn(twins[rank%2])) },
		"have the id 7": func(w *core.World, rank int, _ *float64) {
			must(w.Spawn(person(7+uint32(rank%4), crowd.Position{})...))
		},
		"position needs an id": func(w *core.World, _ int, _ *float64) { must(w.Spawn(crowd.Pos.Default())) },
	} {
		wantError(t, cluster.RunAsGoroutines(5, func(c *cluster.Cluster) error {
			w, period := must(core.NewWorld(core.Options{Workers: 1})), 10.0
			differ(w, c.Rank(), &period)
			_, err := cluster.NewSplit(c, w, idOf, boxOf(period, period))
			return err
		}), text)
	}
}

func TestNewIDs(t *testing.T) {
	start := func(c *cluster.Cluster, greatest uint32) (*core.World, core.Entity, *cluster.Split[float64, uint32]) {
		w := must(core.NewWorld(core.Options{Workers: 1}))
		e := must(w.Spawn(person(greatest-uint32(c.Rank()), crowd.Position{})...))
		return w, e, must(cluster.NewSplit(c, w, idOf, boxOf(0, 0)))
	}
	w, eldest, split := start(new(cluster.Cluster), 9)
	first := must(split.NewIDs(nil, []uint32{9, 3, 9}))
	check(w.Despawn(eldest))
	if got := must(split.NewIDs(first, []uint32{3})); !slices.Equal(slices.Sorted(slices.Values(got)), []uint32{10, 11, 12, 13}) {
		t.Errorf("got the ids %v, want those from 10 to 13", got)
	}
	w, eldest, split = start(new(cluster.Cluster), 9)
	check(w.Despawn(eldest))
	if got := must(split.NewIDs(nil, []uint32{3})); got[0] != 10 {
		t.Errorf("after 9 has died, the first newborn has the id %d, want 10", got[0])
	}
	_, _, split = start(new(cluster.Cluster), math.MaxUint32-1)
	_, err := split.NewIDs(nil, []uint32{1, 2})
	wantError(t, err, "outgrown a uint32")
	wantError(t, cluster.RunAsGoroutines(2, func(c *cluster.Cluster) error {
		_, _, split := start(c, 9)
		_, err := split.NewIDs(nil, []uint32{4})
		return err
	}), "several ranks list the parent 4")
}
