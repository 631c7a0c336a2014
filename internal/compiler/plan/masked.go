package plan

import (
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// maskedLoops plans the loop that a kernel in row form takes if its span has a mask, and the one that
// it takes if someone tracks a component that only some rows write. Both sum in the order of the plain loop.
func (p planner) maskedLoops(plain *Loop) []*Loop {
	watches, untraced := p.watches(plain.Plan.Rows.Body)
	loops := []*Loop{p.masked(plain, &ir.Masked{Untraced: untraced})}
	if len(watches) > 0 {
		loops = append(loops, p.masked(plain, &ir.Masked{Watches: watches, InGo: writers(plain.Inner)}))
	}
	return loops
}

// writers returns the loops whose vector code may write a component. A row reaches one only through a pointer or a slice.
func writers(loops []*Loop) (sites []*ir.Site) {
	Walk(loops, func(l *Loop) {
		if l.vectorised() && (len(l.Plan.Writes) > 0 || slices.ContainsFunc(l.Plan.Assigns, isPointedTo)) {
			sites = append(sites, l.Site)
		}
	})
	return sites
}

// isPointedTo reports whether an input may be reached through a pointer.
func isPointedTo(v *ir.Var) bool {
	o := v.Origin
	for ; o.Of != nil; o = o.Of {
		if _, isPointer := o.Of.Type.Underlying().(*types.Pointer); isPointer {
			return true
		}
	}
	return o.Expr != nil
}

func (p planner) masked(plain *Loop, masked *ir.Masked) *Loop {
	plan := *plain.Plan
	plan.Vector, plan.Masked = nil, masked
	l := &Loop{Site: plain.Site, Plan: &plan}
	if !plain.vectorised() {
		return l
	}
	rows := maskRows(plan.Rows, plan.Masked.Watches)
	options := flow.Options{Matches: func(b *ir.Buffer) bool { return b.IsMask() || p.matches(b) }}
	for _, v := range rows.Inputs {
		if v.Origin.Hidden == ir.Ranged {
			options.Length = v
		}
	}
	graph, obstacles := flow.Build(rows, options)
	switch {
	case graph == nil:
		l.because(obstacles[0].Reason)
	case graph.Matched[0].IsMask(): // whose length is in words
		l.because("it uses no column")
	case !slices.Equal(sums(graph), plan.Sums):
		l.because("its sums would get another order")
	default:
		l.Graph, plan.Matched = graph, graph.Matched
		p.vectorise(l, rows, options)
	}
	return l
}

// storeTo returns s if it writes a column of a component, and otherwise nil.
func storeTo(component *ir.Param, s ir.Stmt) *ir.Store {
	if s, ok := s.(*ir.Store); ok && s.To.Buffer.Origin != nil && s.To.Buffer.Origin.Param == component {
		return s
	}
	return nil
}

// watches finds the components that some rows may write and others not.
func (p planner) watches(body []ir.Stmt) (watches []ir.Watch, untraced []*ir.Param) {
	for _, param := range p.kernel.Params {
		watch := ir.Watch{Param: param}
		ir.Walk(body, func(s ir.Stmt) {
			if store := storeTo(param, s); store != nil {
				watch.Through = append(watch.Through, store.Through)
			}
		})
		switch {
		case len(watch.Through) == 0, !avoidsWrite(param, body, map[*ir.Block]bool{}):
		case slices.Contains(watch.Through, nil):
			untraced = append(untraced, param)
		default:
			watches = append(watches, watch)
		}
	}
	return watches, untraced
}

// avoidsWrite reports whether a row may get to the end of list without writing a component. It
// notes the blocks that such a row may leave early.
func avoidsWrite(component *ir.Param, list []ir.Stmt, left map[*ir.Block]bool) bool {
	for _, s := range list {
		goesOn := storeTo(component, s) == nil
		switch s := s.(type) {
		case *ir.Leave:
			goesOn = false
		case *ir.Exit:
			goesOn, left[s.Block] = false, true
		case *ir.If:
			then, otherwise := avoidsWrite(component, s.Then, left), avoidsWrite(component, s.Else, left)
			goesOn = then || otherwise
		case *ir.Block:
			goesOn = avoidsWrite(component, s.Body, left) || left[s]
		case *ir.Loop:
			goesOn = avoidsWrite(component, s.Body, left) || !makesAPass(s)
		}
		if !goesOn {
			return false
		}
	}
	return true
}

// makesAPass reports whether a loop's constant bounds show that its body runs.
func makesAPass(l *ir.Loop) bool {
	return l.Index != nil && l.Step > 0 && l.From.Op == ir.Const && l.To.Op == ir.Const && l.From.Int < l.To.Int
}

// A masker makes the rows of the masked loop from those of the plain one, which stay as they are.
type masker struct {
	*ir.Rows
	row     *ir.Expr
	watches []ir.Watch
	wrote   []*ir.Var // for each watch
	blocks  map[*ir.Block]*ir.Block
}

func maskRows(plain *ir.Rows, watches []ir.Watch) *ir.Rows {
	rows := *plain
	// A row begins with the test of the counter, and ends with its step.
	start := 1 + slices.IndexFunc(plain.Body, func(s ir.Stmt) bool { _, ok := s.(*ir.If); return ok })
	step := plain.Body[len(plain.Body)-1].(*ir.Assign)
	m := &masker{Rows: &rows, row: ir.Read(step.Var), watches: watches, blocks: map[*ir.Block]*ir.Block{}}
	m.Body, m.Buffers = slices.Clone(plain.Body[:start]), slices.Clone(plain.Buffers)

	active := m.newBool("active")
	m.Body = append(m.Body, &ir.Load{Var: active, From: m.bit(ir.Active, 0)})
	for i := range watches {
		m.wrote = append(m.wrote, m.newBool("wrote"))
		m.Body = append(m.Body, &ir.Assign{Var: m.wrote[i], X: ir.Truth(false)})
	}
	m.Body = append(m.Body, &ir.If{Cond: ir.Read(active), Likely: true, Then: m.copy(plain.Body[start : len(plain.Body)-1])})
	for i, wrote := range m.wrote {
		bit := m.bit(ir.Written, i)
		bit.Buffer.Watched = watches[i].Param
		m.Body = append(m.Body, &ir.Store{To: bit, X: ir.Read(wrote)})
	}
	m.Body = append(m.Body, step)
	return m.Rows
}

func (m *masker) newBool(name string) *ir.Var {
	m.Vars++
	return &ir.Var{ID: m.Vars - 1, Name: name, Type: ir.Bool}
}

// bit returns the row's bit in a new mask.
func (m *masker) bit(hidden ir.Hidden, number int) *ir.Access {
	origin := &ir.Origin{Type: types.NewSlice(types.Typ[types.Uint64]), Hidden: hidden, Field: number}
	mask := &ir.Buffer{Name: "mask", Size: 1, Origin: origin}
	m.Buffers = append(m.Buffers, mask)
	return &ir.Access{Text: mask.Name, Buffer: mask, Type: ir.Bool, Indices: []ir.Index{{X: m.row, Scale: 1}}}
}

// copy returns list with a note after each store to a watched component.
func (m *masker) copy(list []ir.Stmt) (out []ir.Stmt) {
	for _, s := range list {
		switch old := s.(type) {
		case *ir.If:
			branch := *old
			branch.Then, branch.Else = m.copy(old.Then), m.copy(old.Else)
			s = &branch
		case *ir.Block:
			block := &ir.Block{}
			m.blocks[old] = block
			block.Body, s = m.copy(old.Body), block
		case *ir.Exit:
			s = &ir.Exit{Block: m.blocks[old.Block]}
		case *ir.Loop:
			loop := *old
			loop.Body, s = m.copy(old.Body), &loop
		}
		out = append(out, s)
		for i, watch := range m.watches {
			if storeTo(watch.Param, s) != nil {
				out = append(out, &ir.Assign{Var: m.wrote[i], X: ir.Truth(true)})
			}
		}
	}
	return out
}
