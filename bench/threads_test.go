package bench_test

import (
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stoa-ecs/stoa/bench/loops"
)

// BenchmarkTwoThreads is a parallel move, beside the least that two threads can take for it.
func BenchmarkTwoThreads(b *testing.B) { twoThreads.benchmark(b) }

var twoThreads = workload{{"goroutines", moveOnSpinners}, {"stoa", moveStoa(1, 2)}}

// A beacon counts passes, on cache lines of its own.
type beacon struct {
	_ [128]byte
	atomic.Int64
	_ [128]byte
}

// await spins until the flag is not old, and returns it. It yields only after far longer than a pass takes, for the
// sake of a machine with one processor.
func (f *beacon) await(old int64) int64 {
	for spins := 1; ; spins++ {
		if now := f.Load(); now != old {
			return now
		}
		if spins%(1<<22) == 0 {
			runtime.Gosched()
		}
	}
}

// moveOnSpinners gives half of the rows to a second goroutine. Each of the two spins on a flag that the other sets.
func moveOnSpinners(tb testing.TB, rows int) func() {
	const stop = -1
	c, half := bareColumns[float64](rows), rows/2
	x, y, vx, vy := c[0], c[1], c[2], c[3]
	for i := range vx {
		vx[i], vy[i] = cruise.X, cruise.Y
	}
	passes := countMoves(tb, func() position { return position{x[0], y[rows-1]} })
	var started, finished beacon
	go func() {
		for pass := started.await(0); pass != stop; pass = started.await(pass) {
			loops.Move(x[half:], y[half:], vx[half:], vy[half:])
			finished.Store(pass)
		}
	}()
	tb.Cleanup(func() { started.Store(stop) })
	return func() {
		*passes++
		pass := started.Add(1)
		loops.Move(x[:half], y[:half], vx[:half], vy[:half])
		finished.await(pass - 1)
	}
}
