package cells

import (
	"math/rand/v2"
	"testing"

	"github.com/stoa-ecs/stoa/internal/schema"
)

func TestAHandleIsLiveInOneTableUntilItsRelease(t *testing.T) {
	type issued struct {
		handle uint64
		table  int // -1 once it is released
	}
	var tables [3]handles
	var all []issued
	seen, random := map[uint64]bool{}, rand.New(rand.NewPCG(1, 2))
	for record := range uint32(5000) {
		table := random.IntN(len(tables))
		h := tables[table].issue(record)
		if h < schema.BuiltinSlots || seen[h] {
			t.Fatalf("got handle %d, which is built-in or was issued before", h)
		}
		seen[h], all = true, append(all, issued{h, table})
		if old := &all[random.IntN(len(all))]; old.table >= 0 {
			tables[old.table].release(old.handle)
			old.table = -1
		}
	}
	for want, h := range all {
		for table := range tables {
			if got, live := tables[table].find(h.handle); live != (table == h.table) || live && int(got) != want {
				t.Fatalf("table %d: got record %d and live %v, want record %d in table %d alone", table, got, live, want, h.table)
			}
		}
	}
}
