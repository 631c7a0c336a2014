package flow

import (
	"cmp"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A poly is an integer as a sum of products, which shows how two indices differ and
// how one moves from row to row. It equals its node in as many low bits as that has.
// Its terms are sorted, and none is zero.
type poly []term

type term struct {
	factor int64
	atoms  []*Node // sorted by ID
}

// Beyond these sizes a node is not taken apart.
const (
	maxTerms  = 24
	maxDegree = 4
)

func constant(n int64) poly { return poly{{factor: n}}.sorted() }

func atom(n *Node) poly { return poly{{1, []*Node{n}}} }

func byID(a, b *Node) int { return cmp.Compare(a.ID, b.ID) }

func compareAtoms(a, b term) int { return slices.CompareFunc(a.atoms, b.atoms, byID) }

func (p poly) sorted() (sum poly) {
	slices.SortFunc(p, compareAtoms)
	for _, t := range p {
		if last := len(sum) - 1; last >= 0 && compareAtoms(sum[last], t) == 0 {
			sum[last].factor += t.factor
		} else {
			sum = append(sum, t)
		}
	}
	return slices.DeleteFunc(sum, func(t term) bool { return t.factor == 0 })
}

func (p poly) plus(q poly) poly { return slices.Concat(p, q).sorted() }

func (p poly) minus(q poly) poly { return p.plus(q.times(constant(-1))) }

func (p poly) times(q poly) (product poly) {
	for _, a := range p {
		for _, b := range q {
			atoms := slices.Concat(a.atoms, b.atoms)
			slices.SortFunc(atoms, byID)
			product = append(product, term{a.factor * b.factor, atoms})
		}
	}
	return product.sorted()
}

func (p poly) equal(q poly) bool {
	return slices.EqualFunc(p, q, func(a, b term) bool { return a.factor == b.factor && compareAtoms(a, b) == 0 })
}

// constant returns the value of p, if it has no atom.
func (p poly) constant() (n int64, ok bool) {
	if len(p) == 0 {
		return 0, true
	}
	return p[0].factor, len(p) == 1 && len(p[0].atoms) == 0
}

// multipleOf returns n if p is n times q, which is not zero.
func (p poly) multipleOf(q poly) (n int64, ok bool) {
	if len(p) > 0 {
		n = p[0].factor / q[0].factor
	}
	return n, p.equal(q.times(constant(n)))
}

// all reports whether every atom of p passes the test.
func (p poly) all(test func(*Node) bool) bool {
	for _, t := range p {
		for _, a := range t.atoms {
			if !test(a) {
				return false
			}
		}
	}
	return true
}

// A line is base + slope*x, for the counter x of some loop.
type line struct{ base, slope poly }

// split returns p as a line in x. The slope may hold x too.
func (p poly) split(x *Node) (l line) {
	for _, t := range p {
		if i := slices.Index(t.atoms, x); i >= 0 {
			l.slope = append(l.slope, term{t.factor, slices.Delete(slices.Clone(t.atoms), i, i+1)})
		} else {
			l.base = append(l.base, t)
		}
	}
	l.slope = l.slope.sorted()
	return l
}

// along returns p as a line in x, and reports whether nothing else in it changes in x's scope.
func (p poly) along(x *Node) (l line, ok bool) {
	l = p.split(x)
	return l, l.base.all(x.Scope.excludes) && l.slope.all(x.Scope.excludes)
}

func (l line) at(x poly) poly { return l.base.plus(l.slope.times(x)) }

// excludes reports whether n is computed outside s.
func (s *Scope) excludes(n *Node) bool {
	home := n.Scope
	for home.depth > s.depth {
		home = home.parent
	}
	return home != s
}

// expand returns the integer n as a poly.
func expand(n *Node) poly {
	if n.poly != nil {
		return *n.poly
	}
	p := atom(n)
	switch n.Op {
	case ir.Const:
		p = constant(n.Int)
	case ir.Add:
		p = expand(n.Args[0]).plus(expand(n.Args[1]))
	case ir.Sub:
		p = expand(n.Args[0]).minus(expand(n.Args[1]))
	case ir.Mul:
		p = expand(n.Args[0]).times(expand(n.Args[1]))
	case ir.Shl:
		if count := n.Args[1]; count.Op == ir.Const {
			p = expand(n.Args[0]).times(constant(1 << uint64(count.Int)))
		}
	case ir.Convert:
		if from := n.Args[0].Type; from.IsInteger() && from.Size() >= n.Type.Size() {
			p = expand(n.Args[0])
		}
	}
	if len(p) > maxTerms || slices.ContainsFunc(p, func(t term) bool { return len(t.atoms) > maxDegree }) {
		p = atom(n)
	}
	n.poly = &p
	return p
}

// compute returns p as an I64. What changes least often is summed first, so that it
// leaves the loops, and the constant last, so that it can become part of an address.
func (m *maker) compute(p poly) *Node {
	var terms []*Node
	offset := int64(0)
	for _, t := range p {
		if len(t.atoms) == 0 {
			offset = t.factor
			continue
		}
		product := m.int(t.factor)
		for _, a := range slices.SortedStableFunc(slices.Values(t.atoms), byDepth) {
			product = m.do(ir.Mul, product, m.convert(ir.I64, a))
		}
		terms = append(terms, product)
	}
	slices.SortStableFunc(terms, byDepth)
	sum := m.int(0)
	for _, t := range terms {
		sum = m.do(ir.Add, sum, t)
	}
	return m.do(ir.Add, sum, m.int(offset))
}

func byDepth(a, b *Node) int { return cmp.Compare(a.Scope.depth, b.Scope.depth) }
