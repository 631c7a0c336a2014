package particles

import (
	"encoding/binary"
	"hash/fnv"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

// Position is where a particle is. The centre of gravity is at the origin.
type Position struct{ X, Y float32 }

// Velocity is how far a particle moves in a second.
type Velocity struct{ X, Y float32 }

// The components of a particle, and their columns.
var (
	Pos, Vel   = core.Define[Position](), core.Define[Velocity]()
	PosX, PosY = core.FieldOf[float32](Pos, "X"), core.FieldOf[float32](Pos, "Y")
	VelX, VelY = core.FieldOf[float32](Vel, "X"), core.FieldOf[float32](Vel, "Y")
)

// Scene starts as a straight cross of stars in a thin haze. The inner orbits are
// faster, so the cross winds itself into a spiral.
var Scene = scenes.Scene{
	Name:     "particles",
	Size:     1_000_000,
	Steps:    1500,
	Populate: populate,
	Prepare:  prepare,
	Baseline: baseline,
	Hash:     hash,
	Draw:     draw,
}

func populate(w *core.World, n int, seed uint32) error {
	s, err := w.SpawnBatch(n, Pos.Default(), Vel.Default())
	if err != nil || n == 0 {
		return err
	}
	x, y, vx, vy := PosX.Mut(s), PosY.Mut(s), VelX.Mut(s), VelY.Mut(s)
	for i := range x {
		p := star(seed, uint32(i))
		x[i], y[i], vx[i], vy[i] = p.X, p.Y, p.VX, p.VY
	}
	return nil
}

func prepare(w *core.World) (step func() error) {
	q := w.Query(core.Write(Pos, Vel))
	return func() error { return q.Parallel(stepSpan) }
}

func stepSpan(s core.Span) { StepByHand(PosX.Mut(s), PosY.Mut(s), VelX.Mut(s), VelY.Mut(s)) }

func hash(w *core.World) uint64 {
	h := fnv.New64a()
	for s := range w.Query(core.Read(Pos, Vel)).Spans() {
		for _, f := range []core.Field[float32]{PosX, PosY, VelX, VelY} {
			_ = binary.Write(h, binary.LittleEndian, f.Read(s)) // a hash never fails to write
		}
	}
	return h.Sum64()
}
