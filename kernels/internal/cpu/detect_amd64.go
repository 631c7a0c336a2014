//go:build !purego

package cpu

import "golang.org/x/sys/cpu"

// detect returns the best level. A feature is reported only if the operating system
// saves its registers, and GODEBUG has not turned it off.
func detect() Level {
	x := &cpu.X86
	switch {
	case !x.HasAVX || !x.HasAVX2 || !x.HasFMA:
		return Portable
	case x.HasAVX512 && x.HasAVX512F && x.HasAVX512VL && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512CD:
		return AVX512
	}
	return AVX2
}
