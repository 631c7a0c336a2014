// Package workers runs the blocks of a job on a persistent pool of goroutines.
package workers

import (
	"runtime"
	"sync/atomic"
)

// Task is the work of one job.
type Task interface {
	// RunBlock runs one block. No two blocks run at once with the same worker number. It must recover its
	// own panics, and may call runtime.Goexit.
	RunBlock(block, worker int)
}

// pad keeps what different threads write on different cache lines, and off lines that are fetched in pairs.
type pad [128]byte

// lane is all that a worker reads to start on a job, so that starting costs it one cache miss.
type lane struct {
	share Share
	task  Task // read only by whoever holds an unreported block of share
	idle  waiter
	_     [96]byte
}

// Pool runs one job at a time. Its workers spin briefly after a job and then park.
type Pool struct {
	lanes   []lane // lane 0 is the caller's
	crowded atomic.Bool
	closed  atomic.Bool
	_       pad

	finished atomic.Int64 // blocks that the pool's goroutines have finished, over all jobs
	caller   waiter
	_        pad

	// Only the caller of Run uses these.
	owed    int64 // what finished will be when the job ends, if the caller takes no more blocks
	started bool
	_       pad
}

// New returns a pool of so many workers, and at least one. Worker 0 is the caller of Run. The others are
// goroutines that start with the first job that has more than one block.
func New(workers int) *Pool {
	return &Pool{lanes: make([]lane, max(workers, 1))}
}

// Run calls t.RunBlock once for each block, and returns when all have finished. It allocates nothing once
// the pool has started, and keeps no reference to t. After Close the blocks run on the caller. Until then,
// a block that has not started always has an idle worker on its way, if there is one.
//
// A block that ends a pool goroutine with runtime.Goexit counts as finished. If a block ends the caller's
// goroutine, the blocks that have not started are dropped, and the running ones are waited for.
func (p *Pool) Run(t Task, blocks int) {
	if blocks <= 1 || len(p.lanes) == 1 {
		for block := range blocks {
			t.RunBlock(block, 0)
		}
		return
	}
	if blocks > MaxBlocks {
		panic("workers: too many blocks in one job")
	}
	if !p.started {
		p.start()
	}
	p.owed += int64(blocks)
	p.deal(t, blocks)

	drained := false
	defer func() { p.finish(drained) }()
	for i := range p.lanes {
		share := &p.lanes[i].share
		for block, ok := share.Take(i == 0); ok; block, ok = share.Take(i == 0) {
			p.owed--
			t.RunBlock(block, 0)
		}
	}
	drained = true
}

// deal starts a job. It wakes no worker until every share is dealt: one that woke sooner could find its share
// stolen and the thief's not yet there, and sleep through the job.
func (p *Pool) deal(t Task, blocks int) {
	n := min(blocks, len(p.lanes))
	for i := n - 1; i >= 0; i-- {
		p.lanes[i].task = t
		p.lanes[i].share.Deal(blocks, i, n)
	}
	woke := false
	for i := 1; i < n; i++ {
		woke = p.lanes[i].idle.wake() || woke
	}
	if woke {
		p.measureCrowding()
	}
}

// finish waits for the blocks that other goroutines hold, and forgets the task.
func (p *Pool) finish(drained bool) {
	if !drained {
		for i := range p.lanes {
			p.owed -= int64(p.lanes[i].share.Cancel())
		}
	}
	done := func() bool { return p.finished.Load() == p.owed }
	if !spin(p.crowded.Load(), done) {
		for !done() {
			p.caller.park(done)
		}
	}
	for i := range p.lanes {
		p.lanes[i].task = nil
	}
}

func (p *Pool) start() {
	p.started = true
	p.measureCrowding()
	p.caller.signal = make(chan struct{}, 1)
	for id := 1; id < len(p.lanes); id++ {
		p.lanes[id].idle.signal = make(chan struct{}, 1)
		go p.work(id)
	}
}

// measureCrowding takes a lock in the runtime, so it runs only on paths that are slow anyway.
func (p *Pool) measureCrowding() {
	p.crowded.Store(len(p.lanes) > min(runtime.GOMAXPROCS(0), runtime.NumCPU()))
}

// work is the life of a pool goroutine.
func (p *Pool) work(id int) {
	held := 0 // blocks taken and not yet reported
	defer func() {
		if held > 0 { // a block called runtime.Goexit
			go p.work(id)
			p.report(held)
		}
	}()
	for !p.closed.Load() {
		for i := range p.lanes {
			p.drain(&p.lanes[(id+i)%len(p.lanes)], id, &held)
		}
		p.rest(&p.lanes[id])
	}
}

// rest waits for work. It spins on the worker's own share alone, to keep off the others' cache lines, but
// it does not park while any share has a block.
func (p *Pool) rest(own *lane) {
	if !spin(p.crowded.Load(), func() bool { return !own.share.Empty() || p.closed.Load() }) {
		own.idle.park(func() bool { return p.pending() || p.closed.Load() })
	}
}

// pending reports whether any block has not been taken.
func (p *Pool) pending() bool {
	for i := range p.lanes {
		if !p.lanes[i].share.Empty() {
			return true
		}
	}
	return false
}

// drain runs blocks of l until it has none left. It is a call of its own so that the task is off the stack
// while the worker is idle: the garbage collector scans a preempted frame conservatively.
//
//go:noinline
func (p *Pool) drain(l *lane, id int, held *int) {
	owner := l == &p.lanes[id]
	for block, ok := l.share.Take(owner); ok; block, ok = l.share.Take(owner) {
		*held++
		l.task.RunBlock(block, id)
	}
	if *held > 0 {
		p.report(*held)
		*held = 0
	}
}

func (p *Pool) report(blocks int) {
	p.finished.Add(int64(blocks))
	p.caller.wake()
}

// Close tells the pool's goroutines to exit, and does not wait for them. It is idempotent, and safe from
// any goroutine.
func (p *Pool) Close() {
	p.closed.Store(true)
	for i := range p.lanes {
		p.lanes[i].idle.wake()
	}
}
