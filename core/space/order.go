package space

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core/internal/errs"
)

// sort puts the rows in the order of their keys. The entities are sorted only when they have changed, and any copies
// from a halo are sorted by themselves and merged in.
func (s *side[F]) sort() error {
	n := len(s.entities)
	if !s.sorted {
		s.ranking = s.rank(s.ranking, 0, n)
		if err := s.checkDistinct(s.ranking); err != nil {
			return err
		}
		s.sorted = true
	}
	if s.order = s.ranking; len(s.points) == n {
		return nil
	}
	s.copies = s.rank(s.copies, n, len(s.points))
	s.merged = resize(s.merged, len(s.points))
	s.order = s.merged
	if mergeByKey(s.merged, s.ranking, s.copies) {
		return nil
	}
	return s.checkDistinct(s.order)
}

// rank returns the rows from lo up to hi by key, in the memory of dst.
func (s *side[F]) rank(dst []ranked, lo, hi int) []ranked {
	dst = resize(dst, hi-lo)
	for row := lo; row < hi; row++ {
		if s.byField() {
			dst[row-lo] = ranked{s.keys[row], int32(row)}
		} else {
			dst[row-lo] = ranked{uint64(s.entities[row].Slot()), int32(row)}
		}
	}
	s.spare = enlarge(s.spare, len(dst))
	copy(dst, sortByKey(dst, s.spare))
	return dst
}

// mergeByKey fills dst with the rows of a and b, and reports whether each of b's has a key of its own. Of equals, that of a comes first.
func mergeByKey(dst, a, b []ranked) (distinct bool) {
	distinct, taken := true, 0
	for j, next := range b {
		for ; taken < len(a) && a[taken].key <= next.key; taken++ {
			dst[taken+j] = a[taken]
		}
		at := taken + j
		dst[at] = next
		if at > 0 && dst[at-1].key == next.key {
			distinct = false
		}
	}
	copy(dst[taken+len(b):], a[taken:])
	return distinct
}

func (s *side[F]) checkDistinct(order []ranked) error {
	for i := 1; i < len(order); i++ {
		if a, b := order[i-1], order[i]; a.key == b.key {
			return s.repeated(a, b)
		}
	}
	return nil
}

func (s *side[F]) repeated(first, second ranked) error {
	err := errs.Invalid("", "give each entity an id of its own", "the id %v is also that of an entity on another rank", s.key.value(first.key))
	if int(second.row) < len(s.entities) {
		err.Detail = fmt.Sprintf("the id %v is also that of %v", s.key.value(first.key), s.entities[second.row])
	}
	if err.Component = s.key.def.Name(); int(first.row) < len(s.entities) {
		err.Entity = s.entities[first.row]
	}
	return err
}
