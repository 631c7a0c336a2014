package front

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// A program answers questions about the source, and remembers the answers.
type program struct {
	prog         *load.Program
	typeContents map[types.Type]contents
	usages       map[instance]*usage
	funcEffects  map[*ast.FuncDecl]effects
}

type instance struct {
	decl     *ast.FuncDecl
	typeArgs string
}

func newProgram(prog *load.Program) *program {
	return &program{prog, map[types.Type]contents{}, map[instance]*usage{}, map[*ast.FuncDecl]effects{}}
}

// A frame is one call of a function: an inlined one, or one on the way to the loop.
type frame struct {
	ir.Scope
	*usage
	caller *frame
	call   *ast.CallExpr
	body   *ast.BlockStmt
	env    *frame // of a function literal, the frame whose variables it captures
	outer  bool   // it was entered before the loop

	names   map[*types.Var]*binding
	results *results
	early   map[ast.Expr][]object // not nil while a statement's calls go before its reads
}

func (p *program) newFrame(caller *frame, call *ast.CallExpr, scope ir.Scope, decl *ast.FuncDecl) *frame {
	key := instance{decl: decl}
	for _, param := range typeParams(scope.Package, decl) {
		key.typeArgs += fmt.Sprint(scope.TypeArgs[param], ";")
	}
	if p.usages[key] == nil {
		p.usages[key] = usageOf(scope, decl)
	}
	return &frame{Scope: scope, usage: p.usages[key], caller: caller, call: call, body: decl.Body, names: map[*types.Var]*binding{}}
}

// framesTo returns the frame of the function that calls lead to from the kernel.
func (p *program) framesTo(k *ir.Kernel, calls []*ast.CallExpr) *frame {
	f := p.newFrame(nil, nil, k.Scope, k.Decl)
	f.outer = true
	for _, call := range calls {
		f = p.follow(f, call)
	}
	return f
}

// follow returns the frame of a call whose loops may be sites, or nil.
func (p *program) follow(f *frame, call *ast.CallExpr) *frame {
	c, ok := staticCallee(f.Scope, call.Fun)
	if !ok || isMaths(c.path()) || p.prog.Standard(c.path()) || c.path() == corePath {
		return nil
	}
	scope, decl, err := p.declaration(c)
	if err != nil || decl == nil || f.isInside(decl.Body) {
		return nil
	}
	inner := p.newFrame(f, call, scope, decl)
	inner.outer = true
	return inner
}

// isInside reports whether the function with this body is being called already. A call
// from a function literal does not count, as the literal may be the function's argument.
func (f *frame) isInside(body *ast.BlockStmt) bool {
	for ; f != nil; f = f.caller {
		if f.body == body || f.env != nil {
			return f.body == body
		}
	}
	return false
}

func (f *frame) info() *types.Info { return f.Package.Info }

func typeIn(scope ir.Scope, e ast.Expr) types.Type {
	t := scope.Package.Info.TypeOf(e)
	if t == nil {
		return types.Typ[types.Invalid]
	}
	return substitute(scope, types.Default(t))
}

func (f *frame) typeOf(e ast.Expr) types.Type { return typeIn(f.Scope, e) }

// variable returns the variable that e names, or nil.
func (f *frame) variable(e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	v, _ := f.info().ObjectOf(id).(*types.Var)
	return v
}

// definition returns the only value that the variable v of an outer frame ever has, and
// the frame of that expression. It returns a nil frame if there is no such expression.
func (f *frame) definition(v *types.Var) (*frame, ast.Expr) {
	if v == nil || len(f.assigned[v]) > 0 {
		return nil, nil
	}
	return f.firstValue(v)
}

// firstValue is definition for a variable that may be assigned later.
func (f *frame) firstValue(v *types.Var) (*frame, ast.Expr) {
	if e := f.values[v]; e != nil {
		return f, e
	}
	params := f.signature.Params()
	i := slices.Index(slices.Collect(params.Variables()), v)
	if i < 0 || f.caller == nil || i >= len(f.call.Args) || f.signature.Variadic() && i == params.Len()-1 || !callsByName(f.caller, f.call) {
		return nil, nil
	}
	return f.caller, f.call.Args[i]
}

// constantOf returns the value of a constant, or of a variable of an outer frame that only ever holds one.
func (f *frame) constantOf(e ast.Expr) constant.Value {
	for f != nil {
		if c := f.info().Types[e].Value; c != nil {
			return c
		}
		f, e = f.definition(f.variable(e))
	}
	return nil
}

// A callee is a declared function or method, with its type arguments.
type callee struct {
	fn       *types.Func
	typeArgs []types.Type      // the receiver's, and then its own
	selector *ast.SelectorExpr // of a method
	embedded []int             // the fields that lead to a promoted method's receiver
}

func (c callee) path() string { return c.fn.Pkg().Path() }

// staticCallee returns the function that e names, if it names one.
func staticCallee(scope ir.Scope, e ast.Expr) (c callee, ok bool) {
	info := scope.Package.Info
	switch generic := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		e = generic.X
	case *ast.IndexListExpr:
		e = generic.X
	}
	name, _ := ast.Unparen(e).(*ast.Ident)
	sel, _ := ast.Unparen(e).(*ast.SelectorExpr)
	if sel != nil {
		name = sel.Sel
	}
	if c.fn, ok = info.Uses[name].(*types.Func); !ok {
		return c, false
	}
	if info.Selections[sel] != nil {
		// Looking the method up again sees through a type parameter.
		t := typeIn(scope, sel.X)
		obj, path, _ := types.LookupFieldOrMethod(t, true, c.fn.Pkg(), name.Name)
		if c.fn, ok = obj.(*types.Func); !ok || is[*types.Interface](c.fn.Signature().Recv().Type()) {
			return c, false
		}
		c.selector, c.embedded = sel, path[:len(path)-1]
		for _, i := range c.embedded {
			t = fieldOf(pointee(t), i).Type()
		}
		if named, ok := types.Unalias(pointee(t)).(*types.Named); ok {
			c.typeArgs = slices.Collect(named.TypeArgs().Types())
		}
	}
	for arg := range info.Instances[name].TypeArgs.Types() {
		c.typeArgs = append(c.typeArgs, substitute(scope, arg))
	}
	return c, true
}

// declaration returns the source of a function. The declaration is nil if it has no body.
func (p *program) declaration(c callee) (scope ir.Scope, decl *ast.FuncDecl, err error) {
	if scope.Package, err = p.prog.Source(c.path()); err != nil {
		return scope, nil, err
	}
	if decl = scope.Package.Decl(c.fn); decl == nil || decl.Body == nil {
		return scope, nil, nil
	}
	params := typeParams(scope.Package, decl)
	scope.TypeArgs = map[*types.TypeParam]types.Type{}
	for i := range min(len(params), len(c.typeArgs)) {
		scope.TypeArgs[params[i]] = c.typeArgs[i]
	}
	return scope, decl, nil
}

func signatureOf(pkg *load.Package, decl *ast.FuncDecl) *types.Signature {
	return pkg.Info.Defs[decl.Name].(*types.Func).Signature()
}

func typeParams(pkg *load.Package, decl *ast.FuncDecl) []*types.TypeParam {
	sig := signatureOf(pkg, decl)
	return slices.AppendSeq(slices.Collect(sig.RecvTypeParams().TypeParams()), sig.TypeParams().TypeParams())
}

func isMaths(path string) bool { return path == "math" || strings.HasPrefix(path+"/", load.Kmath+"/") }

func within(node ast.Node, pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() }
