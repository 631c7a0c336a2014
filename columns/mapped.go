package columns

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/stoa-ecs/stoa/internal/pages"
)

const (
	// granule is the unit in which the file gets and loses its backing: a whole number of pages everywhere.
	granule = 64 << 10
	// hugePage divides the offset and size of every mapping.
	hugePage = pages.HugeSize
	// reserveStep is the most to reserve in one call. A signal undoes a call, so a long one might never end.
	reserveStep = 2 << 20
	// quarantineBytes is how much freed memory a stoadebug build keeps out of use.
	quarantineBytes = 64 << 20
)

// Mapped allocates slabs in one memory file that has no name, so that other processes can map them.
// The file grows by mappings that never move, each at least as large as all before it. No slab crosses from
// one mapping to the next.
//
// A Mapped must be closed: the garbage collector does not see views of its slabs, and never unmaps them.
type Mapped struct {
	file     *os.File // nil once closed
	mappings [][]byte
	space    extents
	backed   []bool // for each granule of the file
	resident int64  // bytes of the granules that are backed

	quarantine  []*extent // oldest first
	quarantined int

	reserve func(f *os.File, offset, size int64) error // a field so that tests can fill the device
}

// NewMapped returns an allocator over a new, empty memory file. The error wraps [errors.ErrUnsupported]
// on systems other than Linux and macOS.
func NewMapped() (*Mapped, error) {
	file, err := createMemoryFile()
	if err != nil {
		return nil, fmt.Errorf("columns: creating a memory file: %w", err)
	}
	return &Mapped{file: file, reserve: reservePages}, nil
}

// File returns the memory file, for handing to another process, or nil after Close. It stays m's own: do not
// close or resize it.
func (m *Mapped) File() *os.File { return m.file }

// Size returns the length of the memory file, which never shrinks. Every slab lies wholly before or wholly
// after each length that the file has had.
func (m *Mapped) Size() int64 { return int64(len(m.backed)) * granule }

// Resident returns the bytes of the file that have pages reserved, those of free ranges included.
func (m *Mapped) Resident() int64 { return m.resident }

// Alloc implements [Allocator]. It reserves the slab's pages, so that a refusal by the system is an error here and
// not a fault at the first write. Linux seldom refuses: when memory runs out, it ends a process instead.
func (m *Mapped) Alloc(size int) (Slab, error) { return m.alloc(size, false) }

// AllocLazy is Alloc for a slab whose pages are not reserved, and take no physical memory until they are written.
func (m *Mapped) AllocLazy(size int) (Slab, error) { return m.alloc(size, true) }

// Populate reserves the pages of a slab from [Mapped.AllocLazy], as far as the system allows. It keeps the slab's
// contents.
func (m *Mapped) Populate(s Slab) {
	if canReserveInUse && s.mem != nil && m.file != nil {
		for at := 0; at < len(s.mem); at += reserveStep {
			_ = m.reserve(m.file, s.offset+int64(at), int64(min(reserveStep, len(s.mem)-at))) // or a write will ask again
		}
		pages.Collapse(s.mem)
	}
}

func (m *Mapped) alloc(size int, lazy bool) (Slab, error) {
	if m.file == nil {
		return Slab{}, errClosed
	}
	if err := checkSize(size); err != nil || size == 0 {
		return Slab{}, err
	}
	room := roundUp(size, Align)
	e := m.space.find(room)
	if e == nil {
		if err := m.grow(room); err != nil {
			return Slab{}, fmt.Errorf("columns: growing the memory file for %d bytes: %w", size, err)
		}
		e = m.space.find(room)
	}
	if lazy && canReserveInUse {
		// The granules count as backed from now on, so that Trim gives back the pages that writes bring in.
		_ = m.setBacked(e.offset/granule, roundUp(e.offset+int64(room), granule)/granule, true, reserveNothing)
	} else if err := m.back(e.offset, e.mem[:room]); err != nil {
		m.unback(e)
		return Slab{}, fmt.Errorf("columns: reserving %d bytes of the memory file: %w", size, err)
	}
	m.space.take(e, room)
	return Slab{mem: e.mem[:size:room], offset: e.offset}, nil
}

// canReserveInUse says whether reserving pages keeps their contents. On macOS it writes zeros.
const canReserveInUse = runtime.GOOS == "linux"

func reserveNothing(*os.File, int64, int64) error { return nil }

func roundUp[N int | int64](n, unit N) N { return (n + unit - 1) / unit * unit }

// grow adds a mapping of at least size bytes, with no backing yet.
func (m *Mapped) grow(size int) error {
	m.unbackFree() // what a growing table has left behind is too small to be of use to it
	offset := m.Size()
	size = roundUp(max(size, int(min(offset, maxSlab))), hugePage)
	mem, err := extendAndMap(m.file, offset, size)
	if err != nil {
		return err
	}
	m.mappings = append(m.mappings, mem)
	m.backed = append(m.backed, make([]bool, size/granule)...)
	m.space.add(offset, mem)
	return nil
}

// back reserves the granules under mem, at offset in the file, that lack backing. It asks for huge pages where
// whole ones fit: on small pages, a pass over more than the cache holds is slower than on the heap.
func (m *Mapped) back(offset int64, mem []byte) error {
	end := offset + int64(len(mem))
	for at := roundUp(offset, hugePage); at+hugePage <= end; at += hugePage {
		first := at / granule
		if !slices.Contains(m.backed[first:][:hugePage/granule], false) {
			continue
		}
		if err := m.setBacked(first, first+1, true, m.reserve); err != nil {
			return err
		}
		pages.Collapse(mem[at-offset:][:hugePage]) // before the rest is reserved, so that there is little to copy
		if err := m.setBacked(first, first+hugePage/granule, true, m.reserve); err != nil {
			return err
		}
	}
	return m.setBacked(offset/granule, roundUp(end, granule)/granule, true, m.reserve)
}

// unback gives back the pages of the granules that lie wholly in the free extent e.
func (m *Mapped) unback(e *extent) {
	end := (e.offset + int64(len(e.mem))) / granule
	// Pages that the system will not take back stay reserved, which does no harm.
	_ = m.setBacked(roundUp(e.offset, granule)/granule, end, false, releasePages)
}

// setBacked calls change for each run of granules from lo to hi that is not yet in the wanted state.
func (m *Mapped) setBacked(lo, hi int64, want bool, change func(f *os.File, offset, size int64) error) error {
	for lo < hi {
		end := lo
		for end < min(hi, lo+reserveStep/granule) && m.backed[end] != want {
			end++
		}
		if end == lo {
			lo++
			continue
		}
		if err := change(m.file, lo*granule, (end-lo)*granule); err != nil {
			return err
		}
		if want {
			m.resident += (end - lo) * granule
		} else {
			m.resident -= (end - lo) * granule
		}
		for ; lo < end; lo++ {
			m.backed[lo] = want
		}
	}
	return nil
}

// Free implements [Allocator]. The slab's range is reused, and keeps its pages until Trim or
// until the file grows.
func (m *Mapped) Free(s Slab) {
	if s.mem == nil || m.file == nil {
		return
	}
	e := m.space.used[s.offset]
	if e == nil || &e.mem[0] != &s.mem[0] {
		panic("columns: Free of a slab that is already free or from another allocator")
	}
	if !debug {
		m.space.release(e)
		return
	}
	pages.Scribble(e.mem)
	m.shortenQuarantine(quarantineBytes)
	delete(m.space.used, e.offset)
	m.quarantine = append(m.quarantine, e)
	m.quarantined += len(e.mem)
}

func (m *Mapped) shortenQuarantine(limit int) {
	for ; m.quarantined > limit; m.quarantine = m.quarantine[1:] {
		m.quarantined -= len(m.quarantine[0].mem)
		m.space.release(m.quarantine[0])
	}
}

// Trim gives the pages of free ranges back to the system. The mappings stay.
func (m *Mapped) Trim() {
	m.shortenQuarantine(0)
	m.unbackFree()
}

func (m *Mapped) unbackFree() {
	for _, bin := range m.space.bins[binOf(granule):] {
		for _, e := range bin {
			m.unback(e)
		}
	}
}

// Close implements [Allocator]. It gives back all the memory, even where another process still maps the
// file. The addresses are never used again, so a view that is kept faults and cannot show other data.
func (m *Mapped) Close() error {
	if m.file == nil {
		return nil
	}
	var errs []error
	for _, mem := range m.mappings {
		errs = append(errs, retireMapping(mem))
	}
	if size := m.Size(); size > 0 {
		_ = releasePages(m.file, 0, size) // failing that, they go with the last mapping of the file
	}
	errs = append(errs, m.file.Close())
	*m = Mapped{}
	return errors.Join(errs...)
}
