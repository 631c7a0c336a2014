package space

import (
	"math"
	"math/bits"

	"github.com/stoa-ecs/stoa/core/space/pairrt"
)

// An image is a neighbour, moved by a period along some axes. It is a uint32, with the neighbour's seat
// above a shift. That has two bits for each axis, which say whether to add the period or to subtract it.
const (
	added, subtracted = 1, 2
	shiftBits         = 6
	numShifts         = 1 << shiftBits
)

// maxEntities is the most that either side of a space can have.
const maxEntities = 1 << (32 - shiftBits)

// offsets returns what each shift adds to a point.
func (s *shape[F]) offsets() (offsets [numShifts]Vec3[F]) {
	// Adding +0 would turn -0 into +0, in just those entities that happen to be met as images. Adding -0 changes nothing.
	stay := F(math.Copysign(0, -1))
	for shift := range offsets {
		by := [3]F{stay, stay, stay}
		for axis, a := range s.axes {
			switch shift >> (2 * axis) & 3 {
			case added:
				by[axis] = a.Period
			case subtracted:
				by[axis] = -a.Period
			}
		}
		offsets[shift] = Vec3[F]{by[0], by[1], by[2]}
	}
	return offsets
}

// shiftOf returns the shift that a coordinate needs to come within reach of the box's far side, if its magnitude is over inner.
func shiftOf[F Float](x, inner F) (shift uint8) {
	if x > inner {
		shift = subtracted
	}
	if x < -inner {
		shift = added
	}
	return shift
}

// findShifts sets the shifts of each point, as one. Any choice among its bits is an image.
//
//stoa:kernel findShifts32 F=float32
//stoa:kernel findShifts64 F=float64
func findShifts[F Float](shifts []uint8, points []pairrt.Point[F], inner Vec3[F]) (images int32) {
	for i, p := range points {
		all := shiftOf(p.X, inner.X) | shiftOf(p.Y, inner.Y)<<2 | shiftOf(p.Z, inner.Z)<<4
		shifts[i] = all
		images += 1 << bits.OnesCount32(uint32(all))
	}
	return images
}

// listImages makes the root candidates: every neighbour, and its images that are within a distance of the box.
func (l *lists[F]) listImages(distance float64) {
	var inner [3]F
	for axis, r := range l.rulers.all() {
		if inner[axis] = F(math.Inf(1)); r.period > 0 {
			inner[axis] = F(max(r.period/2-distance-r.step, 0))
		}
	}
	points, root := l.other.points, &l.root
	l.shifts = resize(l.shifts, len(points))
	root.count = int(l.findShifts(l.shifts, points, Vec3[F]{inner[0], inner[1], inner[2]}))
	root.reserve(root.count)
	n := root.count
	x, y, z, ids, shifts, seats := root.x[:n], root.y[:n], root.z[:n], root.ids[:n], l.shifts[:len(points)], l.other.seats[:len(points)]
	i := 0
	for _, r := range l.other.order {
		p, all, image := &points[r.row], shifts[r.row], uint32(seats[r.row])<<shiftBits
		x[i], y[i], z[i], ids[i] = p.X, p.Y, p.Z, image
		i++
		for shift := all; shift != 0; shift = (shift - 1) & all {
			by := &l.offsets[shift%numShifts]
			x[i], y[i], z[i], ids[i] = p.X+by.X, p.Y+by.Y, p.Z+by.Z, image|uint32(shift)
			i++
		}
	}
}
