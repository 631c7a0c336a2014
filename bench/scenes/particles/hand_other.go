//go:build purego || !(amd64 || arm64)

package particles

func handVectors(x, y, vx, vy []float32) (done int) { return 0 }
