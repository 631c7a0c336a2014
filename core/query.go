package core

import (
	"cmp"
	"iter"

	"github.com/stoa-ecs/stoa/internal/pass"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/store"
)

// Query selects entities by their components. Make it once, with [World.Query], and keep it: each pass looks
// only at the tables that were added since the last. It visits tables in the order of their components' names, and
// then their rows. It needs no closing. Goroutines that only read may share one.
type Query struct {
	q       pass.Query
	world   *World
	terms   Term
	reducer any // the *reduction of the last Reduce, for its memory
}

// Query returns a query for the entities that match all of the terms. It panics if they contradict each other.
func (w *World) Query(terms ...Term) *Query {
	w.store.MustBeMade()
	q := &Query{world: w, terms: And(terms...)}
	selection, err := pass.Compile("Query", q.terms.clauses, Disabled.def)
	if err != nil {
		panic(err.Err())
	}
	q.q.Init(&w.passes, selection)
	return q
}

// World returns the world that the query was made in.
func (q *Query) World() *World {
	q.q.Store()
	return q.world
}

// Terms returns all of the query's terms as one, from which to make a query with more.
func (q *Query) Terms() Term { return q.terms }

// Spans returns a sequential pass over the matching rows. It yields no empty span. While it runs, calls that
// would move rows give [ErrLocked]; writes to values, sparse toggles and nested passes work.
//
// It panics if the world is closed or poisoned, or is too full to start keeping marks for a change filter.
// During a parallel pass it works, from any block, but panics if the
// query has a change filter or reads a component that the pass writes.
func (q *Query) Spans() iter.Seq[Span] {
	return func(yield func(Span) bool) { q.q.Spans(visitor(yield)) }
}

// Count returns the number of rows that a pass would visit now, and leaves the cursor of a change filter
// alone. It panics where [Query.Spans] does.
func (q *Query) Count() int { return q.q.Count() }

// AppendEntities makes a pass that appends the matching entities to dst. It panics where [Query.Spans] does.
func (q *Query) AppendEntities(dst []Entity) []Entity {
	for s := range q.Spans() {
		for run := range s.Runs() {
			dst = append(dst, run.Entities()...)
		}
	}
	return dst
}

// Put is [World.Put] on every match, or on none. It moves whole runs of rows at a time.
func (q *Query) Put(values ...Value) error { return q.q.Write("Query.Put", store.Put, unwrap(values)) }

// Remove takes defs away from every match that has them, or from none.
func (q *Query) Remove(defs ...Def) error {
	var few [16]schema.Value
	return q.q.Write("Query.Remove", store.Remove, appendRemovals(few[:0], defs))
}

// Despawn despawns every match, or none.
func (q *Query) Despawn() error { return q.q.Despawn() }

// SortBy reorders the whole of each table that q matches, by [cmp.Compare] of the key. The sort is stable, and
// takes linear time for numbers. Rows that are close in the key become close in memory. A large table's
// rows are moved on the world's threads. A matching entity without the key is [ErrMissing]. Near the memory
// limit it sorts in place, which is slower.
func SortBy[K cmp.Ordered](q *Query, key Field[K]) error { return q.q.Sort(key.def(), key.index()) }
