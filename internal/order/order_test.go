package order

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func names(s ...string) []string { return s }

func TestErrors(t *testing.T) {
	for want, items := range map[string][]Item{
		`"a" is ordered against "x", which is no system or set`: {{Name: "a", After: names("x")}},
		`the order has a cycle: "a" before "a"`:                 {{Name: "a", Before: names("a")}},
		`the order has a cycle: "a" before "s" before "a"`:      {{Name: "a", After: names("s"), Sets: names("s")}},
		`the order has a cycle: "a" before "b" before "s" before "c" before "a"`: {
			{Name: "behind", After: names("b")},
			{Name: "a", After: names("c")},
			{Name: "b", After: names("a"), Before: names("s")},
			{Name: "c", Sets: names("s")},
		},
	} {
		if _, err := Sort(items); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func answersTo(item Item, names []string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return n == item.Name || slices.Contains(item.Sets, n) })
}

func precedes(a, b Item) bool { return answersTo(b, a.Before) || answersTo(a, b.After) }

// modelSort looks for the earliest free item again and again. It stops short at a cycle.
func modelSort(items []Item) []int {
	var sorted []int
next:
	for {
		for i := range items {
			free := !slices.Contains(sorted, i)
			for j := range items {
				free = free && (slices.Contains(sorted, j) || !precedes(items[j], items[i]))
			}
			if free {
				sorted = append(sorted, i)
				continue next
			}
		}
		return sorted
	}
}

func randomItems(rng *rand.Rand) []Item {
	items := make([]Item, rng.IntN(9))
	var known []string
	for i := range items {
		items[i].Name = fmt.Sprint("item", i)
		for range rng.IntN(3) {
			items[i].Sets = append(items[i].Sets, fmt.Sprint("set", rng.IntN(6)))
		}
		known = append(append(known, items[i].Name), items[i].Sets...)
	}
	for range rng.IntN(len(items) + 1) {
		item, name := &items[rng.IntN(len(items))], known[rng.IntN(len(known))]
		if rng.IntN(2) == 0 {
			item.Before = append(item.Before, name)
		} else {
			item.After = append(item.After, name)
		}
	}
	return items
}

func TestAgreesWithModel(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 3000 {
		items := randomItems(rng)
		got, err := Sort(items)
		if want := modelSort(items); len(want) == len(items) {
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("%+v: got %v, %v; want %v", items, got, err, want)
			}
			continue
		}
		cycle, ok := errors.AsType[*CycleError](err)
		if !ok {
			t.Fatalf("%+v: got %v, %v; want a cycle", items, got, err)
		}
		var path []Item
		for _, name := range cycle.Path {
			if i := slices.IndexFunc(items, func(item Item) bool { return item.Name == name }); i >= 0 {
				path = append(path, items[i])
			}
		}
		closed := len(path) > 1 && path[0].Name == path[len(path)-1].Name
		for i := 1; i < len(path); i++ {
			closed = closed && precedes(path[i-1], path[i])
		}
		if !closed {
			t.Fatalf("%+v: %v is no cycle", items, cycle.Path)
		}
	}
}

// Edges between all pairs of these sets would take tens of gigabytes.
func TestLargeSets(t *testing.T) {
	const half = 30_000
	items := make([]Item, 2*half)
	for i := range half {
		items[i] = Item{Name: fmt.Sprint("late", i), After: names("early")}
		items[half+i] = Item{Name: fmt.Sprint("early", i), Sets: names("early")}
	}
	sorted, err := Sort(items)
	if err != nil {
		t.Fatal(err)
	}
	for place, i := range sorted {
		if i != (place+half)%len(items) {
			t.Fatalf("item %d is in place %d", i, place)
		}
	}
}
