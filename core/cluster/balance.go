package cluster

import (
	"math"
	"time"
)

// A balance says when the borders are to move. A rank's load is its number of entities times their weight, which follows
// the time that it spends on one. No result depends on it.
type balance struct {
	excess float64       // by what part an entity of this rank takes longer than the mean of all ranks, over the last steps
	units  int64         // the weight of one in this call: 1 + excess, in parts of weightUnit
	busy   time.Duration // of this rank, at the last call
	total  float64       // the load of all ranks
	worst  float64       // the greatest share of the load that is put up with, or 0 before the borders first move

	lasting bool // since the last call, a space has said that it will keep its lists

	tally    [numTallies]int64
	expected []int64 // by rank, the entities after a migration
	greatest [1]float64
}

// These are summed over the ranks in each call of Migrate.
const (
	straying = iota // ranks with an entity that is far outside their box
	overloaded
	entityCount
	totalWeight
	busyTime
	numTallies
)

const (
	// uneven is by what part a rank may exceed its share before the borders move. A move costs about a step, so it
	// does not pay to follow smaller or shorter swings in the speed of a core.
	uneven = 0.08

	// reluctance multiplies that, and the slack of the borders, while a migration would make the spaces rebuild lists that
	// are still good. So most migrations wait a few steps, for a rebuild that is due anyway.
	reluctance = 1.5

	// greatestExcess bounds one step's excess, both ways. So a rank that once stops to write a file keeps its entities, and a
	// fast one gets only a third more than its share to hold in memory.
	greatestExcess = 0.25

	// memory is about how many steps the excess is a mean over.
	memory = 8

	// patience is about how many steps it takes to forget that the borders could not even out the load.
	patience = 128

	// fewestTimed is how many entities a rank needs, on average, for its time to follow their number.
	fewestTimed = 2000

	// weightUnit is the weight 1 as an integer.
	weightUnit = 256
)

// weigh sums the tally over the ranks, and reports whether the borders are to move and whether any entities are. It is collective.
func (b *balance) weigh(c *Cluster, count int, hasStrays func(leeway float64) bool) (redraw, migrate bool) {
	leeway := 1.0
	if b.lasting {
		b.lasting, leeway = false, reluctance
	}
	b.units = int64(math.Round((1 + b.excess) * weightUnit))
	b.tally = [numTallies]int64{entityCount: int64(count), totalWeight: int64(count) * b.units}
	if b.isOverloaded(count, leeway) {
		b.tally[overloaded] = 1
	} else if hasStrays(leeway) {
		b.tally[straying] = 1
	}
	spent := c.link.busy() - b.busy
	b.busy, b.tally[busyTime] = b.busy+spent, int64(spent)
	c.sum(b.tally[:])
	b.total = float64(b.tally[totalWeight])
	b.excess += (b.excessOf(spent, count, c.Size()) - b.excess) / memory
	if b.worst > 0 {
		b.worst += (1/float64(c.Size()) - b.worst) / patience
	}
	return b.tally[overloaded] > 0, b.tally[overloaded]+b.tally[straying] > 0
}

// foresee reports whether any rank would be overloaded, if each sent so many entities to each. A crowd that jumps into one box
// must not arrive there before the borders have moved. It is collective.
func (b *balance) foresee(c *Cluster, counts []int64) bool {
	b.expected = append(b.expected[:0], counts...)
	c.sum(b.expected)
	b.greatest[0] = 0
	if b.isOverloaded(int(b.expected[c.rank]), 1) {
		b.greatest[0] = 1
	}
	c.max(b.greatest[:])
	return b.greatest[0] > 0
}

// isOverloaded allows for chance, which moves a count by about its root.
func (b *balance) isOverloaded(count int, leeway float64) bool {
	most := b.worst * b.total / float64(b.units) // in entities
	return b.worst == 0 || float64(count) > (1+leeway*uneven)*most+3*math.Sqrt(most)
}

// excessOf returns the excess of one step, or 0 if its time says nothing.
func (b *balance) excessOf(spent time.Duration, count, ranks int) float64 {
	allTime, allEntities := float64(b.tally[busyTime]), float64(b.tally[entityCount])
	if b.worst == 0 || count == 0 || allTime == 0 || allEntities < fewestTimed*float64(ranks) {
		return 0
	}
	weight := float64(spent) / float64(count) / (allTime / allEntities)
	return min(max(weight-1, -greatestExcess), greatestExcess)
}

// settle notes the shares after the borders have moved. They may stay uneven, as where entities are few or at one point, and
// the next try then waits a while. It is collective.
func (b *balance) settle(c *Cluster, count int) {
	b.greatest[0] = float64(count) * float64(b.units) / max(b.total, 1)
	c.max(b.greatest[:])
	b.worst = max(b.greatest[0], 1/float64(c.Size()))
}
