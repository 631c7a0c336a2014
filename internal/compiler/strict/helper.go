package strict

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// function returns the name to call c by. For a method it returns that of its copy,
// or nothing if the method itself will do. With loops or terms, the copy is this call's own.
func (f *Func) function(at ast.Expr, c *callee, loops []Loop, terms []term, captures []capture) string {
	shared := len(loops)+len(terms) == 0
	if name := f.standIn(c); name != "" {
		return name
	}
	if c.fn.Pkg().Path() == "math/cmplx" {
		f.refuseComplex(at)
	}
	if shared && f.callable(c) && !f.differs(c) {
		if c.holder != nil {
			return ""
		}
		return f.Object(c.fn) + f.typeArguments(c.typeArgs)
	}
	if name := f.copies[c.key()]; name != "" && shared {
		return name
	}
	in := f.instanceOf(c)
	if in == nil {
		f.Refuse(at.Pos(), "export it, and the types that it takes and returns", "%s has no Go source to copy, and generated code cannot call it", c.fn.Name())
		return "_"
	}
	source, want := c.fn.Pkg().Name()+".", "stoa"
	if c.holder != nil {
		source, want = describe(c.holder)+".", want+word(c.holder)
	}
	want += title(c.fn.Name())
	for _, t := range c.typeArgs {
		want += word(t)
	}
	name := f.Global(want)
	if shared {
		f.copies[c.key()] = name
	}
	fill, helper := f.reserve(), f.newFunc(in, loops)
	signature := "(" + helper.takeTerms(terms) + helper.takeCaptures(captures) + helper.Signature()[1:]
	fill("// %s is %s%s under the rules of a kernel.\nfunc %[1]s%[4]s {\n%s\n}", name, source, c.fn.Name(), signature, helper.Body())
	return name
}

// callable reports whether generated code can name c, and all that it takes and returns.
func (f *File) callable(c *callee) bool {
	named := c.holder == nil && f.accessible(c.fn) || c.holder != nil && f.visible(c.fn) && f.Nameable(c.holder)
	return named && f.Nameable(c.sig) && !slices.ContainsFunc(c.typeArgs, func(t types.Type) bool { return !f.Nameable(t) })
}

// instanceOf returns the source of c, or nil if it has none.
func (f *File) instanceOf(c *callee) *instance {
	home, err := f.prog.Source(c.fn.Pkg().Path())
	if err != nil {
		return nil
	}
	decl := home.Decl(c.fn)
	if c.fn.Pkg().Path() == "math" {
		decl = portableMath(home, c.fn)
	}
	if decl == nil || decl.Body == nil {
		return nil
	}
	sig := home.Info.Defs[decl.Name].(*types.Func).Signature()
	scope := ir.Scope{Package: home, TypeArgs: map[*types.TypeParam]types.Type{}}
	for i, arg := range c.typeArgs {
		scope.TypeArgs[sig.TypeParams().At(i)] = arg
	}
	for i := range sig.RecvTypeParams().Len() {
		scope.TypeArgs[sig.RecvTypeParams().At(i)] = parts(c.holder)[i]
	}
	return newInstance(scope, decl)
}

// differs reports whether a copy of c would do anything else than c.
func (c *Copier) differs(start *callee) bool {
	seen := map[string]bool{}
	found := c.search(start, seen)
	if !found { // or else those that were searched may depend on one that was not finished
		for key := range seen {
			c.changes[key] = false
		}
	}
	return found
}

func (c *Copier) search(target *callee, seen map[string]bool) (found bool) {
	if target.dynamic() {
		return false
	}
	path, key := target.fn.Pkg().Path(), target.key()
	if known, ok := c.changes[key]; ok || seen[key] {
		return known
	}
	seen[key] = true
	switch {
	case path == "math":
		return c.standIn(target) != "" || !slices.Contains(exactMath, target.fn.Name())
	case c.prog.Settled(path):
		return path == "math/cmplx"
	}
	in := c.instanceOf(target)
	if in == nil {
		return false
	}
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		found = found || in.mayFuse(n) || in.saturates(n) || c.step != "" && repeats(n)
		if call, ok := n.(*ast.CallExpr); ok && !found && in.Package.Info.Types[call.Fun].IsValue() {
			found = in.unknown(call.Fun, in.callee(call.Fun)) != ""
		}
		e, _ := n.(ast.Expr)
		if found || e == nil {
			return !found
		}
		next := in.callee(e)
		if next == nil {
			return true
		}
		if found = c.search(next, seen); next.operand != nil {
			ast.Inspect(next.operand, visit)
		}
		return false
	}
	ast.Inspect(in.decl.Body, visit)
	if found {
		c.changes[key] = true
	}
	return found
}

// repeats reports whether n can make code run again.
func repeats(n ast.Node) bool {
	switch n.(type) {
	case *ast.ForStmt, *ast.RangeStmt, *ast.LabeledStmt:
		return true
	}
	return false
}
