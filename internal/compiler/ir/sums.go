package ir

import "slices"

// sumTolerance is how far a guarded sum may be from its float64 twin, as a share of
// the sum of magnitudes. That sum is a float32 too, and may come out twice too large.
const sumTolerance = 4e-6

// GuardSums bounds the error of each float32 sum to which one row can add more than
// once, because a run of rows then has no fixed number of roundings. It also sums the
// terms in float64, and takes that result where the float32 one has strayed.
func GuardSums(k *Kernel) {
	for _, r := range slices.Clone(k.Rows.Reductions) {
		if r.Ordered() && r.Var.Type == F32 && addsPerRow(k.Rows.Body, r) > 1 {
			k.guard(r)
		}
	}
}

// addsPerRow returns the most terms that one pass through list adds to r. A loop
// counts as two passes.
func addsPerRow(list []Stmt, r *Reduction) (n int) {
	for _, s := range list {
		switch s := s.(type) {
		case *Accumulate:
			if s.To == r {
				n++
			}
		case *If:
			n += max(addsPerRow(s.Then, r), addsPerRow(s.Else, r))
		case *Block:
			n += addsPerRow(s.Body, r)
		case *Loop:
			n += 2 * addsPerRow(s.Body, r)
		}
	}
	return n
}

func (k *Kernel) guard(r *Reduction) {
	result := r.Var
	newVar := func(suffix string, t Type) *Var {
		k.Vars++
		return &Var{ID: k.Vars - 1, Name: result.Name + suffix, Type: t}
	}
	r.Var = newVar("Narrow", F32)
	wide, size := &Reduction{newVar("Wide", F64), Add}, &Reduction{newVar("Size", F32), Add}
	k.Rows.Reductions = append(k.Rows.Reductions, wide, size)
	widen := func(v *Var) *Expr { return Apply(Convert, F64, Read(v)) }

	k.Body = expand(k.Body, func(s Stmt) []Stmt {
		if add, ok := s.(*Accumulate); ok && add.To == r {
			term := newVar("Term", F32)
			return []Stmt{
				&Assign{term, add.X},
				&Accumulate{r, Read(term)},
				&Accumulate{wide, widen(term)},
				&Accumulate{size, Apply(Abs, F32, Read(term))},
			}
		}
		if s != k.Rows {
			return []Stmt{s}
		}
		allowed := Apply(Mul, F64, widen(size.Var), &Expr{Type: F64, Float: sumTolerance})
		strayed := Apply(Lt, Bool, allowed, Apply(Abs, F64, Apply(Sub, F64, widen(r.Var), Read(wide.Var))))
		return []Stmt{
			&Assign{r.Var, &Expr{Type: F32}}, &Assign{wide.Var, &Expr{Type: F64}}, &Assign{size.Var, &Expr{Type: F32}},
			s,
			&If{Cond: strayed, Then: []Stmt{&Assign{r.Var, Apply(Convert, F32, Read(wide.Var))}}},
			&Assign{result, Apply(Add, F32, Read(result), Read(r.Var))},
		}
	})
}

// expand replaces each statement, at any depth, by the list that with returns for it.
func expand(list []Stmt, with func(Stmt) []Stmt) (out []Stmt) {
	for _, s := range list {
		_, bodies := parts(s)
		for _, body := range bodies {
			*body = expand(*body, with)
		}
		out = append(out, with(s)...)
	}
	return out
}
