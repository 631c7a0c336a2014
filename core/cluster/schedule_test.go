package cluster_test

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stoa-ecs/stoa/core/cluster"
)

const ms = time.Millisecond

// lastEnd returns when the last run of a sweep ends, by a simulated clock. Each sleeps, and rank 0 sees messages every 20 ms.
func lastEnd(t *testing.T, ranks, atOnce int, runs []time.Duration) (end time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var made atomic.Int64
		check(cluster.RunAsGoroutines(ranks, func(c *cluster.Cluster) error {
			if c.Rank() == 0 {
				c.PollEvery(20 * ms)
			}
			ends, err := cluster.Sweep(c, runs, cluster.SweepOptions{AtOnce: atOnce}, func(_ int, d time.Duration) (time.Duration, error) {
				made.Add(1)
				time.Sleep(d)
				return time.Since(start), nil
			})
			if c.Rank() == 0 {
				end = slices.Max(ends)
			}
			return err
		}))
		if int(made.Load()) != len(runs) {
			t.Errorf("%d runs are made, want %d", made.Load(), len(runs))
		}
	})
	return end
}

func TestNoRankIdlesBetweenRuns(t *testing.T) {
	repeat := func(d time.Duration, n int) []time.Duration { return slices.Repeat([]time.Duration{d}, n) }
	const poll = 2 * ms // a rank sees its first run within that
	for _, c := range []struct {
		name       string
		runs       []time.Duration
		want, idle time.Duration
	}{
		{"equal runs", repeat(151*ms, 16), 8 * 151 * ms, poll},
		{"the last run waits for no long one", []time.Duration{100 * ms, 900 * ms, 800 * ms}, 900 * ms, poll},
		{"a run behind a long one is given back", []time.Duration{100 * ms, 3000 * ms, 1000 * ms, 100 * ms}, 3000 * ms, poll},
		{"long runs keep their order", append([]time.Duration{2000 * ms, 6000 * ms, 6000 * ms}, repeat(500*ms, 3)...), 8000 * ms, 0},
	} {
		if got := lastEnd(t, 2, 1, c.runs); got < c.want || got > c.want+c.idle {
			t.Errorf("%s: the last run ends at %v, want at most %v after %v", c.name, got, c.idle, c.want)
		}
	}
}

// No slot is idle for long while a run waits, so the end is within the longest run and one hold of a perfect share.
func TestUnevenRunsAreShared(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 8 {
		ranks, atOnce, runs := 2+random.IntN(3), 1+random.IntN(3), make([]time.Duration, 1+random.IntN(30))
		var total time.Duration
		for i := range runs {
			runs[i] = 25 * ms << random.IntN(7)
			total += runs[i] + 25*ms
		}
		most := total/time.Duration(ranks*atOnce) + slices.Max(runs) + time.Second
		if got := lastEnd(t, ranks, atOnce, runs); got > most {
			t.Errorf("%d ranks of %d slots end %v at %v, want at most %v", ranks, atOnce, runs, got, most)
		}
	}
}
