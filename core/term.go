package core

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/pass"
)

// Term is a part of a query. The zero Term asks for nothing.
type Term struct{ clauses []pass.Clause }

func term(r pass.Role, defs []Def) Term {
	c := pass.Clause{Role: r}
	for _, def := range defs {
		c.Components = append(c.Components, schemaOf(def))
	}
	return Term{[]pass.Clause{c}}
}

// Read matches entities that have all of defs, and lets the pass read them.
func Read(defs ...Def) Term { return term(pass.With|pass.Read, defs) }

// Write matches entities that have all of defs, and lets the pass read and write them.
func Write(defs ...Def) Term { return term(pass.With|pass.Read|pass.Write, defs) }

// Optional lets the pass read defs where they are present. All rows of a span agree on that: see [Span.Has].
func Optional(defs ...Def) Term { return term(pass.Read, defs) }

// OptionalWrite is [Optional], and lets the pass write defs too. Where one is absent, [Field.Mut] gives nil and
// [Component.SetAt] gives [ErrMissing].
func OptionalWrite(defs ...Def) Term { return term(pass.Read|pass.Write, defs) }

// AnyOf matches entities that have at least one of defs. Two such terms mean both. To reach the values, name them in
// [Optional] or [OptionalWrite] as well.
func AnyOf(defs ...Def) Term { return term(pass.AnyOf, defs) }

// With matches entities that have all of defs.
func With(defs ...Def) Term { return term(pass.With, defs) }

// Without matches entities that have none of defs.
func Without(defs ...Def) Term { return term(pass.Without, defs) }

// And makes several terms one.
func And(terms ...Term) Term {
	var all Term
	for _, t := range terms {
		all.clauses = append(all.clauses, t.clauses...)
	}
	return all
}

// FiltersChanges reports whether t is or holds a [Changed] or [Added] term. Each query with one has a cursor
// of its own, so two of them need not match the same entities.
func (t Term) FiltersChanges() bool {
	return slices.ContainsFunc(t.clauses, func(c pass.Clause) bool { return c.Role&pass.Watch != 0 })
}

// Grain sets the rows in a block of a parallel pass, by default 4,096. A pass over fewer than four blocks'
// worth of rows runs on the caller, so a heavy kernel over few rows wants a small grain. Grain panics if rows
// is less than 1.
func Grain(rows int) Term {
	if rows < 1 {
		panic(fault.New(ErrInvalid, "Grain", "a block needs at least 1 row, not %d", rows).Err())
	}
	return Term{[]pass.Clause{{Grain: rows}}}
}

// Changed matches entities in which any of defs was written or added since the query's last full pass. Two such
// terms mean both. The first pass sees everything, and a query does not see what its own spans marked in a full pass.
// An entity that the query's other terms leave out is seen when it comes to match.
//
// Snapshots hold what a query has yet to see if a [FixedUpdate] system has used it. Any other query sees everything
// after [World.Restore] or [World.Load].
//
// [World.Set] and its kin mark one row, and [Field.Mut] marks its whole span, written or not. A row
// kernel marks the rows on which it executes a write.
func Changed(defs ...Def) Term { return term(pass.Changed, defs) }

// Added is [Changed] for components that were added, by a spawn or later.
func Added(defs ...Def) Term { return term(pass.Added, defs) }
