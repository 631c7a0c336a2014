package core

import (
	"errors"
	"io"
	"sync"

	"github.com/stoa-ecs/stoa/internal/clock"
	"github.com/stoa-ecs/stoa/internal/cmdbuf"
	"github.com/stoa-ecs/stoa/internal/snapshot"
)

// Checkpoint is a copy of a world's state in memory. The zero value is ready, and it reuses its memory when it is
// taken again. Any number of worlds can restore one at once. It must not be copied.
type Checkpoint struct {
	_     [0]sync.Mutex // so that go vet reports a copy, which would share the memory
	image snapshot.Image
	taken bool
}

func (w *World) parts() snapshot.World {
	return snapshot.World{
		Graph: &w.graph, Cells: &w.cells, Links: &w.links, Resources: &w.resources,
		Clock: &w.clock, Account: &w.account, Cursors: &w.cursors, Lineage: &w.lineage,
	}
}

// partsToSave is parts with the spawns that commands have recorded, which a snapshot holds as cancelled.
func (w *World) partsToSave() snapshot.World {
	w.spawns = w.spawns[:0]
	for _, c := range w.open {
		for _, cmd := range c.buffer.Commands {
			if cmd.Kind == cmdbuf.Spawn {
				w.spawns = append(w.spawns, cmd.Entity)
			}
		}
	}
	parts := w.parts()
	parts.Spawns = w.spawns
	return parts
}

// Hash returns a hash of all that a checkpoint holds. It is the same for the same calls on every CPU, storage and
// number of workers, within one release, and treats all NaNs alike. It refuses what [World.Checkpoint] cannot
// hold, but works on a poisoned world. It is [ErrLocked] in a pass or system, and [errors.ErrUnsupported] on a
// big-endian machine.
func (w *World) Hash() (uint64, error) {
	w.readers.Lock() // for the encoder's memory
	defer w.readers.Unlock()
	if err := w.hashable("Hash"); err != nil {
		return 0, err
	}
	hash, err := w.encoder.Hash(w.partsToSave())
	return hash, snapshotError("Hash", err)
}

func (w *World) hashable(op string) error {
	if err := w.idle(op); err != nil {
		return err
	}
	if refusal := snapshot.Savable(w.parts()); refusal != nil {
		return refused(ErrInvalid, op, refusal)
	}
	return nil
}

// savable needs w.readers. It asks idle first, which rules out a Save on another goroutine.
func (w *World) savable(op string) error {
	if err := w.idle(op); err != nil {
		return err
	}
	if err := w.usable(op); err != nil {
		return err
	}
	return w.hashable(op)
}

// beginSave locks the world for Save, which then has the encoder to itself.
func (w *World) beginSave(op string) error {
	w.readers.Lock()
	defer w.readers.Unlock()
	if err := w.savable(op); err != nil {
		return err
	}
	w.locks.Acquire()
	w.saving, w.writable = true, nil // the file streams from the live world, so even a value write would tear it
	return nil
}

func (w *World) endSave() {
	w.saving, w.writable = false, w
	w.endPass()
}

func refused(kind error, op string, r *snapshot.Refusal) *Error {
	return &Error{Kind: kind, Op: op, Entity: Entity(r.Entity), Component: r.Name, Field: r.Field, Detail: r.Reason, Hint: r.Hint}
}

// Checkpoint copies into c all that decides the world's future: rows and their order, handles, sparse tags,
// strings, slices, relations, resources, the fixed tick and FixedDelta, and what the change filters of
// [FixedUpdate] systems have yet to see. It holds pending handles as if their commands had been discarded.
//
// A reference that is not built-in, or a resource with pointers, is [ErrInvalid] unless it is [Transient]. In a
// pass or system it is [ErrLocked]. After an error c is as it was.
func (w *World) Checkpoint(c *Checkpoint) error {
	const op = "Checkpoint"
	w.readers.Lock()
	defer w.readers.Unlock()
	if err := w.savable(op); err != nil {
		return err
	}
	if c == nil {
		return fail(ErrInvalid, op, "the checkpoint is nil")
	}
	c.image.Capture(w.partsToSave())
	c.taken = true
	return nil
}

// Restore puts the world in the state of a checkpoint, which may be another world's, and heals it if it is
// poisoned. Of the clocks it sets Tick, and FixedDelta if [Options] left that at 0. A [Transient] component keeps its
// value where the very same entity has it in both states, and otherwise gets its default.
//
// Systems and queries stay; see [Changed] for what they see next. Spans and unflushed commands are stale, and every
// log overflows. It is [ErrLocked] in a pass or system, [ErrSchema] if this world has used one of the checkpoint's names
// for another definition, and [ErrMemoryLimit] if the state does not fit beside what outlasts the call.
func (w *World) Restore(c *Checkpoint) error {
	const op = "Restore"
	if err := w.idle(op); err != nil {
		return err
	}
	if c == nil || !c.taken {
		return fail(ErrInvalid, op, "the checkpoint is nil or empty").hint("take it with World.Checkpoint")
	}
	if err := w.replace(op, &c.image); err != nil {
		return err
	}
	w.clock.Tick = c.image.Clock.Tick
	w.settle()
	return nil
}

// Reset puts the world in the state of a new one, as [World.Restore] would. It also zeroes the clocks, removes
// transient resources and releases every reference. The world keeps its capacity; see [World.Shrink].
func (w *World) Reset() error {
	const op = "Reset"
	if err := w.idle(op); err != nil {
		return err
	}
	if err := w.replace(op, &emptyImage); err != nil {
		return err
	}
	w.clock.State = clock.State{}
	for _, r := range w.resources {
		r.Remove()
	}
	w.cells.EndAll()
	w.settle()
	return nil
}

var emptyImage snapshot.Image

// Save streams to dst what [World.Checkpoint] would hold, and all of the clocks. It fails as Checkpoint does,
// before it writes anything, or with dst's error wrapped. Every later release can load the file.
//
// While it runs, dst may read the world. A write, a parallel pass and [Commands.Spawn] are [ErrLocked].
func (w *World) Save(dst io.Writer) error {
	const op = "Save"
	if err := w.beginSave(op); err != nil {
		return err
	}
	defer w.endSave()
	if dst == nil {
		return fail(ErrInvalid, op, "the writer is nil")
	}
	return snapshotError(op, w.encoder.Save(w.partsToSave(), dst))
}

// Load is [World.Restore] from a file that [World.Save] wrote. It sets all of the clocks, keeps no transient
// component's value, and reads nothing past the file's end.
//
// Components, resources and fields are matched by name, and a field that the file lacks gets its default. One
// that the program lacks, or a changed type, is [ErrSchema]. A cut, damaged or inconsistent file is [ErrCorrupt].
// After any error the world is as it was. So the file is held beside the old state until it has been checked, and
// it is [ErrMemoryLimit] if the two together pass the limit by more than a quarter; [World.Reset] makes room.
func (w *World) Load(src io.Reader) error {
	const op = "Load"
	if err := w.idle(op); err != nil {
		return err
	}
	if src == nil {
		return fail(ErrInvalid, op, "the reader is nil")
	}
	defer w.settle()
	image := loadImages.Get().(*snapshot.Image)
	defer func() {
		if image.EndLoad() {
			loadImages.Put(image)
		}
		w.account.Resurvey()
	}()
	if len(w.graph.Entities.Records) == 0 && w.account.Used > w.account.Limit/8 {
		w.graph.ShrinkRecords() // so that Reset makes room for any file that fits the limit
	}
	if err := w.whileLocked(func() error { return image.Decode(w.parts(), src) }); err != nil {
		return snapshotError(op, err)
	}
	if err := w.idle(op); err != nil { // with iter.Pull, src can leave a pass under way
		return err
	}
	if err := w.replace(op, image); err != nil {
		return err
	}
	w.clock.State = image.Clock
	return nil
}

// loadImages saves repeated loads the cost of touching new memory, and lets the collector have it otherwise.
var loadImages = sync.Pool{New: func() any { return new(snapshot.Image) }}

// whileLocked keeps rows in place while the caller's reader or writer runs, which might call the world.
func (w *World) whileLocked(run func() error) error {
	w.locks.Acquire()
	defer w.locks.Release()
	return run()
}

func snapshotError(op string, err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*snapshot.Refusal](err); ok {
		return refused(ErrSchema, op, refusal)
	}
	if failed, ok := errors.AsType[snapshot.IOError](err); ok {
		return (&Error{Op: op}).because(failed.Err)
	}
	if corrupt, ok := errors.AsType[snapshot.Corrupt](err); ok {
		return fail(ErrCorrupt, op, "%v", corrupt)
	}
	return outOfMemory(op, 0, err)
}

// replace puts an image in place of the world's state. The caller sets the clock, and settles.
func (w *World) replace(op string, image *snapshot.Image) error {
	if err := w.restorer.Prepare(w.parts(), image); err != nil {
		return snapshotError(op, err)
	}
	w.voidCommands()
	w.restorer.Commit()
	w.observeMarks()
	w.epoch++
	w.fault, w.writable = nil, w
	if w.journal != nil {
		w.journal.ring.Lose(1)
	}
	if w.sharedChanges != nil {
		w.sharedChanges.ring.Lose(1)
	}
	if w.account.Used > w.account.Limit {
		_ = w.shrink() // if the system refuses, the state is whole all the same, only with spare capacity
	}
	return nil
}
