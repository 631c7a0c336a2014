package links

// relinked is the holders of one relation whose links have changed since some moment.
type relinked struct {
	index   *Index // nil if nobody asks, or if they were too many
	holders []uint64
}

// Watch starts a new list of the holders that TryLink gives another target in a relation, in the room of a slice. A nil
// index ends it. Sever and snapshots are not listed: they move rows too, which the caller can tell.
func (s *Set) Watch(x *Index, room []uint64) { s.relinked = relinked{x, room[:0]} }

// Relinked returns that list, or false if the relation is not watched or the room did not suffice.
func (s *Set) Relinked(x *Index) (holders []uint64, complete bool) {
	return s.relinked.holders, x != nil && s.relinked.index == x
}

func (r *relinked) add(holder uint64) {
	if len(r.holders) < cap(r.holders) {
		r.holders = append(r.holders, holder)
	} else {
		r.index = nil
	}
}
