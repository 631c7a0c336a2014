package battle

import (
	"fmt"
	"image"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

func report(w *core.World, _ scenes.Setup) (string, error) {
	standing, dazed := w.Query(core.With(units)).Count(), w.Query(core.With(stunned)).Count()
	return fmt.Sprintf("units %d\nstunned %d\n", standing, dazed), nil
}

// draw shows the first stretch of the front, with one army red and the other blue.
// Those that fire are bright, and the turrets are white.
func draw(w *core.World, _ scenes.Setup) image.Image {
	const size, reach = 1200, camp + 10
	canvas := scenes.NewCanvas(size, reach)
	for s := range w.Query(core.Read(units, poses)).Spans() {
		for row := range s.Len() {
			u, p := units.At(s, row), poses.At(s, row)
			light, brightness := [2]scenes.Light{{1, 0.12, 0.04}, {0.08, 0.35, 1}}[u.Post%2], float32(0.8)
			if u.State == firing {
				brightness = 2.5
			}
			canvas.Spot(p.X, p.Y-reach, 4+float32(u.Kind), light, brightness)
		}
	}
	for s := range w.Query(core.Read(poses), core.With(mounts)).Spans() {
		for row := range s.Len() {
			p := poses.At(s, row)
			canvas.Spot(p.X+p.Cos/4, p.Y+p.Sin/4-reach, 2, scenes.Light{1, 1, 1}, 1)
		}
	}
	return canvas.Image()
}
