package core

import "unsafe"

// Collect makes a pass that appends the field of each match to dst, in the order of [Query.AppendEntities]. The query
// must have a [Read], [Write] or [Optional] term for the component; a match that lacks it adds nothing. Slices are
// copies. It panics where [Query.Spans] does.
func (f Field[F]) Collect(dst []F, q *Query) []F {
	c := f.def()
	q.q.MustDeclare("Collect", c, false)
	for s := range q.Spans() {
		for run := range s.Runs() {
			dst = f.appendRun(dst, run)
		}
	}
	return dst
}

func (f Field[F]) appendRun(dst []F, s Span) []F {
	if f.kind().Viewable() {
		return append(dst, f.Read(s)...)
	}
	if g := s.grant(f.component); g.Member != nil {
		for row := s.s.Lo(); row < s.s.Hi(); row++ {
			dst = append(dst, f.load(s.s.Match.Store, &g.Columns[f.index()], row))
		}
	}
	return dst
}

// Scatter is the reverse of [Field.Collect]: a pass that does [Field.Set] of src[i] on the match at that place, for all
// of them or none. The query must have a [Write] or [OptionalWrite] term for the component. If src has another length than
// Collect would append now, it is [ErrInvalid]. src must not be a view of the world.
func (f Field[F]) Scatter(q *Query, src []F) error {
	return q.q.Scatter(f.def(), f.index(), unsafe.Pointer(unsafe.SliceData(src)), len(src))
}
