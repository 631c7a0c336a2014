// Package cmdbuf stores deferred commands with copies of their values. It never touches a world, so the blocks
// of a parallel pass can each fill a buffer at once.
package cmdbuf

import (
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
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

// Command is one recorded call, or a run of despawns. With more than four fields the compiler would build it in memory and then copy it.
type Command struct {
	Entity uint64 // 0 for despawns, whose entities take the place of values
	Op
	count uint32 // of values
	first int    // word of the first value
}

// Op is what a flush needs to know of a command before it looks at the values.
type Op struct {
	Kind  Kind
	Shape uint16 // of its table.Edge from the root if its values are plain and valid, and otherwise 0
}

// Buffer is a list of commands. The zero value is empty, and a buffer reuses its memory.
type Buffer struct {
	Commands []Command
	recorded bool
	folded   int // despawns that follow another, and so have no Command of their own

	// words holds the values without any pointer. Each is a header word, and then its Go value. There, a string
	// is replaced by its place in strings and a slice by its length in bytes; the slices' elements follow.
	words   []uint64
	strings []string
	values  []schema.Value
	homes   map[uint32]unsafe.Pointer // by id: where a value with pointers is put together again

	lease            budget.Lease
	pinned, unleased int64 // bytes that the commands keep alive elsewhere: those in the lease, and the rest
	refusal          error
	refusedAt        int
	refusedKind      Kind
}

// A header is the id, the flag for a value with pointers, and the words that follow.
const (
	pointersFlag = 1 << 29
	lengthShift  = 32
)

// Reset empties the buffer.
func (b *Buffer) Reset() {
	clear(b.strings)
	b.Commands, b.words, b.strings, b.recorded = b.Commands[:0], b.words[:0], b.strings[:0], false
	b.folded, b.unleased = 0, 0
	if b.lease.Counts() || b.refusal != nil {
		b.giveBack()
	}
}

// Empty reports whether no call was recorded or refused.
func (b *Buffer) Empty() bool { return len(b.Commands) == 0 && b.refusal == nil }

// Len returns the number of calls that were recorded.
func (b *Buffer) Len() int { return len(b.Commands) + b.folded }

// NeedsVetting reports whether the buffer has any command but despawns.
func (b *Buffer) NeedsVetting() bool { return b.recorded }

// Despawn records a despawn. It is never refused, so it takes only a word if it follows another.
func (b *Buffer) Despawn(e uint64) {
	commands, words := b.Commands, b.words
	switch n := len(commands); {
	case len(words) == cap(words) || n == cap(commands):
		b.Despawns(1)[0] = e
		return
	case n > 0 && commands[n-1].Kind == Despawn:
		commands[n-1].count++
		b.folded++
	default:
		b.Commands = b.Commands[:n+1]
		b.Commands[n] = Command{0, Op{Kind: Despawn}, 1, len(words)}
	}
	b.words = b.words[:len(words)+1]
	b.words[len(words)] = e
}

// Despawns records n despawns, at least one, and returns the room for their entities.
func (b *Buffer) Despawns(n int) []uint64 {
	if !b.hasRoom(n) {
		b.grow(n)
	}
	first := len(b.words)
	if last := len(b.Commands) - 1; last >= 0 && b.Commands[last].Kind == Despawn {
		b.Commands[last].count += uint32(n)
		b.folded += n
	} else {
		b.Commands = append(b.Commands, Command{0, Op{Kind: Despawn}, uint32(n), first})
		b.folded += n - 1
	}
	b.words = b.words[:first+n]
	return b.words[first:]
}

// Doomed returns the entities of a run of despawns.
func (b *Buffer) Doomed(cmd *Command) []uint64 { return b.words[cmd.first:][:cmd.count] }

// Record adds a command, and reports whether there was memory for it. For Remove, values is the key of its edge.
func (b *Buffer) Record(kind Kind, e uint64, values []schema.Value) bool {
	if !b.makeRoom(kind, values) {
		return false
	}
	b.Commands = append(b.Commands, Command{e, Op{Kind: kind}, uint32(len(values)), len(b.words)})
	b.recorded = true
	for _, v := range values {
		if v.ID == 0 || kind == Remove {
			b.words = append(b.words, uint64(v.ID))
		} else {
			b.recordValue(v)
		}
	}
	return true
}

// RecordPlain is Record for valid values that have no managed field, given their edge from the root.
func (b *Buffer) RecordPlain(kind Kind, e uint64, values []schema.Value, edge *table.Edge) bool {
	if !b.hasRoom(edge.Words) && !b.afford(kind, edge.Words, 0) {
		return false
	}
	words, commands := b.words, b.Commands
	commands = append(commands, Command{e, Op{kind, edge.Shape}, uint32(len(values)), len(words)})
	for i, size := range edge.Sizes {
		words = appendPlain(words, values[i], size)
	}
	b.words, b.Commands, b.recorded = words, commands, true
	return true
}

func appendPlain(words []uint64, v schema.Value, size uintptr) []uint64 {
	words = append(words, uint64(size+7)/8<<lengthShift|uint64(v.ID))
	var word [8]byte
	offset := uintptr(0)
	for ; offset+8 <= size; offset += 8 {
		words = append(words, binary.NativeEndian.Uint64((*[8]byte)(unsafe.Add(v.Data, offset))[:]))
	}
	if offset == size {
		return words
	}
	for i := range size - offset {
		word[i&7] = *(*byte)(unsafe.Add(v.Data, offset+i))
	}
	return append(words, binary.NativeEndian.Uint64(word[:]))
}

func (b *Buffer) recordValue(v schema.Value) {
	c, p, header := schema.ByID(v.ID), v.Data, len(b.words)
	b.words = appendPlain(b.words, v, c.Size)
	for _, i := range c.Managed {
		f := &c.Fields[i]
		var standIn int
		switch f.Kind {
		case schema.String:
			standIn, b.strings = len(b.strings), append(b.strings, *(*string)(unsafe.Add(p, f.Offset)))
		case schema.Slice, schema.SharedSlice:
			elements := f.SliceBytes(unsafe.Add(p, f.Offset))
			standIn = len(elements)
			b.appendBytes(elements)
		default:
			continue
		}
		*(*int)(unsafe.Add(unsafe.Pointer(&b.words[header+1]), f.Offset)) = standIn
		b.words[header] |= pointersFlag
	}
}

func wordsFor(bytes int) int { return (bytes + 7) / 8 }

func (b *Buffer) appendBytes(data []byte) {
	at, n := len(b.words), wordsFor(len(data))
	b.words = slices.Grow(b.words, n)[:at+n]
	copy(columns.Bytes(b.words[at:]), data)
}

// Values returns the values of a command, or the key of a Remove. It uses room if they fit there. They are good
// until the buffer's next call.
func (b *Buffer) Values(cmd *Command, room []schema.Value) []schema.Value {
	if int(cmd.count) > len(room) {
		b.values = slices.Grow(b.values, int(cmd.count))
		room = b.values
	}
	values, words, at := room[:cmd.count], b.words, cmd.first
	for i := range values {
		header := words[at]
		length := int(header >> lengthShift)
		// A tag has no words, and gets the address of its header.
		values[i] = schema.Value{ID: uint32(header), Data: unsafe.Pointer(&words[at+min(length, 1)])}
		at += 1 + length
		if header&pointersFlag != 0 {
			at = b.rebuild(&values[i], values[:i], at)
		}
	}
	return values
}

// Packed returns the values of a command that has a shape, as table.Edge.StorePacked takes them.
func (b *Buffer) Packed(cmd *Command) []uint64 { return b.words[cmd.first:] }

// rebuild points v at a Go value with real strings and slices. Their elements start at a word, and it returns
// the word after them.
func (b *Buffer) rebuild(v *schema.Value, earlier []schema.Value, at int) int {
	v.ID &^= pointersFlag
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

// The flag must not be one that an edge's key uses.
const _ = uint(0 - pointersFlag&(table.Removed|table.Held))
