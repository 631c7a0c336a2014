//go:build !race && !wasm

package kernels_test

import (
	"math"
	"runtime"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stoa-ecs/stoa/kernels"
)

// TestLongKernelLetsTheWorldStop watches a kernel's first and last rows, a race
// that it means to have. If the world stops after the first is written and before
// the last, the kernel was preempted. One unbroken call of assembly never is.
func TestLongKernelLetsTheWorldStop(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	rows := 50_000_000
	if testing.Short() {
		rows = 4_000_000
	}
	dst, src := make([]float32, rows), make([]float32, rows)
	src[0], src[rows-1] = 1, 1
	passes := func(row int) int {
		return int(math.Float32frombits(atomic.LoadUint32((*uint32)(unsafe.Pointer(&dst[row])))))
	}
	var stats runtime.MemStats
	for pass := 1; pass <= 100; pass++ {
		done := make(chan struct{})
		go func() {
			defer close(done)
			kernels.AddScaled(dst, src, 1)
		}()
		for passes(0) < pass {
			runtime.Gosched()
		}
		runtime.ReadMemStats(&stats) // stops the world
		midway := passes(rows-1) < pass
		<-done
		if midway {
			return
		}
	}
	t.Error("the world never stopped in the middle of the kernel")
}
