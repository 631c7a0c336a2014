package core

import (
	"fmt"
	"time"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/pass"
	"github.com/stoa-ecs/stoa/internal/proc"
)

// DispatchMode says where a shared kernel ran.
type DispatchMode int

const (
	// DispatchInline is the caller's goroutine, for fewer than four blocks' worth of rows and no executor.
	DispatchInline DispatchMode = iota
	// DispatchThreads is the world's threads.
	DispatchThreads
	// DispatchExecutor is the world's [Executor].
	DispatchExecutor
)

// String returns "inline", "threads" or "executor".
func (m DispatchMode) String() string {
	if names := [...]string{"inline", "threads", "executor"}; uint(m) < uint(len(names)) {
		return names[m]
	}
	return fmt.Sprintf("DispatchMode(%d)", int(m))
}

// Dispatch reports on one run of a shared kernel.
type Dispatch struct {
	Mode                  DispatchMode
	Dispatched, Completed int           // blocks; after a fault, Completed counts those known to have finished
	Wait                  time.Duration // from handing out the blocks until none was running
	Fallback              error         // why the executor was not used, if one is set
}

// sharing is a world's state for shared kernels.
type sharing struct {
	executor Executor
	kernels  map[string]*kernelUse // by name
	current  *kernelUse
	report   Dispatch
	job      *Job
	manifest proc.ManifestWriter
	pools    []*proc.Pool // whose workers have the world's memory file
}

// kernelUse is a kernel in one world.
type kernelUse struct {
	def   *proc.Kernel
	query pass.Query
	call  proc.Call
}

// Run runs the kernel over all matching rows, in the blocks that [Query.Parallel] would cut, and marks its
// [Write] components changed in all of them. It runs on the world's executor if it has one, whatever the number
// of rows. Otherwise fewer than four blocks' worth run inline, and more on the world's threads. The results are the
// same everywhere.
//
// If the executor fails before any block has started, the kernel runs as it would without one, and
// [Dispatch.Fallback] says why. A later failure, or a panic in a block, poisons the world. No block is still
// running when Run returns.
func (k *SharedKernel[P]) Run(w *World, params P) (Dispatch, error) {
	use, err := w.useKernel(k.def)
	if err != nil {
		return Dispatch{}, err
	}
	use.call.(*boundKernel[P]).params[0] = params
	p, err := use.query.Cut(opRunKernel)
	if err != nil {
		return Dispatch{}, err
	}
	w.sharing.current = use
	err = p.RunKernel(opRunKernel, use.call, w.dispatchKernel)
	return w.sharing.report, err
}

const opRunKernel = "SharedKernel.Run"

func (w *World) useKernel(def *proc.Kernel) (*kernelUse, error) {
	if def == nil {
		panic(fault.New(ErrInvalid, opRunKernel, "the kernel is zero").Advise("make it with core.DefineSharedKernel").Err())
	}
	if err := w.store.Usable(opRunKernel); err != nil {
		return nil, err
	}
	use := w.sharing.kernels[def.Name]
	if use == nil {
		if w.sharing.kernels == nil {
			w.sharing.kernels = map[string]*kernelUse{}
		}
		use = &kernelUse{def: def, call: def.Bind()}
		use.query.Init(&w.passes, def.Selection)
		w.sharing.kernels[def.Name] = use
	}
	if use.def != def {
		return nil, fault.New(ErrInvalid, opRunKernel, "another kernel has the name %q in this world", def.Name).
			Advise("define each kernel once, under a name of its own").Err()
	}
	return use, nil
}

func (w *World) dispatchKernel() {
	p, report := &w.passes, &w.sharing.report
	*report = Dispatch{Dispatched: p.Blocks}
	start := time.Now()
	defer func() {
		report.Wait = time.Since(start)
		p.Blame(w.sharing.current.def.Name)
	}()
	if w.sharing.executor != nil {
		report.Mode = DispatchExecutor
		if report.Completed, report.Fallback = w.execute(); report.Fallback == nil {
			return
		}
	}
	report.Mode = DispatchThreads
	if p.Small() {
		report.Mode = DispatchInline
	}
	p.Dispatch()
	report.Completed = p.Blocks
	if block, err := p.Failure(); err != nil {
		report.Completed = block
	}
}
