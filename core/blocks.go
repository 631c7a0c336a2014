package core

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/stoa-ecs/stoa/internal/cmdbuf"
	"github.com/stoa-ecs/stoa/internal/pass"
	"github.com/stoa-ecs/stoa/internal/table"
	"github.com/stoa-ecs/stoa/internal/workers"
)

// parallelPass is the one parallel pass that a world can have under way.
type parallelPass struct {
	taken   atomic.Bool // from before a pass is cut until it has ended; for readers on any goroutine
	active  bool        // while blocks run; for calls that write
	written uint64      // the query's, while active; a pass that only reads does not store to it, since readers load it
	query   *Query      // nil for ParallelFor
	start   table.Stamp // for query.end
	spans   []Span
	starts  []int // block i is spans[starts[i]:starts[i+1]]

	blocks, rows, grain int
	isolated            bool // a shared kernel runs, which may ask for neither Commands nor a sparse tag

	// The work is one of these.
	run     func(Span)
	indexed interface{ runSpan(i int, s Span) }
	loop    func(lo, hi int)

	owners        pass.Owners // of the slices that blocks write
	accumulations []any       // an *accumulation for each type, for its memory

	buffers  []*cmdbuf.Buffer // by block, each made when its block first records
	recorded atomic.Bool      // a block may have recorded a command
	commands *Commands        // applies them

	failed atomic.Int64 // the lowest block that has failed plus 1, or 0
	mutex  sync.Mutex   // guards fault, and changes of failed
	fault  error
}

// mayWrite is a quick form of writes, which can also say yes when the answer is no.
func (p *parallelPass) mayWrite(id uint32) bool { return p.written>>(id&63)&1 != 0 }

// writes reports whether a parallel pass is under way that writes the component.
func (p *parallelPass) writes(id uint32) bool {
	return p.mayWrite(id) && p.query.writes(id)
}

// owns reports whether a block of the pass under way may write through s.
func (p *parallelPass) owns(s Span) bool {
	return p.active && (p.query == nil || p.query == s.match.query && s.pass.block != 0)
}

// small reports whether the pass runs on the caller alone.
func (p *parallelPass) small() bool { return p.rows/inlineBlocks < p.grain }

// takeParallel gives w.parallel to the caller, who must go on to whileParallel, or returns the reason why not.
func (w *World) takeParallel(op string) error {
	if !w.parallel.taken.CompareAndSwap(false, true) {
		w.mustBeMade()
		return inParallelPass(op)
	}
	if w.halted() {
		w.parallel.taken.Store(false)
		return w.usable(op)
	}
	return nil
}

// runBlocks runs the pass that w.parallel describes, inline or on the world's threads.
func (w *World) runBlocks(op string) error { return w.whileParallel(op, (*World).dispatch) }

func (w *World) dispatch() {
	p := &w.parallel
	if !p.small() && w.options.Workers > 1 {
		var task workers.Task = p
		if w.options.Profile {
			task = (*profiledPass)(w)
		}
		w.pool.Run(task, p.blocks)
		return
	}
	for block := range p.blocks {
		p.RunBlock(block, 0)
	}
}

// whileParallel calls dispatch with the world locked for a parallel pass, and ends the pass even if a block
// ends this goroutine.
func (w *World) whileParallel(op string, dispatch func(*World)) (err error) {
	w.parallel.active, w.writable = true, nil
	if q := w.parallel.query; q != nil && q.written != 0 {
		w.parallel.written = q.written
	}
	w.locks.Acquire()
	defer func() { err = w.endParallel(op) }()
	dispatch(w)
	return nil
}

func (w *World) endParallel(op string) error {
	p := &w.parallel
	fault := p.fault
	p.active, w.writable = false, w
	if p.written != 0 {
		p.written = 0
	}
	if p.query != nil {
		p.query.end(p.start, fault == nil)
	}
	p.query, p.run, p.indexed, p.loop = nil, nil, nil, nil
	p.owners.Reset()
	clear(p.spans) // they lead to the query
	w.afterBatch()
	w.locks.Release()
	defer w.settle()
	defer p.taken.Store(false)
	commands := w.collect()
	var err error
	switch {
	case fault != nil:
		p.fault = nil
		p.failed.Store(0)
		err = w.poison(op, fault)
	case commands == nil:
	case w.locks.Held():
		err = fail(ErrLocked, op, "its commands cannot apply inside another pass, and are discarded")
	default:
		_, err = commands.flush()
	}
	if commands != nil {
		commands.clear()
	}
	return err
}

// RunBlock implements workers.Task. Blocks after one that has failed are skipped, and those before it still
// run, so that the fault reported is always the lowest block's.
func (p *parallelPass) RunBlock(block, _ int) {
	if failed := p.failed.Load(); failed != 0 && failed <= int64(block) {
		return
	}
	returned := false
	defer func() {
		if !returned {
			p.fail(block, faultOf(fmt.Sprintf("block %d", block), recover()))
		}
	}()
	if p.loop != nil {
		lo := block * p.grain
		p.loop(lo, lo+min(p.grain, p.rows-lo))
	} else {
		for i := p.starts[block]; i < p.starts[block+1]; i++ {
			if p.run != nil {
				p.run(p.spans[i])
			} else {
				p.indexed.runSpan(i, p.spans[i])
			}
		}
	}
	returned = true
}

// fail records a block's fault, unless a lower block has failed. It is safe from any goroutine.
func (p *parallelPass) fail(block int, fault error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if failed := p.failed.Load(); failed == 0 || int64(block) < failed-1 {
		p.fault = fault
		p.failed.Store(int64(block) + 1)
	}
}

// faultOf describes how user code ended, given what recover returned: nil stands for runtime.Goexit. It must
// be called from the deferred function, while the stack still shows the cause.
func faultOf(who string, recovered any) error {
	switch cause := recovered.(type) {
	case nil:
		return fmt.Errorf("%s called runtime.Goexit\n%s", who, debug.Stack())
	case error:
		return fmt.Errorf("%s panicked: %w\n%s", who, cause, debug.Stack())
	}
	return fmt.Errorf("%s panicked: %v\n%s", who, recovered, debug.Stack())
}
