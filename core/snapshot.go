package core

import (
	"io"
	"sync"

	"github.com/stoa-ecs/stoa/internal/snapshot"
)

// Checkpoint is a copy of a world's state in memory. The zero value is ready, and it reuses its memory when it is
// taken again. Any number of worlds can restore one at once. It must not be copied.
type Checkpoint struct {
	_     [0]sync.Mutex // so that go vet reports a copy, which would share the memory
	image snapshot.Image
}

// state returns the image, or nil for a nil checkpoint.
func (c *Checkpoint) state() *snapshot.Image {
	if c == nil {
		return nil
	}
	return &c.image
}

// Hash returns a hash of all that a checkpoint holds. It is the same for the same calls on every CPU, storage and
// number of workers, within one release, and treats all NaNs alike. It refuses what [World.Checkpoint] cannot
// hold, but works on a poisoned world. It is [ErrLocked] in a pass or system, and [errors.ErrUnsupported] on a
// big-endian machine.
func (w *World) Hash() (uint64, error) { return w.store.Hash() }

// Checkpoint copies into c all that decides the world's future: rows and their order, handles, sparse tags,
// strings, slices, relations, resources, the fixed tick and FixedDelta, and what the change filters of
// [FixedUpdate] systems have yet to see. It holds pending handles as if their commands had been discarded.
//
// A reference that is not built-in, or a [Resource] that it cannot hold, is [ErrInvalid] unless it is [Transient].
// In a pass or system it is [ErrLocked]. After an error c is as it was.
func (w *World) Checkpoint(c *Checkpoint) error { return w.store.Checkpoint(c.state()) }

// Restore puts the world in the state of a checkpoint, which may be another world's, and heals it if it is
// poisoned. Of the clocks it sets Tick, and FixedDelta if [Options] left that at 0. A [Transient] component keeps its
// value where the very same entity has it in both states, and otherwise gets its default.
//
// Systems and queries stay; see [Changed] for what they see next. Spans and unflushed commands are stale, and every
// log overflows. It is [ErrLocked] in a pass or system, [ErrSchema] if this world has used one of the checkpoint's names
// for another definition, and [ErrMemoryLimit] if the state does not fit beside what outlasts the call.
func (w *World) Restore(c *Checkpoint) error { return w.store.Restore(c.state()) }

// Reset puts the world in the state of a new one, as [World.Restore] would. It also zeroes the clocks, removes
// transient resources and releases every reference. The world keeps its capacity; see [World.Shrink].
func (w *World) Reset() error { return w.store.Reset() }

// Save streams to dst what [World.Checkpoint] would hold, and all of the clocks. It fails as Checkpoint does,
// before it writes anything, or with dst's error wrapped. Every later release can load the file.
//
// While it runs, dst may read the world. A write, a parallel pass and [Commands.Spawn] are [ErrLocked].
func (w *World) Save(dst io.Writer) error { return w.store.Save("Save", dst, true) }

// SaveResources is [World.Save] of only the clocks and the resources, and its bytes depend on those alone. [World.Load]
// makes of them a world with no entities.
func (w *World) SaveResources(dst io.Writer) error { return w.store.Save("SaveResources", dst, false) }

// Load is [World.Restore] from a file that [World.Save] wrote. It sets all of the clocks, keeps no transient
// component's value, and reads nothing past the file's end.
//
// Components, resources and fields are matched by name, and a field that the file lacks gets its default. One
// that the program lacks, or a changed type, is [ErrSchema]. A cut, damaged or inconsistent file is [ErrCorrupt].
// After any error the world is as it was. So the file is held beside the old state until it has been checked, and
// it is [ErrMemoryLimit] if the two together pass the limit by more than a quarter; [World.Reset] makes room.
func (w *World) Load(src io.Reader) error { return w.store.Load(src) }
