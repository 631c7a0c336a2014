// Package space finds which entities are near each other.
//
// A [Space] is made over a query and its position fields. A pair kernel, which kernelgen compiles from a function
// marked //stoa:pair, runs for each entity and each neighbour within the radius. [Space.Search] answers questions
// about any point. Both look at the world as it is when they are called, so nothing has to be kept up to date.
//
// Each entity meets its neighbours in the order of their keys, and [Axis] has the one formula for an offset. So the bits
// of a result depend on no CPU, number of workers or order of rows.
//
// # How it works
//
// The entities are split into compact blocks, and those into groups with an entity for each lane of a vector. A group has one
// list of all that was within the radius, plus a skin, of any of its entities. A kernel takes the entries one at a
// time, for all lanes at once. The lists stay until the rows change, or two entities may have closed in by the skin.
// The groups outlast their lists, until an entity may have moved by half the radius. While the kernel runs on one block,
// the data of the next is prefetched.
//
// There is no grid. The neighbours and their periodic images are put in the order of their keys once, and each part of
// space keeps those of its parent's that are near its bounding box. So every list comes out in order, and
// empty space costs nothing.
//
// In a split world, each peer measures a periodic axis from the middle of its own part, so that the seam does not
// cut through that. It moves the copies that it gets into those coordinates, which is exact.
package space

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen
