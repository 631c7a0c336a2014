package flow

import (
	"fmt"
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// This file finds what rows pass to each other through memory.

// reach is the distance, in rows, from which a dependence is no reason to refuse a loop.
const reach = 16

const secondSlice = "write to a second slice, or leave this loop to plain Go outside the kernel"

// byField returns the accesses to outside buffers, grouped by field, in the order of the source.
func byField(accesses []*access) (groups [][]*access) {
	at := map[field]int{}
	for _, a := range accesses {
		if a.Buffer.Origin == nil {
			continue
		}
		i, ok := at[fieldOf(a.Access)]
		if !ok {
			i, groups = len(groups), append(groups, nil)
			at[fieldOf(a.Access)] = i
		}
		groups[i] = append(groups[i], a)
	}
	return groups
}

// findMatched lists the parameters and columns that the row indexes as x[i], and not
// also at another index that follows from i.
func (b *builder) findMatched() (matched []*ir.Buffer) {
	byRow, shifted := map[*ir.Buffer]bool{}, map[*ir.Buffer]bool{}
	computed := map[*Node]bool{b.row: true}
	Walk(b.Rows.Body, func(n *Node) {
		computed[n] = computed[n] || n.Op != Load && slices.ContainsFunc(n.Args, func(a *Node) bool { return computed[a] })
	})
	for _, a := range b.accesses {
		index := a.indices[0]
		byRow[a.Buffer] = byRow[a.Buffer] || index == b.row
		shifted[a.Buffer] = shifted[a.Buffer] || index != b.row && computed[index]
	}
	for _, buffer := range b.source.Buffers {
		if b.options.Matches(buffer) && (buffer == b.ranged || byRow[buffer] && !shifted[buffer]) {
			matched = append(matched, buffer)
		}
	}
	return matched
}

// findCells makes cells of the accesses that lie on lines. A field that is written has
// cells only if all of its accesses can be.
func (b *builder) findCells() {
	for _, accesses := range byField(b.accesses) {
		var cells []*cell
		complete := true
		for _, a := range accesses {
			l, ok := a.index.along(b.row)
			if !ok || len(l.slope) == 0 && (a.stores || !a.place.Written) {
				complete = false
				continue
			}
			i := slices.IndexFunc(cells, func(c *cell) bool { return c.base.equal(l.base) && c.slope.equal(l.slope) })
			if i < 0 {
				i, cells = len(cells), append(cells, &cell{line: l, place: a.place})
			}
			c := cells[i]
			c.accesses, c.stored = append(c.accesses, a), c.stored || a.stores
			c.inRange = c.inRange || a.always || a.indices[0] == b.row && len(a.indices) == 1
		}
		if !complete && accesses[0].place.Written {
			continue
		}
		stored := len(slices.DeleteFunc(slices.Clone(cells), func(c *cell) bool { return !c.stored }))
		for _, c := range cells {
			if c.stored {
				c.slot, b.slotCount = b.slotCount, b.slotCount+2
			}
			whole := int64(c.place.Type.Size()) == c.place.Buffer.Size
			c.blended = stored == 1 && whole && c.inRange && c.isRows() && slices.Contains(b.matched, c.place.Buffer)
			for _, a := range c.accesses {
				b.cells[a.Access] = c
			}
		}
		b.allCells = append(b.allCells, cells...)
	}
}

// separateCells orders the loads and stores of the cells of each field, or makes sure
// at run time that they do not meet within a group.
func (b *builder) separateCells() {
	for i, c := range b.allCells {
		if c.stored {
			b.require(b.not(b.do(ir.Eq, b.compute(c.slope), b.int(0))))
		}
		for _, d := range b.allCells[i+1:] {
			if fieldOf(c.accesses[0].Access) != fieldOf(d.accesses[0].Access) {
				break
			}
			if c.stored {
				b.separate(c, d)
			} else if d.stored {
				b.separate(d, c)
			}
		}
	}
}

// separate deals with two cells, of which the first is stored.
func (b *builder) separate(c, d *cell) {
	if len(d.slope) == 0 {
		b.stopBefore(c, d.base)
		return
	}
	if !c.slope.equal(d.slope) {
		b.Stops = true
		lowC, highC := b.extent(c)
		lowD, highD := b.extent(d)
		b.add(&Node{Op: Bail, Args: []*Node{b.do(ir.And, b.do(ir.Le, lowC, highD), b.do(ir.Le, lowD, highC))}})
		return
	}
	gap := d.base.minus(c.base)
	if rows, ok := gap.multipleOf(c.slope); ok {
		if rows == -1 && b.echo(c, d) {
			return
		}
		// The cell that is ahead gets to each element first.
		if rows < 0 {
			c, d, rows = d, c, -rows
		}
		if rows < reach {
			b.orders = append(b.orders, [2]*cell{d, c})
		} else {
			b.require(b.do(ir.Le, b.lanes(), b.int(rows)))
		}
		return
	}
	distance, slope := b.compute(gap), b.compute(c.slope)
	if distance.Op == ir.Const && slope.Op == ir.Const {
		return
	}
	if !d.stored {
		b.orders = append(b.orders, [2]*cell{d, c})
	}
	if step, known := c.slope.constant(); known && (step == 1 || step == -1) {
		b.keepApart(c, d, gap.times(c.slope))
		return
	}
	zero := b.int(0)
	same := b.do(ir.Eq, distance, zero)
	far := b.do(ir.Le, b.do(ir.Mul, b.lanes(), b.abs(slope)), b.abs(distance))
	between := b.do(ir.Lt, b.abs(distance), b.abs(slope))
	safe := b.do(ir.And, b.not(same), b.do(ir.Or, far, between))
	if !d.stored {
		ahead := b.do(ir.Eq, b.do(ir.Lt, distance, zero), b.do(ir.Lt, slope, zero))
		safe = b.do(ir.Or, safe, b.do(ir.Select, same, b.truth(b.readsFirst(d.accesses, c.accesses)), ahead))
	}
	b.require(safe)
}

// keepApart is the test of separate for cells that move by one, where d is so many rows ahead of c.
// The distances at which they would meet are then one range, which takes one comparison.
func (b *builder) keepApart(c, d *cell, ahead poly) {
	behind := atom(b.lanes()).minus(constant(1))
	size := behind
	if d.stored {
		size = size.plus(atom(b.lanes()))
	} else if !b.readsFirst(d.accesses, c.accesses) {
		size = size.plus(constant(1))
	}
	b.require(b.below(b.compute(size.minus(constant(1))), b.compute(ahead.plus(behind))))
}

// echo lets the rows take what they read from a cell straight from the lane before, which
// stores it. A load that overlaps a recent store would wait for that to reach the cache.
func (b *builder) echo(stored, read *cell) bool {
	another := func(c *cell) bool {
		return c != stored && c.stored && fieldOf(c.accesses[0].Access) == fieldOf(stored.accesses[0].Access)
	}
	if !read.inRange || !stored.inRange || slices.ContainsFunc(b.allCells, another) {
		return false
	}
	first := b.read(read.place, b.compute(read.at(atom(b.group))), true)
	shifted := b.do(Shifted, b.slots[stored.slot], first)
	for _, n := range read.loads {
		n.Op, n.Args = Echo, []*Node{shifted}
	}
	return true
}

// stopBefore limits the rows to those before the one whose cell is at a fixed index.
func (b *builder) stopBefore(c *cell, index poly) {
	gap, slope := b.compute(index.minus(c.at(expand(b.First)))), b.compute(c.slope)
	zero := b.int(0)
	b.Stops = true
	b.require(b.not(b.do(ir.Eq, gap, zero)))
	if slope.is(1) { // without its sign bit, a gap to what lies behind is more than any count
		b.limit(b.truth(true), b.truth(true), b.do(ir.And, gap, b.int(math.MaxInt64)))
		return
	}
	nears := b.do(ir.Eq, b.do(ir.Lt, gap, zero), b.do(ir.Lt, slope, zero))
	b.limit(nears, b.truth(true), b.steps(b.abs(gap), b.abs(slope)))
}

// readsFirst reports whether a row makes all of some accesses before any store among others.
func (b *builder) readsFirst(reads, others []*access) bool {
	position := func(a *access) int {
		return slices.IndexFunc(b.accesses, func(other *access) bool { return other.Access == a.Access })
	}
	last := reads[len(reads)-1]
	first := others[slices.IndexFunc(others, func(a *access) bool { return a.stores })]
	return position(last) < position(first) && !(last.inLoop && first.inLoop)
}

// extent returns the least and the greatest index of a cell in the present group.
func (b *builder) extent(c *cell) (low, high *Node) {
	first := b.compute(c.at(atom(b.group)))
	across := b.do(ir.Mul, b.compute(c.slope), b.do(ir.Sub, b.lanes(), b.int(1)))
	return b.do(ir.Add, first, b.do(ir.Min, across, b.int(0))), b.do(ir.Add, first, b.do(ir.Max, across, b.int(0)))
}

// separateOthers deals with the written fields that have no cells. It returns the loads
// and stores that must be made one row at a time.
func (b *builder) separateOthers() (serial []*Node, _ *Obstacle) {
	for _, accesses := range byField(b.accesses) {
		if !accesses[0].place.Written || accesses[0].node == nil {
			continue
		}
		reads := slices.ContainsFunc(accesses, func(a *access) bool { return !a.stores || a.inLoop })
		if reads && b.ownElement(accesses) {
			continue
		}
		if slices.ContainsFunc(accesses, func(a *access) bool { return a.inLoop }) {
			if obstacle := b.separateNest(accesses); obstacle != nil {
				return nil, obstacle
			}
			continue
		}
		stores := slices.DeleteFunc(slices.Clone(accesses), func(a *access) bool { return !a.stores })
		for _, a := range accesses {
			if slices.ContainsFunc(stores, func(store *access) bool { return store.index.equal(a.index) }) {
				serial = append(serial, a.node)
			} else if !b.readAhead(a, stores) {
				return nil, mayDepend(a, stores[0])
			}
		}
	}
	return serial, nil
}

func mayDepend(read, write *access) *Obstacle {
	return &Obstacle{
		Pos: read.Pos, Dependence: true, Remedy: secondSlice,
		Reason: fmt.Sprintf("%s may read what another row writes to %s", read.Text, write.Text),
	}
}

// readAhead lets a whole group make a read on a line before the stores, as a filter in
// place does. It bails out where a store goes to an element that a later row has read.
func (b *builder) readAhead(read *access, stores []*access) bool {
	l, ok := read.index.along(b.row)
	slope, known := l.slope.constant()
	if !ok || !known || slope == 0 || !b.readsFirst([]*access{read}, stores) {
		return false
	}
	for _, store := range stores {
		ahead := b.do(ir.Sub, store.node.Args[1], read.node.Args[1])
		if slope < 0 {
			ahead = b.do(ir.Neg, ahead)
		}
		near := b.do(ir.Lt, ahead, b.do(ir.Mul, b.lanes(), b.int(max(slope, -slope))))
		hit := b.do(ir.And, b.do(ir.Lt, b.int(0), ahead), near)
		b.add(&Node{Op: Bail, Args: []*Node{b.do(ir.And, store.node.Args[0], hit)}})
	}
	return true
}

// ownElement reports whether all the accesses share an index that differs from row to row.
func (b *builder) ownElement(accesses []*access) bool {
	for dimension, index := range accesses[0].indices {
		l, ok := expand(index).along(b.row)
		slope, known := l.slope.constant()
		differs := func(a *access) bool { return !expand(a.indices[dimension]).equal(expand(index)) }
		if ok && known && slope != 0 && !slices.ContainsFunc(accesses, differs) {
			return true
		}
	}
	return false
}

// separateNest shows that each row has elements of its own in a flat field that inner loops use.
func (b *builder) separateNest(accesses []*access) *Obstacle {
	if b.inColumns(accesses) {
		return nil
	}
	store := accesses[slices.IndexFunc(accesses, func(a *access) bool { return a.stores })]
	for _, a := range accesses {
		if a.stores || slices.ContainsFunc(accesses, func(s *access) bool { return s.stores && s.index.equal(a.index) }) {
			continue
		}
		slope := store.index.split(b.row).slope
		if len(slope) == 0 || !a.index.split(b.row).slope.equal(slope) {
			return mayDepend(a, store)
		}
		if rows, ok := a.index.minus(store.index).multipleOf(slope); ok && rows < 0 {
			return mayDepend(a, store)
		}
	}
	return &Obstacle{Pos: store.Pos, Reason: fmt.Sprintf("two rows may write one element at %s, in an inner loop", store.Text)}
}

// inColumns reports whether the rows are the columns of a flat grid, as in a[j*n+i] for
// the row i. All accesses of one row are then a multiple of n apart.
func (b *builder) inColumns(accesses []*access) bool {
	l := accesses[0].index.split(b.row)
	slope, known := l.slope.constant()
	if !known || slope == 0 {
		return false
	}
	var fixed, terms poly
	for _, t := range l.base {
		if (poly{t}).all(b.Rows.excludes) {
			fixed = append(fixed, t)
		}
	}
	for _, a := range accesses {
		terms = append(terms, a.index.minus(line{fixed, l.slope}.at(atom(b.row)))...)
	}
	if len(terms) == 0 || slices.ContainsFunc(terms, func(t term) bool { return t.factor%slope != 0 }) {
		return false
	}
	for _, width := range terms[0].atoms {
		if width.Scope == b.entry && !slices.ContainsFunc(terms, func(t term) bool { return !slices.Contains(t.atoms, width) }) {
			b.require(b.below(b.do(ir.Sub, b.convert(ir.I64, width), b.lanes()), b.int(1<<31)))
			return true
		}
	}
	width := int64(0)
	for _, t := range terms {
		for n := t.factor / slope; n != 0; {
			width, n = n, width%n
		}
	}
	if width = max(width, -width); width >= reach {
		b.require(b.do(ir.Le, b.lanes(), b.int(width)))
	}
	return width >= reach
}

// conflicting is a stride, in bytes, at which elements compete for a few sets of a processor's first cache.
const conflicting = 1024

func (b *builder) countConflicts() {
	for _, a := range b.accesses {
		l, ok := a.index.along(b.row)
		if slope, known := l.slope.constant(); ok && known && slope != 0 && slope*a.place.Unit%conflicting == 0 && !a.inLoop && !a.stores {
			b.Conflicts++
		}
	}
}

// findStrides notes the inputs that a cell's index moves by from row to row.
func (b *builder) findStrides() {
	for _, c := range b.allCells {
		if len(c.slope) != 1 || len(c.slope[0].atoms) != 1 {
			continue
		}
		if n := c.slope[0].atoms[0]; n.Op == Input && !slices.Contains(b.changing, n.Var) && !slices.Contains(b.Strides, n.Var) {
			b.Strides = append(b.Strides, n.Var)
		}
	}
}
