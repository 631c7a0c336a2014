package core

import (
	"bytes"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/cmdbuf"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// SpanCommands records changes from inside a parallel pass. When the pass ends, it applies them as one buffer
// of [Commands], in block order, so the outcome is the same with any number of workers. If that buffer is
// refused, the pass returns the error; its column writes stand and the world stays healthy.
type SpanCommands struct{ span Span }

// Commands returns the recorder of the span's block. It panics outside [Query.Parallel] and [Reduce].
func (s Span) Commands() SpanCommands {
	c := SpanCommands{s}
	c.slot()
	return c
}

// slot returns where the block's buffer is kept.
func (c SpanCommands) slot() **cmdbuf.Buffer {
	const op = "Span.Commands"
	s := c.span
	s.mustNotBeIsolated(op, nil)
	if s.inUse(op) {
		if p := &s.match.world.parallel; p.query != nil && p.owns(s) && int(s.pass.block) <= p.blocks {
			return &p.buffers[s.pass.block-1]
		}
	}
	panic(fail(ErrInvalid, op, "the span is not from a parallel pass that is under way").hint("elsewhere, use World.NewCommands"))
}

func (c SpanCommands) buffer() *cmdbuf.Buffer {
	slot := c.slot()
	if *slot == nil {
		*slot = new(cmdbuf.Buffer)
		(*slot).CountIn(&c.span.match.world.account)
	}
	if len((*slot).Commands) == 0 {
		c.span.match.world.parallel.recorded.Store(true)
	}
	return *slot
}

// Spawn records a [World.Spawn].
func (c SpanCommands) Spawn(values ...Value) { c.buffer().Record(cmdbuf.Spawn, 0, unwrap(values)) }

// Put is [Commands.Put].
func (c SpanCommands) Put(e Entity, values ...Value) {
	c.buffer().Record(cmdbuf.Put, uint64(e), unwrap(values))
}

// Remove is [Commands.Remove].
func (c SpanCommands) Remove(e Entity, defs ...Def) {
	var few [16]schema.Value
	c.buffer().Record(cmdbuf.Remove, uint64(e), appendRemovals(few[:0], defs))
}

// Despawn records a [World.Despawn].
func (c SpanCommands) Despawn(e Entity) { c.buffer().Despawn(uint64(e)) }

// DespawnWhere records a despawn for each row of the span whose flag is set. It panics unless there is one flag
// for each row.
func (c SpanCommands) DespawnWhere(dead []bool) {
	if len(dead) != c.span.Len() {
		panic(fail(ErrInvalid, "DespawnWhere", "there are %d flags for %d rows", len(dead), c.span.Len()))
	}
	b, entities, flags := c.buffer(), c.span.Entities(), columns.Bytes(dead)
	n := bytes.Count(flags, []byte{1})
	if n == 0 {
		return
	}
	doomed, row := b.Despawns(n), 0
	for i := range doomed {
		row += bytes.IndexByte(flags[row:], 1)
		doomed[i] = uint64(row)
		row++
	}
	// The rows become entities in a loop of their own, where the cache misses overlap.
	for i, row := range doomed {
		doomed[i] = uint64(entities[row])
	}
}

// collect makes one buffer of what the blocks of the pass that has just ended recorded. It returns nil if that
// is nothing.
func (w *World) collect() *Commands {
	p := &w.parallel
	if !p.recorded.Swap(false) {
		return nil
	}
	if p.commands == nil {
		p.commands = w.NewCommands()
	}
	c, index := p.commands, 0
	c.buffers, c.root = c.buffers[:0], w.graph.Root
	for _, b := range p.buffers[:p.blocks] {
		if b == nil || b.Empty() {
			continue
		}
		c.buffers = append(c.buffers, b)
		if b.NeedsVetting() {
			c.vetBlock(b, index)
		}
		index += b.Len()
	}
	if len(c.buffers) == 0 {
		return nil
	}
	return c
}

// vetBlock does for a block's commands what recording does for others. So many commands come before them.
func (c *Commands) vetBlock(b *cmdbuf.Buffer, before int) {
	for i := range b.Commands {
		cmd := &b.Commands[i]
		switch cmd.Kind {
		case cmdbuf.Despawn:
			before += len(b.Doomed(cmd)) - 1
			continue
		case cmdbuf.Spawn:
			cmd.Entity = uint64(c.reserve(before + i))
		}
		values := b.Values(cmd, nil)
		if edge := c.world.graph.Root.Edge(values); plainlyValid(edge, cmd.Kind, values) {
			cmd.Shape = edge.Shape
		} else {
			c.vet(before+i, cmd, values)
		}
	}
}
