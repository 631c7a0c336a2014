package cluster_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/bench/crowd"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/cluster"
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

// These calls go wrong only if some entity migrates, or on several ranks. A test on one rank must show them all the same.
func TestMisplacedCallsAreRefusedOnAnyRanks(t *testing.T) {
	for text, misuse := range map[string]func(*cluster.Cluster, *town) error{
		"Migrate: locked: recorded commands are waiting": func(_ *cluster.Cluster, t *town) error {
			t.w.NewCommands().Despawn(t.everyone()[0])
			return t.split.Migrate()
		},
		"Migrate: locked: rows cannot move": func(_ *cluster.Cluster, t *town) error {
			for range t.w.Query().Spans() {
				return t.split.Migrate()
			}
			return nil
		},
		"Checkpoint: locked": func(c *cluster.Cluster, town *town) error {
			save := func(w *core.World, _ *core.Commands) error { return c.Checkpoint(w, t.TempDir()) }
			check(town.w.AddSystem(core.FixedUpdate, core.System{Name: "save", Run: save}))
			return town.w.Step(1)
		},
		`"arrow" is not the extension`: func(c *cluster.Cluster, _ *town) error {
			return c.WriteParts(t.TempDir(), "arrow", func(io.Writer) error { return nil })
		},
	} {
		for _, ranks := range []int{1, 3} {
			wantError(t, cluster.RunAsGoroutines(ranks, func(c *cluster.Cluster) error {
				town := newTown(c, 0, 60, "")
				check(town.split.Migrate())
				return misuse(c, town)
			}), text)
		}
	}
}

func TestAResumedRunGivesOutTheSameIDs(t *testing.T) {
	c, dir := new(cluster.Cluster), t.TempDir()
	w, resumed := must(core.NewWorld(core.Options{Workers: 1})), must(core.NewWorld(core.Options{Workers: 1}))
	must(w.Spawn(person(9, crowd.Position{})...))
	split := must(cluster.NewSplit(c, w, idOf, boxOf(0, 0)))
	visitor := must(w.Spawn(person(500, crowd.Position{})...))
	check(c.Checkpoint(w, dir))
	must(c.Resume(resumed, dir))
	resumedSplit := must(cluster.NewSplit(c, resumed, idOf, boxOf(0, 0)))
	check(errors.Join(w.Despawn(visitor), resumed.Despawn(visitor)))
	if got, want := must(resumedSplit.NewIDs(nil, []uint32{9})), must(split.NewIDs(nil, []uint32{9})); !slices.Equal(got, want) {
		t.Errorf("the resumed run gives the ids %v, want %v", got, want)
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
