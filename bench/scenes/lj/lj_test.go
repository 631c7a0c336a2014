package lj

import (
	"bytes"
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
)

var (
	wide  = fluid[float64]{atom64, advance64, kick64, forces64, potential64}
	small = scenes.Setup{N: 500, Seed: 1}
)

func measure(t *testing.T, w *core.World, setup scenes.Setup) state {
	st, err := wide.measure(w, setup)
	scenetest.Must(t, err)
	return st
}

func TestOneHash(t *testing.T) {
	scenetest.OneHash(t, Scene, small, 8, 0xf86985a84dffe465)
	scenetest.OneHash(t, Scene32, small, 8, 0x800b5b99fcb98864)
}

// The first figure is the sum over the four shells of the crystal that lie within the cutoff.
func TestTheCrystalMelts(t *testing.T) {
	var crystal float64
	for shell, atoms := range []float64{12, 6, 24, 12} {
		r6 := math.Pow(float64(shell+1)*cellSide*cellSide/2, -3)
		crystal += atoms * 2 * r6 * (r6 - 1)
	}
	setup := scenes.Setup{N: 2048, Seed: 1}
	w := scenetest.Start(t, Scene, setup, core.Options{})
	st := measure(t, w, setup)
	if heat := 1.5 * temperature * 2047 / 2048; math.Abs(st.potential-crystal) > 1e-12 || math.Abs(st.kinetic-heat) > 1e-12 {
		t.Errorf("it starts with %+v, want the potential %v and the kinetic energy %v", st, crystal, heat)
	}
	if testing.Short() {
		return
	}
	scenetest.Must(t, w.Step(100))
	if st = measure(t, w, setup); math.Abs(st.potential+5.76) > 0.03 || math.Abs(st.potential+st.kinetic+4.622) > 0.003 {
		t.Errorf("after 100 steps it has %+v, want a potential near -5.76 and a total near -4.622", st)
	}
}

// The run that resumes has other rows, and builds its lists at other steps.
func TestASavedRunResumesToTheSameDigest(t *testing.T) {
	const steps = 14
	whole := scenetest.Start(t, Scene, small, core.Options{})
	var saved [steps]bytes.Buffer
	for step := range saved {
		scenetest.Must(t, whole.Save(&saved[step]))
		scenetest.Must(t, whole.Step(1))
	}
	want, hash := measure(t, whole, small), scenetest.HashAfter(t, whole, 0)
	for step := 3; step < steps; step += 5 {
		w := scenetest.Start(t, Scene, small, core.Options{})
		scenetest.Must(t, w.Load(bytes.NewReader(saved[step].Bytes())))
		if got := scenetest.HashAfter(t, w, steps-step); got != hash {
			t.Errorf("from step %d, the hash is %#x, want %#x", step, got, hash)
		}
		scenetest.Must(t, w.Load(&saved[step]))
		scenetest.Must(t, core.SortBy(w.Query(), core.FieldOf[float64](atom64, "Vel.X")))
		scenetest.Must(t, w.Step(steps-step))
		if got := measure(t, w, small); got.digest != want.digest || got.potential != want.potential {
			t.Errorf("from step %d with sorted rows, it ends with %+v, want %+v", step, got, want)
		}
	}
	scenetest.Must(t, whole.Step(1))
	if measure(t, whole, small).digest == want.digest {
		t.Error("a step leaves the digest as it was")
	}
}

// The sizes give the baseline a grid of one cell, and of three each way.
func TestBaselineIsTheSameSimulation(t *testing.T) {
	for _, n := range []int{1, 864} {
		const steps = 12
		setup := scenes.Setup{N: n, Seed: 2}
		w := scenetest.Start(t, Scene, setup, core.Options{})
		want := wide.copyAtoms(w, setup)
		for range steps {
			want.step()
		}
		scenetest.Must(t, w.Step(steps))
		for i, got := range wide.copyAtoms(w, setup).atoms {
			if minus(got.Vel, want.atoms[i].Vel).Len2() > 1e-20 {
				t.Fatalf("atom %d of %d is %+v, and %+v in the baseline", i, len(want.atoms), got, want.atoms[i])
			}
		}
	}
}

func TestPictureShowsTheAtoms(t *testing.T) {
	setup := scenes.Setup{N: 1, Seed: 1}
	light := scenetest.Light(t, Scene, setup, scenetest.Start(t, Scene, setup, core.Options{}))
	if on, off := light(0.5, 0.5), light(0.5+1.0/6, 0.5); on < 2*off {
		t.Errorf("light on an atom is %v, and between them %v", on, off)
	}
}
