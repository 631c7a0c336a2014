package boids

import (
	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

// bird is one bird of the plain Go baseline.
type bird struct {
	p    position
	v    velocity
	cell cell
	seen company
}

// flock is the scene in plain Go. A step sorts all into sorted, and steers back.
type flock struct {
	sky         sky
	all, sorted []bird
	start       []int32
}

func baseline(w *core.World, setup scenes.Setup) func() int { return copyFlock(w, setup).step }

func copyFlock(w *core.World, setup scenes.Setup) *flock {
	f := &flock{sky: skyFor(setup.N), sorted: make([]bird, w.Len())}
	f.start = make([]int32, f.sky.cells()+2)
	for s := range w.Query(core.Read(pos, vel, home, seen)).Spans() {
		for row := range s.Len() {
			f.all = append(f.all, bird{pos.At(s, row), vel.At(s, row), home.At(s, row), seen.At(s, row)})
		}
	}
	return f
}

// sort is a counting sort. Placing the birds moves each count down a slot, which
// leaves cell c's first row in start[c].
func (f *flock) sort() {
	clear(f.start)
	for i := range f.all {
		f.start[f.all[i].cell+2]++
	}
	for c := 1; c < len(f.start); c++ {
		f.start[c] += f.start[c-1]
	}
	for _, b := range f.all {
		f.sorted[f.start[b.cell+1]] = b
		f.start[b.cell+1]++
	}
}

func (f *flock) step() int {
	f.sort()
	s := f.sky
	for i, b := range f.sorted {
		var sum view
		column, row := s.line(b.p.X), s.line(b.p.Y)
		for offset := int32(-1); offset <= 1; offset++ {
			r, py := s.beside(row, offset, b.p.Y)
			start := f.start[r*s.side:]
			sum.add(lookPlain(b.p.X, py, f.sorted[start[max(column-1, 0)]:start[min(column+2, s.side)]]))
			if column == 0 || column == s.side-1 {
				c, px := s.across(column, b.p.X)
				sum.add(lookPlain(px, py, f.sorted[start[c]:start[c+1]]))
			}
		}
		b.v, b.seen = sum.turn(b.v), company(sum.birds)
		fly(&b.p, b.v, &b.cell, s)
		f.all[i] = b
	}
	return len(f.all)
}

// lookPlain keeps its sums in registers.
func lookPlain(px, py float32, others []bird) view {
	var sumX, sumY, nearX, nearY, vx, vy float32
	var birds int32
	for _, b := range others {
		dx, dy := b.p.X-px, b.p.Y-py
		if d2 := dx*dx + dy*dy; d2 < sight*sight {
			sumX, sumY, vx, vy = sumX+dx, sumY+dy, vx+b.v.X, vy+b.v.Y
			birds++
			if d2 < elbowRoom*elbowRoom {
				nearX, nearY = nearX+dx, nearY+dy
			}
		}
	}
	return view{sumX, sumY, nearX, nearY, vx, vy, birds}
}
