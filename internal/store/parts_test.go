package store

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/clock"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// TestPartsLinkAmongThemselves gives random targets to the rows of two tables, some in slots that are reused.
func TestPartsLinkAmongThemselves(t *testing.T) {
	s := new(Store)
	s.Init(columns.NewHeap(), 1<<30, clock.Policy{}, 1)
	defer s.Close()
	live, err := s.Spawn(nil)
	ok(t, err)
	rng, outcomes := rand.New(rand.NewPCG(1, 2)), map[error]int{}
	for range 300 {
		n := 2 + rng.IntN(20)
		upcoming, refusal := s.Upcoming("test", n)
		ok(t, refusal.Err())
		handles, targets := slices.Clone(upcoming), make([]uint64, n)
		choices := append(slices.Repeat([]uint64{0, live}, n), handles...)
		for i := range targets {
			targets[i] = choices[rng.IntN(len(choices))]
		}
		var want error
		for row := range targets {
			for steps := 0; row >= 0; row, steps = slices.Index(handles, targets[row]), steps+1 {
				if steps > n {
					want = fault.ErrCycle
					break
				}
			}
		}
		if rng.IntN(10) == 0 {
			targets[n-1], want = live+1<<32, fault.ErrStale
		}
		cut, before := rng.IntN(n), s.Graph.Entities.Issued()
		link := func(row int) schema.Value { return schema.Value{ID: parents.ID, Data: unsafe.Pointer(&targets[row])} }
		err := s.SpawnParts("test", 0, []Part{
			{Batch{Values: []schema.Value{link(0)}, Strides: []uintptr{8}}, cut},
			{Batch{Values: []schema.Value{link(cut), {ID: points.ID, Data: points.Default}}, Strides: []uintptr{8, 0}}, n - cut},
		}).Err()
		ok(t, s.Check())
		if outcomes[want]++; want != nil {
			is(t, "the spawn", err, want)
			equal(t, "entities after a refusal", s.Graph.Entities.Issued(), before)
			continue
		}
		ok(t, err)
		for i, e := range handles {
			equal(t, "the target", s.Links.Find(parents).Parent(e), targets[i])
		}
		ok(t, s.DespawnBatch(handles[:cut]))
	}
	equal(t, "kinds of outcome", len(outcomes), 3)
}
