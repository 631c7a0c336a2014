package boids

import (
	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

// bird is one bird or hawk of the plain Go baseline.
type bird struct {
	p      position
	v      velocity
	id     id
	cell   int32 // counted row by row
	isHawk feared
}

// grid is the scene in plain Go. A step sorts all into sorted, and steers back. A cell is at least as wide as a bird sees.
type grid struct {
	sky         float32
	side        int32 // in cells
	all, sorted []bird
	start       []int32
}

func baseline(w *core.World, setup scenes.Setup) func() int { return copyBirds(w, setup).step }

func copyBirds(w *core.World, setup scenes.Setup) *grid {
	g := &grid{sky: skyFor(setup), side: int32(skyFor(setup) / sight), sorted: make([]bird, w.Len())}
	g.start = make([]int32, int(g.side)*int(g.side)+2)
	for s := range w.Query(core.Read(pos, vel, identity, fear)).Spans() {
		for row := range s.Len() {
			g.all = append(g.all, bird{pos.At(s, row), vel.At(s, row), identity.At(s, row), g.cellOf(pos.At(s, row)), fear.At(s, row)})
		}
	}
	return g
}

// line returns the column that holds an x, or the row that holds a y.
func (g *grid) line(x float32) int32 { return min(int32(x*(float32(g.side)/g.sky)), g.side-1) }

func (g *grid) cellOf(p position) int32 { return g.line(p.Y)*g.side + g.line(p.X) }

// beside returns the line next to one, and where x is as seen from that line, which may be at the far edge.
func (g *grid) beside(line, offset int32, x float32) (int32, float32) {
	if line += offset; line < 0 {
		return g.side - 1, x + g.sky
	} else if line == g.side {
		return 0, x - g.sky
	}
	return line, x
}

// sort is a counting sort. Placing the birds moves each count down a slot, which
// leaves cell c's first row in start[c].
func (g *grid) sort() {
	clear(g.start)
	for i := range g.all {
		g.start[g.all[i].cell+2]++
	}
	for c := 1; c < len(g.start); c++ {
		g.start[c] += g.start[c-1]
	}
	for _, b := range g.all {
		g.sorted[g.start[b.cell+1]] = b
		g.start[b.cell+1]++
	}
}

// step looks through the nine cells around each bird. Three cells side by side are one run, unless an edge of the sky parts them.
func (g *grid) step() int {
	g.sort()
	for i, b := range g.sorted {
		sum := view{VX: -b.v.X, VY: -b.v.Y, Birds: -1} // it will come across itself
		column, row := b.cell%g.side, b.cell/g.side
		for offset := int32(-1); offset <= 1; offset++ {
			r, y := g.beside(row, offset, b.p.Y)
			start := g.start[r*g.side:]
			lookPlain(&sum, b.p.X, y, g.sorted[start[max(column-1, 0)]:start[min(column+2, g.side)]])
			if column == 0 || column == g.side-1 {
				c, x := g.beside(column, 2*min(column, 1)-1, b.p.X)
				lookPlain(&sum, x, y, g.sorted[start[c]:start[c+1]])
			}
		}
		if b.isHawk {
			chase(&b.p, &b.v, &sum, g.sky)
		} else {
			flock(&b.p, &b.v, &sum, g.sky)
		}
		b.cell = g.cellOf(b.p)
		g.all[i] = b
	}
	return len(g.all)
}

// lookPlain keeps its sums in registers.
func lookPlain(s *view, x, y float32, others []bird) {
	sumX, sumY, nearX, nearY, vx, vy, birds := s.X, s.Y, s.NearX, s.NearY, s.VX, s.VY, 0
	for i := range others {
		b := &others[i]
		dx, dy := b.p.X-x, b.p.Y-y
		if d2 := dx*dx + dy*dy; d2 < sight*sight {
			sumX, sumY, vx, vy = sumX+dx, sumY+dy, vx+b.v.X, vy+b.v.Y
			birds++
			if d2 < elbowRoom*elbowRoom || b.isHawk {
				nearX, nearY = nearX+dx, nearY+dy
			}
		}
	}
	*s = view{sumX, sumY, nearX, nearY, vx, vy, s.Birds + float32(birds)}
}
