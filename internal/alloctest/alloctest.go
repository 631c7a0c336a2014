// Package alloctest counts allocations for tests.
package alloctest

import "testing"

// PerRun is [testing.AllocsPerRun] without the runtime's own allocations. That counts those of the whole process, and the
// runtime makes a few at any time, as when its scavenger sets a timer or a thread starts. They do not come back, so the
// least of three counts is that of f. It stops at a count of zero, so ranks that run f together cannot use it.
func PerRun(runs int, f func()) float64 {
	least := testing.AllocsPerRun(runs, f)
	for again := 0; again < 2 && least > 0; again++ {
		least = min(least, testing.AllocsPerRun(runs, f))
	}
	return least
}
