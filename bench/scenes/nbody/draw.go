package nbody

import (
	"image"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

// draw looks down the z axis at one gold galaxy and one blue. Nearer stars are larger.
func draw(w *core.World, _ scenes.Setup) image.Image {
	canvas := scenes.NewCanvas(1200, 6)
	brightness := min(8192/float32(w.Len()), 2)
	for s := range w.Query(core.Read(pos)).Spans() {
		light := scenes.Light{1.3, 0.62, 0.2}
		if s.Has(isVisitor) {
			light = scenes.Light{0.25, 0.6, 1.5}
		}
		for row := range s.Len() {
			p := pos.At(s, row)
			if s.Has(isNucleus) {
				canvas.Spot(p.X, p.Y, 9, light, 30)
			}
			canvas.Spot(p.X, p.Y, min(max(1.8+p.Z/4, 1.2), 3), light, 1.5*brightness)
			canvas.Spot(p.X, p.Y, 18, light, 0.012*brightness)
		}
	}
	return canvas.Image()
}
