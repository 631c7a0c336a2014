package lj

import (
	"fmt"
	"image"
	"math"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/cluster"
	"github.com/stoa-ecs/stoa/core/space"
)

// energy is one atom's half of a pair's.
//
//stoa:pair potential64 F=float64
//stoa:pair potential32 F=float32
func energy[F space.Float](d space.Vec3[F]) float64 {
	r2 := 1 / d.Len2()
	r6 := r2 * r2 * r2
	return float64(2 * r6 * (r6 - 1))
}

// A state has the energies for each atom, and the digest of all.
type state struct {
	potential, kinetic float64
	digest             uint64
}

func (f fluid[F]) measure(w *core.World, setup scenes.Setup) (state, error) {
	box, err := scenes.Whole(w, setup, ids, f.box(setup))
	if err != nil {
		return state{}, err
	}
	potential, err := f.potential(box)
	var squares cluster.Exact
	for s := range w.Query(core.Read(f.atom)).Spans() {
		for row := range s.Len() {
			squares.Add(float64(f.atom.At(s, row).Vel.Len2()))
		}
	}
	n := float64(latticeFor(setup).atoms())
	return state{potential / n, setup.Ranks().Total(&squares) / (2 * n), scenes.Digest(w, setup, ids, f.atom)}, err
}

func (f fluid[F]) report(w *core.World, setup scenes.Setup) (string, error) {
	st, err := f.measure(w, setup)
	return fmt.Sprintf("potential %#.12g\nenergy %.6f\ndigest %016x\n", st.potential, st.potential+st.kinetic, st.digest), err
}

// draw shows the atoms in a thin slice of the box, from blue at rest to red at speed.
func (f fluid[F]) draw(w *core.World, setup scenes.Setup) image.Image {
	const size, thickness = 1200, 0.6 // pixels, and atoms
	side := latticeFor(setup).side()
	canvas := scenes.NewCanvas(size, float32(side/2))
	wrap := func(x F) float32 { return float32(math.Remainder(float64(x), side)) }
	for s := range w.Query(core.Read(f.atom)).Spans() {
		for row := range s.Len() {
			a := f.atom.At(s, row)
			if depth := wrap(a.Pos.Z) / thickness; depth*depth < 1 {
				heat := min(float32(a.Vel.Len2())/5, 1)
				canvas.Spot(wrap(a.Pos.X), wrap(a.Pos.Y), float32(max(0.4*size/side, 1)), scenes.Light{heat, 0.3, 1 - heat}, 1.5*(1-depth*depth))
			}
		}
	}
	return canvas.Image()
}
