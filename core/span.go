package core

import (
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Span is a run of rows of one table. It is good until rows move, and panics if it is used after that. The
// zero Span is empty.
type Span struct {
	// The compiler keeps a struct in registers only up to four fields and four words.
	_     [0]func()
	match *match
	rows  table.Run
	pass  spanOrigin
}

type spanOrigin struct {
	epoch  uint64
	offset uint32
	block  uint32 // counted from 1 in a parallel pass, and otherwise 0
}

func (w *World) span(m *match, rows table.Run, offset uint32) Span {
	return Span{match: m, rows: rows, pass: spanOrigin{epoch: w.epoch, offset: offset}}
}

// Len returns the number of rows.
func (s Span) Len() int { return int(s.rows.Hi - s.rows.Lo) }

func (s Span) lo() int { return int(s.rows.Lo) }

func (s Span) hi() int { return int(s.rows.Hi) }

// Offset returns the number of rows that the pass visits before the span's first. It is where the span's
// rows belong in a slice with an element for each row of the pass.
func (s Span) Offset() int { return int(s.pass.offset) }

// Entities returns the entity of each row, as a view that must not be written.
func (s Span) Entities() []Entity {
	if !s.inUse("Entities") {
		return nil
	}
	if table.Debug {
		s.match.table.NoteView()
	}
	return asEntities(s.match.table.Entities[s.rows.Lo:s.rows.Hi:s.rows.Hi])
}

// Has reports whether the span's rows have a component. For a sparse tag that the query does not name, the
// rows may differ, and Has reports whether all of them have it.
func (s Span) Has(def Def) bool {
	c := schemaOf(def)
	if !s.inUse("Has") {
		return false
	}
	if c.Sparse {
		s.mustNotBeIsolated("Has", c)
		return s.match.table.Tag(c.ID).CountIn(s.lo(), s.hi()) == max(s.Len(), 1)
	}
	return s.match.table.Member(c.ID) != nil
}

// Shared reports whether the span's columns are in shared storage.
func (s Span) Shared() bool {
	return s.inUse("Shared") && s.match.world.options.Storage == SharedStorage
}

// Slice returns the rows from lo up to hi. It panics if they are not in the span.
func (s Span) Slice(lo, hi int) Span {
	s.inUse("Slice")
	if lo < 0 || hi < lo || hi > s.Len() {
		panic(fail(ErrInvalid, "Slice", "rows %d to %d are not within a span of %d", lo, hi, s.Len()))
	}
	s.rows = table.Run{Lo: s.rows.Lo + uint32(lo), Hi: s.rows.Lo + uint32(hi)}
	s.pass.offset += uint32(lo)
	return s
}

// Split cuts the span into min(shards, Len) nearly equal parts. It panics if shards is less than 1.
func (s Span) Split(shards int) []Span {
	if shards < 1 {
		panic(fail(ErrInvalid, "Split", "a span splits into at least 1 shard, not %d", shards))
	}
	parts := make([]Span, min(shards, s.Len()))
	rows, count := int64(s.Len()), int64(len(parts))
	for i := range count {
		parts[i] = s.Slice(int(rows*i/count), int(rows*(i+1)/count))
	}
	return parts
}

// inUse reports whether s is not the zero Span. It panics if rows have moved since s was made.
func (s Span) inUse(op string) bool {
	if s.match != nil && s.match.world.epoch != s.pass.epoch {
		panic(staleSpan(op, s.match.world))
	}
	return s.match != nil
}

func staleSpan(op string, w *World) *Error {
	if w.closed {
		return closed(op)
	}
	return fail(ErrStale, op, "the span is used after rows have moved").hint("get a new span from a query")
}

// grant returns the span's right to a component. It is nil if there is none, or if the span is no good.
func (s Span) grant(id uint32) *grant {
	if m := s.match; m != nil && m.world.epoch == s.pass.epoch {
		for i := range m.grants {
			if g := &m.grants[i]; g.id == id {
				return g
			}
		}
	}
	return nil
}

// mustGrant is grant, but panics with the reason and the remedy.
func (s Span) mustGrant(op string, c *schema.Component, write bool) *grant {
	g := s.grant(c.ID)
	if g != nil && (g.write || !write) {
		return g
	}
	s.inUse(op)
	if s.match.query == nil {
		if c.Sparse && s.Has(defOf(c)) {
			return &tagGrant
		}
		panic(fail(ErrMissing, op, "the batch was spawned without the component").of(c).hint("give SpawnBatch a value for it"))
	}
	term := "Read"
	if write {
		term = "Write"
	}
	panic(fail(ErrInvalid, op, "the query does not declare this access").of(c).hint("give it a core.%s term for the component", term))
}

// tagGrant is the right to a sparse tag, which has no columns.
var tagGrant = grant{write: true}

// rowGrant is mustGrant for one row.
func (s Span) rowGrant(op string, c *schema.Component, row int, write bool) *grant {
	if uint(row) >= uint(s.Len()) {
		panic(fail(ErrInvalid, op, "row %d is not within a span of %d", row, s.Len()).of(c))
	}
	return s.mustGrant(op, c, write)
}

// writable returns the error for a write through s, if the world allows none.
func (s Span) writable(op string) error {
	if w := s.match.world; w.halted() && !w.parallel.owns(s) {
		return w.usable(op)
	}
	return nil
}

func (s Span) beforeMut(id uint32) {
	if err := s.writable("Mut"); err != nil {
		panic(err)
	}
	if s.match.world.tracking {
		s.mark(schema.ByID(id), s.lo(), s.hi())
	}
}
