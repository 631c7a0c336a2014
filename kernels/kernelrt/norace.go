//go:build !race

package kernelrt

// RaceRead tells the race detector that the caller reads all of s. Without
// -race it compiles to nothing.
func RaceRead[E any](s []E) {}

// RaceWrite tells the race detector that the caller writes all of s. Without
// -race it compiles to nothing.
func RaceWrite[E any](s []E) {}
