package core

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/radix"
	"github.com/stoa-ecs/stoa/internal/table"
)

// accountOwner is a world as a budget.Owner.
type accountOwner World

func (o *accountOwner) Survey() (overhead, scratch int64) {
	overhead = o.graph.Overhead() + o.cells.Overhead() + o.links.Overhead() + o.lineage.Bytes()
	scratch = o.sorter.Bytes() + o.permuter.Bytes() + o.forecastBytes +
		bytesOf(o.segments) + bytesOf(o.staged) + bytesOf(o.doomed) + bytesOf(o.dying) + bytesOf(o.parallel.spans)
	return overhead, scratch
}

func bytesOf[T any](s []T) int64 { return int64(cap(s)) * int64(unsafe.Sizeof(s[0])) }

func (o *accountOwner) Reclaim() {
	o.cells.Pool.Trim()
	o.graph.Reclaim()
	// No call asks for memory while it uses these.
	o.sorter, o.permuter, o.forecast, o.forecastBytes = radix.Sorter{}, table.Permuter{}, links.Forecast{}, 0
}

func (o *accountOwner) Trim() {
	o.slabs.Trim()
	o.heap.Trim()
}

func (o *accountOwner) Mapped() int64 {
	if m, ok := o.slabs.(*columns.Mapped); ok {
		return m.Resident()
	}
	return 0
}

func (w *World) cellMemory() budget.Allocator {
	return budget.Allocator{Source: w.heap, Account: &w.account}
}

// afterBatch follows a call that may have needed much scratch memory. A world that is short of memory does not
// keep it for the next call.
func (w *World) afterBatch() {
	if w.account.Borrowed {
		w.settleScratch()
	}
}

func (w *World) settleScratch() {
	if w.account.Resurvey(); w.account.Crowded() {
		w.dropScratch()
		w.account.Resurvey()
	}
}

func (w *World) dropScratch() {
	w.sorter, w.permuter, w.forecast, w.forecastBytes = radix.Sorter{}, table.Permuter{}, links.Forecast{}, 0
	w.segments, w.staged, w.doomed, w.dying, w.parallel.spans = nil, nil, nil, nil, nil
}

// affordMarks returns the error for a first pass of a change filter whose marks do not fit.
func (q *Query) affordMarks(op string) error {
	if q.cursor == nil {
		return nil
	}
	if bytes := q.cursor.TrackingBytes(); bytes > 0 {
		if err := q.world.account.Borrow(bytes); err != nil {
			return outOfMemory(op, 0, err).hint("a change filter needs about 9 bytes for each row and component")
		}
	}
	return nil
}
