package main

import (
	gomath "math"
	test "testing"

	"example.com/m/gas"
	"example.com/m/vec"
	ecs "github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
	"github.com/stoa-ecs/stoa/kernels/kmath/math64"
)

func newWorld(t *test.T) *ecs.World {
	w, err := ecs.NewWorld(ecs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	return w
}

func TestWhatAnotherPackageHides(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		x, want, k := ramp[float32](37, 1), ramp[float32](37, 1), ramp[int32](37, 3)
		same(t, []gas.Cell{Stirred(x, k, gas.New(1, 2))}, []gas.Cell{stirred(want, k, gas.New(1, 2))})
		same(t, x, want)

		w, cells := newWorld(t), map[ecs.Entity]gas.Cell{}
		var energy, wantEnergy float32
		for i := range 21 {
			c := gas.New(float32(i), 2)
			e, err := w.Spawn(gas.Cells.Of(c))
			if err != nil {
				t.Fatal(err)
			}
			wantEnergy += stirCells(&c, 5)
			cells[e] = c
		}
		for s := range w.Query(StirCellsAccess).Spans() {
			energy += StirCells(s, 5)
		}
		same(t, []float32{energy}, []float32{wantEnergy})
		for e, c := range cells {
			if got, err := gas.Cells.Get(w, e); got != c || err != nil {
				t.Errorf("%v is %v, want %v; error %v", e, got, c, err)
			}
		}
	})
}

func TestConversionsSaturate(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		x := []float64{1e30, -1e30, gomath.NaN(), 200.5, -1.5}
		want := []converted{
			{127, 32767, gomath.MaxInt64, 255, 65535, gomath.MaxUint64, gomath.MaxUint, ^uintptr(0)},
			{i8: -128, i16: -32768, i64: gomath.MinInt64},
			{},
			{127, 200, 200, 200, 200, 200, 200, 200},
			{i8: -1, i16: -1, i64: -1},
		}
		x, want = append(x, x...), append(want, want...)
		got, narrow := make([]converted, len(x)), make([]float32, len(x))
		Convert64(got, x)
		same(t, got, want)
		for i, v := range x {
			narrow[i] = float32(v)
		}
		clear(got)
		Convert32(got, narrow)
		same(t, got, want)
	})
}

func TestNothingFuses(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		const a, b = 1 + 0x1p-30, -1 - 0x1p-29 // a*a + b is 0x1p-60 if it is rounded once
		x := []float64{b, b, b, b, b, b, b, b, b}
		scaled, viaCall := Unfused(x, a, b)
		same(t, append(x, scaled, viaCall), make([]float64, 11))
	})
}

func TestPackageMath(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		x, want := ramp[float64](99, 0.37), ramp[float64](99, 0.37)
		for i, v := range want {
			want[i] = math64.Sin(v)
		}
		bits, sign, gamma := Special(x, gomath.Float64frombits(0xFFF8000000000123))
		same(t, append(x, sign, gamma), append(want, 1, 24))
		same(t, []uint64{bits}, []uint64{0x7FF8000000000000})
	})
}

func TestGenericsAndHiddenNames(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		x, want, v := ramp[float32](19, 1), ramp[float32](19, 1), vec.Vec[float32]{X: 7}
		tangled(want, v)
		negative, kind := Tangled(x, v)
		same(t, append(x, negative), append(want, float32(gomath.Inf(-1))))
		same(t, []string{kind}, []string{"vector7"})
	})
}
