// Package cmdbuf owns deferred commands: how they are stored (Buffer), validated (Queue) and applied (flush.go).
package cmdbuf

import (
	"bytes"
	"reflect"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// Kind is what a command does.
type Kind uint8

// The kinds of command.
const (
	Spawn Kind = iota
	Put
	Remove
	Despawn
)

func (k Kind) String() string { return [...]string{"Spawn", "Put", "Remove", "Despawn"}[k] }

// command is one recorded call, or a run of despawns. With more than four fields the compiler would build it in
// memory and then copy it.
type command struct {
	entity uint64 // 0 for despawns, whose entities take the place of values
	first  int    // word of the first value
	n      uint32 // the place of its shape, or the number of despawns
	op
}

type op struct {
	kind Kind
	fast bool // its shape is direct and its values are valid, so it can go to its columns without being decoded
}

// Buffer is a list of commands: that of a Queue, or that of a block of a parallel pass. Only the first kind looks at
// the world as it records, so blocks can each fill a buffer at once. A buffer reuses its memory.
type Buffer struct {
	queue     *Queue // nil for a block's
	commands  []command
	folded    int  // despawns that follow another, and so have no command of their own
	voided    int  // commands from before the world's state was replaced
	unchecked bool // a block has recorded a command that Collect must look at

	// words holds the values without any pointer. Those of a command are packed, as table.Edge.StorePacked takes them.
	// A string is replaced by its place in strings, and a slice by its length in bytes. The slices' elements follow.
	words   []uint64
	strings []string
	values  []schema.Value
	homes   map[uint32]unsafe.Pointer // by id: where a value with pointers is put together again

	shapes
	placeholders

	lease            budget.Lease
	pinned, unleased int64         // bytes that the commands keep alive elsewhere: those in the lease, and the rest
	refusal          *fault.Report // of the first command that there was no memory for
	refusedAt        int
	refusedKind      Kind
}

func (b *Buffer) reset() {
	clear(b.strings)
	b.commands, b.words, b.strings, b.real = b.commands[:0], b.words[:0], b.strings[:0], b.real[:0]
	b.folded, b.voided, b.unleased, b.spawns, b.unchecked = 0, 0, 0, 0, false
	if b.lease.Counts() || b.refusal != nil {
		b.giveBack()
	}
}

func (b *Buffer) empty() bool { return len(b.commands) == 0 && b.refusal == nil }

// calls returns the number of calls that were recorded.
func (b *Buffer) calls() int { return len(b.commands) + b.folded }

// mustAsk reports whether recording has to call Queue.refuses: for the first command of a queue, or in a halted store.
func (b *Buffer) mustAsk() bool {
	return b.queue != nil && (len(b.commands) == 0 || b.queue.store.Halted())
}

// Despawn records a despawn. It is never refused, so it takes only a word if it follows another.
func (b *Buffer) Despawn(e uint64) {
	if b.mustAsk() && b.queue.refuses(Despawn) {
		return
	}
	commands, words := b.commands, b.words
	switch n := len(commands); {
	case len(words) == cap(words) || n == cap(commands):
		b.despawns(1)[0] = e
		return
	case n > 0 && commands[n-1].kind == Despawn:
		commands[n-1].n++
		b.folded++
	default:
		b.commands = b.commands[:n+1]
		b.commands[n] = command{0, len(words), 1, op{kind: Despawn}}
	}
	b.words = b.words[:len(words)+1]
	b.words[len(words)] = e
}

// despawns records n despawns, at least one, and returns the room for their entities.
func (b *Buffer) despawns(n int) []uint64 {
	if !b.hasRoom(n) {
		b.grow(n)
	}
	first := len(b.words)
	if last := len(b.commands) - 1; last >= 0 && b.commands[last].kind == Despawn {
		b.commands[last].n += uint32(n)
		b.folded += n
	} else {
		b.commands = append(b.commands, command{0, first, uint32(n), op{kind: Despawn}})
		b.folded += n - 1
	}
	b.words = b.words[:first+n]
	return b.words[first:]
}

// doomed returns the entities of a run of despawns.
func (b *Buffer) doomed(cmd *command) []uint64 { return b.words[cmd.first:][:cmd.n] }

// DespawnWhere records, in a block's buffer, a despawn for each of the entities whose flag is set.
func (b *Buffer) DespawnWhere(entities []uint64, dead []bool) {
	flags := columns.Bytes(dead)
	n := bytes.Count(flags, []byte{1})
	if n == 0 {
		return
	}
	doomed, row := b.despawns(n), 0
	for i := range doomed {
		row += bytes.IndexByte(flags[row:], 1)
		doomed[i] = uint64(row)
		row++
	}
	// The rows become entities in a loop of their own, where the cache misses overlap.
	for i, row := range doomed {
		doomed[i] = entities[row]
	}
}

// Record adds a command, and returns its entity, or 0 if it could not. That of a spawn is a pending handle, or in a
// block a placeholder. For Remove, values is the key of its edge.
func (b *Buffer) Record(kind Kind, e uint64, values []schema.Value) uint64 {
	if b.mustAsk() && b.queue.refuses(kind) {
		return 0
	}
	s := b.last
	switch {
	case s != nil && s.has(values):
	case s != nil && s.follower.has(values):
		s = s.follower
		b.last = s
	default:
		s = b.shapeOf(values)
	}
	if kind == Spawn && b.queue != nil {
		e = b.queue.reserve(b.calls())
	} else if kind == Spawn {
		e, b.unchecked = b.nextPlaceholder(), true
	}
	if !s.direct || !b.hasRoom(s.words) || !s.pack(b.words, values) || s.slowChecks && !s.valid(values) {
		return b.recordSlowly(kind, e, s, values)
	}
	n, at := len(b.commands), len(b.words)
	b.commands, b.words = b.commands[:n+1], b.words[:at+s.words]
	b.commands[n] = command{e, at, s.index, op{kind, true}}
	return e
}

func (b *Buffer) recordSlowly(kind Kind, e uint64, s *shape, values []schema.Value) uint64 {
	if !b.makeRoom(kind, s, values) {
		if kind == Spawn && b.queue != nil {
			b.queue.store.Cancel(e, b.queue.serial)
		}
		return 0
	}
	at := len(b.words)
	b.commands = append(b.commands, command{e, at, s.index, op{kind: kind}})
	s.pack(b.words, values)
	b.words = b.words[:at+s.words]
	for _, v := range s.packed {
		for _, i := range v.Managed {
			f := &v.Fields[i]
			b.detach(f, at+v.word, unsafe.Add(values[v.index].Data, f.Offset))
		}
	}
	if b.queue != nil {
		b.queue.validate(b.calls()-1, &b.commands[len(b.commands)-1], s, values)
	} else {
		b.unchecked = true
	}
	return e
}

// detach replaces a string or slice, whose Go value is at p, in the packed value that starts at a word.
func (b *Buffer) detach(f *schema.Field, word int, p unsafe.Pointer) {
	var standIn int
	switch f.Kind {
	case schema.String:
		standIn, b.strings = len(b.strings), append(b.strings, *(*string)(p))
	case schema.Slice, schema.SharedSlice:
		elements, at := f.SliceBytes(p), len(b.words)
		b.words = b.words[:at+wordsFor(len(elements))]
		standIn = copy(columns.Bytes(b.words[at:]), elements)
	default:
		return
	}
	*(*int)(unsafe.Add(unsafe.Pointer(&b.words[word]), f.Offset)) = standIn
}

func wordsFor(bytes int) int { return (bytes + 7) / 8 }

// decode returns the values of a command, or the key of a Remove. They are good until the next call.
func (b *Buffer) decode(cmd *command) []schema.Value {
	s := b.all[cmd.n]
	b.values = append(b.values[:0], s.key...)
	elements := cmd.first + s.words
	for _, v := range s.packed {
		value := &b.values[v.index]
		value.Data = unsafe.Pointer(&b.words[cmd.first+v.word])
		if len(v.Managed) > 0 {
			elements = b.rebuild(value, b.values[:v.index], elements)
		}
		if v.HasEntities && len(b.real) > 0 {
			v.MapEntities(value.Data, b.resolve)
		}
	}
	return b.values
}

// rebuild points v at a Go value with real strings and slices. Their elements start at a word, and it returns
// the word after them.
func (b *Buffer) rebuild(v *schema.Value, earlier []schema.Value, at int) int {
	c, home := schema.ByID(v.ID), b.homes[v.ID]
	// A command that names a component twice is refused, but the references in both values have to be released.
	if home == nil || slices.ContainsFunc(earlier, func(other schema.Value) bool { return other.ID == v.ID }) {
		if b.homes == nil {
			b.homes = map[uint32]unsafe.Pointer{}
		}
		home = reflect.New(c.Type).UnsafePointer()
		b.homes[v.ID] = home
	}
	for i := range c.Fields {
		f := &c.Fields[i]
		if f.Size == 0 {
			continue
		}
		switch from, to := unsafe.Add(v.Data, f.Offset), unsafe.Add(home, f.Offset); f.Kind {
		case schema.String:
			*(*string)(to) = b.strings[*(*int)(from)]
		case schema.Slice, schema.SharedSlice:
			size := *(*int)(from)
			f.SetSlice(to, columns.Bytes(b.words[at:])[:size])
			at += wordsFor(size)
		default:
			copy(unsafe.Slice((*byte)(to), f.Size), unsafe.Slice((*byte)(from), f.Size))
		}
	}
	v.Data = home
	return at
}
