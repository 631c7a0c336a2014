// Package proctest helps tests that start worker processes. It reads /proc, so it is for Linux only.
package proctest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Begin skips a test under an emulator, where a binary cannot start itself. Otherwise it fails the test if
// that leaves a child process, a descriptor or a mapping of a memory file behind.
func Begin(t testing.TB) {
	t.Helper()
	if Emulated() {
		t.Skip("an emulated binary cannot start itself")
	}
	if r, w, err := os.Pipe(); err == nil { // makes the runtime open its poller now
		r.Close()
		w.Close()
	}
	before := Measure()
	t.Cleanup(func() {
		if after := Measure(); !after.Within(before) {
			t.Errorf("the process went from %+v to %+v", before, after)
		}
	})
}

// Footprint counts what a test must not leave behind.
type Footprint struct{ Children, Descriptors, MemoryFiles int }

// Measure returns this process's footprint.
func Measure() Footprint {
	self := os.Getpid()
	return Footprint{len(Children(self)), len(descriptors(self)), MemoryFiles(self)}
}

// Within reports whether no count of f is above the limit's.
func (f Footprint) Within(limit Footprint) bool {
	return f.Children <= limit.Children && f.Descriptors <= limit.Descriptors && f.MemoryFiles <= limit.MemoryFiles
}

// Emulated reports whether this process runs under qemu-user, which disguises /proc/self/exe but not the
// same link of a thread.
func Emulated() bool {
	self, _ := os.Readlink("/proc/self/exe")
	thread, _ := os.Readlink("/proc/thread-self/exe")
	return self != thread
}

// Eventually waits until cond is true, and fails the test if that takes very long.
func Eventually(t testing.TB, what string, cond func() bool) {
	t.Helper()
	for start := time.Now(); !cond(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// stat returns the fields of /proc/PID/stat that follow the name, or nil if the process is gone.
func stat(pid int) []string {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return nil
	}
	return strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
}

// Children returns the children of a process in order, those that have not been waited for included.
func Children(parent int) []int {
	var children []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if fields := stat(pid); len(fields) > 1 && fields[1] == strconv.Itoa(parent) {
				children = append(children, pid)
			}
		}
	}
	slices.Sort(children)
	return children
}

// State returns a process's state: "R" running, "S" asleep, "T" stopped, "Z" dead, or "" if it is gone.
func State(pid int) string {
	if fields := stat(pid); len(fields) > 0 {
		return fields[0]
	}
	return ""
}

// Ended reports whether a process is dead or gone.
func Ended(pid int) bool { return State(pid) == "" || State(pid) == "Z" }

// CPUTicks returns the user and system time that a process has used, as text to compare.
func CPUTicks(pid int) string { return strings.Join(stat(pid)[11:13], "+") }

func descriptors(pid int) []string {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for i, path := range paths {
		paths[i], _ = os.Readlink(path)
	}
	return paths
}

// MemoryFiles counts a process's descriptors and mappings of memory files.
func MemoryFiles(pid int) int {
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	return strings.Count(string(maps)+strings.Join(descriptors(pid), "\n"), "memfd:stoa")
}
