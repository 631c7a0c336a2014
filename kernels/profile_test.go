package kernels_test

import (
	"bytes"
	"context"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"testing"

	"github.com/stoa-ecs/stoa/kernels"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

// The tracer walks frame pointers, and the profiler unwinds from inside the
// assembly. Either crashes if a kernel damages a register that Go reserves.
func TestKernelsUnderTraceAndProfile(t *testing.T) {
	// Each fails to start only if a flag of go test has started it already.
	var traced, profiled bytes.Buffer
	if trace.Start(&traced) == nil {
		defer trace.Stop()
	}
	if pprof.StartCPUProfile(&profiled) == nil {
		defer pprof.StopCPUProfile()
	}
	kerneltest.Levels(t, func(t *testing.T) {
		runStock[float32](t)
		runStock[float64](t)
	})
}

func runStock[F kernels.Float](t *testing.T) {
	const rows = 20_003
	rounds := 300
	if testing.Short() {
		rounds = 5
	}
	dst, ones := make([]F, rows), make([]F, rows)
	for i := range ones {
		ones[i] = 1
	}
	for range rounds {
		trace.WithRegion(context.Background(), "kernels", func() {
			kernels.AddScaled(dst, ones, 1)
			runtime.Gosched()
		})
	}
	if dst[0] != F(rounds) || dst[rows-1] != F(rounds) {
		t.Errorf("the ends are %v and %v, want %d", dst[0], dst[rows-1], rounds)
	}
}
