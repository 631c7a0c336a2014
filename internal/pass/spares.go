package pass

import (
	"slices"
	"sync"
)

// Spares lends slices to the passes that are under way at once. Unlike a sync.Pool it keeps them across
// collections, so that a warm frame allocates nothing. The zero value is ready.
type Spares[T any] struct {
	mutex sync.Mutex
	free  [][]T
}

// Take returns an empty slice, with the capacity of an earlier one if there is any.
func (s *Spares[T]) Take() (spare []T) {
	s.mutex.Lock()
	if last := len(s.free) - 1; last >= 0 {
		spare, s.free = s.free[last], s.free[:last]
	}
	s.mutex.Unlock()
	return spare
}

// Give keeps a slice for a later Take.
func (s *Spares[T]) Give(spare []T) {
	s.mutex.Lock()
	s.free = append(s.free, spare[:0])
	s.mutex.Unlock()
}

// lend lengthens a list by one element and returns it. That is an earlier one, if the list has held any there.
func lend[T any](list *[]*T) *T {
	n := len(*list)
	if *list = slices.Grow(*list, 1)[:n+1]; (*list)[n] == nil {
		(*list)[n] = new(T)
	}
	return (*list)[n]
}
