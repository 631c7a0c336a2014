package store

import (
	"errors"
	"testing"
	"unsafe"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/clock"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// The limits go from too small for a batch to ample, so some have room for its rows and not for its lists.
func TestBatchOfLinksKeepsToTheLimit(t *testing.T) {
	const rows, mebibyte = 300_000, 1 << 20
	for _, c := range []struct {
		name           string
		targets        int
		lowest, enough int64
	}{
		{"one list", 1, 10 * mebibyte, 14 * mebibyte},
		{"lists that the pool rounds up", rows / 1025, 13 * mebibyte, 17 * mebibyte},
		{"a target for each row", rows, 21 * mebibyte, 23 * mebibyte},
	} {
		t.Run(c.name, func(t *testing.T) {
			for limit := c.lowest; limit <= c.enough; limit += mebibyte {
				s := new(Store)
				s.Init(columns.NewHeap(), limit, clock.Policy{}, 1)
				roots, report := s.SpawnRows("test", c.targets, &Batch{})
				ok(t, report.Err())
				targets := make([]uint64, rows)
				for i := range targets {
					targets[i] = roots.Entities[i%c.targets]
				}
				batch := &Batch{Values: []schema.Value{{ID: parents.ID, Data: unsafe.Pointer(&targets[0])}}}
				if c.targets > 1 {
					batch.Strides = []uintptr{unsafe.Sizeof(targets[0])}
				}
				_, report = s.SpawnRows("test", rows, batch)
				switch limit {
				case c.lowest:
					is(t, "under the lowest limit", report.Err(), fault.ErrMemoryLimit)
				case c.enough:
					ok(t, report.Err())
				}
				s.Account.Resurvey()
				if taken := s.Account.Taken(); taken > limit {
					t.Errorf("got %d bytes taken, want at most %d", taken, limit)
				}
				ok(t, errors.Join(s.Check(), s.Close()))
			}
		})
	}
}
