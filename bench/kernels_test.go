package bench_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stoa-ecs/stoa/bench/loops"
	"github.com/stoa-ecs/stoa/kernels"
)

// BenchmarkKernel runs compiled kernels beside their own source, as ordinary Go.
func BenchmarkKernel(b *testing.B) {
	const many = 1 << 14
	x, y, z, v := noise(1, many), noise(2, many), noise(3, many), noise(4, many)
	ax, ay, az := make([]float32, many), make([]float32, many), make([]float32, many)
	mass := noise(5, many)
	kernels.Mul(mass, mass)

	// The timed loops are spelled out: a call through a func value would be a
	// good part of the time that eight rows take.
	compare(b, "work=branches/rows=16k", many, func(b *testing.B) {
		for b.Loop() {
			loops.SteerPlain(ax, x, v, 0.5)
		}
	}, func(b *testing.B) {
		for b.Loop() {
			loops.Steer(ax, x, v, 0.5)
		}
	})
	compare(b, "work=gravity/rows=16k", many, func(b *testing.B) {
		for b.Loop() {
			loops.GravityPlain(ax, ay, az, x, y, z, mass, 0.01)
		}
	}, func(b *testing.B) {
		for b.Loop() {
			loops.Gravity(ax, ay, az, x, y, z, mass, 0.01)
		}
	})
	compare(b, "work=wander/rows=16k", many, func(b *testing.B) {
		for step := uint32(0); b.Loop(); step++ {
			loops.WanderPlain(ax, ay, 1, step)
		}
	}, func(b *testing.B) {
		for step := uint32(0); b.Loop(); step++ {
			loops.Wander(ax, ay, 1, step)
		}
	})
	few, speeds := ax[:8], v[:8]
	compare(b, "work=integrate/rows=8", 8, func(b *testing.B) {
		for b.Loop() {
			loops.IntegratePlain(few, speeds, 0.016)
		}
	}, func(b *testing.B) {
		for b.Loop() {
			loops.Integrate(few, speeds, 0.016)
		}
	})
	compare(b, "work=addscaled/rows=8", 8, func(b *testing.B) {
		for b.Loop() {
			loops.IntegratePlain(few, speeds, 0.016)
		}
	}, func(b *testing.B) {
		for b.Loop() {
			kernels.AddScaled(few, speeds, 0.016)
		}
	})
}

func compare(b *testing.B, name string, rows int, plain, compiled func(*testing.B)) {
	for i, run := range []func(*testing.B){plain, compiled} {
		b.Run(name+"/impl="+[]string{"plain", "stoa"}[i], func(b *testing.B) {
			run(b)
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(rows), "ns/entity")
		})
	}
}

// noise returns n numbers within ±1.
func noise(seed uint64, n int) []float32 {
	r := rand.New(rand.NewPCG(seed, 0))
	s := make([]float32, n)
	for i := range s {
		s[i] = 2*r.Float32() - 1
	}
	return s
}
