package particles

import (
	"image"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

// draw colours each particle by its age: rose, then blue, and then it fades. Those
// near the centre are gold.
func draw(w *core.World, _ scenes.Setup) image.Image {
	const size = 1200
	newborn, young := scenes.Light{3.6, 1.1, 2.2}, scenes.Light{0.55, 1.3, 3.2}
	old, gold := scenes.Light{0.1, 0.09, 0.2}, scenes.Light{1.1, 0.6, 0.2}
	canvas := scenes.NewCanvas(size, wall)
	brightness := 0.3 * size * size / float32(w.Len())
	for s := range w.Query(core.Read(Pos, Life)).Spans() {
		for row := range s.Len() {
			p, age := Pos.At(s, row), float32(scenes.Now(w)-Life.At(s, row).Born)
			light := newborn.Mix(young, age/50).Mix(old, 1-kmath.Exp(-age/170))
			canvas.Add(p.X, p.Y, gold.Mix(light, (kmath.Sqrt(p.X*p.X+p.Y*p.Y)-8)/24), brightness)
		}
	}
	return canvas.Image()
}
