package ir

// Walk calls visit for each statement in list, at any depth, in source order.
func Walk(list []Stmt, visit func(Stmt)) {
	for _, s := range list {
		visit(s)
		switch s := s.(type) {
		case *If:
			Walk(s.Then, visit)
			Walk(s.Else, visit)
		case *Block:
			Walk(s.Body, visit)
		case *Loop:
			Walk(s.Body, visit)
		}
	}
}

// WalkExprs calls visit for each expression in list, at any depth.
func WalkExprs(list []Stmt, visit func(*Expr)) {
	indices := func(a *Access) {
		for _, index := range a.Indices {
			index.X.Walk(visit)
		}
	}
	Walk(list, func(s Stmt) {
		switch s := s.(type) {
		case *Assign:
			s.X.Walk(visit)
		case *Load:
			indices(s.From)
		case *Store:
			indices(s.To)
			s.X.Walk(visit)
		case *Check:
			s.Index.Walk(visit)
			s.Limit.Walk(visit)
		case *If:
			s.Cond.Walk(visit)
		case *Loop:
			if s.Index != nil {
				s.From.Walk(visit)
				s.To.Walk(visit)
			}
		}
	})
}

// Writes returns the variables and buffers that list may set.
func Writes(list []Stmt) (vars map[*Var]bool, buffers map[*Buffer]bool) {
	vars, buffers = map[*Var]bool{}, map[*Buffer]bool{}
	Walk(list, func(s Stmt) {
		switch s := s.(type) {
		case *Assign:
			vars[s.Var] = true
		case *Load:
			vars[s.Var] = true
		case *Store:
			buffers[s.To.Buffer] = true
		}
	})
	return vars, buffers
}
