package strict

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A term is an operand that the copy hands to a kernelrt.Guard on its way into a sum, or a
// pointer or slice that it hands to a kernelrt.Watch.
type term struct {
	calls   []*ast.CallExpr // that remain from here
	node    ast.Node
	operand int // or watched
	guard   string
}

// watched is the operand of a term whose node is written through.
const watched = -1

// Watch is like [Func.Report], for a variable that points to a kernelrt.Watch.
func (f *Func) Watch(through []*ir.Source, watch string) {
	for _, s := range through {
		f.terms = append(f.terms, term{s.Calls, s.Node, watched, watch})
	}
}

// shown returns text, which is the copy of e, after it has been handed to the watches that want it.
func (f *Func) shown(e ast.Expr, text string) string {
	var done []string
	for _, t := range f.terms {
		if len(t.calls) > 0 || t.node != e || t.operand != watched || slices.Contains(done, t.guard) {
			continue
		}
		function := "Through"
		if _, isSlice := f.TypeOf(e).Underlying().(*types.Slice); isSlice {
			function = "Into"
		}
		text, done = fmt.Sprintf("%s(%s, %s)", f.Runtime(function), t.guard, text), append(done, t.guard)
	}
	return text
}

// Report makes the code that is copied from now on hand terms to guard, which is a
// variable that points to a kernelrt.Guard. Helpers on the way get it as a parameter.
func (f *Func) Report(terms []ir.Term, guard string) {
	for _, t := range terms {
		f.terms = append(f.terms, term{t.Calls, t.Node, t.Operand, guard})
	}
}

// reported returns text, which is an operand of node with the type t, as a term if it is one.
func (f *Func) reported(node ast.Node, operand int, t types.Type, text string) string {
	i := slices.IndexFunc(f.terms, func(t term) bool { return len(t.calls) == 0 && t.node == node && t.operand == operand })
	if i < 0 {
		return text
	}
	function := "Added"
	if subtracts(node) {
		function = "Subtracted"
	}
	return fmt.Sprintf("%s[%s](%s, %s)", f.Runtime(function), f.Type(t), f.terms[i].guard, text)
}

func subtracts(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.BinaryExpr:
		return node.Op == token.SUB
	case *ast.AssignStmt:
		return node.Tok == token.SUB_ASSIGN
	}
	return node.(*ast.IncDecStmt).Tok == token.DEC
}

// termsIn returns the terms inside a call, and the arguments to put before its own.
func (f *Func) termsIn(call *ast.CallExpr) (terms []term, arguments string) {
	for _, t := range f.terms {
		if len(t.calls) > 0 && t.calls[0] == call {
			t.calls = t.calls[1:]
			terms = append(terms, t)
		}
	}
	for _, guard := range guardsOf(terms) {
		arguments += guard + ", "
	}
	return terms, arguments
}

// takeTerms gives a helper its terms, and returns the parameters to put before its own.
func (f *Func) takeTerms(terms []term) (parameters string) {
	for _, guard := range guardsOf(terms) {
		kind := "Guard"
		if slices.ContainsFunc(terms, func(t term) bool { return t.guard == guard && t.operand == watched }) {
			kind = "Watch"
		}
		own := f.Local(strings.ToLower(kind))
		parameters += own + " *" + f.Runtime(kind) + ", "
		for _, t := range terms {
			if t.guard == guard {
				t.guard = own
				f.terms = append(f.terms, t)
			}
		}
	}
	return parameters
}

func guardsOf(terms []term) (guards []string) {
	for _, t := range terms {
		if !slices.Contains(guards, t.guard) {
			guards = append(guards, t.guard)
		}
	}
	return guards
}
