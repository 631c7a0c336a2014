package cluster

import (
	"math"
	"slices"
)

// Borders cut space in two, and each half in turn, until every rank has a box. The ranks from lo up to hi share a part,
// and its cut is at index (lo+hi)/2: the first rank above it. On a periodic axis, coordinates run from 0 to the period.
type borders struct {
	periods [3]float64
	cuts    []cut
	home    [3]extent // this rank's box

	// Scratch of a change.
	parts, next []part
	partOf      []int32 // by point, or -1 once its part is one rank's
	ends        []float64
	counts      []int64
}

type cut struct {
	axis int
	at   float64 // the least coordinate above it
}

type extent struct{ lo, hi float64 }

// A part is being cut. The search for the cut narrows the range of coordinates from first to last. The field below
// is the weight of the points under that range, and goal is the weight that should lie under the cut.
type part struct {
	lo, hi      int // ranks
	first, last uint64
	below, goal int64
	found       bool
}

func (p *part) middle() int { return (p.lo + p.hi) / 2 }

// wrap returns the coordinate in the box.
func (b *borders) wrap(axis int, x float64) float64 {
	if period := b.periods[axis]; period > 0 && (x < 0 || x >= period) {
		x -= period * math.Floor(x/period)
		return min(max(x, 0), period)
	}
	return x
}

// owner returns the rank whose box has a point.
func (b *borders) owner(at *[3]float64) int {
	lo, hi := 0, len(b.cuts)
	for hi-lo > 1 {
		if middle := (lo + hi) / 2; at[b.cuts[middle].axis] < b.cuts[middle].at {
			hi = middle
		} else {
			lo = middle
		}
	}
	return lo
}

// has reports whether a coordinate, or one of its periodic images, lies in e. One that is not a number does not.
func (e extent) has(x, period float64) bool {
	if e.lo <= x && x <= e.hi {
		return true
	}
	return period > 0 && x-period*math.Floor((x-e.lo)/period) <= e.hi
}

// sortable maps floats to integers in the same order, and unsortable back.
func sortable(x float64) uint64 {
	bits := math.Float64bits(x + 0)
	return bits ^ (uint64(int64(bits)>>63) | 1<<63)
}

func unsortable(n uint64) float64 {
	return math.Float64frombits(n ^ (uint64(int64(^n)>>63) | 1<<63))
}

// draw moves the borders so that each rank's box has as much of the weight of all the ranks' points. It is collective.
func (b *borders) draw(c *Cluster, points [][3]float64, weight int64) {
	b.cuts, b.partOf = resize(b.cuts, c.Size()), resize(b.partOf, len(points))
	clear(b.partOf)
	for axis, period := range b.periods {
		if b.home[axis] = (extent{0, period}); period == 0 {
			b.home[axis] = extent{math.Inf(-1), math.Inf(1)}
		}
	}
	for b.parts = append(b.parts[:0], part{lo: 0, hi: c.Size()}); len(b.parts) > 0; b.descend(c.Rank(), points) {
		b.chooseAxes(c, points)
		for round := 0; slices.ContainsFunc(b.parts, func(p part) bool { return !p.found }); round++ {
			b.narrow(c, points, weight, round == 0)
		}
	}
}

// chooseAxes has each part cut across a long side of its points' box. Of sides that are about as long, it takes the one
// that sends the fewest points to the other half of the ranks.
func (b *borders) chooseAxes(c *Cluster, points [][3]float64) {
	b.bound(c, points)
	b.countCrossings(c, points)
	for i := range b.parts {
		const aboutAsLong = 0.8
		p, ends, crossings := &b.parts[i], b.ends[6*i:], b.counts[3*i:]
		side := func(axis int) float64 { return ends[2*axis] + ends[2*axis+1] }
		axis := 0
		for other := range 3 {
			if side(other) > side(axis) {
				axis = other
			}
		}
		least := aboutAsLong * side(axis)
		for other := range 3 {
			if side(other) > least && crossings[other] < crossings[axis] {
				axis = other
			}
		}
		b.cuts[p.middle()] = cut{axis: axis}
		p.first, p.last, p.found = sortable(-ends[2*axis]), sortable(ends[2*axis+1]), math.IsInf(ends[0], -1)
	}
}

// bound sets six ends for each part: on each axis, its points' least coordinate, negated, and their greatest.
func (b *borders) bound(c *Cluster, points [][3]float64) {
	b.ends = resize(b.ends, 6*len(b.parts))
	for i := range b.ends {
		b.ends[i] = math.Inf(-1)
	}
	for i, p := range b.partOf {
		for axis := 0; axis < 3 && p >= 0; axis++ {
			ends, x := b.ends[6*int(p)+2*axis:], points[i][axis]
			if -x > ends[0] { // rarely, whereas max would wait for the store before it
				ends[0] = -x
			}
			if x > ends[1] {
				ends[1] = x
			}
		}
	}
	c.max(b.ends)
}

// countCrossings sets three counts for each part: the points that a cut through the middle of each axis would send to the other half.
func (b *borders) countCrossings(c *Cluster, points [][3]float64) {
	b.counts = resize(b.counts, 3*len(b.parts))
	clear(b.counts)
	for i, p := range b.partOf {
		for axis := 0; axis < 3 && p >= 0; axis++ {
			ends := b.ends[6*int(p)+2*axis:]
			if above := points[i][axis] > ends[1]/2-ends[0]/2; above != (c.rank >= b.parts[p].middle()) {
				b.counts[3*int(p)+axis]++
			}
		}
	}
	c.sum(b.counts)
}

// bins is by how much one round narrows the range of a cut, and tolerance the part of a rank's entities that it may be off by.
const bins, tolerance = 256, 200

func (p *part) binWidth() uint64 { return (p.last-p.first)/bins + 1 }

// narrow weighs the points in the range of each cut, and keeps the bin that has the one which is sought.
func (b *borders) narrow(c *Cluster, points [][3]float64, weight int64, whole bool) {
	b.counts = resize(b.counts, bins*len(b.parts))
	clear(b.counts)
	for i, index := range b.partOf {
		if index < 0 || b.parts[index].found {
			continue
		}
		p := &b.parts[index]
		if x := sortable(points[i][b.cuts[p.middle()].axis]); p.first <= x && x <= p.last {
			b.counts[bins*int(index)+int((x-p.first)/p.binWidth())] += weight
		}
	}
	c.sum(b.counts)
	for i := range b.parts {
		if p := &b.parts[i]; !p.found {
			b.cuts[p.middle()].at = p.narrow(b.counts[bins*i:][:bins], whole)
		}
	}
}

// narrow returns the best cut so far. Whole says that the counts are of all the part's points.
func (p *part) narrow(counts []int64, whole bool) float64 {
	if whole {
		var total int64
		for _, n := range counts {
			total += n
		}
		p.goal = total * int64(p.middle()-p.lo) / int64(p.hi-p.lo)
	}
	bin, width := 0, p.binWidth()
	for ; p.below+counts[bin] <= p.goal; bin++ {
		p.below += counts[bin]
	}
	p.first += uint64(bin) * width
	p.last = p.first + min(width-1, p.last-p.first)
	p.found = width == 1 || (p.goal-p.below)*tolerance*int64(p.middle()-p.lo) <= p.goal
	if width == 1 && 2*(p.goal-p.below) > counts[bin] { // the points at one coordinate go to the side that is nearer the goal
		return unsortable(p.first + 1)
	}
	return unsortable(p.first)
}

// descend replaces each part with those of its halves that several ranks share.
func (b *borders) descend(rank int, points [][3]float64) {
	halves := resize(b.counts, 2*len(b.parts))
	b.next = b.next[:0]
	for i, p := range b.parts {
		cut := b.cuts[p.middle()]
		if home := &b.home[cut.axis]; p.lo <= rank && rank < p.middle() {
			home.hi = min(home.hi, cut.at)
		} else if p.middle() <= rank && rank < p.hi {
			home.lo = max(home.lo, cut.at)
		}
		for side, half := range [2]part{{lo: p.lo, hi: p.middle()}, {lo: p.middle(), hi: p.hi}} {
			if halves[2*i+side] = -1; half.hi-half.lo > 1 {
				halves[2*i+side], b.next = int64(len(b.next)), append(b.next, half)
			}
		}
	}
	for i, index := range b.partOf {
		if index < 0 {
			continue
		}
		half := 2 * index
		if cut := b.cuts[b.parts[index].middle()]; points[i][cut.axis] >= cut.at {
			half++
		}
		b.partOf[i] = int32(halves[half])
	}
	b.parts, b.next = b.next, b.parts
}
