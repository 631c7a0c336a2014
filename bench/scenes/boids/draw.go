package boids

import (
	"image"
	"math"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

// draw shows each bird as a streak, in a colour that tells its heading, and each hawk as a white spot.
func draw(w *core.World, setup scenes.Setup) image.Image {
	const size, streak = 1200, 2.5 // pixels, and units of space
	half := skyFor(setup) / 2
	canvas := scenes.NewCanvas(size, half)
	pixel := 2 * half / size
	for s := range w.Query(core.Read(pos, vel)).Spans() {
		for row := range s.Len() {
			p, v := pos.At(s, row), vel.At(s, row)
			if s.Has(hawk) {
				canvas.Spot(p.X-half, p.Y-half, 5, scenes.Light{1, 1, 1}, 4)
			}
			heading := kmath.Atan2(v.Y, v.X)
			var light scenes.Light
			for i := range light {
				wave := 0.55 + 0.45*kmath.Cos(heading+float32(i)*(2*math.Pi/3))
				light[i] = wave * wave
			}
			cos, sin := kmath.Cos(heading), kmath.Sin(heading)
			for back := float32(0); back < streak; back += pixel {
				canvas.Add(p.X-half-back*cos, p.Y-half-back*sin, light, 1.2*(1-back/streak)*min(1, 1/(9*pixel*pixel)))
			}
		}
	}
	return canvas.Image()
}
