package table

import (
	"testing"

	"github.com/stoa-ecs/stoa/columns"
)

// A row whose fields crowd into a few sets of the first cache level evicts itself.
func TestARowSpreadsOverCacheSets(t *testing.T) {
	wide := Table{Columns: make([]Column, 24)}
	for i := range wide.Columns {
		wide.Columns[i].Size = 8
	}
	for rows := 1; rows <= 2048; rows++ {
		var sets [pageSize / columns.Align]int
		wide.layout(rows, func(_ *Column, offset int) {
			set := &sets[offset%pageSize/columns.Align]
			if *set++; *set > 2 {
				t.Fatalf("with %d rows, %d columns start in one cache set, want at most 2", rows, *set)
			}
		})
	}
}
