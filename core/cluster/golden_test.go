package cluster_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/cluster"
	"github.com/stoa-ecs/stoa/core/space"
)

// Every later release must read the files in testdata, so they are never written again.

type pebble struct {
	X, Y float64
	ID   uint32
}

var pebbles, tide = core.Define[pebble](core.Name("pebble")), core.DefineResource[string](core.Name("tide"))

func splitPebbles(c *cluster.Cluster, w *core.World) *cluster.Split[float64, uint32] {
	axes := []space.Axis[float64]{{Field: core.FieldOf[float64](pebbles, "X")}, {Field: core.FieldOf[float64](pebbles, "Y")}}
	return must(cluster.NewSplit(c, w, core.FieldOf[uint32](pebbles, "ID"), space.Options[float64]{Axes: axes, Radius: 1}))
}

// Three ranks saved the pebbles from 0 to 5 at tick 7. Those from 6 to 8 had died.
func TestACheckpointOfVersion1Resumes(t *testing.T) {
	for _, ranks := range []int{1, 2, 4} {
		got := onRanks(t, ranks, func(c *cluster.Cluster) string {
			w := must(core.NewWorld(core.Options{Workers: 1}))
			defer w.Close()
			found := must(c.Resume(w, "testdata/checkpoint-1"))
			byID := make([]int64, 7)
			for _, e := range w.Query().AppendEntities(nil) {
				p := must(pebbles.Get(w, e))
				byID[p.ID] += int64(100*p.X + p.Y)
			}
			for _, id := range must(splitPebbles(c, w).NewIDs(nil, []uint32{0}[:max(1-c.Rank(), 0)])) {
				byID[6] = int64(id)
			}
			c.Sum(byID)
			return fmt.Sprintln(found, w.FixedTime().Tick, *must(tide.Get(w)), byID, w.Check())
		})
		if want := "true 7 low [1 102 203 304 405 506 9] <nil>\n"; got != want {
			t.Errorf("%d ranks have %q, want %q", ranks, got, want)
		}
	}
}

type trial struct {
	Name  string
	Rate  float64
	Sizes []int
}

var trials = []trial{{"a", 0.1, []int{1, 2}}, {"failed", 1e-30, nil}, {"c", -3, []int{}}}

func TestASweepFileOfVersion1Resumes(t *testing.T) {
	opts, golden := cluster.SweepOptions{File: filepath.Join(t.TempDir(), "runs")}, must(os.ReadFile("testdata/sweep-1.jsonl"))
	check(os.WriteFile(opts.File, golden, 0o666))
	got := describe(cluster.Sweep(new(cluster.Cluster), trials, opts, func(int, trial) (square, error) { return square{}, errors.New("made again") }))
	if want := "1 [1] 0 [] 3 [9] ; run 1: made again"; got != want || !slices.Equal(must(os.ReadFile(opts.File)), golden) {
		t.Errorf("got %q, want %q and the file as it was", got, want)
	}
}
