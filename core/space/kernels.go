package space

import (
	"github.com/stoa-ecs/stoa/core/space/pairrt"
)

// An item is an entity while space is being split.
type item[F Float] struct {
	at  [3]F
	row int32
}

// A box has the least and the greatest coordinates of some items.
type box[F Float] struct{ lo, hi [3]F }

// placeAll sets each point to the image of a position that is nearest to its anchor. It returns the square of the
// farthest that one lies from its anchor, and how many positions cannot be placed.
//
//stoa:kernel placeAll32 F=float32
//stoa:kernel placeAll64 F=float64
func placeAll[F Float](points, anchors []pairrt.Point[F], x, y, z []F, r rulers) (moved F, bad int32) {
	for i, a := range anchors {
		px, py, pz := float64(x[i]), float64(y[i]), float64(z[i])
		if !r.x.holds(px) || !r.y.holds(py) || !r.z.holds(pz) {
			bad++
		}
		p := pairrt.Point[F]{X: F(r.x.place(px, float64(a.X))), Y: F(r.y.place(py, float64(a.Y))), Z: F(r.z.place(pz, float64(a.Z))), Tag: a.Tag}
		moved = max(moved, Vec3[F]{p.X - a.X, p.Y - a.Y, p.Z - a.Z}.Len2())
		points[i] = p
	}
	return moved, bad
}

// bound returns the box of some items, of which there is at least one.
//
//stoa:kernel bound32 F=float32
//stoa:kernel bound64 F=float64
func bound[F Float](items []item[F]) box[F] {
	first := items[0].at
	loX, loY, loZ, hiX, hiY, hiZ := first[0], first[1], first[2], first[0], first[1], first[2]
	for i := range items {
		x, y, z := items[i].at[0], items[i].at[1], items[i].at[2]
		loX, loY, loZ = min(loX, x), min(loY, y), min(loZ, z)
		hiX, hiY, hiZ = max(hiX, x), max(hiY, y), max(hiZ, z)
	}
	return box[F]{[3]F{loX, loY, loZ}, [3]F{hiX, hiY, hiZ}}
}

// outside returns how far x lies outside a range, with either sign.
func outside[F Float](x, lo, hi F) F {
	nearest := x
	if nearest < lo {
		nearest = lo
	}
	if nearest > hi {
		nearest = hi
	}
	return x - nearest
}

// nearBox flags with 1 each point whose squared distance from a box is less than reach.
//
//stoa:kernel nearBox32 F=float32
//stoa:kernel nearBox64 F=float64
func nearBox[F Float](flags []uint8, x, y, z []F, lo, hi Vec3[F], reach F) {
	for i := range flags {
		var flag uint8
		if (Vec3[F]{outside(x[i], lo.X, hi.X), outside(y[i], lo.Y, hi.Y), outside(z[i], lo.Z, hi.Z)}).Len2() < reach {
			flag = 1
		}
		flags[i] = flag
	}
}

// nearAny flags with 1 each point whose squared distance from any of a group is less than reach.
//
//stoa:kernel nearAny32 F=float32
//stoa:kernel nearAny64 F=float64
func nearAny[F Float](flags []uint8, x, y, z []F, group []item[F], reach F) {
	for i := range flags {
		least := reach
		for k := range group {
			at := &group[k].at
			if d := (Vec3[F]{x[i] - at[0], y[i] - at[1], z[i] - at[2]}).Len2(); d < least {
				least = d
			}
		}
		var flag uint8
		if least < reach {
			flag = 1
		}
		flags[i] = flag
	}
}

// compiled holds the package's kernels for one float type.
type compiled[F Float] struct {
	placeAll   func(points, anchors []pairrt.Point[F], x, y, z []F, r rulers) (F, int32)
	bound      func([]item[F]) box[F]
	nearBox    func(flags []uint8, x, y, z []F, lo, hi Vec3[F], reach F)
	nearAny    func(flags []uint8, x, y, z []F, group []item[F], reach F)
	findShifts func(shifts []uint8, points []pairrt.Point[F], inner Vec3[F]) int32

	occupiedArcs func(points []pairrt.Point[F], r rulers) (x, y, z uint32)
	enclose      func(points []pairrt.Point[F]) region
	nearRegion   func(flags []uint8, points []pairrt.Point[F], r rulers, to region, distance float64)
}

func compiledFor[F Float]() *compiled[F] {
	narrow := &compiled[float32]{placeAll32, bound32, nearBox32, nearAny32, findShifts32, occupiedArcs32, enclose32, nearRegion32}
	wide := &compiled[float64]{placeAll64, bound64, nearBox64, nearAny64, findShifts64, occupiedArcs64, enclose64, nearRegion64}
	if k, ok := any(narrow).(*compiled[F]); ok {
		return k
	}
	return any(wide).(*compiled[F])
}
