package store

import (
	"io"
	"sync"

	"github.com/stoa-ecs/stoa/internal/clock"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/snapshot"
)

func (s *Store) parts() snapshot.World {
	return snapshot.World{
		Graph: &s.Graph, Cells: &s.Cells, Links: &s.Links, Resources: &s.Resources,
		Clock: &s.Clock, Account: &s.Account, Cursors: &s.Cursors, Lineage: &s.lineage, Placeholders: &s.Placeholders,
		Packed: &s.packed,
	}
}

// partsToSave is parts with the spawns that commands have recorded, which a snapshot holds as cancelled.
func (s *Store) partsToSave() snapshot.World {
	if s.Commands != nil {
		s.spawns, _ = s.Commands.Reserved(s.spawns[:0], nil)
	}
	parts := s.parts()
	parts.Spawns = s.spawns
	return parts
}

// FindDef returns the component that a file would mean by a name.
func (s *Store) FindDef(name string) (*schema.Component, error) {
	s.MustBeMade()
	s.Readers.Lock() // for the names that are claimed
	defer s.Readers.Unlock()
	c, err := s.parts().Lookup(name, false)
	return c, err.For("FindDef")
}

// DecodeRows makes r what its Encode wrote, with the definitions that a file would have in this store. After an error
// r is empty.
func (s *Store) DecodeRows(r *snapshot.Rows, data []byte) error {
	s.MustBeMade()
	s.Readers.Lock() // for the names that are claimed
	defer s.Readers.Unlock()
	return r.Decode(s.parts(), data).For("Batch.Decode")
}

// Hash returns a hash of all that a checkpoint holds.
func (s *Store) Hash() (uint64, error) {
	s.Readers.Lock() // for the encoder's memory
	defer s.Readers.Unlock()
	if err := s.Idle("Hash"); err != nil {
		return 0, err
	}
	if err := snapshot.Savable(s.parts(), true); err != nil {
		return 0, err.For("Hash")
	}
	hash, err := s.encoder.Hash(s.partsToSave())
	return hash, err.For("Hash")
}

// savable needs s.Readers. It calls Idle first, which rules out a Save on another goroutine.
func (s *Store) savable(op string, parts snapshot.World) error {
	if err := s.Idle(op); err != nil {
		return err
	}
	if err := s.Usable(op); err != nil {
		return err
	}
	if s.waiting > s.void {
		return fault.New(fault.ErrLocked, op, "calls of hooks are waiting, which a replay would lack").Advise("take snapshots outside hooks").Err()
	}
	return snapshot.Savable(parts, false).For(op)
}

// beginSave locks the world for Save, which then has the encoder to itself.
func (s *Store) beginSave(op string, parts snapshot.World) error {
	s.Readers.Lock()
	defer s.Readers.Unlock()
	if err := s.savable(op, parts); err != nil {
		return err
	}
	s.Locks.Acquire()
	s.beginSaving() // the file streams from the live world, so even a value write would tear it
	return nil
}

func (s *Store) endSave() {
	s.endSaving()
	s.Locks.Release()
	s.Settle()
}

// Checkpoint copies the state into an image, which may be nil by mistake.
func (s *Store) Checkpoint(c *snapshot.Image) error {
	const op = "Checkpoint"
	s.Readers.Lock()
	defer s.Readers.Unlock()
	if err := s.savable(op, s.parts()); err != nil {
		return err
	}
	if c == nil {
		return fault.New(fault.ErrInvalid, op, "the checkpoint is nil").Err()
	}
	c.Capture(s.partsToSave())
	return nil
}

// Restore puts the store in the state of an image, which may be nil or empty by mistake.
func (s *Store) Restore(c *snapshot.Image) error {
	const op = "Restore"
	if err := s.Idle(op); err != nil {
		return err
	}
	if c == nil || !c.Captured() {
		return fault.New(fault.ErrInvalid, op, "the checkpoint is nil or empty").Advise("take it with World.Checkpoint").Err()
	}
	if err := s.replace(op, c); err != nil {
		return err
	}
	s.Clock.Tick = c.Clock.Tick
	s.Settle()
	return nil
}

// Reset puts the store in the state of a new one.
func (s *Store) Reset() error {
	const op = "Reset"
	if err := s.Idle(op); err != nil {
		return err
	}
	if err := s.replace(op, &emptyImage); err != nil {
		return err
	}
	s.Clock.State = clock.State{}
	for _, r := range s.Resources {
		r.Remove()
	}
	s.Cells.EndAll()
	s.Settle()
	return nil
}

var emptyImage snapshot.Image

// Save streams the state to dst, or without rows only the clocks and the resources.
func (s *Store) Save(op string, dst io.Writer, rows bool) error {
	parts := s.parts()
	if !rows {
		parts = parts.WithoutRows()
	}
	if err := s.beginSave(op, parts); err != nil {
		return err
	}
	defer s.endSave()
	if dst == nil {
		return fault.New(fault.ErrInvalid, op, "the writer is nil").Err()
	}
	if rows {
		parts = s.partsToSave()
	}
	return s.encoder.Save(parts, dst).For(op)
}

// Load is Restore from a file that Save wrote.
func (s *Store) Load(src io.Reader) error {
	const op = "Load"
	if err := s.Idle(op); err != nil {
		return err
	}
	if src == nil {
		return fault.New(fault.ErrInvalid, op, "the reader is nil").Err()
	}
	defer s.Settle()
	image := loadImages.Get().(*snapshot.Image)
	defer func() {
		if image.EndLoad() {
			loadImages.Put(image)
		}
		s.Account.Resurvey()
	}()
	if len(s.Graph.Entities.Records) == 0 && s.Account.Used > s.Account.Limit/8 {
		s.Graph.ShrinkRecords() // so that Reset makes room for any file that fits the limit
	}
	if err := s.decode(image, src); err != nil {
		return err.For(op)
	}
	if err := s.Idle(op); err != nil { // with iter.Pull, src can leave a pass under way
		return err
	}
	if err := s.replace(op, image); err != nil {
		return err
	}
	s.Clock.State = image.Clock
	return nil
}

// loadImages saves repeated loads the cost of touching new memory, and lets the collector have it otherwise.
var loadImages = sync.Pool{New: func() any { return new(snapshot.Image) }}

// decode keeps rows in place while the caller's reader runs, which might call the world.
func (s *Store) decode(image *snapshot.Image, src io.Reader) *fault.Report {
	s.Locks.Acquire()
	defer s.Locks.Release()
	return image.Decode(s.parts(), src)
}

// replace puts an image in place of the world's state. The caller sets the clock, and settles.
func (s *Store) replace(op string, image *snapshot.Image) error {
	if err := s.restorer.Prepare(s.parts(), image); err != nil {
		return err.For(op)
	}
	s.voidCommands()
	s.restorer.Commit()
	s.rowsMoved()
	s.heal()
	s.emitReplaced()
	if s.Account.Used > s.Account.Limit {
		_ = s.shrink() // if the system refuses, the state is whole all the same, only with spare capacity
	}
	return nil
}
