package space

import (
	"math"
	"slices"
)

// maxSlabs is the most parts of one cut. An outlier makes a box look long, and so wastes no more than this.
const maxSlabs = 4

// A splitter reorders items so that those which are close in space are close in memory.
type splitter[F Float] struct {
	spare   []item[F]
	buckets []uint8
}

// split makes each run of unit items compact, by cutting across the longest side of the box again and again. Only
// speed depends on how well it does.
func (s *splitter[F]) split(k *compiled[F], items []item[F], unit int) {
	runs := (len(items) + unit - 1) / unit
	if runs <= 1 {
		return
	}
	b := k.bound(items)
	axis, slabs := b.cut(runs)
	var ends [maxSlabs]int
	for i := range slabs {
		ends[i] = min((i+1)*runs/slabs*unit, len(items))
	}
	s.partition(k, items, b, axis, ends)
	start := 0
	for _, end := range ends[:slabs] {
		s.split(k, items[start:end], unit)
		start = end
	}
}

// halfSide is half the box's length along an axis, which cannot overflow.
func (b *box[F]) halfSide(axis int) float64 { return float64(b.hi[axis])/2 - float64(b.lo[axis])/2 }

// cut returns the longest axis, and how many slabs to cut it into on the way to so many parts that are about cubes.
func (b *box[F]) cut(parts int) (axis, slabs int) {
	for other := 1; other < 3; other++ {
		if b.halfSide(other) > b.halfSide(axis) {
			axis = other
		}
	}
	longest, second, third := b.halfSide(axis), b.halfSide((axis+1)%3), b.halfSide((axis+2)%3)
	second, third = max(second, third)/longest, min(second, third)/longest
	// With n slabs, the other sides are cut into n*second and n*third parts, and into no fewer than one.
	for slabs = 2; slabs < min(parts, maxSlabs); slabs++ {
		if n := float64(slabs) + 0.5; n*max(n*second, 1)*max(n*third, 1) > float64(parts) {
			break
		}
	}
	return axis, slabs
}

// partition orders the items along an axis, well enough that few are on the wrong side of any cut. The cuts
// ascend, but for those at an end of the items or beyond, which count for nothing.
func (s *splitter[F]) partition(k *compiled[F], items []item[F], b box[F], axis int, cuts [maxSlabs]int) {
	var starts [256]int32
	next := starts[:min(len(items), len(starts))]
	origin, scale := float64(b.lo[axis])/2, (float64(len(next))-0.5)/b.halfSide(axis)
	if math.IsInf(scale, 0) {
		return
	}
	s.spare, s.buckets = enlarge(s.spare, len(items)), enlarge(s.buckets, len(items))
	spare, buckets := s.spare, s.buckets[:len(items)]
	copy(spare, items)
	for i := range items {
		buckets[i] = uint8(int((float64(items[i].at[axis])/2 - origin) * scale))
		starts[buckets[i]]++
	}
	countsToStarts(next)
	for i, bucket := range buckets {
		items[starts[bucket]] = spare[i]
		starts[bucket]++
	}
	// A full bucket that a cut goes through is ordered in turn. Next now holds the ends.
	done := 0
	for _, cut := range cuts {
		if cut <= done || cut >= len(items) {
			continue
		}
		bucket, atEnd := slices.BinarySearch(next, int32(cut))
		lo, hi := 0, int(next[bucket])
		if bucket > 0 {
			lo = int(next[bucket-1])
		}
		if crowd := items[lo:hi]; !atEnd && len(crowd) > 8+len(items)/16 {
			within := cuts
			for i := range within {
				within[i] -= lo
			}
			s.partition(k, crowd, k.bound(crowd), axis, within)
		}
		done = hi
	}
}
