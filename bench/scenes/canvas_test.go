package scenes

import (
	"image/color"
	"math"
	"testing"
)

func TestCanvas(t *testing.T) {
	c := NewCanvas(160, 80)
	c.Add(39.5, 59.5, Light{1, 0, 0}, 1000) // the middle of pixel (119, 20)
	for _, off := range []float32{-81, 80, float32(math.NaN()), float32(math.Inf(1))} {
		c.Add(off, 0, Light{1, 1, 1}, 1000)
		c.Add(0, off, Light{1, 1, 1}, 1000)
	}
	img := c.Image()
	at := func(x, y int) color.RGBA { return img.At(x, y).(color.RGBA) }
	sky := at(80, 80)
	if p := at(119, 20); p.R != 255 || p.G != sky.G {
		t.Errorf("the point is %v, want pure red on %v", p, sky)
	}
	if p := at(117, 20); p.R <= sky.R || p != at(121, 20) || p != at(119, 22) {
		t.Errorf("the glow is %v, %v and %v, want it even", p, at(121, 20), at(119, 22))
	}
	for _, p := range []color.RGBA{at(20, 119), at(0, 80), at(159, 80), at(80, 0), at(80, 159)} {
		if p != sky {
			t.Errorf("%v away from the point, want %v", p, sky)
		}
	}
}

func TestMix(t *testing.T) {
	a, b := Light{0, 2, 4}, Light{4, 2, 0}
	if got, want := [3]Light{a.Mix(b, -1), a.Mix(b, 0.25), a.Mix(b, 2)}, [3]Light{a, {1, 2, 3}, b}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSpot(t *testing.T) {
	c := NewCanvas(40, 20)
	c.Spot(0.5, -0.5, 4, Light{1}, 2) // the middle of pixel (20, 20)
	for at, want := range map[[2]int]float32{{20, 20}: 2, {22, 20}: 1.125, {20, 18}: 1.125, {24, 20}: 0, {23, 23}: 0} {
		if got := c.pixels[at[1]*40+at[0]][0]; got != want {
			t.Errorf("pixel %v has %v, want %v", at, got, want)
		}
	}
}
