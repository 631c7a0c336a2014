package main

import (
	"slices"

	ecs "github.com/stoa-ecs/stoa/core"
)

// Each kernel here writes a cell only if its die says so, and a note only in some of those cases.
// Many write the value that was there.

type cell struct {
	level float32
	deep  struct{ count int64 }
	bins  [4]uint8
}

type note struct{ seen float64 }

type die struct{ face int32 }

var cells, notes, dice = ecs.Define[cell](), ecs.Define[note](), ecs.Define[die]()

//stoa:kernel Directly c=cells n=notes d=dice
func directly(c *cell, n *note, d die) {
	if d.face%2 != 0 {
		return
	}
	c.level *= float32(d.face%4/2 + 1)
	if d.face%3 == 0 {
		n.seen, c.deep.count = float64(d.face), c.deep.count+1
	}
}

func (c *cell) raise(by int32) { raise(&c.deep.count, by) }

func raise[T int64 | float64](x *T, by int32) { *x += T(by) }

//stoa:kernel ByHelpers c=cells n=notes d=dice
func byHelpers(c *cell, n *note, d die) {
	spare := *c
	spare.raise(1)
	if d.face%2 == 0 {
		c.raise(int32(spare.deep.count-c.deep.count) * (d.face % 4))
	}
	if d.face%6 == 0 {
		raise(&n.seen, 0)
	}
}

func onEvery(n, face int32, do func()) {
	if face%n == 0 {
		do()
	}
}

//stoa:kernel ByClosures c=cells n=notes d=dice
func byClosures(c *cell, n *note, d die) {
	var spare cell
	reset := func(c *cell) { c.level = 1 }
	reset(&spare)
	onEvery(2, d.face, func() { reset(c) })
	onEvery(6, d.face, func() { *n = note{float64(spare.level)} })
}

//stoa:kernel InLoops c=cells n=notes d=dice
func inLoops(c *cell, n *note, d die) {
	switch d.face % 8 {
	case 0:
		clear(c.bins[1:])
	case 2:
		slices.Reverse(c.bins[:])
	case 4, 6:
		copy(c.bins[2:], []uint8{c.bins[2], uint8(d.face)})
	}
	for k := d.face % 6; k < 1; k++ {
		n.seen++
	}
}

// A function value hides the write, so that every row counts as writing its cell.
//
//stoa:kernel ByValue c=cells n=notes d=dice
func byValue(c *cell, n *note, d die) {
	if do := (*cell).raise; d.face%2 == 0 {
		do(c, 1)
	}
	for k := d.face % 6; k < 1; k++ {
		n.seen = 1
	}
}

//stoa:kernel Always c=cells n=notes d=dice
func always(c *cell, n *note, d die) {
	if d.face%6 == 0 {
		c.level, n.seen = 2, 3
	} else {
		c.deep.count--
	}
}

type shelf struct {
	slots [40]float32
	total int32
}

var shelves = ecs.Define[shelf]()

// In these, an inner loop gets the lanes. All but the last write a shelf only if the face is even.
//
//stoa:kernel InSlots s=shelves d=dice
func inSlots(s *shelf, d die, _ []int32) {
	for k := range s.slots {
		if d.face%2 == 0 && k == int(d.face%40) {
			s.slots[k]++
		}
	}
}

//stoa:kernel InTotal s=shelves d=dice
func inTotal(s *shelf, d die, numbers []int32) (sum float32) {
	for _, n := range numbers[d.face : d.face+40] {
		if sum += float32(n); d.face%2 == 0 {
			s.total += n
		}
	}
	return sum
}

func slotBySlot(do func(k int)) {
	for k := range 40 {
		do(k)
	}
}

//stoa:kernel InClosure s=shelves d=dice
func inClosure(s *shelf, d die, _ []int32) {
	slotBySlot(func(k int) {
		if d.face%2 == 0 {
			s.slots[k]++
		}
	})
}

//stoa:kernel AllSlots s=shelves d=dice
func allSlots(s *shelf, d die, _ []int32) {
	for k := range s.slots {
		s.slots[k] += float32(d.face)
	}
}

//stoa:kernel Poll d=dice
func poll(d die, counts []int32) (rows int, sum float32) {
	counts[d.face]++ // which is out of range in some of the rows that are left out
	return 1, float32(d.face)
}

//stoa:kernel Even d=dice
func even(d die) bool { return d.face%2 == 0 }

//stoa:kernel Inverse c=cells d=dice
func inverse(c *cell, d die) float32 {
	if d.face%2 == 0 {
		c.deep.count = 1000 / int64(d.face-50)
	}
	return 1 / float32(d.face+1)
}
