package front

import (
	"go/ast"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// chains puts off the additions, minima and maxima that the calls of one assignment
// apply to its targets. That changes no value, as the calls leave the targets alone.
// Any other use of a target stays a read of it, which endRows refuses of a reduction.
type chains struct {
	l     *lowerer
	at    ast.Node
	first int                  // the variables from this ID on end with the statement
	held  map[*ir.Var]*ir.Expr // the values of those whose assignment is put off
	live  map[*ir.Var]bool     // the targets, and the keys of held
}

// follow emits list, less the assignments that it puts off.
func (c *chains) follow(list []ir.Stmt) {
	for _, s := range list {
		if b, ok := s.(*ir.Block); ok {
			if body, ok := straight(b); ok {
				c.follow(body)
				continue
			}
		}
		a, assigns := s.(*ir.Assign)
		if assigns && a.Var.ID >= c.first && a.X.Mentions(c.live) {
			c.held[a.Var], c.live[a.Var] = c.chain(a.X), true
			continue
		}
		c.supply(s)
		assigned, _ := ir.Writes([]ir.Stmt{s})
		for _, v := range ir.Sorted(assigned) {
			if c.held[v] != nil && !assigns { // s may leave v as it is
				c.l.emit(&ir.Assign{Var: v, X: c.chain(ir.Read(v))})
			}
			delete(c.held, v)
			delete(c.live, v)
		}
		c.l.emit(s)
	}
}

// chain returns e in terms of the targets and of values that no statement changes.
func (c *chains) chain(e *ir.Expr) *ir.Expr {
	switch {
	case e.Op == ir.Ref && c.held[e.Var] != nil:
		c.held[e.Var].Walk(func(*ir.Expr) { c.l.grow(c.at, 1) })
		return c.held[e.Var]
	case e.Op == ir.Ref && c.live[e.Var], c.l.settled(e):
		return e
	case slices.Contains([]ir.Op{ir.Add, ir.Sub, ir.Min, ir.Max}, e.Op) && e.Mentions(c.live):
		return ir.Apply(e.Op, e.Type, c.chain(e.Args[0]), c.chain(e.Args[1]))
	}
	c.supply(&ir.Assign{X: e})
	return c.l.temp(e)
}

// supply makes the assignments that were put off and that s reads.
func (c *chains) supply(s ir.Stmt) {
	for _, v := range c.heldIn(s) {
		c.l.emit(&ir.Assign{Var: v, X: c.chain(ir.Read(v))})
	}
}

func (c *chains) heldIn(s ir.Stmt) []*ir.Var {
	set := map[*ir.Var]bool{}
	ir.WalkExprs([]ir.Stmt{s}, func(e *ir.Expr) {
		if c.held[e.Var] != nil {
			set[e.Var] = true
		}
	})
	return ir.Sorted(set)
}

// straight returns the statements of an inlined body, and whether it returns only at its end.
func straight(b *ir.Block) (body []ir.Stmt, ok bool) {
	leaves := func(s ir.Stmt) bool {
		exit, ok := s.(*ir.Exit)
		return ok && exit.Block == b
	}
	if body, ok = b.Body, true; len(body) > 0 && leaves(body[len(body)-1]) {
		body = body[:len(body)-1]
	}
	ir.Walk(body, func(s ir.Stmt) { ok = ok && !leaves(s) })
	return body, ok
}
