package cmdbuf

import (
	"sync/atomic"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/store"
)

// Set is the commands of one world.
type Set struct {
	store *store.Store
	open  []*Queue // those that hold pending handles or references
	era   uint64   // advances when the world's state is replaced

	// waiting counts the queues with commands of this era. A list of them would keep alive those that the user has dropped.
	waiting int

	// For the parallel pass under way.
	blocks    []*Buffer   // each made when its block first records
	recorded  atomic.Bool // a block may have recorded a command
	collected *Queue
}

// Init readies a zero Set, and makes it known to the store.
func (set *Set) Init(s *store.Store) { set.store, s.Commands = s, set }

// Reserved implements store.Commands.
func (set *Set) Reserved(spawns, holds []uint64) (_, _ []uint64) {
	for _, q := range set.open {
		for _, cmd := range q.commands[q.voided:] {
			if cmd.kind == Spawn && cmd.entity != 0 {
				spawns = append(spawns, cmd.entity)
			}
		}
		for _, h := range q.holds {
			holds = append(holds, h.handle)
		}
	}
	return spawns, holds
}

// Void implements store.Commands.
func (set *Set) Void() {
	for len(set.open) > 0 {
		q := set.open[0]
		q.giveBack()
		q.voided = len(q.commands)
	}
	set.era++
	set.waiting = 0
}

// Waiting implements store.Commands.
func (set *Set) Waiting() bool { return set.waiting > 0 }

// Expect readies the set for a parallel pass of so many blocks.
func (set *Set) Expect(blocks int) {
	for len(set.blocks) < blocks {
		set.blocks = append(set.blocks, nil)
	}
}

// DropBlocks frees the buffers of blocks, between passes.
func (set *Set) DropBlocks() { set.blocks, set.collected = nil, nil }

// Block returns the buffer of one of so many blocks. Only that block may call it.
func (set *Set) Block(block, blocks int) *Buffer {
	b := set.blocks[block]
	if b == nil {
		b = &Buffer{lease: budget.Lease{Account: &set.store.Account}}
		set.blocks[block] = b
	}
	if len(b.commands) == 0 {
		b.first, b.step = set.store.Placeholders+uint64(block), uint64(blocks)
		set.recorded.Store(true)
	}
	return b
}

// Collect validates what the blocks have recorded, as one queue in block order. It returns nil if that is nothing.
func (set *Set) Collect(blocks int) *Queue {
	if !set.recorded.Load() {
		return nil
	}
	return set.collect(blocks)
}

func (set *Set) collect(blocks int) *Queue {
	set.recorded.Store(false)
	if set.collected == nil {
		set.collected = set.NewQueue()
	}
	q, calls, mostSpawns := set.collected, 0, uint64(0)
	q.buffers = q.buffers[:0]
	for _, b := range set.blocks[:blocks] {
		if b == nil || b.empty() {
			continue
		}
		q.buffers = append(q.buffers, b)
		if b.unchecked {
			q.validateBlock(b, calls)
		}
		calls, mostSpawns = calls+b.calls(), max(mostSpawns, b.spawns)
	}
	set.store.Placeholders += mostSpawns * uint64(blocks)
	if len(q.buffers) == 0 {
		return nil
	}
	return q
}

// validateBlock does for a block's commands what recording does for a queue's, and puts real handles in the place of
// placeholders. before counts the calls of the earlier blocks, for the index in an error.
func (q *Queue) validateBlock(b *Buffer, before int) {
	for i := range b.commands {
		cmd := &b.commands[i]
		switch cmd.kind {
		case Despawn:
			for j, e := range b.doomed(cmd) {
				b.words[cmd.first+j] = b.resolve(e)
			}
			before += int(cmd.n) - 1
			continue
		case Spawn:
			cmd.entity = q.reserve(before + i)
			b.real = append(budget.Extend(&b.lease, b.real, 1), cmd.entity)
		default:
			cmd.entity = b.resolve(cmd.entity)
		}
		s := b.all[cmd.n]
		if !cmd.fast {
			q.validate(before+i, cmd, s, b.decode(cmd))
		} else if s.entities {
			b.decode(cmd) // which resolves them where they lie
		}
	}
}

// placeholders stand for the spawns of a block until the pass ends, when real handles are issued in block order.
//
// Each has a number from a counter that only Restore, Load and Reset take back. The blocks of a pass take turns, so it
// depends on neither timing nor workers. The handle is that number around a bit that no real slot has.
type placeholders struct {
	first, step uint64 // of the block's numbers
	spawns      uint64
	real        []uint64 // for the spawns that have been validated
}

const placeholderBit = slots.Max + 1

func (p *placeholders) nextPlaceholder() uint64 {
	number := p.first + p.spawns*p.step
	p.spawns++
	return slots.Handle(uint32(number)|placeholderBit, uint32(number/placeholderBit))
}

// resolve returns the real handle for one of the block's placeholders, and any other handle as it is.
func (p *placeholders) resolve(h uint64) uint64 {
	if h&placeholderBit == 0 {
		return h
	}
	since := uint64(slots.Generation(h))*placeholderBit + h%placeholderBit - p.first
	if spawn := since / p.step; since%p.step == 0 && spawn < uint64(len(p.real)) {
		return p.real[spawn]
	}
	return h
}
