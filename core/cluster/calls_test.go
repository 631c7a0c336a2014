package cluster_test

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"testing"

	"github.com/stoa-ecs/stoa/bench/crowd"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/cluster"
	"github.com/stoa-ecs/stoa/core/space"
)

// One rank makes each call while the others make each other one.
func TestRanksThatAreOutOfStepAreEnded(t *testing.T) {
	dir := t.TempDir()
	type spaces [2]*space.Space[float64]
	calls := []struct {
		name string
		make func(*town, spaces)
	}{
		{"the end of Run", func(*town, spaces) {}},
		{"Sum", func(t *town, _ spaces) { t.Sum(make([]int64, 3)) }},
		{"Sum", func(t *town, _ spaces) { t.Sum(make([]int64, 1)) }},
		{"Max", func(t *town, _ spaces) { t.Max(make([]float64, 3)) }},
		{"Total", func(t *town, _ spaces) { t.Total(new(cluster.Exact)) }},
		{"Migrate", func(t *town, _ spaces) { t.split.Migrate() }},
		{"NewIDs", func(t *town, _ spaces) { t.split.NewIDs(nil, nil) }},
		{"NewSplit", func(t *town, _ spaces) { cluster.NewSplit(t.Cluster, t.w, idOf, boxOf(0, 0)) }},
		{"Infect", func(_ *town, s spaces) { crowd.Infect(s[0], 0, 0) }},
		{"Infect", func(_ *town, s spaces) { crowd.Infect(s[1], 0, 0) }},
		{"Checkpoint", func(t *town, _ spaces) { t.Checkpoint(t.w, dir) }},
		{"Resume", func(t *town, _ spaces) { t.Resume(t.w, dir) }},
		{"WriteParts", func(t *town, _ spaces) { t.WriteParts(dir, "", func(io.Writer) error { return nil }) }},
		{"Sweep", func(t *town, _ spaces) { cluster.Sweep(t.Cluster, nil, cluster.SweepOptions{}, squareOf) }},
	}
	for i, odd := range calls {
		for _, usual := range calls[:i] {
			wantError(t, cluster.RunAsGoroutines(2+i%3, func(c *cluster.Cluster) error {
				town := newTown(c, 0, 8, "")
				defer town.w.Close()
				both := spaces{must(space.New(town.w.Query(), town.split.Options())), must(space.New(town.w.Query(core.With(marked)), town.split.Options()))}
				for _, s := range both {
					must(crowd.Infect(s, 0, 0))
				}
				if c.Rank() == 1 {
					odd.make(town, both)
				} else {
					usual.make(town, both)
				}
				return nil
			}), "out of step", "at "+odd.name, "at "+usual.name)
		}
	}
}

func TestARunMakesNoCollectiveCall(t *testing.T) {
	for _, ranks := range []int{1, 3} {
		onRanks(t, ranks, func(c *cluster.Cluster) bool {
			_, err := cluster.Sweep(c, []int{1, 2}, cluster.SweepOptions{}, func(int, int) (float64, error) {
				return c.Total(new(cluster.Exact)), nil
			})
			wantError(t, err, "run 0", "run 1", "Total", "a run of a sweep makes a collective call")
			return c.Total(new(cluster.Exact)) == 0
		})
	}
}

func TestMaxIsGos(t *testing.T) {
	values := []float64{math.Inf(-1), -2, -1, math.Copysign(0, -1), 0, 5e-324, 3, math.Inf(1), math.NaN(), -math.NaN()}
	onRanks(t, 2, func(c *cluster.Cluster) bool {
		for _, a := range values {
			for _, b := range values {
				got := []float64{[]float64{a, b}[c.Rank()]}
				if c.Max(got); fmt.Sprint(got[0]) != fmt.Sprint(max(a, b)) {
					t.Errorf("the greater of %v and %v is %v, want %v", a, b, got[0], max(a, b))
				}
			}
		}
		return true
	})
}

func TestASpaceWithoutPeersIsRefusedInASplitWorld(t *testing.T) {
	onRanks(t, 2, func(c *cluster.Cluster) bool {
		_, err := crowd.Infect(must(space.New(newTown(c, 0, 8, "").w.Query(), boxOf(0, 0))), 0, 0)
		wantError(t, err, "Infect", "Split.Options")
		must(crowd.Infect(must(space.New(newTown(new(cluster.Cluster), 0, 8, "").w.Query(), boxOf(0, 0))), 0, 0))
		return true
	})
}

// Each rank has a directory of its own, as on the local disks of a cluster.
func TestACheckpointThatWouldNotBeWholeIsRefused(t *testing.T) {
	dir := t.TempDir()
	run := func(c *cluster.Cluster) summary { return runTown(c, 1, 20, 1, filepath.Join(dir, "0")) }
	want := onRanks(t, 1, run)
	wantError(t, cluster.RunAsGoroutines(2, func(c *cluster.Cluster) error {
		return c.Checkpoint(newTown(c, 1, 20, "").w, filepath.Join(dir, fmt.Sprint(c.Rank())))
	}), "Checkpoint", "the part of rank 1")
	got := onRanks(t, 1, run)
	if got.Hooks = want.Hooks; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
