//go:build !purego && (amd64 || arm64)

package particles

import "github.com/stoa-ecs/stoa/kernels/kernelrt"

// handLanes is the number of rows that the assembly takes at a time.
const handLanes = 8

// handLaws gives the constants to the assembly, which expects this order.
var handLaws = [...]float32{softening, gravity, drag, dt, wall}

// handVectors steps as many leading rows as it can in assembly, and returns
// how many.
func handVectors(x, y, vx, vy []float32) (done int) {
	if !kernelrt.Has(handLevel) {
		return 0
	}
	for whole := len(x) &^ (handLanes - 1); done < whole; {
		n := min(whole-done, kernelrt.Chunk)
		handChunk(&x[done], &y[done], &vx[done], &vy[done], n)
		done += n
	}
	return done
}

// handChunk is a call of its own so that the goroutine can be preempted.
//
//go:noinline
func handChunk(x, y, vx, vy *float32, n int) { handSIMD(x, y, vx, vy, n, &handLaws) }

// handSIMD needs n to be a positive multiple of handLanes.
//
//go:noescape
func handSIMD(x, y, vx, vy *float32, n int, laws *[5]float32)
