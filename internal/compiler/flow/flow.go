package flow

import (
	"go/token"
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// Obstacle is why the rows of a loop cannot run in groups.
type Obstacle struct {
	Pos            token.Position
	Reason, Remedy string
	Dependence     bool // a row needs an earlier one; otherwise there is only no vector code for the loop
}

// Options say what the Go around a loop makes sure of.
type Options struct {
	// Matches reports whether a buffer is as long as the others of which it says so, if the row indexes it.
	Matches func(*ir.Buffer) bool
	// Length, if not nil, is the length of those buffers.
	Length *ir.Var
	// Ones are inputs that are taken to be 1. If one is not, no row runs.
	Ones []*ir.Var
}

// An analysis is what is known of a loop. Each build of the graph finds out more, and
// the next one uses it. The nodes in Entry are the same in all of them.
type analysis struct {
	*maker
	source   *ir.Rows
	options  Options
	costs    costs
	written  map[field]bool
	changing []*ir.Var // the inputs that a row may assign
	skipping bool      // costly branches get a scope of their own
	loose    bool      // each load has a check of its own, and need not stay behind the others

	rows    *Scope
	row     *Node
	strides map[*ir.Var]poly // what each row adds to a variable
	matched []*ir.Buffer
	priors  map[*ir.Var]*Node // the counts that decide whether they grow, each with its Prior in this build

	cells     map[*ir.Access]*cell
	allCells  []*cell // those of one field are side by side
	slotCount int
}

// Build returns the graph of a loop, or what stands in its way.
func Build(rows *ir.Rows, options Options) (*Graph, []*Obstacle) {
	if g, _ := analyse(rows, options, false); g != nil {
		return g, nil
	}
	// A skipped scope moves as a whole, and a load stays behind all earlier checks. That
	// makes better code, but may be all that is in the way.
	return analyse(rows, options, true)
}

func analyse(rows *ir.Rows, options Options, loose bool) (*Graph, []*Obstacle) {
	a := &analysis{
		maker: newMaker(), source: rows, options: options, costs: costs{}, written: map[field]bool{},
		strides: map[*ir.Var]poly{}, priors: map[*ir.Var]*Node{}, cells: map[*ir.Access]*cell{}, slotCount: rows.Vars,
	}
	a.rows = &Scope{parent: a.entry, depth: 1, repeat: true, entry: a.path, root: a.path}
	a.row = a.addTo(a.rows, a.path, &Node{Op: Row, Type: ir.I64})
	ir.Walk(rows.Body, func(s ir.Stmt) {
		if s, ok := s.(*ir.Store); ok {
			a.written[fieldOf(s.To)] = true
		}
	})
	assigned, _ := ir.Writes(rows.Body)
	a.changing = slices.DeleteFunc(slices.Clone(rows.Inputs), func(v *ir.Var) bool { return !assigned[v] })

	b := a.build()
	if b.slots == nil {
		return nil, []*Obstacle{{Reason: "the loop never gets to a second pass"}}
	}
	b.findSteps()
	b = a.build()
	a.matched = b.findMatched()
	b.findBounded()
	b = a.build()
	b.findCells()
	a.skipping, a.loose = !loose, loose
	b = a.build()
	if obstacles := b.finish(); len(obstacles) > 0 {
		return nil, obstacles
	}
	return b.Graph, nil
}

// build makes the graph of one row.
func (a *analysis) build() *builder {
	for k, n := range a.known {
		if n.Scope != a.entry {
			delete(a.known, k)
		}
	}
	a.rows.Body, a.scope, a.path = []*Node{a.row}, a.rows, a.rows.root
	b := &builder{
		analysis: a, Graph: &Graph{Rows: a.rows, First: a.int(0), Count: a.int(math.MaxInt64), Matched: a.matched},
		slots: make([]*Node, a.slotCount), starts: map[*ir.Var]*Node{}, checked: map[[2]*Node][]*path{}, widened: map[*Node]*Node{},
	}
	b.group = b.add(&Node{Op: Group, Type: ir.I64})
	if counter := a.counter(); counter != nil {
		b.First = b.input(counter)
	}
	for _, v := range a.source.Inputs {
		b.slots[v.ID] = b.start(v)
	}
	b.openCells()
	b.stmts(a.source.Body)
	b.path = a.rows.root
	return b
}

// counter returns a variable of the loop's condition that goes up by one. Row takes its
// values, so that x[i] needs no arithmetic.
func (a *analysis) counter() (found *ir.Var) {
	ir.WalkExprs(a.source.Body, func(e *ir.Expr) {
		if found == nil && e.Op == ir.Ref && e.Type == ir.I64 && a.strides[e.Var].equal(constant(1)) {
			found = e.Var
		}
	})
	return found
}

// start returns the value of an input when a row starts.
func (b *builder) start(v *ir.Var) *Node {
	step, steady := b.strides[v]
	switch {
	case len(step) > 0:
		done := atom(b.row).minus(expand(b.First))
		return b.convert(v.Type, b.compute(atom(b.input(v)).plus(step.times(done))))
	case slices.Contains(b.options.Ones, v):
		b.require(b.do(ir.Eq, b.input(v), b.integer(v.Type, 1)))
		return b.integer(v.Type, 1)
	case v == b.options.Length && len(b.matched) > 0:
		return b.length(b.matched[0])
	case steady || !slices.Contains(b.changing, v):
		return b.input(v)
	}
	if _, bounded := b.priors[v]; bounded {
		b.priors[v] = b.add(&Node{Op: Prior, Type: v.Type, Var: v})
	}
	b.starts[v] = b.add(&Node{Op: Start, Type: v.Type, Var: v})
	return b.starts[v]
}

// finish deals with all that one row leaves to the next, and puts the graph in order.
func (b *builder) finish() []*Obstacle {
	if b.slots == nil {
		return []*Obstacle{{Reason: "the loop never gets to a second pass"}}
	}
	b.separateCells()
	accesses, inMemory := b.separateOthers()
	b.closeCells()
	obstacles := b.classify()
	if inMemory != nil {
		obstacles = append(obstacles, inMemory)
	}
	if len(obstacles) > 0 {
		return obstacles
	}
	b.clipBands()
	b.dropImplied()
	b.findStrides()
	b.countConflicts()
	b.findWidths()
	serial, obstacle := b.serialise(accesses)
	if obstacle == nil {
		b.prune(serial)
		obstacle = b.sort()
	}
	if obstacle != nil {
		return []*Obstacle{obstacle}
	}
	b.limitLoops()
	return nil
}
