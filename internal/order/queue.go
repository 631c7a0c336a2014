package order

import (
	"container/heap"
	"sort"
)

// readyQueue holds the nodes that wait for nothing. Entries and exits come out first, so that they hold no
// item back, and then the earliest item.
type readyQueue struct {
	items    int // nodes below this are items
	gates    []int
	earliest minHeap
}

func (q *readyQueue) add(id int) {
	if id < q.items {
		heap.Push(&q.earliest, id)
	} else {
		q.gates = append(q.gates, id)
	}
}

func (q *readyQueue) take() (id int, ok bool) {
	if last := len(q.gates) - 1; last >= 0 {
		id, q.gates = q.gates[last], q.gates[:last]
		return id, true
	}
	if q.earliest.Len() == 0 {
		return 0, false
	}
	return heap.Pop(&q.earliest).(int), true
}

type minHeap struct{ sort.IntSlice }

func (h *minHeap) Push(id any) { h.IntSlice = append(h.IntSlice, id.(int)) }

func (h *minHeap) Pop() any {
	last := h.Len() - 1
	id := h.IntSlice[last]
	h.IntSlice = h.IntSlice[:last]
	return id
}
