package core

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/cmdbuf"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Commands records changes to make later, as during a pass. Values are copied when they are recorded, and
// [Commands.Flush] applies the commands in order. A buffer is reusable, and allocates nothing once warm. In a
// parallel pass, use [Span.Commands] instead. Make one with [World.NewCommands]: a zero value or a copy panics.
type Commands struct {
	self    *Commands // tells a buffer from a zero value or a copy
	world   *World
	buffer  cmdbuf.Buffer
	buffers []*cmdbuf.Buffer // what Flush applies: buffer, or those of a parallel pass's blocks
	serial  uint32           // marks the records of its pending entities
	era     uint64           // of the world, when the first command was recorded
	root    *table.Table     // of its graph then; Shrink replaces it, and so voids the commands' shapes

	refusal *Error      // the first command that cannot be applied
	misused atomic.Bool // a block of a parallel pass has tried to record, or the writer of Save to spawn

	// What the world has set aside for the commands. While there is any, the buffer is in world.open.
	pending int // handles that its spawns have reserved
	holds   []hold
	dropped int // holds that a flush has given up
	openAt  int // its place there plus 1, or 0

	linked bool           // a command has a link
	links  []links.Queued // those that could close a cycle

	doubtful bool // a Put requires what has no valid default, so it depends on what its entity has by then
}

// hold is a reference that a command keeps alive.
type hold struct {
	command int
	handle  uint64
}

// NewCommands returns an empty buffer of commands for the world.
func (w *World) NewCommands() *Commands {
	w.mustBeMade()
	c := &Commands{world: w, serial: lastSerial.Add(1)}
	c.self, c.buffers = c, []*cmdbuf.Buffer{&c.buffer}
	c.buffer.CountIn(&w.account)
	return c
}

// owner returns the buffer's world. It panics if c is a zero value or a copy.
func (c *Commands) owner() *World {
	if c.self != c {
		panic(errCommandsNotMade)
	}
	return c.world
}

var lastSerial atomic.Uint32

// Spawn records a spawn, and returns the entity's handle. It is pending until Flush: later commands of this
// buffer can name it or link to it, and to all else it is stale. It is 0 if memory has run out, which Flush reports.
func (c *Commands) Spawn(values ...Value) Entity {
	if !c.recordable(true) {
		return 0
	}
	e := c.reserve(c.buffer.Len())
	if !c.record(cmdbuf.Spawn, e, unwrap(values)) && e != 0 {
		c.world.graph.Entities.Release(e.Slot())
		c.world.pending--
		c.pending--
		return 0
	}
	return e
}

// Put records a [World.Put]. It is skipped if it links to an entity that is dead already.
func (c *Commands) Put(e Entity, values ...Value) {
	if c.recordable(false) {
		c.record(cmdbuf.Put, e, unwrap(values))
	}
}

// Remove records the removal of those of defs that the entity has by then. It is skipped if it has none of them.
func (c *Commands) Remove(e Entity, defs ...Def) {
	if c.recordable(false) {
		var few [4]schema.Value
		c.record(cmdbuf.Remove, e, c.world.removalKey(few[:0], defs))
	}
}

// Despawn records a [World.Despawn].
func (c *Commands) Despawn(e Entity) {
	if c.recordable(false) {
		c.buffer.Despawn(uint64(e))
	}
}

// recordable reports whether a command may be recorded now. A spawn takes its handle from the free list, which
// Save may be writing.
func (c *Commands) recordable(spawn bool) bool {
	w := c.owner()
	if w.halted() && (w.closed || w.parallel.active || spawn && w.saving) {
		c.misused.Store(true)
		return false
	}
	if len(c.buffer.Commands) == 0 {
		c.era, c.root = w.era, w.graph.Root
	}
	return true
}

// record reports whether there was memory for the command.
func (c *Commands) record(kind cmdbuf.Kind, e Entity, values []schema.Value) bool {
	if edge := c.world.graph.Root.Edge(values); plainlyValid(edge, kind, values) {
		return c.buffer.RecordPlain(kind, uint64(e), values, edge)
	}
	if !c.buffer.Record(kind, uint64(e), values) {
		return false
	}
	c.vet(c.buffer.Len()-1, &c.buffer.Commands[len(c.buffer.Commands)-1], values)
	return true
}

// plainlyValid reports whether vet would have nothing to do, given the cached edge from the root, or nil.
func plainlyValid(edge *table.Edge, kind cmdbuf.Kind, values []schema.Value) bool {
	return edge != nil && edge.Direct && (kind == cmdbuf.Remove || edge.Admits(values))
}

// reserve issues the pending handle of a spawn.
func (c *Commands) reserve(index int) Entity {
	w := c.world
	if w.graph.Entities.Room() == 0 {
		capacity, err := w.graph.PrepareRecords(1)
		if err != nil {
			c.refuse(index, cmdbuf.Spawn, outOfMemory("", 0, err))
			return 0
		}
		w.graph.CommitRecords(capacity)
	}
	e := Entity(w.graph.Entities.Acquire(slots.Pending, c.serial))
	w.pending++
	c.pending++
	c.open()
	return e
}

// vet finds what would make a command fail, and holds its references. It holds them even for a command that it
// refuses, because recording has handed them over.
func (c *Commands) vet(index int, cmd *cmdbuf.Command, values []schema.Value) {
	kind, e := cmd.Kind, Entity(cmd.Entity)
	var err *Error
	if kind != cmdbuf.Remove {
		err = admit("", e, values)
	}
	if err == nil {
		err = c.vetKey(kind, e, values)
	}
	c.refuse(index, kind, err)
	for _, v := range values {
		if v.ID == 0 || kind == cmdbuf.Remove {
			continue
		}
		def := schema.ByID(v.ID)
		for _, field := range def.Managed {
			c.holdAll(index, kind, e, def, field, unsafe.Add(v.Data, def.Fields[field].Offset))
		}
		if def.Relation == nil {
			continue
		}
		switch target := *def.Target(v.Data); {
		case !c.world.graph.Entities.Ended(target):
			c.refuse(index, kind, c.vetLink(e, def, target))
		case kind == cmdbuf.Put:
			cmd.Entity = 0 // so that it is skipped, as any command whose entity is not alive
		default:
			c.linked = true // so that the flush deals with it, as with a target that dies later
		}
	}
}

func (c *Commands) vetKey(kind cmdbuf.Kind, e Entity, key []schema.Value) *Error {
	edge, err := c.world.edge("", e, c.world.graph.Root, key)
	if err != nil || edge.BadDefault == nil {
		return err
	}
	if kind == cmdbuf.Spawn {
		return badDefault("", e, edge.BadDefault)
	}
	c.doubtful = true
	return nil
}

func (c *Commands) holdAll(index int, kind cmdbuf.Kind, e Entity, def *schema.Component, field int, p unsafe.Pointer) {
	f := &def.Fields[field]
	for _, h := range f.References(p) {
		if err := c.world.cells.Hold(h, f.Kind == schema.Unique, cells.Place{Entity: uint64(e), Field: f}); err != nil {
			c.refuse(index, kind, cellError("", e, def, field, err))
		} else if h >= schema.BuiltinSlots {
			c.holds = append(c.holds, hold{index, h})
			c.open()
		}
	}
}

func (c *Commands) vetLink(e Entity, def *schema.Component, target uint64) *Error {
	w := c.world
	if target == 0 {
		return nil
	}
	c.linked = true
	if rec := w.graph.Entities.FindPending(target); rec == nil || rec.Index != c.serial {
		if err := w.checkTarget("", e, def, target); err != nil {
			return err
		}
	}
	if target == uint64(e) && !def.Relation.AllowSelf {
		return cycle("", e, def, target)
	}
	if !def.Relation.AllowCycles {
		c.links = append(c.links, links.Queued{Index: w.links.Ensure(def), Holder: uint64(e), Target: target})
	}
	return nil
}

// refuse keeps the first error, if err is one, for Flush.
func (c *Commands) refuse(index int, kind cmdbuf.Kind, err *Error) {
	if err != nil && c.refusal == nil {
		c.refusal = inCommand(index, kind, err)
	}
}

func (c *Commands) open() {
	if c.openAt == 0 {
		c.world.open = append(c.world.open, c)
		c.openAt = len(c.world.open)
	}
}

// Discard empties the buffer. Its pending handles stay stale, and the references that it held are released.
func (c *Commands) Discard() {
	if c.owner().parallel.active {
		c.misused.Store(true)
		return
	}
	c.clear()
	c.world.settle()
}

func (c *Commands) clear() {
	c.giveBack()
	c.root = nil
	for _, b := range c.buffers {
		b.Reset()
	}
	c.refusal, c.linked, c.links, c.doubtful = nil, false, c.links[:0], false
	if c.misused.Load() {
		c.misused.Store(false)
	}
}

// giveBack cancels the handles that are still pending, and drops the holds that are left.
func (c *Commands) giveBack() {
	w := c.world
	if c.openAt == 0 {
		return
	}
	if c.pending > 0 {
		c.cancelSpawns()
	}
	for _, h := range c.holds[c.dropped:] {
		w.cells.Drop(h.handle)
	}
	last := len(w.open) - 1
	w.open[last].openAt = c.openAt
	w.open[c.openAt-1], w.open[last] = w.open[last], nil
	w.open, c.openAt, c.pending, c.holds, c.dropped = w.open[:last], 0, 0, c.holds[:0], 0
}

// cancelSpawns releases the pending handles last first, which leaves the free list in the order that it had.
func (c *Commands) cancelSpawns() {
	w := c.world
	for _, b := range slices.Backward(c.buffers) {
		for _, cmd := range slices.Backward(b.Commands) {
			// A command from before a Restore may have a handle that another buffer has reserved since.
			if rec := w.graph.Entities.FindPending(cmd.Entity); cmd.Kind == cmdbuf.Spawn && rec != nil && rec.Index == c.serial {
				w.graph.Entities.Release(slots.Slot(cmd.Entity))
				w.pending--
			}
		}
	}
}

// voidCommands takes back all that buffers have set aside, and makes those that are not empty stale.
func (w *World) voidCommands() {
	for len(w.open) > 0 {
		w.open[0].giveBack()
	}
	w.era++
}
