// Package pairrt is what the generated code of a pair kernel and package space say to each other.
// A program that writes its pair kernels in Go has no use for it.
package pairrt

// Float is the type of a space's coordinates.
type Float interface{ float32 | float64 }

// Kernel describes a pair kernel whose arguments for one call are a P.
type Kernel[F Float, P any] struct {
	Layout
	// Run meets the neighbours of a block's entities. It is called for several blocks at once.
	Run func(b *Block[F], args *P)
}

// Layout says what a kernel reads, writes and returns.
type Layout struct {
	Name       string
	Axes       int      // of the offset that it takes
	Own, Other []Column // of the entity, and of its neighbour
	Totals     []Total
}

// Point is an entity's place, or that of one of its periodic images. The offset between two entities is the
// difference of their points. Tag is a number that only one entity's points have.
type Point[F Float] struct{ X, Y, Z, Tag F }

// Block is a copy of some entities that lie close together, and of all that may be their neighbours.
type Block[F Float] struct {
	X, Y, Z, Tags []F        // the points of the entities
	Points        []Point[F] // those of the neighbours, in the order of their keys
	Reach         F          // the square of the radius

	// Each GroupSize entities share a list of indices of Points, which ascends. That of group g is Lists[Starts[g]:Starts[g+1]].
	GroupSize int
	Starts    []int
	Lists     []uint32

	// The columns, as the layout lists them. Totals start at zero, and have an element for each entity.
	Own, Other, Totals []Buffer

	// Before is called before each group is met, unless it is nil. The space uses the kernel's time to prefetch.
	Before func(group int)
}

// Groups returns the number of groups.
func (b *Block[F]) Groups() int { return len(b.Starts) - 1 }

// Group returns the range of a group's entities, and its list.
func (b *Block[F]) Group(g int) (lo, hi int, near []uint32) {
	if b.Before != nil {
		b.Before(g)
	}
	lo = g * b.GroupSize
	return lo, min(lo+b.GroupSize, len(b.X)), b.Lists[b.Starts[g]:b.Starts[g+1]]
}
