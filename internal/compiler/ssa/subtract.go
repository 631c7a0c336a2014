package ssa

import "slices"

// SubtractMasked turns the choice between sum+x and sum, for a variable of a loop, into sum
// minus a masked -x. Unlike adding +0, subtracting it keeps -0. The sum is then updated in
// place, which saves a register and a blend where an operation cannot take a mask.
func SubtractMasked(f *Func) {
	uses, carried := map[*Value]int{}, map[*Value]bool{}
	Walk(f.Body, func(v *Value) {
		for _, a := range v.Operands() {
			uses[a]++
		}
		if v.Op == Loop {
			for _, phi := range v.Region.Phis {
				carried[phi] = true
			}
		}
	})
	// The products that only such a sum uses, by its Select, and how many of them have each factor.
	chosen, products, factors := map[*Value]bool{}, map[*Value]*Value{}, map[*Value]int{}
	Walk(f.Body, func(v *Value) {
		sum, old, term := conditionalSum(v)
		if sum == nil || uses[sum] > 1 || !carried[old] {
			return
		}
		chosen[v], carried[v] = true, true
		if sum.Op == Add && term.Op == Mul && term.Type == sum.Type && uses[term] == 1 {
			products[v] = term
			factors[term.Args[0]]++
			factors[term.Args[1]]++
		}
	})
	if len(chosen) == 0 {
		return
	}
	// A product is negated in its constant, or else in the factor that more of the others share.
	negated := map[*Value]int{}
	for v, x := range products {
		if x.Args[1].Op == Const || factors[x.Args[1]] >= factors[x.Args[0]] {
			negated[v] = 1
		}
	}
	Rewrite(f, func(b *Builder, v *Value) *Value {
		sum, old, term := conditionalSum(v)
		if !chosen[v] || sum == nil {
			return nil
		}
		t := sum.Type
		if x, i := products[v], negated[v]; x != nil && sum.Op == Add { // x's operands are the new ones by now
			term = b.Op(Mul, t, x.Args[1-i], b.Do(Xor, x.Args[i], b.Sign(t)))
		} else if sum.Op == Add {
			term = b.Do(Xor, term, b.Sign(t))
		}
		if v.Args[1] == sum {
			return b.Op(Sub, t, old, b.Op(Select, v.Type, v.Args[0], term, b.Bits(0)))
		}
		return b.Op(Sub, t, old, b.Op(Select, v.Type, v.Args[0], b.Bits(0), term))
	})
}

// conditionalSum takes v apart, if it chooses between old and a float sum that is old plus or minus a term.
func conditionalSum(v *Value) (sum, old, term *Value) {
	for i := 1; i <= 2 && v.Op == Select; i++ {
		sum, old = v.Args[i], v.Args[3-i]
		if sum.Op != Add && sum.Op != Sub || !sum.Type.IsFloat() || sum.Type.Size() != v.Type.Size() {
			continue
		}
		if at := slices.Index(sum.Args, old); at == 0 || at == 1 && sum.Op == Add {
			return sum, old, sum.Args[1-at]
		}
	}
	return nil, nil, nil
}
