package workers

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stoa-ecs/stoa/internal/alloctest"
)

type taskFunc func(block, worker int)

func (f taskFunc) RunBlock(block, worker int) { f(block, worker) }

func newPool(t testing.TB, workers int) *Pool {
	p := New(workers)
	t.Cleanup(p.Close)
	return p
}

func eventually(t *testing.T, what string, cond func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !cond(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// poolGoroutines counts the goroutines of all pools, and those of them that sleep.
func poolGoroutines() (all, parked int) {
	stacks := make([]byte, 1<<20)
	for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
		if strings.Contains(stack, "workers.(*Pool).work(") {
			all++
			parked += strings.Count(stack, "[chan receive")
		}
	}
	return all, parked
}

// awaitPools waits until the pools have just n goroutines, all asleep.
func awaitPools(t *testing.T, n int) {
	t.Helper()
	eventually(t, fmt.Sprint(n, " pool goroutines are left, all parked"), func() bool {
		all, parked := poolGoroutines()
		return all == n && parked == n
	})
}

// runTogether runs a block on each worker, all at once.
func runTogether(p *Pool, run taskFunc) {
	var arrived sync.WaitGroup
	arrived.Add(len(p.lanes))
	p.Run(taskFunc(func(block, worker int) {
		arrived.Done()
		arrived.Wait()
		run(block, worker)
	}), len(p.lanes))
}

func TestEachBlockRunsOnce(t *testing.T) {
	jobs := 3000
	if testing.Short() {
		jobs = 300
	}
	for _, workers := range []int{0, 1, 2, 3, 8} {
		p := newPool(t, workers)
		rng := rand.New(rand.NewPCG(uint64(workers), 0))
		busy := make([]atomic.Bool, max(workers, 1))
		for job := range jobs {
			runs := make([]int, rng.IntN(40)) // plain memory, so the race detector checks Run's ordering
			slow, exits := rng.IntN(400), rng.IntN(100)
			p.Run(taskFunc(func(block, worker int) {
				if busy[worker].Swap(true) {
					t.Errorf("worker %d runs two blocks at once", worker)
				}
				defer busy[worker].Store(false)
				if block == slow {
					time.Sleep(2 * spinTime)
				}
				runtime.Gosched()
				runs[block]++
				if block == exits && worker != 0 {
					runtime.Goexit()
				}
			}), len(runs))
			for block, n := range runs {
				if n != 1 {
					t.Fatalf("%d workers, job %d: block %d ran %d times", workers, job, block, n)
				}
			}
		}
	}
}

func TestParkedWorkersWakeForTheirOwnBlocks(t *testing.T) {
	awaitPools(t, 0)
	p := newPool(t, 4)
	runTogether(p, func(int, int) {})
	for range 3 {
		awaitPools(t, 3)
		runTogether(p, func(block, worker int) {
			if block != worker {
				t.Errorf("block %d ran on worker %d", block, worker)
			}
		})
	}
}

func TestAWorkerDoesNotParkWhileAnotherHasABlockWaiting(t *testing.T) {
	p := New(3)
	p.lanes[2].idle.signal = make(chan struct{}, 1)
	p.lanes[1].share.Deal(1, 0, 1)
	var returned atomic.Bool
	go func() {
		p.rest(&p.lanes[2])
		returned.Store(true)
	}()
	eventually(t, "the worker goes back to work", returned.Load)
}

// A new goroutine looks for blocks while they are being dealt, and may steal before its own have come.
func TestEveryWorkerJoinsAJobThatRacesWithItsStart(t *testing.T) {
	const rounds = 1000
	var finished atomic.Int32
	go func() {
		for round := range rounds {
			p := New(3 + round%4)
			runTogether(p, func(int, int) {})
			p.Close()
			finished.Add(1)
		}
	}()
	for seen := int32(0); seen < rounds; seen = finished.Load() { // the time limit is for one job, so that load cannot add up to it
		eventually(t, "the next job has had all its workers", func() bool { return finished.Load() > seen })
	}
}

func TestGoexitReplacesTheWorker(t *testing.T) {
	p := newPool(t, 3)
	var exits atomic.Int32
	for range 5 {
		runTogether(p, func(_, worker int) {
			if worker != 0 {
				exits.Add(1)
				runtime.Goexit()
			}
		})
	}
	if got := exits.Load(); got != 10 {
		t.Errorf("%d exits, want 10", got)
	}
}

func TestGoexitOnTheCallerWaitsAndDropsTheRest(t *testing.T) {
	p := newPool(t, 2)
	running, ended := make(chan struct{}), make(chan struct{})
	finished := 0
	go func() {
		defer close(ended)
		p.Run(taskFunc(func(_, worker int) {
			if worker == 0 {
				<-running
				runtime.Goexit()
			}
			close(running)
			for !p.lanes[1].share.Empty() {
				runtime.Gosched()
			}
			time.Sleep(5 * time.Millisecond)
			finished++
		}), 100)
	}()
	<-ended
	if finished != 1 {
		t.Errorf("%d blocks finished, want the one that was running", finished)
	}
	runTogether(p, func(int, int) {})
}

func TestCloseEndsTheGoroutines(t *testing.T) {
	awaitPools(t, 0)
	p := New(4)
	runTogether(p, func(int, int) {})
	awaitPools(t, 3)
	p.Close()
	p.Close()
	awaitPools(t, 0)
	ran := 0
	p.Run(taskFunc(func(int, int) { ran++ }), 9)
	if ran != 9 {
		t.Errorf("%d of 9 blocks ran after Close", ran)
	}
}

type owner struct {
	pool *Pool
	ran  atomic.Int64
}

func (o *owner) RunBlock(int, int) { o.ran.Add(1) }

func TestDroppedOwnerIsCollected(t *testing.T) {
	p := New(3)
	o := &owner{pool: p}
	runtime.AddCleanup(o, (*Pool).Close, p)
	runTogether(p, o.RunBlock)
	eventually(t, "the cleanup runs", func() bool {
		runtime.GC()
		return p.closed.Load()
	})
}

func TestRunAllocatesNothing(t *testing.T) {
	p, task := newPool(t, 3), &owner{}
	if got := alloctest.PerRun(200, func() { p.Run(task, 16) }); got != 0 {
		t.Errorf("%v allocations", got)
	}
}

// chain is a block of dependent multiplications, a few microseconds long.
type chain [8]struct {
	x uint64
	_ pad
}

func (c *chain) RunBlock(block, _ int) {
	x := c[block].x
	for range 1500 {
		x = x*x + 1
	}
	c[block].x = x
}

func BenchmarkRun(b *testing.B) {
	for _, workers := range []int{1, 2, 8} {
		b.Run(fmt.Sprint("workers=", workers), func(b *testing.B) {
			p, task := newPool(b, workers), new(chain)
			for b.Loop() {
				p.Run(task, 4)
			}
		})
	}
}
