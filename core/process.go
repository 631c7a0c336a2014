package core

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/proc"
)

const defaultBlockTimeout = 30 * time.Second

// ServeKernels goes first in main or TestMain. In a worker process it serves the kernels that are defined by
// then, and never returns. In any other process it returns at once, and allows [NewProcessExecutor].
func ServeKernels() { proc.Serve(proc.Defined, proc.NewRunner) }

// ProcessOptions configure a [ProcessExecutor]. The zero value is ready to use.
type ProcessOptions struct {
	Workers int           // processes, up to 1,024; 0 is GOMAXPROCS
	Timeout time.Duration // for one block; 0 is 30 s
}

// ProcessExecutor runs shared kernels in worker processes, which map a world's [SharedStorage] and work on its
// columns in place. It is safe from any goroutine, and serves any number of worlds, one job at a time. A
// worker that has died between jobs is replaced.
type ProcessExecutor struct{ pool *proc.Pool }

// NewProcessExecutor starts worker processes from the running binary. They exit when this process does.
//
// The error is [ErrInvalid] for bad options, if the program has not called [ServeKernels], and in a worker.
// It is [ErrSchema] if a worker is another build or defines a kernel differently, and [errors.ErrUnsupported]
// on systems other than Linux and macOS.
func NewProcessExecutor(opts ProcessOptions) (*ProcessExecutor, error) {
	const op = "NewProcessExecutor"
	switch {
	case opts.Workers < 0 || opts.Workers > proc.MaxWorkers:
		return nil, fault.New(ErrInvalid, op, "Workers is %d, not from 0 to %d", opts.Workers, proc.MaxWorkers).Err()
	case opts.Timeout < 0:
		return nil, fault.New(ErrInvalid, op, "Timeout is negative: %v", opts.Timeout).Err()
	}
	workers := cmp.Or(opts.Workers, min(runtime.GOMAXPROCS(0), proc.MaxWorkers))
	pool, err := proc.Start(workers, cmp.Or(opts.Timeout, defaultBlockTimeout), proc.Defined())
	if err != nil {
		return nil, processError(op, err).Err()
	}
	x := &ProcessExecutor{pool}
	runtime.AddCleanup(x, func(pool *proc.Pool) { _ = pool.Close() }, pool) // nobody is left to take an error
	return x, nil
}

func processError(op string, cause error) *fault.Report {
	err := fault.Wrap(nil, op, cause)
	switch {
	case errors.Is(cause, proc.ErrNotServed):
		return fault.New(ErrInvalid, op, "%v", cause).Advise("call it first in main or TestMain")
	case errors.Is(cause, proc.ErrNested):
		return fault.New(ErrInvalid, op, "%v", cause).Advise("call core.ServeKernels first in main or TestMain, and make executors after it")
	case errors.Is(cause, proc.ErrMismatch):
		err.Kind = ErrSchema
	case errors.Is(cause, proc.ErrClosed):
		err.Kind = ErrClosed
	}
	return err
}

// Execute implements [Executor]. It starts no block if the world has local storage ([ErrInvalid]), a worker
// lacks the kernel ([ErrSchema]), x is closed ([ErrClosed]), or no worker can be started.
func (x *ProcessExecutor) Execute(job *Job) error {
	const op = "Execute"
	if x == nil || x.pool == nil || job == nil {
		return fault.New(ErrInvalid, op, "the executor or the job is nil or zero").Advise("use core.NewProcessExecutor").Err()
	}
	job.mutex.Lock()
	defer job.mutex.Unlock()
	w := job.world
	if w == nil {
		return jobEnded(op).Err()
	}
	memory, shared := w.store.Slabs.(*columns.Mapped)
	switch {
	case !shared:
		return fault.New(ErrInvalid, op, "worker processes cannot reach local storage").Advise("set Options.Storage to core.SharedStorage").Err()
	case job.started.Load():
		return fault.New(ErrInvalid, op, "some of the job's blocks have been run already").Err()
	}
	if !slices.Contains(w.sharing.pools, x.pool) {
		w.sharing.pools = append(w.sharing.pools, x.pool)
	}
	use := w.sharing.current
	remote := w.sharing.manifest.Job(use.def, use.call, &w.passes, memory)
	outcome, err := x.pool.Run(&remote)
	runtime.KeepAlive(x)
	job.remote = outcome.Started
	job.started.Store(outcome.Started)
	job.completed.Store(int64(outcome.Completed))
	if err == nil {
		return nil
	}
	if outcome.Started { // the world must learn of it even if an executor around this one drops the error
		w.passes.Fail(0, err)
	}
	return processError(op, err).Err()
}

// Close ends the workers and waits for them. It is idempotent. Worlds that still have x as their executor
// fall back to their own threads.
func (x *ProcessExecutor) Close() error {
	if x == nil || x.pool == nil {
		return nil
	}
	if err := x.pool.Close(); err != nil {
		return processError("Close", err).Err()
	}
	return nil
}
