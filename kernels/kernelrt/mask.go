package kernelrt

import (
	"slices"
	"sync"
	"unsafe"
)

// A Mask has a bit for each row: row i is bit i%64 of word i/64. Vector code reads and
// writes a few bytes past the last row's, so a mask has [MaskWords] words.
type Mask []uint64

// MaskWords returns the length of a [Mask] for so many rows.
func MaskWords(rows int) int { return rows/64 + 2 }

// Has reports whether the bit of a row is set.
func (m Mask) Has(row int) bool { return m[row>>6]>>(row&63)&1 != 0 }

// Set sets the bit of a row.
func (m Mask) Set(row int) { m[row>>6] |= 1 << (row & 63) }

// A Loan is the memory of a long mask.
type Loan struct {
	words Mask
	next  *Loan
}

// ended lists the loans that are free. A sync.Pool would drop them now and then, and a warm pass would allocate.
var ended struct {
	sync.Mutex
	first *Loan
}

// NewMask returns an empty mask, which is good until the loan ends. It is on the caller's
// stack for up to [FlagRoom] rows, and otherwise reuses the memory of an earlier one.
func NewMask(rows int) (Mask, *Loan) { return newMask(new([FlagRoom/64 + 2]uint64), rows) }

//go:noinline
func newMask(room *[FlagRoom/64 + 2]uint64, rows int) (Mask, *Loan) {
	words := MaskWords(rows)
	if words <= len(room) {
		return room[:words], nil
	}
	ended.Lock()
	loan := ended.first
	if loan == nil {
		loan = new(Loan)
	}
	ended.first = loan.next
	ended.Unlock()
	loan.words = slices.Grow(loan.words[:0], words)[:words]
	clear(loan.words)
	return loan.words, loan
}

// End gives the memory back. The loan may be nil.
func (l *Loan) End() {
	if l != nil {
		ended.Lock()
		l.next, ended.first = ended.first, l
		ended.Unlock()
	}
}

// A Watch finds out whether a row writes to its copy of a component, even if it writes the
// value that was there.
type Watch struct {
	Written bool
	start   unsafe.Pointer
	size    uintptr
}

// NewWatch starts to watch a variable.
func NewWatch[T any](v *T) *Watch { return &Watch{start: unsafe.Pointer(v), size: unsafe.Sizeof(*v)} }

func (w *Watch) note(p unsafe.Pointer) {
	if uintptr(p)-uintptr(w.start) < w.size {
		w.Written = true
	}
}

// Through returns p, which an assignment is about to write through.
func Through[P ~*T, T any](w *Watch, p P) P {
	w.note(unsafe.Pointer((*T)(p)))
	return p
}

// Into returns s, whose elements are about to be written.
func Into[S ~[]E, E any](w *Watch, s S) S {
	if len(s) > 0 {
		w.note(unsafe.Pointer(&s[0]))
	}
	return s
}
