//go:build !purego

package cpu

import "golang.org/x/sys/cpu"

// detect returns the best level. A feature is reported only if the operating system
// saves its registers, and GODEBUG has not turned it off.
func detect() Level {
	if cpu.X86.HasAVX && cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		return AVX2
	}
	return Portable
}
