package front

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// tidy removes what lowering left that a row does not need, and lists what the rest uses.
func tidy(body []ir.Stmt, copies, kept map[*ir.Var]bool) *ir.Rows {
	body, _ = prune(body, nil, map[*ir.Block]bool{})
	body = dropUnused(body, kept)
	forwardCopies(body, copies)
	body, _ = prune(dropUnused(body, kept), nil, map[*ir.Block]bool{})

	rows := &ir.Rows{Body: body}
	inputs, listed := map[*ir.Var]bool{}, map[*ir.Buffer]bool{}
	use := func(v *ir.Var, b *ir.Buffer) {
		if v != nil && v.Origin != nil {
			inputs[v] = true
		}
		if b != nil && !listed[b] {
			listed[b] = true
			rows.Buffers = append(rows.Buffers, b)
		}
	}
	ir.Walk(body, func(s ir.Stmt) {
		for _, e := range operands(s) {
			(*e).Walk(func(e *ir.Expr) { use(e.Var, e.Buffer) })
		}
		switch s := s.(type) {
		case *ir.Assign:
			use(s.Var, nil)
		case *ir.Load:
			use(nil, s.From.Buffer)
		case *ir.Store:
			use(nil, s.To.Buffer)
		}
	})
	rows.Inputs = slices.SortedFunc(maps.Keys(inputs), func(a, b *ir.Var) int { return cmp.Compare(a.ID, b.ID) })
	return rows
}

// operands returns where s itself holds expressions.
func operands(s ir.Stmt) (all []**ir.Expr) {
	indices := func(a *ir.Access) []**ir.Expr {
		for i := range a.Indices {
			all = append(all, &a.Indices[i].X)
		}
		return all
	}
	switch s := s.(type) {
	case *ir.Assign:
		return append(all, &s.X)
	case *ir.Load:
		return indices(s.From)
	case *ir.Store:
		return append(indices(s.To), &s.X)
	case *ir.Check:
		return append(all, &s.Index, &s.Limit)
	case *ir.If:
		return append(all, &s.Cond)
	case *ir.Loop:
		if s.Index != nil {
			return append(all, &s.From, &s.To)
		}
	}
	return nil
}

// lists returns the statement lists directly in s.
func lists(s ir.Stmt) []*[]ir.Stmt {
	switch s := s.(type) {
	case *ir.If:
		return []*[]ir.Stmt{&s.Then, &s.Else}
	case *ir.Block:
		return []*[]ir.Stmt{&s.Body}
	case *ir.Loop:
		return []*[]ir.Stmt{&s.Body}
	}
	return nil
}

// assigned returns the variable that s sets, or nil.
func assigned(s ir.Stmt) *ir.Var {
	switch s := s.(type) {
	case *ir.Assign:
		return s.Var
	case *ir.Load:
		return s.Var
	}
	return nil
}

// prune removes statements that cannot run, exits that change nothing, and blocks that nothing
// leaves. It reports whether control can reach the end of the list, which is the same as
// leaving any of the blocks in ending.
func prune(list []ir.Stmt, ending []*ir.Block, left map[*ir.Block]bool) (out []ir.Stmt, falls bool) {
	for i, s := range list {
		tail := ending
		if i < len(list)-1 {
			tail = nil
		}
		falls = true
		switch s := s.(type) {
		case *ir.Leave:
			falls = false
		case *ir.Exit:
			if slices.Contains(ending, s.Block) {
				return out, true
			}
			left[s.Block], falls = true, false
		case *ir.If:
			var then, otherwise bool
			s.Then, then = prune(s.Then, tail, left)
			s.Else, otherwise = prune(s.Else, tail, left)
			if falls = then || otherwise; len(s.Then)+len(s.Else) == 0 {
				continue
			}
		case *ir.Block:
			if s.Body, falls = prune(s.Body, append(slices.Clip(tail), s), left); left[s] {
				falls = true
			} else if out = append(out, s.Body...); falls {
				continue
			} else {
				return out, false
			}
		case *ir.Loop:
			s.Body, _ = prune(s.Body, nil, left)
			falls = s.Index != nil
		}
		if out = append(out, s); !falls {
			return out, false
		}
	}
	return out, true
}

// dropUnused removes the assignments and loads that nothing depends on. It keeps the loads
// from slice parameters, whose lengths must match if they are indexed by the row.
func dropUnused(body []ir.Stmt, kept map[*ir.Var]bool) []ir.Stmt {
	optional := func(s ir.Stmt) bool {
		if load, ok := s.(*ir.Load); ok {
			b := load.From.Buffer
			return b.Param == nil || b.Size != int64(load.From.Type.Size())
		}
		return assigned(s) != nil && assigned(s).Origin == nil
	}
	used, sources := map[*ir.Var]bool{}, map[*ir.Var][]*ir.Expr{}
	var work []*ir.Expr
	for v := range kept {
		work = append(work, ir.Read(v))
	}
	ir.Walk(body, func(s ir.Stmt) {
		for _, e := range operands(s) {
			if optional(s) {
				sources[assigned(s)] = append(sources[assigned(s)], *e)
			} else {
				work = append(work, *e)
			}
		}
	})
	for len(work) > 0 {
		e := work[len(work)-1]
		work = append(work[:len(work)-1], e.Args...)
		if e.Op == ir.Ref && !used[e.Var] {
			used[e.Var] = true
			work = append(work, sources[e.Var]...)
		}
	}
	var sweep func(list []ir.Stmt) []ir.Stmt
	sweep = func(list []ir.Stmt) []ir.Stmt {
		return slices.DeleteFunc(list, func(s ir.Stmt) bool {
			for _, inner := range lists(s) {
				*inner = sweep(*inner)
			}
			return optional(s) && !used[assigned(s)]
		})
	}
	return sweep(body)
}

// forwardCopies reads a variable in place of its copy, if nothing assigns it while the copy is in use.
func forwardCopies(body []ir.Stmt, copies map[*ir.Var]bool) {
	type life struct {
		of          *ir.Var
		made, used  int // in the numbering of the statements
		depth       int
		throughLoop *int // the end of the last loop that uses the copy and does not make it
	}
	lives, writes := map[*ir.Var]*life{}, map[*ir.Var][]int{}
	var loops []*int
	now := 0
	var scan func(list []ir.Stmt)
	scan = func(list []ir.Stmt) {
		for _, s := range list {
			now++
			for _, e := range operands(s) {
				(*e).Walk(func(e *ir.Expr) {
					if c := lives[e.Var]; c != nil {
						if c.used = now; len(loops) > c.depth {
							c.throughLoop = loops[c.depth]
						}
					}
				})
			}
			if v := assigned(s); copies[v] {
				lives[v] = &life{of: s.(*ir.Assign).X.Var, made: now, depth: len(loops)}
			} else if v != nil {
				writes[v] = append(writes[v], now)
			}
			_, isLoop := s.(*ir.Loop)
			if isLoop {
				loops = append(loops, new(int))
			}
			for _, inner := range lists(s) {
				scan(*inner)
			}
			if isLoop {
				now++
				*loops[len(loops)-1], loops = now, loops[:len(loops)-1]
			}
		}
	}
	scan(body)

	var forward func(e *ir.Expr) *ir.Expr
	forward = func(e *ir.Expr) *ir.Expr {
		if c := lives[e.Var]; c != nil {
			last := c.used
			if c.throughLoop != nil {
				last = max(last, *c.throughLoop)
			}
			if i, _ := slices.BinarySearch(writes[c.of], c.made); i == len(writes[c.of]) || writes[c.of][i] >= last {
				return ir.Read(c.of)
			}
		}
		if len(e.Args) == 0 {
			return e
		}
		changed := *e
		changed.Args = nil
		for _, arg := range e.Args {
			changed.Args = append(changed.Args, forward(arg))
		}
		return &changed
	}
	ir.Walk(body, func(s ir.Stmt) {
		for _, e := range operands(s) {
			*e = forward(*e)
		}
	})
}
