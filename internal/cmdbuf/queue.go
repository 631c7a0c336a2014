package cmdbuf

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/store"
)

// Queue is commands that are flushed together, and what the world has set aside for them.
type Queue struct {
	Buffer
	set     *Set
	store   *store.Store
	buffers []*Buffer // what a flush applies: its own, or those of a parallel pass's blocks
	serial  uint32    // marks the records of its pending entities
	era     uint64    // of the set, when the first command was recorded
	counted uint64    // the era in which the set has counted it as waiting, plus 1, or 0

	invalid *fault.Report // the first command that cannot be applied
	misused atomic.Bool   // a block of a parallel pass has tried to record, or the writer of Save to spawn

	// While the queue has pending handles or holds, it is in set.open.
	pending bool
	holds   []hold
	dropped int // holds that a flush has given up
	openAt  int // its place there plus 1, or 0

	linked     bool           // a command has a link
	links      []links.Queued // those that could close a cycle
	badDefault bool           // a Put requires what has no valid default, so it depends on what its entity has by then

	onlyDespawns bool // in the flush under way, so that the room which it first took for hooks is enough

	forecast *links.Forecast // takes the place of the store during a rehearsal
	cleared  []clearedLink
}

// hold is a reference that a command keeps alive.
type hold struct {
	command int
	handle  uint64
}

var lastSerial atomic.Uint32

// NewQueue returns an empty queue.
func (set *Set) NewQueue() *Queue {
	q := &Queue{set: set, store: set.store, serial: lastSerial.Add(1)}
	q.queue, q.buffers, q.lease.Account = q, []*Buffer{&q.Buffer}, &set.store.Account
	return q
}

// Empty reports whether a flush would have nothing to apply or to report.
func (q *Queue) Empty() bool { return q.empty() && !q.misused.Load() }

// refuses reports whether a command may not be recorded now. A spawn takes its handle from the free list, which Save
// may be writing.
func (q *Queue) refuses(kind Kind) bool {
	if q.store.Closed() || q.store.InParallel() || kind == Spawn && q.store.Saving() {
		q.misused.Store(true)
		return true
	}
	if len(q.commands) == 0 {
		q.era = q.set.era
		if !q.waits() {
			q.counted = q.set.era + 1
			q.set.waiting++
		}
	}
	return false
}

// waits reports whether the queue has commands for the world's present state.
func (q *Queue) waits() bool { return q.counted == q.set.era+1 }

// reserve issues the pending handle of a spawn, or returns 0.
func (q *Queue) reserve(index int) uint64 {
	e, err := q.store.Reserve(q.serial)
	q.refuse(index, Spawn, fault.OutOfMemory("", 0, err))
	q.pending = true
	q.open()
	return e
}

// validate finds what would make a command fail, and holds its references. It holds them even for a command that it
// refuses, because recording has handed them over.
func (q *Queue) validate(index int, cmd *command, s *shape, values []schema.Value) {
	kind, e := cmd.kind, cmd.entity
	var err *fault.Report
	if kind != Remove {
		err = store.Validate("", e, values)
	}
	if err == nil {
		err = q.validateKey(kind, e, s)
	}
	q.refuse(index, kind, err)
	cmd.fast = err == nil && s.direct
	for _, v := range s.packed {
		p := values[v.index].Data
		for _, field := range v.Managed {
			q.holdAll(index, kind, e, v.Component, field, unsafe.Add(p, v.Fields[field].Offset))
		}
		if v.Relation == nil {
			continue
		}
		switch target := *v.Target(p); {
		case !q.store.Graph.Entities.Ended(target):
			q.refuse(index, kind, q.validateLink(e, v.Component, target))
		case kind == Put:
			cmd.entity = 0 // so that it is skipped, as any command whose entity is not alive
		default:
			q.linked = true // so that the flush deals with it, as with a target that dies later
		}
	}
}

func (q *Queue) validateKey(kind Kind, e uint64, s *shape) *fault.Report {
	edge, err := q.store.Graph.Edge("", e, q.store.Graph.Root, s.key)
	switch {
	case err != nil:
		return err
	case edge.BadDefault == nil:
		s.direct = edge.Direct
	case kind == Spawn:
		return fault.BadDefault("", e, edge.BadDefault)
	default:
		q.badDefault = true
	}
	return nil
}

func (q *Queue) holdAll(index int, kind Kind, e uint64, def *schema.Component, field int, p unsafe.Pointer) {
	f := &def.Fields[field]
	for _, h := range f.References(p) {
		if err := q.store.Cells.Hold(h, f.Kind == schema.Unique, cells.Place{Entity: e, Field: f}); err != nil {
			q.refuse(index, kind, store.CellError("", e, def, field, err))
		} else if h >= schema.BuiltinSlots {
			q.holds = append(q.holds, hold{index, h})
			q.open()
		}
	}
}

func (q *Queue) validateLink(e uint64, def *schema.Component, target uint64) *fault.Report {
	if target == 0 {
		return nil
	}
	q.linked = true
	if !q.store.Reserved(target, q.serial) {
		if err := q.store.CheckTarget("", e, def, target); err != nil {
			return err
		}
	}
	if target == e && !def.Relation.AllowSelf {
		return fault.Cycle("", e, def, target)
	}
	if !def.Relation.AllowCycles {
		q.links = append(q.links, links.Queued{Index: q.store.Links.Ensure(def), Holder: e, Target: target})
	}
	return nil
}

// refuse keeps the first error, if err is one, for Flush.
func (q *Queue) refuse(index int, kind Kind, err *fault.Report) {
	if err != nil && q.invalid == nil {
		q.invalid = inCommand(index, kind, err)
	}
}

func (q *Queue) open() {
	if q.openAt == 0 {
		q.set.open = append(q.set.open, q)
		q.openAt = len(q.set.open)
	}
}

// giveBack cancels the handles that are still pending, and drops the holds that are left.
func (q *Queue) giveBack() {
	if q.openAt == 0 {
		return
	}
	if q.pending {
		q.cancelSpawns()
	}
	for _, h := range q.holds[q.dropped:] {
		q.store.Cells.Drop(h.handle)
	}
	last := len(q.set.open) - 1
	q.set.open[last].openAt = q.openAt
	q.set.open[q.openAt-1], q.set.open[last] = q.set.open[last], nil
	q.set.open, q.openAt, q.pending, q.holds, q.dropped = q.set.open[:last], 0, false, q.holds[:0], 0
}

// cancelSpawns releases the pending handles last first, which leaves the free list in the order that it had.
func (q *Queue) cancelSpawns() {
	for _, b := range slices.Backward(q.buffers) {
		for _, cmd := range slices.Backward(b.commands[b.voided:]) {
			if cmd.kind == Spawn {
				q.store.Cancel(cmd.entity, q.serial)
			}
		}
	}
}

// Discard is Clear for a user's call, which settles.
func (q *Queue) Discard() {
	if q.store.InParallel() {
		q.misused.Store(true)
		return
	}
	q.Clear()
	q.store.Settle()
}

// Clear empties the queue, and gives back what was set aside for it.
func (q *Queue) Clear() {
	q.giveBack()
	if q.waits() {
		q.counted = 0
		q.set.waiting--
	}
	for _, b := range q.buffers {
		b.reset()
	}
	q.invalid, q.linked, q.links, q.badDefault = nil, false, q.links[:0], false
	if q.misused.Load() {
		q.misused.Store(false)
	}
}
