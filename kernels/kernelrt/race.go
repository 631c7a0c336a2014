//go:build race

package kernelrt

import (
	"runtime"
	"unsafe"
)

// RaceRead tells the race detector that the caller reads all of s.
func RaceRead[E any](s []E) {
	if len(s) > 0 {
		runtime.RaceReadRange(unsafe.Pointer(&s[0]), len(s)*int(unsafe.Sizeof(s[0])))
	}
}

// RaceWrite tells the race detector that the caller writes all of s.
func RaceWrite[E any](s []E) {
	if len(s) > 0 {
		runtime.RaceWriteRange(unsafe.Pointer(&s[0]), len(s)*int(unsafe.Sizeof(s[0])))
	}
}
