// Package vectorise gives the nodes of a [flow.Graph] lanes and registers, as an
// [ssa.Func] that runs a group of rows at once.
//
// Both sides of a branch are computed and then blended. Until a group stores
// something it can bail out: where an index is out of range, the loop ends, or an
// index outgrows its 32-bit lane, Go runs that group instead, and panics or carries on
// exactly as the source does.
package vectorise

import (
	"errors"
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// ErrLateCheck is the error for a loop whose rows are independent, but have to check
// something when they have already stored.
var ErrLateCheck = errors.New("it must check an index after it has stored, when it can no longer hand the rows to Go")

// Loop is a loop that is to be vectorised, for any number of levels.
type Loop struct {
	Signature *ir.Signature

	// Gathers and Scatters are the reads and writes that take an instruction for each lane.
	Gathers, Scatters []*flow.Place
	// Strided says that some others are a few elements apart, and are shuffled.
	Strided bool

	cost    int                 // of a row
	passes  map[*ssa.Region]int // that each inner loop is taken to make
	graph   *flow.Graph
	inPlace bool

	// What earlier attempts have found out. One that adds to it is thrown away.
	shapes  map[*flow.Node]shape // of the variables of loops
	fits    []*flow.Node         // must fit 32 bits in all rows, which is checked before the first
	modests []*flow.Node         // must be within roomy, likewise
	indexed []*flow.Place        // whose buffer must be short enough for indices of 32 bits
	filled  []*flow.Place        // whose buffer must not be empty
}

// New returns the loop with this graph. With inPlace, its buffers may be the very same.
func New(g *flow.Graph, rows *ir.Rows, inPlace bool) *Loop {
	return &Loop{Signature: signature(g, rows), cost: flow.Cost(rows), graph: g, inPlace: inPlace, shapes: map[*flow.Node]shape{}}
}

func signature(g *flow.Graph, rows *ir.Rows) *ir.Signature {
	buffers, vars := map[*ir.Buffer]bool{}, map[*ir.Var]bool{}
	flow.Walk(slices.Concat(g.Entry.Body, g.Rows.Body, g.Serial), func(n *flow.Node) {
		switch {
		case n.Op == flow.Input:
			vars[n.Var] = true
		case n.Op == ir.Len:
			buffers[n.Buffer] = true
		case n.Place != nil:
			buffers[n.Place.Buffer] = true
		}
	})
	// Inner loops count for one pass here, because they yield by themselves.
	const instructions, most, widest = 1 << 21, 16384, 32
	s := &ir.Signature{Chunk: max(min(instructions/(1+flow.Cost(rows)), most)&^(widest-1), widest)}
	for _, b := range rows.Buffers {
		if buffers[b] && b.Origin != nil {
			s.Args = append(s.Args, ir.Arg{Buffer: b})
			if slices.Index(g.Matched, b) > 0 && buffers[g.Matched[0]] {
				s.Matched = append(s.Matched, b)
			}
		}
	}
	for _, state := range g.States {
		if state.Var.Origin.Hidden != ir.Counter {
			s.Results = append(s.Results, state.Var)
		}
		if state.Ordered() {
			s.Args = append(s.Args, ir.Arg{Sum: state.Var, Start: true}, ir.Arg{Sum: state.Var})
		} else {
			vars[state.Var] = true
		}
	}
	for _, v := range rows.Inputs {
		if vars[v] {
			s.Args = append(s.Args, ir.Arg{Var: v})
		}
	}
	return s
}

type vectoriser struct {
	*ssa.Builder
	*Loop
	target Target
	lanes  int
	values map[*flow.Node]*value
	fixed  map[*flow.Node]bool // the nodes of the graph's Entry

	row, rowLanes *ssa.Value   // Row in the first lane, and its low half in each
	sure          []*flow.Node // masks in which some lane is set
	active        *value       // the lanes that hold a row, if not all do
	single        bool         // all lanes are alike: before the rows, or in a lane by itself
	committed     bool         // the group may have stored
	depth         int          // of inner loops

	memories map[*ir.Buffer]int
	chunks   map[chunk]*ssa.Value  // what the group has loaded since it last stored
	strands  map[*flow.Node]strand // the loads that were picked from whole elements
	locals   map[*ir.Buffer]int64  // where each is in the frame

	stale bool // this attempt has found out something that it needed earlier
	err   error
}

// Target is what the vectoriser needs to know of a level.
type Target struct {
	Lanes int  // of 32 bits
	Masks bool // it can load and store some lanes of a vector

	// Narrower is the lanes of the level that takes over a call which this one does not start, if any.
	Narrower int
}

// Func returns the loop's code for a level.
func (l *Loop) Func(target Target) (*ssa.Func, error) {
	for {
		f := &ssa.Func{Signature: l.Signature, Lanes: target.Lanes}
		v := &vectoriser{
			Builder: ssa.NewBuilder(f), Loop: l, target: target, lanes: target.Lanes, chunks: map[chunk]*ssa.Value{},
			values: map[*flow.Node]*value{}, fixed: map[*flow.Node]bool{}, strands: map[*flow.Node]strand{},
			memories: map[*ir.Buffer]int{}, locals: map[*ir.Buffer]int64{},
		}
		l.passes = map[*ssa.Region]int{}
		strided := l.Strided
		if v.function(); !v.stale && l.Strided == strided {
			return f, v.err
		}
	}
}

func (v *vectoriser) function() {
	g := v.graph
	v.single = true
	for _, n := range g.Entry.Body {
		v.node(n)
		v.fixed[n] = true
	}
	for _, ok := range g.Requires {
		v.require(v.values[ok].scalar)
	}
	first := v.values[g.First].scalar
	end := v.end(first)
	count := v.Do(ssa.SSub, end, first)
	whole, masked := v.loops()
	if v.target.Narrower > 0 && !masked {
		v.Do(ssa.Bound, v.tooFew(count), count)
	}
	v.requireSmall(first, end)
	v.single = false

	row, s := first, v.newStates()
	if whole {
		row = v.rows(row, v.plus(end, int64(1-v.lanes)), false, s)
	}
	if masked {
		row = v.rows(row, end, true, s)
	}
	groups := v.Do(ssa.SSub, row, first)
	done := groups
	if masked && !v.stopsAtEnd() {
		done = v.Do(ssa.SMin, groups, count)
	}
	v.Imm(ssa.Result, ir.I64, 0, done)
	s.close(done, groups)
}

// end returns the row at which a call ends. It lets no row run if their count has overflowed, or if their numbers
// are near doing so. Neither takes a test where the rows go from some index to the end of a slice.
func (v *vectoriser) end(first *ssa.Value) *ssa.Value {
	g, most := v.graph, v.Imm(ssa.Arg, ir.I64, 0)
	isIndex := g.First.Op == flow.Input && g.First.Var.Origin.Hidden == ir.Counter
	for _, arg := range v.Signature.Args {
		if arg.Buffer == nil {
			continue
		}
		length := v.length(arg.Buffer)
		inRange := v.Op(ssa.SLess, ir.U64, first, length)
		if !slices.ContainsFunc(g.Requires, func(ok *flow.Node) bool { return v.values[ok].scalar == inRange }) {
			continue
		}
		if isIndex = true; v.values[g.Count].scalar == v.Do(ssa.SSub, length, first) {
			return v.Do(ssa.SMin, v.Do(ssa.SAdd, first, most), length)
		}
	}
	count := v.Do(ssa.SMin, most, v.values[g.Count].scalar)
	v.Do(ssa.Bound, count, v.Int(math.MaxInt32))
	if !isIndex {
		const margin = 1 << 16 // more than a chunk and a group
		v.Do(ssa.Bound, v.plus(first, math.MaxInt64-margin), v.Int(-2*margin))
	}
	return v.Do(ssa.SAdd, first, count)
}

// tooFew returns the most rows that a loop without a masked tail leaves to the narrower level: less than a
// group, or a few groups and one of the narrower level's, which would otherwise take a second call.
func (v *vectoriser) tooFew(count *ssa.Value) *ssa.Value {
	narrower := v.Int(int64(v.target.Narrower))
	const groups = 3
	return v.plus(v.Do(ssa.SMul, v.Do(ssa.SAnd, count, narrower), v.Int(int64(groups*v.lanes/v.target.Narrower))), int64(v.lanes-1))
}

// require bails out unless a scalar bool holds.
func (v *vectoriser) require(ok *ssa.Value) {
	if ok.Op == ssa.SLess && ok.Type == ir.U64 {
		v.Do(ssa.Bound, ok.Args...)
	} else {
		v.Do(ssa.Bound, v.Int(0), ok)
	}
}

// requireSmall lets no row run unless all that the rows keep in 32 bits fits them, and idle lanes have an element to read.
func (v *vectoriser) requireSmall(first, end *ssa.Value) {
	for _, n := range v.fits {
		v.boundInt32(v.inRow(n, first))
		v.boundInt32(v.inRow(n, v.plus(end, -1)))
	}
	for _, n := range v.modests {
		v.Do(ssa.Bound, v.plus(v.values[n].scalar, roomy), v.Int(2*roomy))
	}
	for _, p := range v.filled {
		v.Do(ssa.Bound, v.Int(0), v.indices(p))
	}
	for _, p := range v.indexed {
		each, _ := p.Indices()
		v.Do(ssa.Bound, v.length(p.Buffer), v.Int(math.MaxInt32/each))
	}
}

func (v *vectoriser) plus(x *ssa.Value, n int64) *ssa.Value { return v.Do(ssa.SAdd, x, v.Int(n)) }

// param returns the number of the first parameter that belongs to arg.
func (v *vectoriser) param(arg ir.Arg) int64 {
	number := int64(1)
	for _, a := range v.Signature.Args[:slices.Index(v.Signature.Args, arg)] {
		if number++; a.Buffer != nil && v.Signature.HasLength(a.Buffer) {
			number++
		}
	}
	return number
}

func (v *vectoriser) length(b *ir.Buffer) *ssa.Value {
	if !v.Signature.HasLength(b) {
		b = v.graph.Matched[0]
	}
	return v.Imm(ssa.Arg, ir.I64, v.param(ir.Arg{Buffer: b})+1)
}

func (v *vectoriser) input(x *ir.Var) *value {
	number := v.param(ir.Arg{Var: x})
	switch t := x.Type; {
	case t.IsFloat():
		return repeat(t, v.Imm(ssa.SplatArg, t, number))
	case t == ir.Bool:
		return scalar(t, v.Do(ssa.SSub, v.Int(0), v.Imm(ssa.Arg, t, number)))
	default:
		return scalar(t, v.Imm(ssa.Arg, t, number))
	}
}

func (v *vectoriser) list(nodes []*flow.Node) {
	for i := 0; i < len(nodes); i++ {
		stored := 0
		if nodes[i].Op == flow.Store {
			stored = v.storeStrided(nodes[i:])
		}
		if stored == 0 {
			v.node(nodes[i])
		} else {
			i += stored - 1
		}
	}
}

func (v *vectoriser) node(n *flow.Node) {
	if v.values[n] != nil {
		return // a variable of a loop
	}
	args := make([]*value, len(n.Args))
	for i, a := range n.Args {
		args[i] = v.values[a]
	}
	if n.Op == flow.Load || n.Op == flow.Store || n.Op == flow.Check || n.Op == flow.Skip || n.Op == flow.Loop {
		args[0] = v.inRows(args[0])
	}
	switch n.Op {
	case flow.Store:
		v.store(n, args[0], args[1], args[2])
	case flow.Check:
		v.check(n, args[0], args[1], args[2])
	case flow.Bail:
		v.bailIf(args[0])
	case flow.Skip:
		v.skip(n, args[0])
	case flow.Loop:
		v.loop(n, args)
	default:
		x := *v.compute(n, args)
		if n.Width == flow.Small && len(x.parts) == 2 && v.mayBail() {
			x = *v.squeeze(&x, v.values[n.When()])
		}
		if v.single {
			x = *v.firstLane(&x)
		}
		x.node = n
		v.values[n] = &x
	}
}

func (v *vectoriser) compute(n *flow.Node, args []*value) *value {
	switch n.Op {
	case ir.Const:
		if n.Type.IsFloat() {
			return repeat(n.Type, v.Float(n.Type, n.Float))
		}
		return v.constant(n.Type, n.Int)
	case ir.Len:
		return scalar(ir.I64, v.length(n.Buffer)).within(0, math.MaxInt64)
	case flow.Input:
		return v.input(n.Var)
	case flow.Lanes:
		return v.constant(ir.I64, int64(v.lanes))
	case flow.Row:
		x := scalar(ir.I64, v.row)
		x.stride = 1
		return x
	case flow.Group:
		return scalar(ir.I64, v.row)
	case flow.Start, flow.Echo, flow.Final:
		return args[0]
	case flow.Last:
		return v.last(args[0])
	case flow.Shifted:
		return v.shifted(args[0], args[1], 1)
	case flow.Held:
		return v.held(args[0], args[1], args[2])
	case flow.Prefix:
		return v.prefix(args[0])
	case flow.Load:
		return v.load(n, args[0], args[1])
	case ir.Convert:
		return v.convert(args[0], n.Type, needOf(n))
	case ir.Select:
		return v.choose(args[0], args[1], args[2], needOf(n))
	case ir.FMA:
		return v.lanewise(ssa.FMA, n.Type, args...)
	}
	if len(args) == 1 {
		return v.unary(n.Op, n.Type, args[0], needOf(n))
	}
	return v.binary(n.Op, args[0], args[1], needOf(n))
}

func (v *vectoriser) mayBail() bool { return !v.committed && !v.single }

// bailIf bails out if the bool holds in any lane.
func (v *vectoriser) bailIf(x *value) {
	var check *ssa.Value
	if x.scalar == nil {
		x = v.inRows(x)
	}
	if s := x.anyScalar(); s != nil {
		check = v.Do(ssa.Bound, s, v.Int(1))
	} else {
		check = v.Do(ssa.Check, v.anyOf(x))
	}
	v.noteCheck(check)
}

func (v *vectoriser) noteCheck(check *ssa.Value) {
	if check != nil && v.committed {
		v.err = ErrLateCheck
	}
}

// isSure reports whether some lane is known to be set in a mask.
func (v *vectoriser) isSure(mask *flow.Node) bool {
	return v.values[mask].isTrue() || slices.Contains(v.sure, mask)
}

func (v *vectoriser) check(n *flow.Node, mask, index, limit *value) {
	switch {
	case index.isShared() && limit.isShared() && v.isSure(n.Args[0]):
		v.noteCheck(v.Do(ssa.Bound, index.scalar, limit.scalar))
	case index.scalar != nil && limit.isShared() && mask.isTrue() && index.isGentle():
		v.noteCheck(v.Do(ssa.Bound, index.scalar, limit.scalar))
		v.noteCheck(v.Do(ssa.Bound, v.plus(index.scalar, index.stride*int64(v.lanes-1)), limit.scalar))
	case !index.isShared() && limit.isShared() && v.canNarrow(index, true):
		most := v.Op(ssa.Splat, ir.I32, v.Do(ssa.SMin, limit.scalar, v.Int(math.MaxInt32)))
		v.bailIf(v.and(mask, v.not(vector(ir.Bool, v.Op(ssa.Lt, ir.U32, v.narrow(index), most)))))
	default:
		v.bailIf(v.and(mask, v.not(v.binary(ir.Lt, index.as(ir.U64), limit.as(ir.U64), need{}))))
	}
}
