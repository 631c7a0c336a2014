//go:build !purego

package kernelrt

// detect returns the best level. Go itself requires NEON on arm64.
func detect() Level { return NEON }
