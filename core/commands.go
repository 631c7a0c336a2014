package core

import (
	"github.com/stoa-ecs/stoa/internal/cmdbuf"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// Commands records changes to make later, as during a pass. Values are copied when they are recorded, and the commands
// apply in order. A buffer is reusable, and allocates nothing once warm. Get one from [World.NewCommands], or in a
// parallel pass from [Span.Commands]: a zero value panics, and so does a copy of the first kind.
type Commands struct {
	self  *Commands // tells the buffer of NewCommands from a copy
	queue *cmdbuf.Queue
	world *World
	span  Span // if it is a block's
}

// SpanCommands is the type of [Span.Commands].
type SpanCommands = *Commands

// Flushed counts the commands of a flush.
type Flushed struct{ Applied, Skipped int }

// NewCommands returns an empty buffer of commands for the world.
func (w *World) NewCommands() *Commands {
	w.store.MustBeMade()
	c := &Commands{queue: w.commands.NewQueue(), world: w}
	c.self = c
	return c
}

// Commands returns the commands of the span's block, and panics outside a parallel pass over a query. When the pass
// ends, it flushes those of all blocks as one buffer, in block order, so the outcome is the same with any number of
// workers. If that buffer is refused, the pass returns the error; its column writes stand and the world stays healthy.
func (s Span) Commands() *Commands {
	s.s.Commands()
	return &Commands{span: s}
}

func (c *Commands) buffer() *cmdbuf.Buffer {
	if c.self == c {
		return &c.queue.Buffer
	}
	return c.blockBuffer()
}

func (c *Commands) blockBuffer() *cmdbuf.Buffer {
	if c.span.s.Match == nil {
		panic(fault.NotMade("Commands", "World.NewCommands").Err())
	}
	return c.span.s.Commands()
}

// Spawn records a spawn, and returns a handle that later commands of this buffer can name, link to or hold in an
// [Entity] field. To all else it is stale. It is 0 if memory has run out, which the flush reports.
//
// The handle is pending, and names the entity from the flush on. In a block it is only a placeholder, which the
// block's commands exchange for the real handle when the pass ends, and which never names an entity anywhere else.
func (c *Commands) Spawn(values ...Value) Entity {
	return Entity(c.buffer().Record(cmdbuf.Spawn, 0, unwrap(values)))
}

// Put records a [World.Put]. It is skipped if it links to an entity that is dead already.
func (c *Commands) Put(e Entity, values ...Value) {
	c.buffer().Record(cmdbuf.Put, uint64(e), unwrap(values))
}

// Remove records the removal of those of defs that the entity has by then. It is skipped if it has none of them.
func (c *Commands) Remove(e Entity, defs ...Def) {
	if c.self == c {
		var few [4]schema.Value
		c.queue.Record(cmdbuf.Remove, uint64(e), c.world.removalKey(few[:0], defs))
		return
	}
	var few [16]schema.Value // a block cannot use the world's memory
	c.blockBuffer().Record(cmdbuf.Remove, uint64(e), appendRemovals(few[:0], defs))
}

// Despawn records a [World.Despawn].
func (c *Commands) Despawn(e Entity) { c.buffer().Despawn(uint64(e)) }

// DespawnWhere records a despawn for each row whose flag is set, of the span that c came from. It panics unless c is
// from [Span.Commands] and there is one flag for each row. It passes over the rows that a mask leaves out.
func (c *Commands) DespawnWhere(dead []bool) {
	const op = "DespawnWhere"
	switch {
	case c.self == c:
		panic(fault.New(ErrInvalid, op, "the commands are not those of a span").Advise("use Span.Commands, or Despawn for each entity").Err())
	case len(dead) != c.span.Len():
		panic(fault.New(ErrInvalid, op, "there are %d flags for %d rows", len(dead), c.span.Len()).Err())
	}
	c.blockBuffer()
	c.span.s.DespawnWhere(dead)
}

// Flush applies the commands in order, and empties the buffer. It skips a command whose entity has died by then,
// a Remove that finds nothing to remove, and a Put with a link to an entity that was dead when it was recorded. For
// any other link to an entity that has died, the outcome is as if the link had been made first.
//
// An invalid value, a target that was never issued or is pending in another buffer, a cycle, or a command that
// there was no memory to record is found before anything applies. The whole buffer is then discarded, and the error
// gives the command's index. Running out of memory after some commands have applied poisons the world. During a
// pass, Flush is [ErrLocked] and keeps the commands.
func (c *Commands) Flush() (Flushed, error) {
	if c.self != c {
		c.blockBuffer()
		return Flushed{}, fault.InParallelPass("Flush").Err()
	}
	w := c.world
	if err := w.store.Restructurable("Flush"); err != nil {
		return Flushed{}, err
	}
	done, err := c.queue.Flush()
	w.store.Settle()
	return Flushed(done), err
}

// Discard empties the buffer. Its pending handles stay stale, and the references that it held are released.
// It panics for the commands of a block.
func (c *Commands) Discard() {
	if c.self != c {
		c.blockBuffer()
		panic(fault.New(ErrInvalid, "Discard", "the commands of a block cannot be taken back").Advise("decide before recording them").Err())
	}
	c.queue.Discard()
}
