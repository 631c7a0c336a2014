package space

import "math"

// A history is what a space has seen of its entities. It plans the next lists, and no result depends on it.
// Lengths are parts of the radius.
type history struct {
	passes int     // that have looked at the lists, the last included
	closed float64 // by how much two entities may have closed in since those were built, as last measured
	over   int     // the passes up to that measurement
	steady int     // the passes since the rows last changed
}

// A plan says how to build lists.
type plan struct {
	skin  float64
	exact bool // list only what is near an entity of the group, and not all that is near its box
}

const (
	firstSkin, widestSkin = 0.1, 0.6
	// groupWidth is about how much a group adds to the radius.
	groupWidth = 0.4
	// farthestWander is how far entities may move before they are grouped anew. Until then, the lists of the old groups are
	// only a little longer, and grouping is half of a build.
	farthestWander = 0.5
	// buildCost is that of building lists, in passes over them.
	buildCost = 2
	// longestLife is the most passes that a skin is chosen to last, and exactLife the fewest that repay exact lists.
	longestLife, exactLife = 100, 3
)

// note records a pass.
func (h *history) note(closed float64, rowsChanged bool) {
	h.passes++
	h.steady++
	if !rowsChanged {
		h.closed, h.over = closed, h.passes
	}
}

// lasts reports whether lists with a skin will probably serve the next pass, if the entities keep their pace and the rows stay.
func (h *history) lasts(skin float64) bool { return h.pace()*float64(h.passes+1) < skin }

// pace returns by how much two entities close in from one pass to the next.
func (h *history) pace() float64 { return h.closed / float64(max(h.over, 1)) }

// plan starts the history of new lists.
func (h *history) plan(axes int, rowsChanged bool) plan {
	p := plan{skin: firstSkin, exact: true}
	if h.passes > 0 {
		var life int
		p.skin, life = h.bestSkin(axes, rowsChanged)
		p.exact = life >= exactLife
	}
	h.passes = 0
	if rowsChanged {
		h.steady = 0
	}
	return p
}

// bestSkin returns the skin that would have made the passes cheapest, and for how many it lasts. A wider one lasts longer,
// and makes each pass and each build slower. If the rows have changed, they are taken to do so again after as many passes.
func (h *history) bestSkin(axes int, rowsChanged bool) (best float64, lasts int) {
	longest := longestLife
	if rowsChanged {
		longest = min(longest, h.steady)
	}
	const slack = 1.1
	pace, least := slack*h.pace(), math.Inf(1)
	for life := 1; life <= longest; life++ {
		skin := float64(pace * float64(life-1))
		if !(skin <= widestSkin) {
			break
		}
		cost := 1 + buildCost/float64(life) // peers must agree on it, so it has nothing that a CPU could round its own way
		for range axes {
			cost *= 1 + groupWidth + skin
		}
		if cost < least {
			best, lasts, least = skin, life, cost
		}
	}
	return best, lasts
}
