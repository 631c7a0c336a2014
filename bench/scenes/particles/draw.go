package particles

import (
	"image"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

// draw colours each particle by its speed: blue, then rose, then gold. The slow
// ones at the very centre are gold too.
func draw(w *core.World) image.Image {
	const size = 1200
	slow, middling, fast := scenes.Light{0.12, 0.42, 1.3}, scenes.Light{0.75, 0.3, 0.8}, scenes.Light{1.1, 0.55, 0.16}
	canvas := scenes.NewCanvas(size, wall)
	q := w.Query(core.Read(Pos, Vel))
	brightness := 0.45 * size * size / float32(q.Count())
	for s := range q.Spans() {
		x, y, vx, vy := PosX.Read(s), PosY.Read(s), VelX.Read(s), VelY.Read(s)
		for i := range x {
			heat := max(kmath.Sqrt(vx[i]*vx[i]+vy[i]*vy[i]), 20-kmath.Sqrt(x[i]*x[i]+y[i]*y[i]))
			canvas.Add(x[i], y[i], slow.Mix(middling, (heat-7)/2.5).Mix(fast, (heat-9.5)/2.5), brightness)
		}
	}
	return canvas.Image()
}
