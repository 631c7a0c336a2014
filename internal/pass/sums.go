package pass

import (
	"sync/atomic"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/store"
)

const (
	sumSize = int64(unsafe.Sizeof(store.Sum{}))
	// vectorRoom is the room that vector code starts with. It leaves to Go the rows whose sums do not fit.
	vectorRoom = 64
)

// A Log has what one block, or one sequential pass, adds to one field. The kernel compiler knows its exported fields.
type Log struct {
	Sums []store.Sum // the first Len are in use
	Len  int
	Era  uint64 // advances when the pass ends

	component *schema.Component
	field     int
	lease     budget.Lease
	refused   error
	_         [32]byte // keeps the Len of other blocks' logs out of this cache line
}

// logs are those that a block or a sequential pass uses. Earlier ones wait past the end, and keep their memory.
type logs []*Log

// sums is the logs of a world.
type sums struct {
	blocks   []logs       // of the parallel pass under way
	inBlocks atomic.Bool  // one of those is in use
	spare    Spares[*Log] // for sequential passes
}

// visits is the sequential passes over one query that are under way, and their logs.
type visits struct {
	outermost bool         // one of them holds the world's first lock, and it alone sets this
	nested    atomic.Int32 // the number of the others
	logs      logs         // nil until a pass adds
}

// Log returns the log for what the pass of s adds to a field. It panics unless that pass is under way.
func (s Span) Log(c *schema.Component, field int) *Log {
	const op = "AddTo"
	if !c.Addable(field) {
		panic(fault.New(fault.ErrInvalid, op, "a sum could leave the field's Enum, or is no link").In(c, field).Advise("add to a plain number").Err())
	}
	s.MustNotBeIsolated(op, nil)
	if s, _ = s.Whole(op); s.Match != nil && s.Match.query != nil {
		q, p := s.Match.query, s.Match.state
		switch block := int(s.Origin.Block); {
		case block > 0 && p.query != nil && p.owns(s) && block <= p.Blocks:
			if !p.sums.inBlocks.Load() {
				p.sums.inBlocks.Store(true)
			}
			return p.sums.blocks[block-1].find(p.store, c, field)
		case p.store.Halted():
			panic(p.store.Usable(op))
		case block == 0 && (q.visits.outermost || q.visits.nested.Load() > 0):
			if q.visits.logs == nil {
				q.visits.logs = p.sums.spare.Take()
			}
			return q.visits.logs.find(p.store, c, field)
		}
	}
	panic(fault.New(fault.ErrInvalid, op, "the span is not from a pass that is under way").Advise("elsewhere, add through a lookup's Ptr").Err())
}

func (ls *logs) find(w *store.Store, c *schema.Component, field int) *Log {
	for _, l := range *ls {
		if l.component == c && l.field == field {
			return l
		}
	}
	l := lend((*[]*Log)(ls))
	l.component, l.field, l.lease.Account = c, field, &w.Account
	return l
}

// Reserve makes room for n more sums, and reports false if that is refused. It panics if the pass of an era has ended.
func (l *Log) Reserve(era uint64, n int) bool {
	if l.Era != era {
		panic(fault.New(fault.ErrStale, "Add", "the adder is used after its pass has ended").Advise("call AddTo in each pass").Err())
	}
	if len(l.Sums)-l.Len >= n {
		return true
	}
	if l.refused == nil {
		l.refused = l.lease.Afford(int64(max(n, l.Len/8)) * sumSize)
	}
	if l.refused != nil {
		return false
	}
	l.Sums = budget.Extend(&l.lease, l.Sums[:l.Len], n)
	l.Sums = l.Sums[:cap(l.Sums)]
	return true
}

// ForVectors reports whether vector code may append to the log, and gives it room.
func (l *Log) ForVectors(era uint64) bool {
	return l != nil && l.Era == era && (len(l.Sums) > 0 || l.Reserve(era, vectorRoom))
}

// endLogs empties the logs. If land is set, it first adds their sums in order, unless one of them lacked memory.
func endLogs(w *store.Store, op string, all []logs, land bool) (err error) {
	for i := range all {
		for _, l := range all[i] {
			if l.refused != nil && land {
				land, err = false, fault.OutOfMemory(op, 0, l.refused).Advise("the sums of the pass did not fit, and none was added").Err()
			}
		}
	}
	crowded := w.Account.Crowded()
	for i := range all {
		for _, l := range all[i] {
			if land {
				w.AddSums(l.component, l.field, l.Sums[:l.Len])
			}
			if crowded || l.refused != nil {
				l.free()
			}
			l.Len, l.refused = 0, nil
			l.Era++
		}
		all[i] = all[i][:0]
	}
	return err
}

func (l *Log) free() {
	l.Sums = nil
	l.lease.Set(0)
}

// expect readies the logs for a parallel pass of so many blocks.
func (s *sums) expect(blocks int) {
	for len(s.blocks) < blocks {
		s.blocks = append(s.blocks, nil)
	}
}

// drop frees the logs that are not in use. No parallel pass may be running its blocks.
func (s *sums) drop(all bool) {
	for _, ls := range s.blocks {
		ls.free()
	}
	for _, ls := range s.spare.free {
		logs(ls).free()
	}
	if all {
		s.blocks, s.spare.free = nil, nil
	}
}

func (ls logs) free() {
	for _, l := range ls[:cap(ls)] {
		if l != nil {
			l.free()
		}
	}
}

// enter starts a sequential pass, and reports whether it has the world's first lock.
func (q *Query) enter() (first bool) {
	if first = q.store.Locks.Acquire(); first {
		q.visits.outermost = true
	} else {
		q.visits.nested.Add(1)
	}
	return first
}

// leave ends a sequential pass.
func (q *Query) leave(first bool) {
	if first {
		q.visits.outermost = false
	} else {
		q.visits.nested.Add(-1)
	}
	var err error
	if q.visits.logs != nil {
		err = q.endSums()
	}
	q.store.Locks.Release()
	q.store.Settle()
	if err != nil {
		panic(err)
	}
}

// endSums lands the sums of the query's sequential passes, if the last of those has ended.
func (q *Query) endSums() error {
	v := &q.visits
	if v.outermost || v.nested.Load() > 0 {
		return nil
	}
	err := endLogs(q.store, "Spans", []logs{v.logs}, !q.store.Halted())
	q.state.sums.spare.Give(v.logs)
	v.logs = nil
	return err
}
