package bench_test

// The plain Go baseline for work by handle: generational handles, and for each
// kind of data a dense slice of structs with an index into it.

type handle struct{ slot, generation uint32 }

type handles struct {
	generations []uint32
	free        []uint32
}

func (h *handles) issue() handle {
	if n := len(h.free); n > 0 {
		slot := h.free[n-1]
		h.free = h.free[:n-1]
		return handle{slot, h.generations[slot]}
	}
	h.generations = append(h.generations, 0)
	return handle{slot: uint32(len(h.generations) - 1)}
}

// slot returns the slot of a live handle.
func (h *handles) slot(e handle) uint32 {
	if h.generations[e.slot] != e.generation {
		panic("stale handle")
	}
	return e.slot
}

func (h *handles) release(slot uint32) {
	h.generations[slot]++
	h.free = append(h.free, slot)
}

func (h *handles) live() int { return len(h.generations) - len(h.free) }

type sparseSet[T any] struct {
	values []T
	slots  []uint32 // for each value, its owner
	rows   []uint32 // for each slot, its value's index plus one, or 0
}

func newSparseSet[T any](slots int) *sparseSet[T] { return &sparseSet[T]{rows: make([]uint32, slots)} }

func (s *sparseSet[T]) add(slot uint32, v T) {
	s.values, s.slots = append(s.values, v), append(s.slots, slot)
	s.rows[slot] = uint32(len(s.slots))
}

func (s *sparseSet[T]) get(slot uint32) *T { return &s.values[s.rows[slot]-1] }

func (s *sparseSet[T]) remove(slot uint32) {
	row, last := s.rows[slot]-1, len(s.slots)-1
	s.values[row], s.slots[row] = s.values[last], s.slots[last]
	s.rows[s.slots[row]] = row + 1
	s.rows[slot] = 0
	s.values, s.slots = s.values[:last], s.slots[:last]
}

func (s *sparseSet[T]) removeAll() {
	clear(s.rows)
	s.values, s.slots = s.values[:0], s.slots[:0]
}

// issueAll returns n new handles.
func issueAll(n int) (*handles, []handle) {
	h, all := new(handles), make([]handle, n)
	for i := range all {
		all[i] = h.issue()
	}
	return h, all
}
