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

// MaskRoom is the length of a [Mask] for [FlagRoom] rows. A wrapper keeps those up to that on its stack.
const MaskRoom = FlagRoom/64 + 2

// A Loan is the memory of longer masks.
type Loan struct {
	Words []uint64
	next  *Loan
}

// ended lists the loans that are free. A sync.Pool would drop them now and then, and a warm pass would allocate.
var ended struct {
	sync.Mutex
	first *Loan
}

// Borrow returns so many words that are zero, and good until the loan ends. It reuses the memory of an earlier one.
func Borrow(words int) *Loan {
	ended.Lock()
	loan := ended.first
	if loan == nil {
		loan = new(Loan)
	}
	ended.first = loan.next
	ended.Unlock()
	loan.Words = slices.Grow(loan.Words[:0], words)[:words]
	clear(loan.Words)
	return loan
}

// End gives the memory back.
func (l *Loan) End() {
	ended.Lock()
	l.next, ended.first = ended.first, l
	ended.Unlock()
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
