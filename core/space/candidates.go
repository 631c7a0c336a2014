package space

import "slices"

// Candidates are images of neighbours that may be near some part of space, in the order of their keys. The slices
// have room for a whole number of vectors, so that no kernel ends in part of one.
type candidates[F Float] struct {
	x, y, z []F
	ids     []uint32 // each an image, or within a block, an index of its points
	count   int
}

// reserve makes room for n, with unspecified values.
func (c *candidates[F]) reserve(n int) {
	room := wholeVectors(n)
	c.x, c.y, c.z, c.ids = enlarge(c.x, room), enlarge(c.y, room), enlarge(c.z, room), enlarge(c.ids, room)
}

// A sieve picks candidates, and keeps their order.
type sieve[F Float] struct{ flags []uint8 }

// sliver is how many candidates are sifted at a time, so that they and their flags stay in the nearest cache.
const sliver = 1024

// flagNearBox flags the candidates from lo on that are within reach of a box, and returns as many flags as it has set or cleared.
func (s *sieve[F]) flagNearBox(k *compiled[F], src *candidates[F], lo, hi int, b *box[F], reach F) []uint8 {
	end := wholeVectors(hi)
	s.flags = enlarge(s.flags, end-lo)
	k.nearBox(s.flags, src.x[lo:end], src.y[lo:end], src.z[lo:end], Vec3[F]{b.lo[0], b.lo[1], b.lo[2]}, Vec3[F]{b.hi[0], b.hi[1], b.hi[2]}, reach)
	clear(s.flags[hi-lo:])
	return s.flags
}

// nearBox sets dst to the candidates within reach of a box.
func (s *sieve[F]) nearBox(sh *shape[F], dst, src *candidates[F], b box[F], reach F) {
	dst.count = 0
	for lo := 0; lo < src.count; lo += sliver {
		flags, n := s.flagNearBox(sh.compiled, src, lo, min(lo+sliver, src.count), &b, reach), dst.count
		if len(dst.ids) < n+len(flags)+vector {
			old := *dst
			dst.reserve(2*n + len(flags) + vector)
			copy(dst.x, old.x[:n])
			copy(dst.y, old.y[:n])
			copy(dst.z, old.z[:n])
			copy(dst.ids, old.ids[:n])
		}
		kept := compress(dst.ids[n:], src.ids[lo:], flags)
		if dst.count += kept; kept == 0 {
			continue
		}
		compress(dst.x[n:], src.x[lo:], flags)
		compress(dst.y[n:], src.y[lo:], flags)
		if len(sh.axes) == 3 { // in a plane, z keeps the zeros that it was made with
			compress(dst.z[n:], src.z[lo:], flags)
		}
	}
}

// appendNear appends the ids of the candidates within reach of any item of a group. Unless it is to be exact,
// it takes all within reach of the group's box, which is quicker.
func (s *sieve[F]) appendNear(k *compiled[F], list []uint32, src *candidates[F], group []item[F], reach F, exact bool) []uint32 {
	room := wholeVectors(src.count)
	if exact {
		s.flags = enlarge(s.flags, room)
		k.nearAny(s.flags, src.x[:room], src.y[:room], src.z[:room], group, reach)
		clear(s.flags[src.count:])
	} else {
		b := k.bound(group)
		s.flagNearBox(k, src, 0, src.count, &b, reach)
	}
	list = slices.Grow(list, room)
	return list[:len(list)+compress(list[len(list):cap(list)], src.ids, s.flags)]
}
