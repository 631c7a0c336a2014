package core_test

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

type executorFunc func(*core.Job) error

func (f executorFunc) Execute(job *core.Job) error { return f(job) }

func runInOrder(job *core.Job) error {
	for block := range job.Blocks() {
		if err := job.Run(block); err != nil {
			return err
		}
	}
	return nil
}

// runScattered starts a goroutine for each block, the last first, and drops their errors.
func runScattered(job *core.Job) error {
	var running sync.WaitGroup
	for block := job.Blocks() - 1; block >= 0; block-- {
		running.Go(func() { job.Run(block) })
	}
	running.Wait()
	return nil
}

func TestKernelModelOnAnExecutor(t *testing.T) {
	r := newRig(t)
	r.testKernelModel(core.Options{}, executorFunc(runScattered), core.DispatchExecutor)
}

func TestKernelFaultsOnAnExecutor(t *testing.T) {
	r := newRig(t)
	r.testKernelFaults(core.Options{}, executorFunc(runInOrder), 50*tallyGrain)
	r.testKernelFaults(core.Options{}, executorFunc(runScattered), 50*tallyGrain)

	w := r.tallyWorld(core.Options{}, executorFunc(runScattered), 100)
	r.is(errOf(tallyKernel.Run(w, tallyParams{Act: tallyGoexit})), core.ErrPoisoned, "block 0", "Goexit")
}

// wantFallback checks that a run falls back to the world's threads, and runs each row once. The kind of the
// cause is nil if that is the executor's own error.
func (r *rig) wantFallback(w *core.World, k *core.SharedKernel[tallyParams], kind error, parts ...string) {
	r.Helper()
	d := must(k.Run(w, tallyParams{Add: 1}))
	equal(r, d.Mode, core.DispatchThreads)
	equal(r, d.Completed, d.Dispatched)
	if kind != nil {
		r.is(d.Fallback, kind)
	}
	differ(r, d.Fallback, nil)
	r.contains(d.Fallback.Error(), parts...)
	r.wantSums(w, 1)
}

func TestExecutorFailures(t *testing.T) {
	r := newRig(t)
	for cause, failure := range map[string]func() error{
		"out of order": func() error { return errors.New("out of order") },
		"of 7 blocks":  func() error { return nil },
		"panicked":     func() error { panic("boom") },
	} {
		early := executorFunc(func(*core.Job) error { return failure() })
		r.wantFallback(r.tallyWorld(core.Options{}, early, 100), tallyKernel, nil, cause)

		late := executorFunc(func(job *core.Job) error { return errors.Join(job.Run(3), failure()) })
		d, err := tallyKernel.Run(r.tallyWorld(core.Options{}, late, 100), tallyParams{})
		r.is(err, core.ErrPoisoned, cause)
		equal(r, d, core.Dispatch{Mode: core.DispatchExecutor, Dispatched: 7, Completed: 1, Wait: d.Wait}, cause)
	}
}

func TestGoexitInAnExecutorEndsThePass(t *testing.T) {
	r := newRig(t)
	w := r.tallyWorld(core.Options{}, executorFunc(func(job *core.Job) error {
		job.Run(0)
		runtime.Goexit()
		return nil
	}), 100)
	var caller sync.WaitGroup
	caller.Go(func() { tallyKernel.Run(w, tallyParams{}) })
	caller.Wait()
	r.is(w.Err(), core.ErrPoisoned, "Goexit")
}

func TestJobRefusesMisuse(t *testing.T) {
	r := newRig(t)
	var kept *core.Job
	w := r.tallyWorld(core.Options{}, executorFunc(func(job *core.Job) error {
		kept = job
		err := runInOrder(job)
		equal(r, job.Kernel(), "tally")
		for _, block := range []int{-1, 0, job.Blocks()} {
			r.is(job.Run(block), core.ErrInvalid)
		}
		return err
	}), 100)
	must(tallyKernel.Run(w, tallyParams{Add: 1}))
	r.is(kept.Run(0), core.ErrInvalid, "not under way")
	r.wantSums(w, 1)
}

func TestRunWaitsForBlocksThatAnExecutorAbandons(t *testing.T) {
	r := newRig(t)
	started, finished := make(chan struct{}), false
	k := core.DefineSharedKernel("slow", func(core.Span, struct{}) {
		close(started)
		for range 1000 {
			runtime.Gosched()
		}
		finished = true
	}, tallyTerms)
	w := r.tallyWorld(core.Options{}, executorFunc(func(job *core.Job) error {
		go job.Run(0)
		<-started
		return nil
	}), 100)
	r.is(errOf(k.Run(w, struct{}{})), core.ErrPoisoned, "after 1 of 7 blocks")
	if !finished {
		t.Error("Run returned while a block was running")
	}
}
