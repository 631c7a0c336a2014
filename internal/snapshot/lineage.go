package snapshot

import (
	"sync/atomic"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/slots"
)

// Lineage tells entities apart that have one handle, as those of two worlds do, or of two futures of one checkpoint.
//
// A branch is a world's history from one replacement of its state to the next. It issues no handle twice, so an
// entity is known by its handle and the branch in which it was spawned. The zero value is a new world's.
type Lineage struct {
	branch    uint64   // unique in the process; 0 until a checkpoint needs it
	inherited []origin // by slot: the entities that the branch began with
}

type origin struct {
	generation uint32
	branch     uint64
}

var lastBranch atomic.Uint64

// Bytes returns the memory that l holds.
func (l *Lineage) Bytes() int64 { return int64(cap(l.inherited)) * int64(unsafe.Sizeof(origin{})) }

// birth returns the branch in which a live entity was spawned, or 0 if no checkpoint can have the entity.
func (l *Lineage) birth(e uint64) uint64 {
	if slot := int(slots.Slot(e)); slot < len(l.inherited) && l.inherited[slot].generation == slots.Generation(e) {
		return l.inherited[slot].branch
	}
	return l.branch
}

// copyFrom makes l a checkpoint's copy of a world's lineage.
func (l *Lineage) copyFrom(world *Lineage) {
	if world.branch == 0 {
		world.branch = lastBranch.Add(1)
	}
	l.branch, l.inherited = world.branch, append(l.inherited[:0], world.inherited...)
}

// fork begins a branch with the entities of an image. Only transient values depend on births, so without any it
// saves the work, and the entities count as new. So do those of a file.
func (l *Lineage) fork(m *Image, transients bool) {
	l.branch, l.inherited = 0, l.inherited[:0]
	if !transients || !m.Captured() {
		return
	}
	l.inherited = sized(l.inherited, len(m.entities.Records))
	for slot, r := range m.entities.Records {
		l.inherited[slot] = origin{}
		if r.Owner < slots.Pending {
			l.inherited[slot] = origin{r.Generation, m.lineage.birth(slots.Handle(uint32(slot), r.Generation))}
		}
	}
}
