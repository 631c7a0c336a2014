package ir

import (
	"cmp"
	"maps"
	"slices"
)

// parts returns the expressions and statement lists directly in s.
func parts(s Stmt) (exprs []*Expr, lists []*[]Stmt) {
	switch s := s.(type) {
	case *Assign:
		return []*Expr{s.X}, nil
	case *Store:
		return []*Expr{s.X}, nil
	case *Accumulate:
		return []*Expr{s.X}, nil
	case *Lookup:
		return []*Expr{s.Index}, nil
	case *If:
		return []*Expr{s.Cond}, []*[]Stmt{&s.Then, &s.Else}
	case *Block:
		return nil, []*[]Stmt{&s.Body}
	case *Loop:
		if s.Stop != nil {
			return []*Expr{s.From, s.To, Read(s.Stop)}, []*[]Stmt{&s.Body}
		}
		return []*Expr{s.From, s.To}, []*[]Stmt{&s.Body}
	case *Rows:
		exprs = []*Expr{s.From, s.To}
		for _, r := range s.Reductions {
			exprs = append(exprs, Read(r.Var))
		}
		return exprs, []*[]Stmt{&s.Body}
	}
	return nil, nil
}

// Walk calls visit for each statement in list, at any depth, in source order.
func Walk(list []Stmt, visit func(Stmt)) {
	for _, s := range list {
		visit(s)
		_, lists := parts(s)
		for _, l := range lists {
			Walk(*l, visit)
		}
	}
}

// WalkExprs calls visit for each expression in list, at any depth.
func WalkExprs(list []Stmt, visit func(*Expr)) {
	Walk(list, func(s Stmt) {
		exprs, _ := parts(s)
		for _, e := range exprs {
			e.Walk(visit)
		}
	})
}

// Writes returns the variables and slices that list may set.
func Writes(list []Stmt) (vars map[*Var]bool, stored map[*Slice]bool) {
	vars, stored = map[*Var]bool{}, map[*Slice]bool{}
	Walk(list, func(s Stmt) {
		switch s := s.(type) {
		case *Assign:
			vars[s.Var] = true
		case *Lookup:
			if s.Var != nil {
				vars[s.Var] = true
			}
		case *Accumulate:
			vars[s.To.Var] = true
		case *Store:
			stored[s.Slice] = true
		}
	})
	return vars, stored
}

// Derived returns the variables whose values list computes from v, and v itself.
// A value read from a slice does not count as computed from its index.
func Derived(list []Stmt, v *Var) map[*Var]bool {
	set := map[*Var]bool{v: true}
	Walk(list, func(s Stmt) {
		if a, ok := s.(*Assign); ok && a.X.Mentions(set) {
			set[a.Var] = true
		}
	})
	return set
}

// Sorted returns the set in order of declaration.
func Sorted(set map[*Var]bool) []*Var {
	return slices.SortedFunc(maps.Keys(set), func(a, b *Var) int { return cmp.Compare(a.ID, b.ID) })
}

// Inputs returns the variables that the body reads from the statements before it.
func (r *Rows) Inputs() []*Var {
	set := map[*Var]bool{}
	WalkExprs(r.Body, func(e *Expr) {
		if e.Op == Ref && e.Var.ID < r.Index.ID {
			set[e.Var] = true
		}
	})
	return Sorted(set)
}

// Cost estimates the instructions in one pass over list, counting each loop's body once.
func Cost(list []Stmt) (n int) {
	Walk(list, func(s Stmt) {
		switch s.(type) {
		case *Lookup:
			n += 4
		case *Loop:
			n += 8
		}
	})
	WalkExprs(list, func(e *Expr) {
		switch e.Op {
		case Const, Ref, Len:
		case Div, Sqrt:
			n += 8
		default:
			n++
		}
	})
	return n
}
