package flow

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A path is the conditions that a lane has met on its way to a statement.
type path struct {
	parent     *path
	cond, mask *Node // its last condition, and all of them together
	depth      int
}

// common returns the longest path that starts both p and q.
func (p *path) common(q *path) *path {
	for p != q {
		if p.depth < q.depth {
			p, q = q, p
		}
		p = p.parent
	}
	return p
}

type key struct {
	op     ir.Op
	typ    ir.Type
	bits   int64
	args   [3]*Node
	v      *ir.Var
	buffer *ir.Buffer
}

// A maker makes nodes, once each, and puts each outside the loops that do not change it.
type maker struct {
	entry *Scope
	scope *Scope
	path  *path
	known map[key]*Node
	nodes int
}

func newMaker() *maker {
	root := &path{}
	m := &maker{entry: &Scope{root: root}, path: root, known: map[key]*Node{}}
	m.scope = m.entry
	root.mask = m.truth(true)
	return m
}

// add appends n to the present scope.
func (m *maker) add(n *Node) *Node { return m.addTo(m.scope, m.path, n) }

func (m *maker) addTo(s *Scope, when *path, n *Node) *Node {
	m.nodes++
	n.ID, n.Scope, n.when = m.nodes, s, when
	s.Body = append(s.Body, n)
	return n
}

// open returns the innermost scope around s that is not closed.
func (s *Scope) open() *Scope {
	for s.closed {
		s = s.parent
	}
	return s
}

// visible reports whether an earlier node can stand for an equal one here.
func (m *maker) visible(n *Node) bool {
	return n != nil && !n.Scope.closed && n.Scope.depth <= m.scope.depth
}

// share returns the node that equals n, which has no side effect.
func (m *maker) share(n *Node) *Node {
	k := key{op: n.Op, typ: n.Type, bits: n.Int ^ int64(math.Float64bits(n.Float)), v: n.Var, buffer: n.Buffer}
	if n.Place != nil {
		k.buffer, k.bits = n.Place.Buffer, n.Place.Offset
	}
	copy(k.args[:], n.Args)
	if old := m.known[k]; m.visible(old) {
		old.when = old.when.common(m.path)
		return old
	}
	deepest := 0
	for _, a := range n.Args {
		deepest = max(deepest, a.Scope.open().depth)
	}
	home, when := m.scope, m.path
	for s := m.scope; s.depth > deepest; s = s.parent {
		if s.repeat {
			home, when = s.parent, s.entry
		}
	}
	m.known[k] = n
	return m.addTo(home, when, n)
}

func (m *maker) integer(t ir.Type, n int64) *Node {
	return m.share(&Node{Op: ir.Const, Type: t, Int: t.Wrap(n)})
}

func (m *maker) int(n int64) *Node { return m.integer(ir.I64, n) }

func (m *maker) truth(b bool) *Node { return m.integer(ir.Bool, ir.Truth(b).Int) }

func (m *maker) zero(t ir.Type) *Node { return m.share(&Node{Op: ir.Const, Type: t}) }

func (m *maker) input(v *ir.Var) *Node { return m.share(&Node{Op: Input, Type: v.Type, Var: v}) }

func (m *maker) lanes() *Node { return m.share(&Node{Op: Lanes, Type: ir.I64}) }

// do applies an operation whose result has the type of its last operand, or is a bool.
func (m *maker) do(op ir.Op, args ...*Node) *Node {
	if ir.Eq <= op && op <= ir.Le {
		return m.apply(op, ir.Bool, args...)
	}
	return m.apply(op, args[len(args)-1].Type, args...)
}

func (m *maker) convert(t ir.Type, x *Node) *Node { return m.apply(ir.Convert, t, x) }

func (m *maker) not(x *Node) *Node { return m.do(ir.Not, x) }

// below reports whether 0 <= x < limit.
func (m *maker) below(x, limit *Node) *Node {
	return m.do(ir.Lt, m.convert(ir.U64, x), m.convert(ir.U64, limit))
}

func (m *maker) abs(x *Node) *Node { return m.do(ir.Max, x, m.do(ir.Neg, x)) }

func commutes(op ir.Op) bool {
	switch op {
	case ir.Add, ir.Mul, ir.MulHigh, ir.Min, ir.Max, ir.MathMin, ir.MathMax, ir.And, ir.Or, ir.Xor, ir.Eq:
		return true
	}
	return false
}

func (m *maker) apply(op ir.Op, t ir.Type, args ...*Node) *Node {
	a, b := args[0], args[len(args)-1]
	if a.Op == ir.Const && b.Op == ir.Const && len(args) < 3 {
		if n, ok := ir.Fold(op, t, a.Type, a.Int, b.Int); ok {
			return m.integer(t, n)
		}
	}
	// Constants go last, and other operands in the order of their making.
	if commutes(op) && b.Op != ir.Const && (a.Op == ir.Const || a.ID > b.ID) {
		args = []*Node{b, a}
	}
	if n := m.simplify(op, t, args); n != nil {
		return n
	}
	return m.share(&Node{Op: op, Type: t, Args: args})
}

// simplify returns a simpler node with the same value, or nil. It leaves no Ne, and
// no Le, Neg or AndNot of integers or bools.
func (m *maker) simplify(op ir.Op, t ir.Type, args []*Node) *Node {
	a, b := args[0], args[len(args)-1]
	switch {
	case op == ir.Select:
		return m.simplifySelect(a, args[1], b)
	case op == ir.Ne:
		return m.not(m.do(ir.Eq, a, b))
	case op == ir.Convert:
		return m.simplifyConvert(t, a)
	case a.Type.IsFloat():
		return nil
	case op == ir.Le:
		return m.not(m.do(ir.Lt, b, a))
	case op == ir.Neg:
		return m.do(ir.Sub, m.zero(t), a)
	case op == ir.AndNot:
		return m.do(ir.And, a, m.not(b))
	case op == ir.Not && a.Op == ir.Not:
		return a.Args[0]
	case len(args) == 1:
		return nil
	case a.Type == ir.Bool:
		return m.simplifyLogic(op, a, b)
	}
	switch op {
	case ir.Add, ir.Sub, ir.Or, ir.Xor, ir.Shl, ir.Shr:
		if b.is(0) {
			return a
		}
	case ir.Mul, ir.Div:
		if b.is(1) {
			return a
		}
	case ir.Min, ir.Max:
		if a == b || op == ir.Min && t == ir.I64 && b.is(math.MaxInt64) {
			return a
		}
	}
	if (op == ir.Mul || op == ir.And) && b.is(0) || (op == ir.Sub || op == ir.Lt) && a == b {
		return m.zero(t)
	}
	return nil
}

func (m *maker) simplifyConvert(t ir.Type, x *Node) *Node {
	if x.Type == t {
		return x
	}
	if x.Op != ir.Convert || !t.IsInteger() || !x.Type.IsInteger() || !x.Args[0].Type.IsInteger() {
		return nil
	}
	// The conversion in between must lose no bit that counts.
	inner := x.Args[0]
	if t.Size() <= x.Type.Size() || inner.Op == Counter && inner.Var.Type == x.Type {
		return m.convert(t, inner)
	}
	return nil
}

func (m *maker) simplifyLogic(op ir.Op, a, b *Node) *Node {
	if op == ir.Eq {
		return m.not(m.do(ir.Xor, a, b))
	}
	if op == ir.Xor {
		return nil
	}
	decisive := op == ir.Or
	switch {
	case b.Op == ir.Const && b.IsTrue() == decisive, b.Op == ir.Not && b.Args[0] == a:
		return m.truth(decisive)
	case b.Op == ir.Const, a == b:
		return a
	}
	return nil
}

func (m *maker) simplifySelect(cond, a, b *Node) *Node {
	switch {
	case a == b, cond.IsTrue():
		return a
	case cond.Op == ir.Const:
		return b
	case cond.Op == ir.Not:
		return m.do(ir.Select, cond.Args[0], b, a)
	case a.Op == ir.Select && a.Args[0] == cond:
		return m.do(ir.Select, cond, a.Args[1], b)
	case b.Op == ir.Select && b.Args[0] == cond:
		return m.do(ir.Select, cond, a, b.Args[2])
	case a.Type != ir.Bool:
		return nil
	case a.IsTrue():
		return m.do(ir.Or, cond, b)
	case a.Op == ir.Const:
		return m.do(ir.And, m.not(cond), b)
	case b.IsTrue():
		return m.do(ir.Or, m.not(cond), a)
	case b.Op == ir.Const:
		return m.do(ir.And, cond, a)
	}
	return nil
}

// and returns the path of the lanes of p that meet cond too.
func (m *maker) and(p *path, cond *Node) *path {
	if cond.IsTrue() {
		return p
	}
	outer := m.path
	m.path = p
	mask := m.do(ir.And, p.mask, cond)
	m.path = outer
	return &path{parent: p, cond: cond, mask: mask, depth: p.depth + 1}
}

// since returns the conditions that p has beyond the path that starts it, together.
func (m *maker) since(start, p *path) *Node {
	if p == start {
		return m.truth(true)
	}
	return m.do(ir.And, m.since(start, p.parent), p.cond)
}
