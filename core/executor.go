package core

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/stoa-ecs/stoa/internal/fault"
)

// Executor runs the blocks of shared kernels: in other processes, as [ProcessExecutor] does, or on a
// scheduler of the application's own.
type Executor interface {
	// Execute runs every block of job, and returns when none is running. It must not keep the job.
	Execute(job *Job) error
}

// SetExecutor makes x run the world's shared kernels; nil gives them back to the world's threads. The world
// does not close x, and several worlds can have the same one. SetExecutor is [ErrLocked] in a pass or system.
func (w *World) SetExecutor(x Executor) error {
	if err := w.store.Idle("SetExecutor"); err != nil {
		return err
	}
	w.sharing.executor = x
	return nil
}

// Job is one run of a shared kernel, in an [Executor]'s hands.
type Job struct {
	mutex  sync.RWMutex // each running block holds it for reading
	world  *World       // nil outside Execute
	kernel string
	taken  []atomic.Bool // by block
	remote bool          // whether worker processes have taken all the blocks

	started   atomic.Bool
	completed atomic.Int64
}

// Kernel returns the kernel's name.
func (j *Job) Kernel() string { return j.kernel }

// Blocks returns the number of blocks.
func (j *Job) Blocks() int { return len(j.taken) }

// Run runs one block in this process. Call it once for each block, in any order and from any goroutine. It
// returns [ErrInvalid] for a block that is out of range or has been run, and after Execute has returned. It
// returns [ErrPoisoned] if this block or a lower one has panicked.
func (j *Job) Run(block int) error {
	const op = "Job.Run"
	j.mutex.RLock()
	defer j.mutex.RUnlock()
	switch {
	case j.world == nil:
		return jobEnded(op).Err()
	case block < 0 || block >= len(j.taken):
		return fault.New(ErrInvalid, op, "block %d is not within a job of %d", block, len(j.taken)).Err()
	case j.remote || j.taken[block].Swap(true):
		return fault.New(ErrInvalid, op, "block %d has been run already", block).Err()
	}
	j.started.Store(true)
	p := &j.world.passes
	p.RunBlock(block, 0)
	if failed, err := p.Failure(); err != nil && failed <= block {
		return fault.Wrap(ErrPoisoned, op, err).Err()
	}
	j.completed.Add(1)
	return nil
}

func jobEnded(op string) *fault.Report {
	return fault.New(ErrInvalid, op, "the job is not under way").Advise("use a job only until Execute returns")
}

// execute hands the pass under way to the executor. If that fails with no block started, fallback says why.
// A later failure becomes the pass's fault.
func (w *World) execute() (completed int, fallback error) {
	if w.sharing.job == nil {
		w.sharing.job = new(Job)
	}
	j, p := w.sharing.job, &w.passes
	j.begin(w)
	var err error
	returned := false
	defer func() {
		if !returned {
			err = fault.Recovered("the executor", recover())
		}
		completed = j.end()
		if err == nil && completed < p.Blocks {
			err = fault.New(ErrInvalid, "Execute", "the executor returned after %d of %d blocks", completed, p.Blocks).Err()
		}
		if err == nil {
			return
		}
		w.sharing.job = nil // an executor that failed may still hold the job, and must not reach the next one
		if j.started.Load() {
			p.Fail(p.Blocks, fmt.Errorf("the executor failed after a block had started: %w", err))
		} else {
			fallback = err
		}
	}()
	err = w.sharing.executor.Execute(j)
	returned = true
	return 0, nil
}

func (j *Job) begin(w *World) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.world, j.kernel, j.remote = w, w.sharing.current.def.Name, false
	j.taken = slices.Grow(j.taken[:0], w.passes.Blocks)[:w.passes.Blocks]
	clear(j.taken)
	j.started.Store(false)
	j.completed.Store(0)
}

// end waits for the blocks that are running, refuses any more, and counts those that completed.
func (j *Job) end() int {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.world = nil
	return int(j.completed.Load())
}
