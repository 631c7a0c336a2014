package core

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/pass"
)

// An Adder adds to a field of other entities from inside a pass, sequential or parallel. It belongs to the block
// that made it, and is good until the pass ends. A row kernel can take one as a parameter.
//
// The sums land when the pass ends, before its commands, in the order of the rows that made them. So the bits do
// not depend on the number of workers, and until then reads see none of them. They mark their rows [Changed], and
// like writes through [Field.Mut] are not checked for NaN, and are not in the journal. Integers wrap around.
//
// Each sum takes 16 bytes of scratch memory. If they do not fit, none lands: a parallel pass discards its commands
// and returns [ErrMemoryLimit], and a sequential one panics with it.
type Adder[F Number] struct {
	_   [0]*F
	log *pass.Log
	era uint64
}

// AddTo returns an adder for the pass of s. The query needs no term for the field. AddTo panics unless that pass is
// under way, and for a field with an [Enum] or a relation's target. If a loop over a query's spans is inside
// another over the same query, its sums land with the outer one's.
func AddTo[F Number](s Span, f Field[F]) Adder[F] {
	log := s.s.Log(f.def(), f.index())
	return Adder[F]{log: log, era: log.Era}
}

// Add adds v to e's field when the pass ends. If e is then zero or dead or lacks the component, it is passed over.
func (a Adder[F]) Add(e Entity, v F) {
	inlined(func() (added bool) {
		l := a.log
		if added = l.Era == a.era && l.Len < len(l.Sums) || l.Reserve(a.era, 1); added {
			sum := &l.Sums[l.Len]
			sum.Entity, *(*F)(unsafe.Pointer(&sum.Value)) = uint64(e), v
			l.Len++
		}
		return added
	})
}

// ForKernel is for generated code, and may change in any release.
func (a Adder[F]) ForKernel() (*pass.Log, bool) { return a.log, a.log.ForVectors(a.era) }
