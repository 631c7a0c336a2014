//go:build !purego

package cpu

import "github.com/klauspost/cpuid/v2"

// detect returns the best level. cpuid reports AVX only if the operating system
// saves the wide registers.
func detect() Level {
	if cpuid.CPU.Supports(cpuid.AVX, cpuid.AVX2) {
		return AVX2
	}
	return Portable
}
