package pages

import (
	"bytes"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// CanDiscard says whether Discard has an effect on this system.
const CanDiscard = true

// Discard gives the whole pages in b, on the Go heap or in a memory file, back to the system. They stay mapped, and
// read as zeros.
func Discard(b []byte) {
	if b = whole(b, os.Getpagesize()); len(b) == 0 {
		return
	}
	// MADV_REMOVE is for shared mappings only. Pages that the system will not take back merely stay in use.
	if unix.Madvise(b, unix.MADV_REMOVE) != nil {
		_ = unix.Madvise(b, unix.MADV_DONTNEED)
	}
}

// Collapse asks for huge pages under the whole ones that b covers, and keeps its contents.
//
// It uses MADV_COLLAPSE, which acts once. MADV_HUGEPAGE would stay on the addresses, with no way to take it off,
// and make the kernel fill in what the Go runtime gives back there later.
func Collapse(b []byte) {
	if b = whole(b, HugeSize); len(b) == 0 || !wantHuge() {
		return
	}
	for ; len(b) > 0; b = b[HugeSize:] {
		// The kernel collapses only a range that has a page. Without huge pages, small ones do the job more slowly.
		_ = unix.Madvise(b[:os.Getpagesize()], unix.MADV_POPULATE_WRITE)
		if unix.Madvise(b[:HugeSize], unix.MADV_COLLAPSE) == unix.ENOMEM {
			return
		}
	}
}

// wantHuge reports whether the program and the system allow huge pages. MADV_COLLAPSE asks neither.
var wantHuge = sync.OnceValue(func() bool {
	setting, err := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	return err == nil && !bytes.Contains(setting, []byte("[never]")) && !disablesHuge(os.Getenv("GODEBUG"))
})

// disablesHuge reads GODEBUG as the runtime does: the last setting counts.
func disablesHuge(godebug string) (disabled bool) {
	for setting := range strings.SplitSeq(godebug, ",") {
		if value, ok := strings.CutPrefix(setting, "disablethp="); ok {
			disabled = value != "0"
		}
	}
	return disabled
}
