package core

import (
	"iter"

	"github.com/stoa-ecs/stoa/internal/pass"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// Masked keeps sparse tags and change filters from cutting a query's spans. A span then takes in rows that do not
// match, and carries a mask of those that do. Row kernels, their results and [Commands.DespawnWhere] obey it.
//
// [Span.Len], [Span.Slice] and flags count all of the span's rows. [Field.Read], [Field.Mut], [Span.Entities],
// [Span.Offset] and access by row panic, even if every row matches: use [Span.Runs]. The span is good until the pass
// leaves its table, or until a parallel pass ends. A shared kernel refuses the term.
func Masked() Term { return Term{[]pass.Clause{{Masked: true}}} }

// Runs yields the matching rows of a span from a [Masked] query, as ordinary spans. Any other span is its own only run.
func (s Span) Runs() iter.Seq[Span] {
	return func(yield func(Span) bool) { s.s.Runs(visitor(yield)) }
}

// Unmask returns all of the span's rows as an ordinary span, and reports whether all of them match. It is for
// kernels, which then have to obey [Span.AppendMask] themselves.
func (s Span) Unmask() (all Span, full bool) {
	if s.s.Origin.Epoch < pass.MaskedEpoch {
		return s, true
	}
	return s.unmask()
}

func (s Span) unmask() (Span, bool) {
	all, rows := s.s.Whole("Unmask")
	return Span{s: all}, rows.Next(false, all.Lo(), all.Hi()) == all.Hi()
}

// AppendMask appends a word for each 64 rows of the span. Bit i%64 of word i/64 is set if row i matches.
func (s Span) AppendMask(dst []uint64) []uint64 {
	_, rows := s.s.Whole("AppendMask")
	return rows.AppendRange(dst, s.s.Lo(), s.s.Hi())
}

// Tracked reports whether some query filters on changes of the field's component. If not, marks have no effect.
func (f Field[F]) Tracked(s Span) bool { return s.s.Tracked(f.component) }

// Unmarked is [Field.Mut], but marks no row. Report the rows that you write with [Field.MarkChanged].
func (f Field[F]) Unmarked(s Span) []F {
	if g := s.grant(f.component); g != nil && g.Write && f.index() < len(g.Columns) && f.kind() == schema.Plain {
		if s.watched() {
			s.s.MustBeWritable("Unmarked")
		}
		return view[F](&g.Columns[f.index()], s)
	}
	f.noView("Unmarked", s, true)
	return nil
}

// MarkChanged marks the field's component as [Changed] in some rows of the span, which are given as
// [Span.AppendMask] gives them. It needs what [Field.Mut] needs, and panics if there are too few words.
func (f Field[F]) MarkChanged(s Span, rows []uint64) { s.s.MarkSome(f.def(), rows) }
