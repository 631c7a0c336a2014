package core

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/pass"
)

// Span is a run of rows of one table. It is good until rows move, and panics if it is used after that. The
// zero Span is empty.
type Span struct {
	_ [0]func()
	s pass.Span
}

// A Span has the layout of a pass.Span, so a function of one is called just like a function of the other. Converting
// the user's function saves a call for each span, and an allocation for each parallel pass.
func visitor(yield func(Span) bool) func(pass.Span) bool {
	return *(*func(pass.Span) bool)(unsafe.Pointer(&yield))
}

func runner(run func(Span)) func(pass.Span) { return *(*func(pass.Span))(unsafe.Pointer(&run)) }

func adder[F any](run func(Span, []F)) func(pass.Span, []F) {
	return *(*func(pass.Span, []F))(unsafe.Pointer(&run))
}

func (s Span) grant(id uint32) *pass.Grant { return s.s.Grant(id) }

func (s Span) watched() bool { return s.s.Match.Store.GuardsSpans() }

// Len returns the number of rows, with any that a mask leaves out.
func (s Span) Len() int { return s.s.Len() }

// Offset returns the number of rows that the pass visits before the span's first. It is where the span's
// rows belong in a slice with an element for each row of the pass. If the span has a mask, ask its [Span.Runs].
func (s Span) Offset() int {
	if s.s.Masked() {
		panic(pass.HasMask("Offset").Err())
	}
	return int(s.s.Origin.Offset)
}

// Entities returns the entity of each row, as a view that must not be written.
func (s Span) Entities() []Entity { return asEntities(s.s.Entities()) }

// Has reports whether the span's rows have a component. For a sparse tag that the query does not name, the
// rows may differ, and Has reports whether all of them have it.
func (s Span) Has(def Def) bool { return s.s.Has(schemaOf(def)) }

// Shared reports whether the span's columns are in shared storage.
func (s Span) Shared() bool { return s.s.Shared() }

// Slice returns the rows from lo up to hi. It panics if they are not in the span.
func (s Span) Slice(lo, hi int) Span { return Span{s: s.s.Slice(lo, hi)} }

// Split cuts the span into min(shards, Len) nearly equal parts. It panics if shards is less than 1.
func (s Span) Split(shards int) []Span {
	if shards < 1 {
		panic(fault.New(ErrInvalid, "Split", "a span splits into at least 1 shard, not %d", shards).Err())
	}
	parts := make([]Span, min(shards, s.Len()))
	rows, count := int64(s.Len()), int64(len(parts))
	for i := range count {
		parts[i] = s.Slice(int(rows*i/count), int(rows*(i+1)/count))
	}
	return parts
}
