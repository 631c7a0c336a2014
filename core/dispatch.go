package core

import (
	"fmt"
	"time"

	"github.com/stoa-ecs/stoa/internal/schema"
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
	plan     planWriter
	loans    []loan
}

// kernelUse is a kernel in one world.
type kernelUse struct {
	def   *kernelDef
	query *Query
	call  kernelCall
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
	return w.runKernel(use)
}

const opRunKernel = "SharedKernel.Run"

func (w *World) useKernel(def *kernelDef) (*kernelUse, error) {
	if def == nil {
		panic(fail(ErrInvalid, opRunKernel, "the kernel is zero").hint("make it with core.DefineSharedKernel"))
	}
	if err := w.usable(opRunKernel); err != nil {
		return nil, err
	}
	use := w.sharing.kernels[def.name]
	if use == nil {
		if w.sharing.kernels == nil {
			w.sharing.kernels = map[string]*kernelUse{}
		}
		use = &kernelUse{def: def, query: w.Query(def.terms...), call: def.bind()}
		w.sharing.kernels[def.name] = use
	}
	if use.def != def {
		return nil, fail(ErrInvalid, opRunKernel, "another kernel has the name %q in this world", def.name).
			hint("define each kernel once, under a name of its own")
	}
	return use, nil
}

func (w *World) runKernel(use *kernelUse) (Dispatch, error) {
	if err := use.query.cut(opRunKernel); err != nil {
		return Dispatch{}, err
	}
	for _, d := range use.query.demands {
		if w.tracking && d.role&roleWrite != 0 { // here, because a worker process cannot reach the marks
			for _, s := range w.parallel.spans {
				s.mark(d.Component, s.lo(), s.hi())
			}
		}
	}
	w.sharing.current, w.parallel.indexed = use, use.call
	err := w.whileParallel(opRunKernel, (*World).dispatchKernel)
	return w.sharing.report, err
}

func (w *World) dispatchKernel() {
	p, report := &w.parallel, &w.sharing.report
	*report = Dispatch{Dispatched: p.blocks}
	start := time.Now()
	p.isolated = true
	defer func() {
		p.isolated, report.Wait = false, time.Since(start)
		if p.fault != nil {
			p.fault = fmt.Errorf("kernel %q: %w", w.sharing.current.def.name, p.fault)
		}
	}()
	if w.sharing.executor != nil {
		report.Mode = DispatchExecutor
		if report.Completed, report.Fallback = w.execute(); report.Fallback == nil {
			return
		}
	}
	report.Mode = DispatchThreads
	if p.small() {
		report.Mode = DispatchInline
	}
	w.dispatch()
	report.Completed = p.blocks
	if failed := p.failed.Load(); failed != 0 {
		report.Completed = int(failed) - 1
	}
}

// mustNotBeIsolated panics if s is a span of a shared kernel. It guards what a worker process cannot see, in
// every mode, so that a kernel which works inline works everywhere.
func (s Span) mustNotBeIsolated(op string, c *schema.Component) {
	if s.match != nil && s.match.world.parallel.isolated {
		panic(fail(ErrIneligible, op, "a shared kernel has only its span's columns: no commands and no sparse tags").of(c).
			hint("filter with a With or Without term, or use Query.Parallel"))
	}
}
