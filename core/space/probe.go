package space

// A probe is one question to an index.
type probe[F Float] struct {
	*index[F]
	at, periods [3]F
	limit       nearness[F] // only what is nearer counts

	// If most is not 0, the results from before on are a heap of at most so many, with the farthest first.
	most, before int
}

// A nearness orders entities by their squared distance, and then by their keys.
type nearness[F Float] struct {
	distance F
	rank     int32
}

func (a nearness[F]) less(b nearness[F]) bool {
	return a.distance < b.distance || a.distance == b.distance && a.rank < b.rank
}

func (n *Neighbour[F]) nearness() nearness[F] { return nearness[F]{n.Offset.Len2(), n.rank} }

func (p *probe[F]) find(dst []Neighbour[F]) []Neighbour[F] {
	if len(p.levels) == 0 {
		return dst
	}
	return p.visit(dst, len(p.levels)-1, 0)
}

// visit searches a node. The nearer children come first, since they tighten the limit most.
func (p *probe[F]) visit(dst []Neighbour[F], level, i int) []Neighbour[F] {
	if level == 0 {
		return p.visitLeaf(dst, p.itemsOf(0, i))
	}
	type child struct {
		nearness[F]
		node int
	}
	var children [fanOut]child
	below, n := p.levels[level-1], 0
	for c := i * fanOut; c < min((i+1)*fanOut, len(below)); c++ {
		b := &below[c]
		next := child{nearness[F]{Vec3[F]{p.gap(b, 0), p.gap(b, 1), p.gap(b, 2)}.Len2(), b.first}, c}
		if !next.less(p.limit) {
			continue
		}
		at := n
		for n++; at > 0 && next.less(children[at-1].nearness); at-- {
			children[at] = children[at-1]
		}
		children[at] = next
	}
	for _, c := range children[:n] {
		if c.less(p.limit) {
			dst = p.visit(dst, level-1, c.node)
		}
	}
	return dst
}

// gap returns the least magnitude that an offset to anything in a node can have on an axis.
func (p *probe[F]) gap(n *node[F], axis int) F {
	x, near, far := p.at[axis], n.lo[axis], n.hi[axis]
	if x > far {
		x, near, far = -x, -far, -near
	}
	if x >= near {
		return 0
	}
	if around := p.periods[axis] - (far - x); p.periods[axis] > 0 && around < near-x {
		return around
	}
	return near - x
}

func (p *probe[F]) offset(it *item[F], axis int) F {
	d, period := it.at[axis]-p.at[axis], p.periods[axis]
	switch {
	case period == 0:
	case d > period/2:
		d -= period
	case d < -period/2:
		d += period
	}
	return d
}

func (p *probe[F]) visitLeaf(dst []Neighbour[F], items []item[F]) []Neighbour[F] {
	for i := range items {
		it := &items[i]
		found := Neighbour[F]{Offset: Vec3[F]{p.offset(it, 0), p.offset(it, 1), p.offset(it, 2)}, rank: it.row}
		if !found.nearness().less(p.limit) {
			continue
		}
		found.Entity = p.entities[p.order[it.row].row]
		if p.most == 0 {
			dst = append(dst, found)
		} else {
			dst = p.keepNearest(dst, found)
		}
	}
	return dst
}

// keepNearest adds to the heap. Once that is full, the newcomer replaces the farthest.
func (p *probe[F]) keepNearest(dst []Neighbour[F], found Neighbour[F]) []Neighbour[F] {
	heap := dst[p.before:]
	if len(heap) == p.most {
		heap[0] = found
		siftDown(heap, 0)
	} else {
		dst = append(dst, found)
		if heap = dst[p.before:]; len(heap) < p.most {
			return dst
		}
		for i := len(heap)/2 - 1; i >= 0; i-- {
			siftDown(heap, i)
		}
	}
	p.limit = heap[0].nearness()
	return dst
}

func siftDown[F Float](heap []Neighbour[F], i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child].nearness().less(heap[child+1].nearness()) {
			child++
		}
		if !heap[i].nearness().less(heap[child].nearness()) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
