package columns

import (
	"os"
	"regexp"
	"runtime"
	"testing"
)

// Advice would stay on the addresses when the collector hands them to other objects.
func TestHeapGivesNoLastingAdvice(t *testing.T) {
	advised := func() int {
		maps, err := os.ReadFile("/proc/self/smaps")
		if err != nil {
			t.Skip(err)
		}
		return len(regexp.MustCompile(`(?m)^VmFlags:.* hg`).FindAll(maps, -1))
	}
	before := advised()
	slab := mustAlloc(t, NewHeap(), 16<<20)
	if got := advised(); got != before {
		t.Errorf("%d mappings have MADV_HUGEPAGE, want %d", got, before)
	}
	runtime.KeepAlive(slab)
}
