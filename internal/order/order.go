// Package order sorts named items under Before and After constraints.
package order

import (
	"container/heap"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// Item is one thing to order. A name in Before or After stands for every item that has it as its Name or
// among its Sets, so an item that is before or after a set of its own is a cycle.
type Item struct {
	Name                string
	Before, After, Sets []string
}

// CycleError reports constraints that contradict each other.
type CycleError struct {
	Path []string // items and sets, each to come before the next; the last is the first again
}

func (e *CycleError) Error() string {
	quoted := make([]string, len(e.Path))
	for i, name := range e.Path {
		quoted[i] = strconv.Quote(name)
	}
	return "the order has a cycle: " + strings.Join(quoted, " before ")
}

// Sort returns the indices of items in the order to run them: at each point, the earliest item whose
// predecessors have all run. The error is a *CycleError, or else a constraint names no item and no set. For n items,
// constraints and set members in all, it takes O(n log n) time.
func Sort(items []Item) ([]int, error) {
	g, err := newGraph(items)
	if err != nil {
		return nil, err
	}
	sorted := g.sort()
	if len(sorted) < len(items) {
		return nil, &CycleError{Path: g.cycle()}
	}
	return sorted, nil
}

// graph has a node for each item, and after those an entry and an exit node for each name. Constraints
// attach to these, so that ordering two sets takes edges for the sum of their sizes and not the product.
type graph struct {
	items int
	nodes []node
}

type node struct {
	name       string
	next, prev []int
	waiting    int // nodes of prev that are not placed yet
}

func newGraph(items []Item) (*graph, error) {
	g := &graph{items: len(items), nodes: make([]node, len(items))}
	entries := make(map[string]int, len(items)) // a name's exit follows its entry
	for i, item := range items {
		g.nodes[i].name = item.Name
		for _, name := range append([]string{item.Name}, item.Sets...) {
			entry, ok := entries[name]
			if !ok {
				entry = len(g.nodes)
				entries[name] = entry
				g.nodes = append(g.nodes, node{name: name}, node{name: name})
			}
			g.link(entry, i)
			g.link(i, entry+1)
		}
	}
	for i, item := range items {
		for k, name := range slices.Concat(item.Before, item.After) {
			switch entry, ok := entries[name]; {
			case !ok:
				return nil, fmt.Errorf("%q is ordered against %q, which is no system or set", item.Name, name)
			case k < len(item.Before):
				g.link(i, entry)
			default:
				g.link(entry+1, i)
			}
		}
	}
	return g, nil
}

func (g *graph) link(from, to int) {
	g.nodes[from].next = append(g.nodes[from].next, to)
	g.nodes[to].prev = append(g.nodes[to].prev, from)
	g.nodes[to].waiting++
}

// sort places every item that no cycle holds back.
func (g *graph) sort() []int {
	// Entries and exits are ready as negative numbers, so that they come out first and hold no item back.
	var ready minHeap
	add := func(id int) {
		if id >= g.items {
			id = ^id
		}
		heap.Push(&ready, id)
	}
	for id, n := range g.nodes {
		if n.waiting == 0 {
			add(id)
		}
	}
	sorted := make([]int, 0, g.items)
	for ready.Len() > 0 {
		id := heap.Pop(&ready).(int)
		if id < 0 {
			id = ^id
		} else {
			sorted = append(sorted, id)
		}
		for _, next := range g.nodes[id].next {
			if g.nodes[next].waiting--; g.nodes[next].waiting == 0 {
				add(next)
			}
		}
	}
	return sorted
}

// cycle returns the names on one cycle, from its earliest item. Every node that sort left waits for another
// such node, so a walk backwards through them must come round.
func (g *graph) cycle() []string {
	stuck := func(id int) bool { return g.nodes[id].waiting > 0 }
	id := slices.IndexFunc(g.nodes, func(n node) bool { return n.waiting > 0 })
	var walk []int
	seenAt := map[int]int{}
	for {
		if at, ok := seenAt[id]; ok {
			walk = walk[at:]
			break
		}
		seenAt[id] = len(walk)
		walk = append(walk, id)
		prev := g.nodes[id].prev
		id = prev[slices.IndexFunc(prev, stuck)]
	}
	slices.Reverse(walk)
	first := slices.Index(walk, slices.Min(walk))
	var path []string
	for _, id := range slices.Concat(walk[first:], walk[:first]) {
		path = append(path, g.nodes[id].name)
	}
	// An item lies next to the entry or exit of its own name, which says nothing more.
	path = slices.Compact(append(path, path[0]))
	if len(path) == 1 {
		path = append(path, path[0])
	}
	return path
}

type minHeap struct{ sort.IntSlice }

func (h *minHeap) Push(id any) { h.IntSlice = append(h.IntSlice, id.(int)) }

func (h *minHeap) Pop() any {
	last := h.Len() - 1
	id := h.IntSlice[last]
	h.IntSlice = h.IntSlice[:last]
	return id
}
