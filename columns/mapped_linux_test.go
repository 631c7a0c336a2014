package columns

import (
	"bytes"
	"errors"
	"os"
	runtimedebug "runtime/debug"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func newMapped(t *testing.T) *Mapped {
	t.Helper()
	m, err := NewMapped()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { m.Close() })
	return m
}

// resident returns how many bytes of f have pages.
func resident(t *testing.T, f *os.File) int64 {
	t.Helper()
	var st unix.Stat_t
	if err := unix.Fstat(int(f.Fd()), &st); err != nil {
		t.Fatal(err)
	}
	return st.Blocks * 512
}

func mappings(t *testing.T) string {
	t.Helper()
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	return string(maps)
}

func TestMappedModel(t *testing.T) {
	m := newMapped(t)
	testAllocator(t, m, func(live []Slab) {
		if len(m.space.used) != len(live) {
			t.Fatalf("%d extents in use for %d slabs", len(m.space.used), len(live))
		}
		total := int64(m.quarantined)
		for _, s := range live {
			total += int64(cap(s.mem))
			for at := s.offset; at < s.offset+int64(len(s.mem)); at = (at/granule + 1) * granule {
				if !m.backed[at/granule] {
					t.Fatalf("offset %d of a live slab has no backing", at)
				}
			}
		}
		for _, bin := range m.space.bins {
			for _, e := range bin {
				total += int64(len(e.mem))
				if e.next != nil && e.next.place != inUse {
					t.Fatalf("the free extent at %d did not merge", e.offset)
				}
			}
		}
		if total != m.Size() {
			t.Fatalf("the extents cover %d of %d bytes", total, m.Size())
		}
	})
}

func TestMappedFree(t *testing.T) {
	m := newMapped(t)
	testFree(t, m)
	s := mustAlloc(t, m, 1)
	m.Free(s)
	defer func() {
		if recover() == nil {
			t.Error("a second Free did not panic")
		}
	}()
	m.Free(s)
}

func TestSlabsLieAtTheirOffsetsInFewMappings(t *testing.T) {
	m := newMapped(t)
	for i := range 10_000 {
		s := mustAlloc(t, m, 2000)
		View[int32](s.Bytes())[0] = int32(i)
		var got [1]int32
		if _, err := m.File().ReadAt(Bytes(got[:]), s.Offset()); err != nil || got[0] != int32(i) {
			t.Fatalf("slab %d: the file holds %d, %v", i, got[0], err)
		}
	}
	if len(m.mappings) > 5 {
		t.Errorf("%d mappings for 20 MB", len(m.mappings))
	}
	for _, mem := range m.mappings {
		if len(mem)%(64<<10) != 0 {
			t.Errorf("a mapping of %d bytes puts the next off 64 KiB", len(mem))
		}
	}
}

func TestPagesAreReservedAndGivenBack(t *testing.T) {
	const size = 8 << 20
	m := newMapped(t)
	for range 2 {
		s := mustAlloc(t, m, size)
		if got := resident(t, m.File()); got != size || m.Size() != size {
			t.Fatalf("%d of %d bytes are reserved, want %d", got, m.Size(), size)
		}
		m.Free(s)
		m.Trim()
		if got := resident(t, m.File()); got != 0 {
			t.Fatalf("%d bytes are left after Trim", got)
		}
	}
}

func TestGrowthGivesBackWhatItLeavesBehind(t *testing.T) {
	if debug {
		t.Skip("freed slabs keep their pattern")
	}
	m := newMapped(t)
	m.Free(mustAlloc(t, m, 2<<20))
	mustAlloc(t, m, 4<<20)
	if got := resident(t, m.File()); got != 4<<20 {
		t.Errorf("%d bytes are reserved for a slab of 4 MiB", got)
	}
}

func TestFailedReservationLosesNothing(t *testing.T) {
	m := newMapped(t)
	old := mustAlloc(t, m, 100).Bytes()
	copy(old, bytes.Repeat([]byte{7}, 100))
	before := resident(t, m.File())
	calls := 0
	m.reserve = func(f *os.File, offset, size int64) error {
		if calls++; calls == 3 {
			return unix.ENOSPC
		}
		return reservePages(f, offset, size)
	}
	if _, err := m.Alloc(4 * reserveStep); !errors.Is(err, unix.ENOSPC) {
		t.Fatalf("got %v, want ENOSPC", err)
	}
	if got := resident(t, m.File()); got != before || !filledWith(old, 7) {
		t.Errorf("%d bytes are reserved, want %d; the old slab holds %v", got, before, old)
	}
	clear(mustAlloc(t, m, 4*reserveStep).Bytes())
}

func TestFailedGrowthLeavesNoMapping(t *testing.T) {
	m := newMapped(t)
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	if err := unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1 << 20, Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	_, err := m.Alloc(4 << 20)
	if err := unix.Setrlimit(unix.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	if !errors.Is(err, unix.EFBIG) || m.Size() != 0 || strings.Contains(mappings(t), "memfd:stoa") {
		t.Fatalf("got %v and a size of %d, want EFBIG and nothing mapped", err, m.Size())
	}
	clear(mustAlloc(t, m, 4<<20).Bytes())
}

func TestFileCannotBeCutShort(t *testing.T) {
	m := newMapped(t)
	mustAlloc(t, m, 1)
	if err := m.File().Truncate(0); !errors.Is(err, unix.EPERM) {
		t.Errorf("got %v, want EPERM", err)
	}
}

func TestCloseFreesPagesThatOthersHold(t *testing.T) {
	m := newMapped(t)
	mustAlloc(t, m, 1<<20)
	fd, err := unix.Dup(int(m.File().Fd()))
	if err != nil {
		t.Fatal(err)
	}
	other := os.NewFile(uintptr(fd), "other")
	defer other.Close()
	if err := m.Close(); err != nil || resident(t, other) != 0 {
		t.Errorf("%d bytes are left, %v", resident(t, other), err)
	}
}

func TestViewFaultsAfterClose(t *testing.T) {
	m := newMapped(t)
	view := mustAlloc(t, m, 100).Bytes()
	if err := m.Close(); err != nil {
		t.Fatal(err)
	}
	mustAlloc(t, newMapped(t), 100) // would take the same addresses if they were free
	defer runtimedebug.SetPanicOnFault(runtimedebug.SetPanicOnFault(true))
	defer func() {
		if _, ok := recover().(interface{ Addr() uintptr }); !ok {
			t.Error("no fault")
		}
	}()
	t.Log(view[0])
}

func TestClosedAllocatorsDoNotUseUpMappings(t *testing.T) {
	const allocators = 500
	before := strings.Count(mappings(t), "\n")
	for range allocators {
		m := newMapped(t)
		mustAlloc(t, m, 1)
		m.Close()
	}
	after := mappings(t)
	if added := strings.Count(after, "\n") - before; added > allocators/10 || strings.Contains(after, "memfd:stoa") {
		t.Errorf("%d more mappings:\n%s", added, after)
	}
}
