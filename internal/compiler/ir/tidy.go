package ir

import "slices"

// Prune removes statements that cannot run, exits that change nothing, and
// blocks that nothing leaves.
func Prune(k *Kernel) {
	left := map[*Block]bool{}
	k.Body, _ = prune(k.Body, nil, left)
}

// prune returns the list and whether control can reach its end. Reaching its end
// is the same as leaving any of the blocks in ending.
func prune(list []Stmt, ending []*Block, left map[*Block]bool) (out []Stmt, falls bool) {
	for i, s := range list {
		tail := ending
		if i < len(list)-1 {
			tail = nil
		}
		switch s := s.(type) {
		case *Exit:
			if slices.Contains(ending, s.Block) {
				return out, true
			}
			left[s.Block] = true
			return append(out, s), false
		case *If:
			var a, b bool
			s.Then, a = prune(s.Then, tail, left)
			s.Else, b = prune(s.Else, tail, left)
			if !a && !b {
				return append(out, s), false
			}
		case *Block:
			s.Body, falls = prune(s.Body, append(slices.Clip(tail), s), left)
			if !left[s] {
				if out = append(out, s.Body...); !falls {
					return out, false
				}
				continue
			}
		case *Loop:
			s.Body, _ = prune(s.Body, nil, left)
		case *Rows:
			s.Body, _ = prune(s.Body, nil, left)
		}
		out = append(out, s)
	}
	return out, true
}

// KeepLengthChecks notes the slice parameters that are read at the row's index, before a
// read that nothing uses is dropped. A short slice then panics whether or not it matters.
func KeepLengthChecks(k *Kernel) {
	if k.RowForm {
		return
	}
	WalkExprs(k.Rows.Body, func(e *Expr) {
		if e.Op == Row {
			e.Slice.ByRow = true
		}
	})
}

// DropUnused removes assignments to variables that no store, result, index or
// condition depends on. So a row-form kernel touches only the columns it needs.
func DropUnused(k *Kernel) {
	used := map[*Var]bool{}
	sources := map[*Var][]*Expr{}
	var work []*Expr
	for _, p := range k.Results {
		for _, f := range p.Fields {
			work = append(work, Read(f.Var))
		}
	}
	Walk(k.Body, func(s Stmt) {
		if a, ok := s.(*Assign); ok {
			sources[a.Var] = append(sources[a.Var], a.X)
			return
		}
		exprs, _ := parts(s)
		work = append(work, exprs...)
	})
	for len(work) > 0 {
		e := work[len(work)-1]
		work = append(work[:len(work)-1], e.Args...)
		if e.Op == Ref && !used[e.Var] {
			used[e.Var] = true
			work = append(work, sources[e.Var]...)
		}
	}
	var sweep func(list *[]Stmt)
	sweep = func(list *[]Stmt) {
		*list = slices.DeleteFunc(*list, func(s Stmt) bool {
			_, lists := parts(s)
			for _, l := range lists {
				sweep(l)
			}
			if l, ok := s.(*Lookup); ok && !used[l.Var] {
				l.Var = nil
			}
			a, ok := s.(*Assign)
			return ok && !used[a.Var]
		})
	}
	sweep(&k.Body)
}

// Classify records how the row loop uses each slice.
func Classify(k *Kernel) {
	fromRow := Derived(k.Rows.Body, k.Rows.Index)
	Walk(k.Rows.Body, func(s Stmt) {
		switch s := s.(type) {
		case *Store:
			s.Slice.ByRow, s.Slice.Written = true, true
		case *Lookup:
			s.Slice.Table = true
			s.Slice.Shifted = s.Slice.Shifted || s.Index.Mentions(fromRow)
		}
	})
	WalkExprs(k.Rows.Body, func(e *Expr) {
		if e.Op == Row || e.Op == Slot || e.Op == Generation {
			e.Slice.ByRow = true
		}
	})
	if k.Rows.To.Op == Len {
		k.Rows.To.Slice.Ranged = true
	}
}
