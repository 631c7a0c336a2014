package flow

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// worthSkipping is the cost above which it pays to test whether any lane takes a branch.
const worthSkipping = 40

// maxSkips bounds how deeply skipped scopes nest, since each exports what it computes.
const maxSkips = 4

// A state is what the lanes on one path through a row know.
type state struct {
	slots []*Node // the variables by ID, and then two for each cell
	path  *path
}

// A block gathers the lanes that leave an [ir.Block] early.
type block struct {
	stmt  *ir.Block
	exits []state
}

// A builder makes the graph of one row, from what the analysis has found so far.
type builder struct {
	*analysis
	*Graph
	slots  []*Node // nil where no lane can be
	blocks []*block
	loops  []*loop
	exits  int // taken so far
	skips  int // around here

	group    *Node
	starts   map[*ir.Var]*Node
	checked  map[[2]*Node][]*path // by index and limit
	widened  map[*Node]*Node      // 32-bit indices, as the 64-bit sums that they equal
	accesses []*access
	ranged   *ir.Buffer // whose length bounds Row
	limits   []*Node    // on Count
	bands    []band
	orders   [][2]*cell // the first gets to each element before the second
}

func (b *builder) save() state { return state{slices.Clone(b.slots), b.path} }

func (b *builder) resume(s state) { b.slots, b.path = s.slots, s.path }

func (b *builder) expr(e *ir.Expr) *Node {
	switch e.Op {
	case ir.Const:
		return b.share(&Node{Op: ir.Const, Type: e.Type, Int: e.Int, Float: e.Float})
	case ir.Len:
		return b.length(e.Buffer)
	case ir.Ref:
		if b.slots[e.Var.ID] == nil { // it is assigned only on a path that no lane takes
			return b.zero(e.Type)
		}
		return b.slots[e.Var.ID]
	}
	args := make([]*Node, len(e.Args))
	for i, a := range e.Args {
		args[i] = b.expr(a)
	}
	return b.guess(b.apply(e.Op, e.Type, args...))
}

func (b *builder) stmts(list []ir.Stmt) {
	for i, s := range list {
		before := b.path
		switch s := s.(type) {
		case *ir.Assign:
			b.slots[s.Var.ID] = b.expr(s.X)
		case *ir.Load:
			b.slots[s.Var.ID] = b.load(s.From)
		case *ir.Store:
			b.store(s.To, b.expr(s.X))
		case *ir.Check:
			b.checkIndex(b.expr(s.Index), b.expr(s.Limit))
		case *ir.Leave:
			b.bail()
			b.slots = nil
		case *ir.If:
			b.ifStmt(s)
		case *ir.Block:
			b.block(s)
		case *ir.Loop:
			b.loop(s)
		case *ir.Exit:
			b.exit(s.Block)
		}
		if b.slots == nil || b.path != before && b.skip(list[i+1:]) {
			return
		}
	}
}

// skip runs a costly list in a scope that is skipped when no lane is on the path. It
// reports false, and does nothing, for a cheap one.
func (b *builder) skip(list []ir.Stmt) bool {
	if !b.skipping || b.skips >= maxSkips || b.path == b.scope.root || b.costs.of(list) < worthSkipping {
		return false
	}
	n := &Node{Op: Skip, Args: []*Node{b.path.mask}}
	b.skips++
	b.within(n, func() { b.stmts(list) })
	b.skips--
	return true
}

// within adds a Skip or a Loop, with the nodes that fill makes in it.
func (b *builder) within(n *Node, fill func()) {
	outer, entry := b.scope, b.path
	n.Inner = &Scope{parent: outer, owner: n, depth: outer.depth + 1, repeat: n.Op == Loop, entry: entry, root: entry}
	b.scope = n.Inner
	fill()
	b.scope, n.Inner.closed = outer, true
	b.addTo(outer, entry, n)
}

func (b *builder) ifStmt(s *ir.If) {
	cond := b.expr(s.Cond)
	if cond.IsTrue() {
		b.stmts(s.Then)
		return
	}
	if cond.Op == ir.Const {
		b.stmts(s.Else)
		return
	}
	entry, exits := state{b.slots, b.path}, b.exits
	side := func(cond *Node, list []ir.Stmt, likely bool) state {
		b.slots, b.path = slices.Clone(entry.slots), b.and(entry.path, cond)
		if likely || !b.skip(list) {
			b.stmts(list)
		}
		end := state{b.slots, b.path}
		b.path = entry.path
		return end
	}
	then := side(cond, s.Then, s.Likely)
	otherwise := side(b.not(cond), s.Else, false)
	arrivals := slices.DeleteFunc([]state{then, otherwise}, func(s state) bool { return s.slots == nil })
	if len(arrivals) == 2 {
		b.slots = b.merge(cond, then.slots, otherwise.slots)
	} else {
		b.slots = b.join(entry.path, arrivals)
	}
	if b.exits > exits {
		b.narrowTo(arrivals)
	}
}

// narrowTo takes the lanes that are in none of the arrivals off the path.
func (b *builder) narrowTo(arrivals []state) {
	if len(arrivals) == 1 {
		b.path = b.and(b.path, b.since(b.path, arrivals[0].path))
		return
	}
	arrived := b.truth(false)
	for _, s := range arrivals {
		arrived = b.do(ir.Or, arrived, b.since(b.path, s.path))
	}
	b.path = b.and(b.path, arrived)
}

func (b *builder) block(s *ir.Block) {
	here, entry, exits := &block{stmt: s}, b.path, b.exits
	b.blocks = append(b.blocks, here)
	b.stmts(s.Body)
	b.blocks = b.blocks[:len(b.blocks)-1]
	arrivals := here.exits
	if b.slots != nil {
		arrivals = append(arrivals, state{b.slots, b.path})
	}
	b.exits -= len(here.exits)
	b.path = entry
	b.slots = b.join(entry, arrivals)
	if b.exits > exits {
		b.narrowTo(arrivals)
	}
}

// exit takes the present lanes out of a block. If that is outside the innermost loop,
// they first leave the loop.
func (b *builder) exit(to *ir.Block) {
	i := slices.IndexFunc(b.blocks, func(around *block) bool { return around.stmt == to })
	target := b.blocks[i]
	if n := len(b.loops); n > 0 && i < b.loops[n-1].blocks {
		target = b.loops[n-1].wayOut(to)
	}
	target.exits = append(target.exits, state{b.slots, b.path})
	b.exits++
	b.slots = nil
}

// join returns each variable as the arrival that a lane is in has it.
func (b *builder) join(from *path, arrivals []state) []*Node {
	if len(arrivals) == 0 {
		return nil
	}
	last := len(arrivals) - 1
	slots := arrivals[last].slots
	for _, s := range slices.Backward(arrivals[:last]) {
		slots = b.merge(b.since(from, s.path), s.slots, slots)
	}
	return slots
}

// merge returns the variables from x where cond holds, and otherwise from y. It reuses y.
func (b *builder) merge(cond *Node, x, y []*Node) []*Node {
	for i, n := range x {
		if y[i] == nil {
			y[i] = n
		} else if n != nil && n != y[i] {
			y[i] = b.do(ir.Select, cond, n, y[i])
		}
	}
	return y
}

// costs estimates the instructions in one pass over statements.
type costs map[ir.Stmt]int

// Cost estimates the instructions in one row, counting each inner loop's body once.
func Cost(rows *ir.Rows) int { return costs{}.of(rows.Body) }

func (c costs) of(list []ir.Stmt) (total int) {
	for _, s := range list {
		if _, ok := c[s]; !ok {
			c[s] = c.measure(s)
		}
		total += c[s]
	}
	return total
}

func (c costs) measure(s ir.Stmt) int {
	switch s := s.(type) {
	case *ir.Assign:
		return exprCost(s.X)
	case *ir.Load, *ir.Check:
		return 1
	case *ir.Store:
		return exprCost(s.X)
	case *ir.If:
		return 2 + exprCost(s.Cond) + c.of(s.Then) + c.of(s.Else) // with a mask and a blend
	case *ir.Block:
		return c.of(s.Body)
	case *ir.Loop:
		return 8 + c.of(s.Body)
	}
	return 0
}

func exprCost(e *ir.Expr) (total int) {
	e.Walk(func(e *ir.Expr) {
		switch e.Op {
		case ir.Const, ir.Ref, ir.Len:
		case ir.Div, ir.Rem, ir.Sqrt, ir.MulHigh:
			total += 8
		default:
			total++
		}
	})
	return total
}
