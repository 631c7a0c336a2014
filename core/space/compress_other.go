//go:build purego || !amd64

package space

func hasCompress() bool { return false }

func compressChunk[T uint32 | float32 | float64](_, _ *T, _ []uint8) int {
	panic("space: this build has no assembly to compress with")
}
