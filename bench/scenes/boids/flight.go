package boids

import "github.com/stoa-ecs/stoa/kernels/kmath"

const (
	sight     = 5
	elbowRoom = 1.3

	separation = 0.04  // how hard a bird shies from each one within elbowRoom
	cohesion   = 0.012 // how hard it makes for the middle of those in sight
	alignment  = 0.2   // how quickly it takes their mean velocity

	slowest, fastest = 0.25, 0.5
)

// sky is the space and its grid. A cell is at least as wide as a bird sees.
type sky struct {
	size, cellsInUnit float32
	side              int32 // in cells
}

// skyFor keeps the density, down to the size at which a bird would see another twice.
func skyFor(birds int) sky {
	size := max(kmath.Sqrt(2*float32(birds)), 2*sight)
	side := int32(size / sight)
	return sky{size, float32(side) / size, side}
}

func (s sky) cells() int { return int(s.side) * int(s.side) }

// line returns the column of the grid that holds an x, or the row that holds a y.
func (s sky) line(x float32) int32 { return min(int32(x*s.cellsInUnit), s.side-1) }

func (s sky) wrap(x float32) float32 {
	if x < 0 {
		return x + s.size
	} else if x >= s.size {
		return x - s.size
	}
	return x
}

// beside returns the line next to one, and where x is as seen from that line,
// which may be at the far edge.
func (s sky) beside(line, offset int32, x float32) (int32, float32) {
	if line += offset; line < 0 {
		return s.side - 1, x + s.size
	} else if line == s.side {
		return 0, x - s.size
	}
	return line, x
}

// across is beside for a column at an edge, and the one at the far edge.
func (s sky) across(column int32, x float32) (int32, float32) {
	if column == 0 {
		return s.beside(column, -1, x)
	}
	return s.beside(column, 1, x)
}

// view is the sum of what a bird sees.
type view struct {
	dx, dy, nearX, nearY float32 // offsets: of all, and of those within elbowRoom
	vx, vy               float32
	birds                int32
}

func (v *view) add(u view) {
	v.dx, v.dy, v.nearX, v.nearY = v.dx+u.dx, v.dy+u.dy, v.nearX+u.nearX, v.nearY+u.nearY
	v.vx, v.vy, v.birds = v.vx+u.vx, v.vy+u.vy, v.birds+u.birds
}

// look sums those of the rows from lo up to hi that are in sight of (px, py).
func look(px, py float32, lo, hi int32, x, y, vx, vy []float32) (v view) {
	for j := lo; j < hi; j++ {
		dx, dy, ux, uy := x[j]-px, y[j]-py, vx[j], vy[j]
		if d2 := dx*dx + dy*dy; d2 < sight*sight {
			v.dx, v.dy, v.vx, v.vy = v.dx+dx, v.dy+dy, v.vx+ux, v.vy+uy
			v.birds++
			if d2 < elbowRoom*elbowRoom {
				v.nearX, v.nearY = v.nearX+dx, v.nearY+dy
			}
		}
	}
	return v
}

// turn returns a bird's new velocity. It always sees itself, so birds is not 0.
func (v view) turn(old velocity) velocity {
	share := 1 / float32(v.birds)
	x := old.X + v.dx*share*cohesion - v.nearX*separation + (v.vx*share-old.X)*alignment
	y := old.Y + v.dy*share*cohesion - v.nearY*separation + (v.vy*share-old.Y)*alignment
	speed := max(kmath.Sqrt(x*x+y*y), 1e-9)
	scale := min(max(speed, slowest), fastest) / speed
	return velocity{x * scale, y * scale}
}

// steer looks through the nine cells around a bird. Three cells side by side are
// one run of rows, unless an edge of the sky parts them.
//
//stoa:kernel steerAll p=pos v=vel n=seen
func steer(p position, v *velocity, n *company, s sky, start []int32, x, y, vx, vy []float32) {
	var sum view
	column, row := s.line(p.X), s.line(p.Y)
	for offset := int32(-1); offset <= 1; offset++ {
		r, py := s.beside(row, offset, p.Y)
		first := r * s.side
		sum.add(look(p.X, py, start[first+max(column-1, 0)], start[first+min(column+2, s.side)], x, y, vx, vy))
		if column == 0 || column == s.side-1 {
			c, px := s.across(column, p.X)
			sum.add(look(px, py, start[first+c], start[first+c+1], x, y, vx, vy))
		}
	}
	*v, *n = sum.turn(*v), company(sum.birds)
}

//stoa:kernel flyAll p=pos v=vel c=home
func fly(p *position, v velocity, c *cell, s sky) {
	p.X, p.Y = s.wrap(p.X+v.X), s.wrap(p.Y+v.Y)
	*c = cell(s.line(p.Y)*s.side + s.line(p.X))
}
