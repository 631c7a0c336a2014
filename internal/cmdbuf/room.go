package cmdbuf

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/pages"
	"github.com/stoa-ecs/stoa/internal/schema"
)

const (
	commandSize = int64(unsafe.Sizeof(command{}))
	// entrySize stands for the entry that a string, link or reference of a command has in some list, as that grows.
	entrySize = 56
	// pinStep is how far the lease may lag behind those.
	pinStep = 4 << 10
)

func (b *Buffer) hasRoom(words int) bool {
	return len(b.commands) < cap(b.commands) && words <= cap(b.words)-len(b.words)
}

// grow makes room for a command with so many words, whether that fits or not.
func (b *Buffer) grow(words int) {
	b.commands, b.words = budget.Extend(&b.lease, b.commands, 1), budget.Extend(&b.lease, b.words, words)
}

// makeRoom prepares for Record. A command that is handed a unique reference is never refused, because only the
// buffer can release that.
func (b *Buffer) makeRoom(kind Kind, s *shape, values []schema.Value) bool {
	words, pinned, unique := s.measure(values)
	b.unleased += pinned
	if b.hasRoom(words) && b.unleased < pinStep {
		return true
	}
	if b.refusal == nil {
		if err := b.lease.Afford(commandSize + 8*int64(words) + b.unleased); err != nil {
			b.refusal, b.refusedAt, b.refusedKind = fault.OutOfMemory("", 0, err).Advise("flush more often"), b.calls(), kind
		}
	}
	if b.refusal != nil && !unique {
		b.unleased -= pinned
		return false
	}
	b.grow(words)
	b.lease.Add(b.unleased)
	b.pinned, b.unleased = b.pinned+b.unleased, 0
	return true
}

// measure returns the words that values take, and the bytes that they keep alive elsewhere.
func (s *shape) measure(values []schema.Value) (words int, pinned int64, unique bool) {
	words = s.words
	for _, c := range s.packed {
		if c.Relation != nil {
			pinned += entrySize
		}
		for _, i := range c.Managed {
			f := &c.Fields[i]
			switch p := unsafe.Add(values[c.index].Data, f.Offset); f.Kind {
			case schema.String:
				pinned += entrySize + int64(len(*(*string)(p)))
			case schema.Slice:
				words += wordsFor(len(f.SliceBytes(p)))
			case schema.SharedSlice:
				refs := wordsFor(len(f.SliceBytes(p)))
				words, pinned = words+refs, pinned+int64(refs)*entrySize
			default:
				pinned += entrySize
				unique = unique || f.Kind == schema.Unique && *(*uint64)(p) != 0
			}
		}
	}
	return words, pinned, unique
}

// giveBack ends the count of what the commands kept alive. In a world that is short of memory it also frees the
// buffer's own.
func (b *Buffer) giveBack() {
	b.lease.Add(-b.pinned)
	if b.lease.Account.Crowded() || b.refusal != nil {
		pages.Discard(columns.Bytes(b.commands[:cap(b.commands)]))
		pages.Discard(columns.Bytes(b.words[:cap(b.words)]))
		b.commands, b.words, b.strings, b.real = nil, nil, nil, nil
		b.lease.Set(0)
	}
	b.pinned, b.refusal = 0, nil
}
