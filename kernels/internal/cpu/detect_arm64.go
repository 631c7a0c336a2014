//go:build !purego

package cpu

// detect returns the best level. Go itself requires NEON on arm64.
func detect() Level { return NEON }
