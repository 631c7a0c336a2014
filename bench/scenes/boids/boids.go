// Package boids is birds that flock in a square sky whose edges wrap. Each steers
// by the birds within its sight, which it finds through a uniform grid.
//
// It shows SortBy, which makes each cell of the grid a run of rows; ParallelFor;
// and a kernel whose inner loops have other bounds for each row.
package boids

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

import (
	"fmt"
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

type (
	position struct{ X, Y float32 }
	velocity struct{ X, Y float32 } // in a step
	cell     int32                  // of the grid, counted row by row
	company  int32                  // the birds in sight, itself included
)

var (
	pos, vel     = core.Define[position](), core.Define[velocity]()
	home, seen   = core.Define[cell](), core.Define[company]()
	posX, posY   = core.FieldOf[float32](pos, "X"), core.FieldOf[float32](pos, "Y")
	velX, velY   = core.FieldOf[float32](vel, "X"), core.FieldOf[float32](vel, "Y")
	homes, seens = core.FieldOf[int32](home, ""), core.FieldOf[int32](seen, "")
)

// Scene has one bird for each two square units, so 80,000 have a sky of 400 by 400.
var Scene = scenes.Scene{
	Name: "boids", Size: 80_000, Steps: 300,
	Populate: populate, Systems: systems, Baseline: baseline, Report: report, Draw: draw,
}

func populate(w *core.World, setup scenes.Setup) error {
	s, err := w.SpawnBatch(setup.N, pos.Default(), vel.Default(), home.Default(), seen.Default())
	if err != nil {
		return err
	}
	sky := skyFor(setup.N)
	x, y, vx, vy := posX.Mut(s), posY.Mut(s), velX.Mut(s), velY.Mut(s)
	for i := range x {
		dice := scenes.Dice{Seed: setup.Seed, ID: uint32(i)}
		heading := dice.Uniform(0, 2*math.Pi)
		x[i], y[i] = dice.Uniform(0, sky.size), dice.Uniform(0, sky.size)
		vx[i], vy[i] = slowest*kmath.Cos(heading), slowest*kmath.Sin(heading)
	}
	flyAll(s, sky) // finds each bird's cell
	return nil
}

// grid is what a bird knows of the others during a step. All birds are in one
// table, sorted by cell.
type grid struct {
	birds  core.Span
	start  []int32   // cell c has the rows from start[c] up to start[c+1]
	vx, vy []float32 // copies, because steering changes the columns
}

// index fills in the grid for some rows. A cell's start is written by its first
// row, and an empty cell's by the row after it, so no two blocks write the same.
func (g *grid) index(lo, hi int) {
	copy(g.vx[lo:hi], velX.Read(g.birds)[lo:hi])
	copy(g.vy[lo:hi], velY.Read(g.birds)[lo:hi])
	cells, next := homes.Read(g.birds), 0
	if lo > 0 {
		next = int(cells[lo-1]) + 1
	}
	for i, c := range cells[lo:hi] {
		for ; next <= int(c); next++ {
			g.start[next] = int32(lo + i)
		}
	}
	for ; hi == len(cells) && next < len(g.start); next++ {
		g.start[next] = int32(hi)
	}
}

func systems(w *core.World, setup scenes.Setup) []core.System {
	sky, birds := skyFor(setup.N), w.Query(core.Read(pos, vel, home))
	g := &grid{start: make([]int32, sky.cells()+1), vx: make([]float32, setup.N), vy: make([]float32, setup.N)}
	var x, y []float32
	index := g.index
	return []core.System{
		{Name: "sort", Run: func(*core.World, *core.Commands) error { return core.SortBy(birds, homes) }},
		{Name: "index", Run: func(w *core.World, _ *core.Commands) error {
			for g.birds = range birds.Spans() {
				x, y = posX.Read(g.birds), posY.Read(g.birds)
			}
			return w.ParallelFor(g.birds.Len(), 0, index)
		}},
		scenes.Pass("steer", w.Query(steerAllAccess, core.Grain(512)), func(s core.Span) {
			steerAll(s, sky, g.start, x, y, g.vx, g.vy)
		}),
		scenes.Pass("fly", w.Query(flyAllAccess), func(s core.Span) { flyAll(s, sky) }),
	}
}

func report(w *core.World, _ scenes.Setup) (string, error) {
	var others, most int64
	for s := range w.Query(core.Read(seen)).Spans() {
		counts := seens.Read(s)
		most = max(most, int64(slices.Max(counts))-1)
		for _, n := range counts {
			others += int64(max(n-1, 0))
		}
	}
	return fmt.Sprintf("neighbours %.1f on average, %d at most\n", float64(others)/float64(w.Len()), most), nil
}
