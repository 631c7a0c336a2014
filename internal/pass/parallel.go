package pass

import (
	"cmp"
	"fmt"
	"sync/atomic"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/cmdbuf"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/table"
	"github.com/stoa-ecs/stoa/internal/workers"
)

// inlineBlocks is how many blocks' worth of rows a pass needs before other threads are worth waking.
const inlineBlocks = 4

// Parallel calls run for all matching rows, on the world's threads.
func (q *Query) Parallel(run func(Span)) error {
	const op = "Parallel"
	if run == nil {
		return fault.New(fault.ErrInvalid, op, "the function is nil").Err()
	}
	p, err := q.Cut(op)
	if err != nil {
		return err
	}
	p.run = run
	return p.Run(op, nil)
}

// For calls run for the numbers from 0 up to n, in blocks of grain, on the world's threads.
func (p *State) For(n, grain int, run func(lo, hi int)) error {
	const op = "ParallelFor"
	grain = cmp.Or(grain, DefaultGrain)
	switch {
	case run == nil:
		return fault.New(fault.ErrInvalid, op, "the function is nil").Err()
	case n < 0 || grain < 0:
		return fault.New(fault.ErrInvalid, op, "the count %d or the grain %d is negative", n, grain).Err()
	case n/grain >= workers.MaxBlocks:
		return fault.New(fault.ErrInvalid, op, "%d in blocks of %d is more than %d blocks", n, grain, workers.MaxBlocks-1).Err()
	}
	if err := p.store.BeginParallel(op); err != nil {
		return err
	}
	p.query, p.rows, p.grain, p.loop = nil, n, grain, run
	p.Blocks = n/grain + min(n%grain, 1)
	return p.Run(op, nil)
}

// Cut begins a parallel pass over q, and makes its spans and blocks. Unless it fails, Run or RunKernel must follow.
func (q *Query) Cut(op string) (*State, error) {
	w, p := q.Store(), q.state
	if err := w.BeginParallel(op); err != nil {
		return nil, err
	}
	if q.cursor != nil || !q.current() { // saves most passes a call
		q.refresh()
	}
	if err := q.affordMarks(op); err != nil {
		w.EndParallel()
		return nil, err
	}
	p.query, p.rows, p.grain, p.start = q, 0, q.grain, q.begin()
	p.Spans, p.Starts = p.Spans[:0], p.Starts[:0]
	var err error
	if q.masked {
		err = p.cutMasked(q)
	} else {
		err = p.cutRuns(q)
	}
	if err != nil {
		return nil, p.abandon(op, err)
	}
	if len(p.room) != cap(p.Spans) {
		p.room = p.Spans[:cap(p.Spans)]
	}
	p.Blocks = len(p.Starts)
	p.Starts = append(p.Starts, len(p.Spans))
	p.commands.Expect(p.Blocks)
	p.sums.expect(p.Blocks)
	if !q.written.Empty() {
		w.DeclareWrites(&q.written)
	}
	return p, nil
}

// cutRuns makes a span of each run of matching rows in each block.
func (p *State) cutRuns(q *Query) (err error) {
	var last *Match
	var blockEnd int // in last's table
	q.each(p.start, func(s Span) bool {
		for lo := s.Lo(); lo < s.Hi(); {
			if s.Match != last || lo >= blockEnd {
				last, blockEnd = s.Match, lo-lo%q.grain+min(q.grain, s.Match.Table.Len)
				p.Starts = append(p.Starts, len(p.Spans))
			}
			if len(p.Spans) == cap(p.Spans) {
				if p.Spans, err = budget.Room(&p.store.Account, p.Spans, 1); err != nil {
					return false
				}
			}
			hi := min(s.Hi(), blockEnd)
			p.Spans = append(p.Spans, last.BlockSpan(len(p.Starts)-1, table.Run{Lo: uint32(lo), Hi: uint32(hi)}, uint32(p.rows)))
			p.rows += hi - lo
			lo = hi
		}
		return true
	})
	return err
}

// abandon ends a pass that has run no block, for lack of memory.
func (p *State) abandon(op string, cause error) error {
	p.query.end(p.start, false)
	p.query, p.Spans, p.room = nil, nil, nil
	p.releaseMasks()
	p.store.Account.Resurvey()
	p.store.EndParallel()
	return fault.OutOfMemory(op, 0, cause).Err()
}

// Run runs the blocks, and ends the pass even if one of them ends this goroutine.
func (p *State) Run(op string, work Work) (err error) {
	p.work = work
	defer func() { err = p.end(op) }()
	p.Dispatch()
	return nil
}

// RunKernel is Run for a shared kernel, whose blocks dispatch runs in whatever way it likes.
func (p *State) RunKernel(op string, work Work, dispatch func()) (err error) {
	for _, d := range p.query.Demands {
		if p.store.Tracking() && d.Role&Write != 0 { // here, because a worker process cannot reach the marks
			for _, s := range p.Spans {
				s.mark(d.Component, s.Lo(), s.Hi())
			}
		}
	}
	p.work, p.isolated = work, true
	defer func() {
		p.isolated = false
		err = p.end(op)
	}()
	dispatch()
	return nil
}

// Small reports whether the pass runs on the caller alone.
func (p *State) Small() bool { return (p.rows+p.leftOut)/inlineBlocks < p.grain }

// Dispatch runs the blocks inline or on the world's threads.
func (p *State) Dispatch() { p.dispatch(p.Task, 0, p.Blocks) }

// dispatch is Dispatch for the blocks from first up to end, which task numbers from 0.
func (p *State) dispatch(task workers.Task, first, end int) {
	if !p.Small() && p.Threads > 1 {
		p.store.Pool.Run(task, end-first)
		return
	}
	for block := first; block < end; block++ {
		p.RunBlock(block, 0)
	}
}

// end ends the pass, and applies the commands of its blocks.
func (p *State) end(op string) (err error) {
	w := p.store
	var commands *cmdbuf.Queue
	if p.query != nil {
		p.query.end(p.start, p.fault == nil)
		commands = p.commands.Collect(p.Blocks)
	}
	if p.fault != nil {
		err = w.Poison(op, p.fault)
		p.fault = nil
		p.failed.Store(0)
	}
	if p.sums.inBlocks.Load() {
		p.sums.inBlocks.Store(false)
		err = cmp.Or(endLogs(w, op, p.sums.blocks[:p.Blocks], err == nil), err)
	}
	p.query, p.run, p.work, p.loop = nil, nil, nil, nil
	p.owners.Reset()
	p.releaseMasks()
	clear(p.Spans) // they lead to the query
	w.AfterBatch()
	w.EndParallel() // from here on, another goroutine that only reads may have p
	switch {
	case commands == nil:
	case err != nil:
		commands.Clear()
	case w.Locked():
		commands.Clear()
		err = fault.New(fault.ErrLocked, op, "its commands cannot apply inside another pass, and are discarded").Err()
	default:
		_, err = commands.Flush()
	}
	w.Settle()
	return err
}

// owns reports whether a block of the pass under way may write through s.
func (p *State) owns(s Span) bool {
	return p.store.InParallel() && (p.query == nil || p.query == s.Match.query && s.Origin.Block != 0)
}

// RunBlock implements workers.Task. Blocks after one that has failed are skipped, and those before it still
// run, so that the fault reported is always the lowest block's.
func (p *State) RunBlock(block, worker int) {
	if worker != 0 {
		p.prefetch(block)
	}
	if failed := p.failed.Load(); failed != 0 && failed <= int64(block) {
		return
	}
	returned := false
	defer func() {
		if !returned {
			p.Fail(block, fault.Recovered(fmt.Sprintf("block %d", block), recover()))
		}
	}()
	if p.loop != nil {
		lo := block * p.grain
		p.loop(lo, lo+min(p.grain, p.rows-lo))
	} else {
		first, end := block, block+1
		if len(p.Spans) != p.Blocks { // or else Starts is a cache miss that tells nothing
			first, end = p.Starts[block], p.Starts[block+1]
		}
		for i := first; i < end; i++ {
			if p.run != nil {
				p.run(p.Spans[i])
			} else {
				p.work.RunSpan(i, p.Spans[i])
			}
		}
	}
	returned = true
}

// prefetch asks for the cache lines that the caller of the pass has just written, and that a block would otherwise
// wait for one after the other. The loads are atomic only because the compiler keeps those.
func (p *State) prefetch(block int) {
	p.store.InParallel()
	if block < len(p.room) {
		atomic.LoadUint32(&p.room[block].Origin.Block)
	}
}

// Fail records a block's fault, unless a lower block has failed. It is safe from any goroutine.
func (p *State) Fail(block int, fault error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if failed := p.failed.Load(); failed == 0 || int64(block) < failed-1 {
		p.fault = fault
		p.failed.Store(int64(block) + 1)
	}
}

// Failure returns the lowest block that has failed and its fault, or a nil error. It is safe from any goroutine.
func (p *State) Failure() (block int, err error) {
	if p.failed.Load() == 0 {
		return 0, nil
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return int(p.failed.Load()) - 1, p.fault
}

// Blame puts a name before the fault, if there is one. No block may be running.
func (p *State) Blame(kernel string) {
	if p.fault != nil {
		p.fault = fmt.Errorf("kernel %q: %w", kernel, p.fault)
	}
}
