package ecosystem

import (
	"image"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

// draw shows the grass from brown to green, the sheep white and the wolves red.
func draw(w *core.World, setup scenes.Setup) image.Image {
	const size = 1200
	side := sideFor(setup.N)
	half, pixel := float32(side)/2, float32(side)/size
	canvas := scenes.NewCanvas(size, half)
	bare, lush := scenes.Light{0.035, 0.022, 0.012}, scenes.Light{0.025, 0.2, 0.05}
	for s := range w.Query(core.Read(turf)).Spans() {
		grass := blades.Read(s)
		for i := range size * size {
			p := place((float32(i%size)+0.5)*pixel, (float32(i/size)+0.5)*pixel, side)
			canvas.Add(p.X-half, p.Y-half, bare.Mix(lush, grass[p.Patch]*grass[p.Patch]), 1)
		}
	}
	radius := min(max(0.45/pixel, 1), 12)
	for s := range w.Query(core.Read(pos)).Spans() {
		light, brightness := scenes.Light{1, 0.97, 0.85}, 2.5*min(1, 0.2/(pixel*pixel))
		if s.Has(hunt) {
			light, brightness = scenes.Light{1, 0.07, 0.02}, 3*brightness
		}
		for row := range s.Len() {
			p := pos.At(s, row)
			canvas.Spot(p.X-half, p.Y-half, radius, light, brightness)
		}
	}
	return canvas.Image()
}
