package flow

import (
	"cmp"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A field is one number within each element of a buffer, or one array of them. Two
// fields never overlap.
type field struct {
	buffer *ir.Buffer
	offset int64
}

func fieldOf(a *ir.Access) field { return field{a.Buffer, a.Offset} }

// An access is a Load or a Store of the source, as one build saw it.
type access struct {
	*ir.Access
	node    *Node // nil if it went to a cell
	place   *Place
	stores  bool
	indices []*Node
	index   poly // all of them together, in the place's units
	always  bool // every row makes it
	inLoop  bool
}

// A cell is the element of a field that each row has on one line. A row reads it at
// most once from memory, works on it as on a variable, and stores it at its end.
type cell struct {
	line
	place    *Place
	accesses []*access
	stored   bool
	inRange  bool // for every row, whether or not it gets there
	blended  bool // it is stored even by the rows that leave it as it is
	slot     int  // its value; the next slot says whether the row has set it

	loads []*Node
	store *Node
}

func (b *builder) access(a *ir.Access, stores bool) *access {
	place := &Place{Buffer: a.Buffer, Type: a.Type, Unit: 8, Offset: a.Offset, Written: b.written[fieldOf(a)], Text: a.Text, Pos: a.Pos}
	for _, index := range a.Indices {
		for index.Scale%place.Unit != 0 {
			place.Unit /= 2
		}
	}
	found := &access{Access: a, place: place, stores: stores, always: b.path.mask.IsTrue(), inLoop: len(b.loops) > 0}
	for _, index := range a.Indices {
		x := b.expr(index.X)
		if b.widened[x] != nil {
			x = b.widened[x]
		}
		found.indices = append(found.indices, x)
		found.index = found.index.plus(expand(x).times(constant(index.Scale / place.Unit)))
	}
	b.accesses = append(b.accesses, found)
	return found
}

// address returns the index of the access in the place's units. It is made from the nodes
// that have been checked, unless it lies on a line: then each part of it can leave its loop.
func (b *builder) address(a *access) *Node {
	if a.index.all(func(n *Node) bool { return n.Scope == b.entry || n.Op == Row || n.Op == Counter }) {
		return b.compute(a.index)
	}
	sum := b.int(0)
	for i, x := range a.indices {
		sum = b.do(ir.Add, sum, b.do(ir.Mul, x, b.int(a.Indices[i].Scale/a.place.Unit)))
	}
	return sum
}

func (b *builder) load(from *ir.Access) *Node {
	a := b.access(from, false)
	c := b.cells[from]
	switch {
	case c == nil:
		if x := b.readSmallTable(a); x != nil {
			return x
		}
		a.node = b.read(a.place, b.address(a), false)
		return a.node
	case !c.stored:
		return b.readCell(c)
	case c.inRange || b.slots[c.slot+1].IsTrue():
		return b.slots[c.slot]
	}
	return b.do(ir.Select, b.slots[c.slot+1], b.slots[c.slot], b.readCell(c))
}

// smallTable is the most elements among which it is cheaper to choose than to gather.
const smallTable = 4

// readSmallTable reads each element of a short array once for all rows, and lets the rows choose
// among them. It returns nil for any other access.
func (b *builder) readSmallTable(a *access) *Node {
	index := a.indices[0]
	if a.place.Written || len(a.indices) > 1 || index.Scope == b.entry || index.Op == Counter {
		return nil
	}
	element := func(k int64) *Node { return b.read(a.place, b.int(k*a.Indices[0].Scale/a.place.Unit), false) }
	for count := int64(2); count <= smallTable; count++ {
		if !b.isChecked(index, b.int(count)) {
			continue
		}
		x := element(0)
		for k := int64(1); k < count; k++ {
			x = b.do(ir.Select, b.do(ir.Eq, index, b.int(k)), element(k), x)
		}
		return x
	}
	return nil
}

func (b *builder) readCell(c *cell) *Node {
	n := b.read(c.place, b.compute(c.at(atom(b.row))), c.inRange)
	c.loads = append(c.loads, n)
	return n
}

// read adds a Load. One whose index is the same for all rows needs no mask, since
// its code tests the index itself.
func (b *builder) read(place *Place, index *Node, inRange bool) *Node {
	n := &Node{Op: Load, Type: place.Type, Place: place, InRange: inRange, Args: []*Node{b.path.mask, index}}
	if inRange || !place.Written && index.Scope == b.entry {
		n.Args[0] = b.truth(true)
	}
	safe := inRange || !place.Written && index.Scope == b.entry
	if !safe && b.loose {
		n.after = []*Node{b.add(&Node{Op: Check, Args: []*Node{b.path.mask, index, b.indices(place)}})}
	}
	if place.Written {
		return b.add(n)
	}
	if safe {
		return b.share(n)
	}
	// Any other must stay behind its checks. One that more lanes have made will do.
	k := key{op: Load, buffer: place.Buffer, bits: place.Offset, args: [3]*Node{index}}
	if old := b.known[k]; b.visible(old) && old.when.common(b.path) == old.when {
		return old
	}
	b.known[k] = n
	return b.add(n)
}

func (b *builder) store(to *ir.Access, x *Node) {
	a := b.access(to, true)
	if c := b.cells[to]; c != nil {
		b.slots[c.slot], b.slots[c.slot+1] = x, b.truth(true)
		c.place.Store = cmp.Or(c.place.Store, a.place)
		return
	}
	a.node = b.add(&Node{Op: Store, Place: a.place, Args: []*Node{b.path.mask, b.address(a), x}})
}

// openCells starts a row with each cell as it is in memory.
func (b *builder) openCells() {
	for _, c := range b.allCells {
		c.loads, c.store = nil, nil
		if c.inRange {
			b.clip(b.truth(true), c.line, b.indices(c.place))
		}
		if c.inRange && c.isRows() {
			b.checked[[2]*Node{b.row, b.length(c.place.Buffer)}] = []*path{b.path}
		}
		if !c.stored {
			continue
		}
		b.slots[c.slot], b.slots[c.slot+1] = b.zero(c.place.Type), b.truth(false)
		if c.inRange {
			b.slots[c.slot] = b.readCell(c)
		}
	}
}

// indices returns how many indices of a place are inside its buffer.
func (b *builder) indices(p *Place) *Node {
	each, spare := p.Indices()
	if p.Buffer.Origin == nil {
		return b.int(p.Buffer.Count*each - spare)
	}
	all := b.do(ir.Mul, b.length(p.Buffer), b.int(each))
	if spare == 0 {
		return all
	}
	return b.do(ir.Max, b.do(ir.Sub, all, b.int(spare)), b.int(0))
}

// isRows reports whether the cell is in the element whose index is the row's.
func (c *cell) isRows() bool {
	return slices.ContainsFunc(c.accesses, func(a *access) bool { return a.indices[0].Op == Row })
}

// closeCells ends a row by storing its cells.
func (b *builder) closeCells() {
	for _, c := range b.allCells {
		if !c.stored {
			continue
		}
		mask := b.slots[c.slot+1]
		if c.blended {
			mask = b.truth(true)
		}
		c.store = b.add(&Node{Op: Store, Place: c.place, Args: []*Node{mask, b.compute(c.at(atom(b.row))), b.slots[c.slot]}})
	}
}
