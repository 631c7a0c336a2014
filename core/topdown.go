package core

// TopDown is [Query.Parallel] level by level, so that a holder comes after its target. An entity's level is the number
// of its ancestors, whether q matches them or not. One with no target, or with itself as its target, is on level 0.
//
// A block may read the components that the pass writes by handle, in any entity that is not on its own level: those
// on earlier levels have their new values. Sums and commands apply when the last level has ended.
//
// TopDown keeps the rows of q's tables in order of level, and moves those that are out of place. So like [SortBy] it
// may end all spans, and is [ErrLocked] inside another pass. If an entity of those tables is in or below a cycle,
// which takes [AllowCycles], it gives [ErrCycle] and does nothing.
func (r *Relation[T]) TopDown(q *Query, run func(Span)) error {
	return q.q.TopDown(schemaOf(r), runner(run))
}
