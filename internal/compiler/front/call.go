package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// call returns the results of a call or a conversion.
func (l *lowerer) call(e *ast.CallExpr) []value {
	if l.pkg.Info.Types[e.Fun].IsType() {
		if t := l.typeOf(e); !is[*types.Struct](t) && !isReference(t) {
			typ := l.number(e, t)
			return []value{scalar(l.convert(l.operand(e.Args[0]), typ))}
		} else if isCore(t, "Entity") || !isReference(l.typeOf(e.Args[0])) && isReference(t) || is[*types.Pointer](t) != is[*types.Pointer](l.typeOf(e.Args[0])) {
			l.refuseType(e, t)
		}
		return []value{l.expr(e.Args[0])}
	}
	fun := ast.Unparen(e.Fun)
	switch generic := fun.(type) {
	case *ast.IndexExpr:
		fun = ast.Unparen(generic.X)
	case *ast.IndexListExpr:
		fun = ast.Unparen(generic.X)
	}
	name, _ := fun.(*ast.Ident)
	var method *ast.SelectorExpr
	if sel, ok := fun.(*ast.SelectorExpr); ok {
		if name = sel.Sel; l.pkg.Info.Selections[sel] != nil {
			method = sel
		}
	}
	switch obj := l.pkg.Info.Uses[name].(type) {
	case *types.Builtin:
		return []value{scalar(l.inOrder(e, l.builtin(e, obj.Name())))}
	case *types.Func:
		if method != nil {
			return l.method(e, method)
		}
		if x := l.intrinsic(e, obj); x != nil {
			return []value{scalar(l.inOrder(e, x))}
		}
		return l.inline(e, obj, slices.Collect(l.pkg.Info.Instances[name].TypeArgs.Types()), nil)
	}
	l.refuse(e, "call a function or a concrete type's method by name", "a kernel cannot call a function value")
	return nil
}

// operands lowers arguments that are all numbers.
func (l *lowerer) operands(e *ast.CallExpr) (args []*ir.Expr) {
	for _, arg := range e.Args {
		args = append(args, l.operand(arg))
	}
	return args
}

func (l *lowerer) builtin(e *ast.CallExpr, name string) *ir.Expr {
	switch name {
	case "len":
		if t := l.typeOf(e.Args[0]); !is[*types.Slice](t) {
			l.refuseType(e.Args[0], t)
		}
		return &ir.Expr{Op: ir.Len, Type: ir.Int, Slice: l.expr(e.Args[0]).slice}
	case "min", "max":
		op := map[string]ir.Op{"min": ir.Min, "max": ir.Max}[name]
		args := l.operands(e)
		x := args[0]
		for _, y := range args[1:] {
			x = l.apply(op, x.Type, x, y)
		}
		return x
	case "panic":
		l.refuse(e, "count the bad rows or flag them in a slice, and check after the call", "a kernel cannot call panic")
	}
	l.refuse(e, "do that before or after the kernel; the built-in functions of a kernel are len, min and max", "a kernel cannot call %s", name)
	return nil
}

var mathOps = map[string]ir.Op{
	"Sqrt": ir.Sqrt, "Abs": ir.Abs, "Floor": ir.Floor, "Ceil": ir.Ceil, "Trunc": ir.Trunc,
	"Copysign": ir.Copysign, "Float32bits": ir.ToBits, "Float32frombits": ir.FromBits,
}

// intrinsic lowers a function that the compiler knows by name, or returns nil.
func (l *lowerer) intrinsic(e *ast.CallExpr, fn *types.Func) *ir.Expr {
	path, name := fn.Pkg().Path(), fn.Name()
	switch op, known := mathOps[name]; {
	case path == "math/bits" && name == "RotateLeft32":
		x := l.snapshot(scalar(l.operand(e.Args[0]))).fields[0]
		n, ok := l.count(e.Args[1])
		if !ok {
			l.refuse(e.Args[1], "rotate by a constant", "the count is not a constant")
		}
		return l.apply(ir.Or, ir.U32, ir.Shift(ir.Shl, x, n&31), ir.Shift(ir.Shr, x, 32-n&31))
	case path != "math":
		return nil
	case known:
		args := l.operands(e)
		return l.apply(op, l.basic(l.typeOf(e)), args...)
	case name == "NaN":
		return &ir.Expr{Type: ir.F64, Float: math.NaN()}
	case name == "Inf":
		if sign := l.operand(e.Args[0]); sign.Op == ir.Const {
			return &ir.Expr{Type: ir.F64, Float: math.Inf(int(sign.Int >> 63))}
		}
		l.refuse(e, "pass 1 or -1", "the sign of math.Inf is not a constant")
	case name == "IsNaN":
		l.refuse(e, "test x != x", "a kernel cannot call math.IsNaN")
	case name == "IsInf":
		l.refuse(e, "compare with math.Inf(1) or math.Inf(-1)", "a kernel cannot call math.IsInf")
	case name == "Min" || name == "Max":
		l.refuse(e, "use the built-in min or max", "a kernel cannot call math.%s", name)
	}
	l.refuse(e, "use package kmath, or math.Sqrt, Abs, Floor, Ceil, Trunc, Copysign, Float32bits or Float32frombits",
		"a kernel cannot call math.%s", name)
	return nil
}

func (l *lowerer) method(e *ast.CallExpr, sel *ast.SelectorExpr) []value {
	if l.pkg.Info.Selections[sel].Kind() != types.MethodVal {
		l.refuse(e, "write value.Method(...)", "a kernel cannot call a method expression")
	}
	// Looking the method up again sees through a type parameter.
	t := l.instantiate(l.typeOf(sel.X))
	obj, path, _ := types.LookupFieldOrMethod(t, true, l.pkg.Info.Uses[sel.Sel].Pkg(), sel.Sel.Name)
	fn, ok := obj.(*types.Func)
	if !ok || is[*types.Interface](fn.Signature().Recv().Type()) {
		l.refuseType(sel.X, t)
	}
	loc, t := l.selectPath(sel.X, path[:len(path)-1])
	if len(path) > 1 && !is[*types.Struct](t) {
		l.number(sel.X, t)
	}
	recv := loc.read()
	if isCore(t, "Entity") {
		op, ok := map[string]ir.Op{"Slot": ir.Slot, "Generation": ir.Generation}[fn.Name()]
		if !ok || recv.slice == nil {
			l.refuse(e, "use Slot or Generation", "a kernel cannot call Entity.%s", fn.Name())
		}
		return []value{scalar(&ir.Expr{Op: op, Type: ir.U32, Slice: recv.slice})}
	}
	if is[*types.Pointer](fn.Signature().Recv().Type()) {
		if !is[*types.Struct](t) {
			l.number(sel.X, t)
		}
		recv = value{target: loc.address(l, sel.X)}
	}
	var typeArgs []types.Type
	if named, ok := t.(*types.Named); ok {
		typeArgs = slices.Collect(named.TypeArgs().Types())
	}
	typeArgs = slices.AppendSeq(typeArgs, l.pkg.Info.Instances[sel.Sel].TypeArgs.Types())
	return l.inline(e, fn, typeArgs, []value{recv})
}

// inline lowers the body of fn in place of the call. Args holds the receiver, if any.
// The receiver's type arguments come before a generic method's own.
func (l *lowerer) inline(e *ast.CallExpr, fn *types.Func, typeArgs []types.Type, args []value) (results []value) {
	pkg, decl := l.source(e, fn)
	sig := pkg.Info.Defs[decl.Name].(*types.Func).Signature()
	args = append(args, l.arguments(e, l.typeOf(e.Fun).Underlying().(*types.Signature))...)
	// A type argument may be a struct whose fields have the caller's type parameters.
	bound := map[*types.TypeParam]types.Type{}
	maps.Copy(bound, l.typeArgs)
	for i, p := range slices.Concat(slices.Collect(sig.RecvTypeParams().TypeParams()), slices.Collect(sig.TypeParams().TypeParams())) {
		bound[p] = l.instantiate(typeArgs[i])
	}
	holdsRows := e == l.delegate
	l.push(pkg, decl, e.Pos())
	l.typeArgs = bound
	if holdsRows {
		l.findRowLoop()
	}
	for i, id := range paramNames(decl.Recv, decl.Type.Params) {
		l.declare(id, args[i])
	}
	l.runBody()
	for _, places := range l.results {
		results = append(results, location{places: places}.read())
	}
	l.frame = l.caller
	return results
}

func (l *lowerer) arguments(e *ast.CallExpr, sig *types.Signature) (args []value) {
	if len(e.Args) == 1 && sig.Params().Len() > 1 {
		return l.values(e.Args, nil)
	}
	for i, arg := range e.Args {
		t := l.resolve(sig.Params().At(i).Type())
		if !l.isCount(t) {
			if !isReference(t) && !is[*types.Struct](t) {
				l.number(arg, t)
			}
			args = append(args, l.expr(arg))
		} else if n, ok := l.count(arg); ok {
			args = append(args, scalar(ir.Integer(ir.Int, n)))
		} else {
			l.refuseType(arg, t)
		}
	}
	return args
}

// source returns the declaration of a function that can be inlined at e.
func (l *lowerer) source(e *ast.CallExpr, fn *types.Func) (*load.Package, *ast.FuncDecl) {
	if fn.Signature().Variadic() {
		l.refuse(e, "call a function with a fixed number of parameters", "%s is variadic", fn.Name())
	}
	pkg, err := l.prog.Source(fn.Pkg().Path())
	if err != nil {
		l.refuse(e, "correct that first", "the source of %s cannot be read: %v", fn.Name(), err)
	}
	decl := pkg.Decl(fn)
	if decl == nil || decl.Body == nil {
		l.refuse(e, "call a function that is written in Go; of a kernel, call the marked function", "%s has no body to inline", fn.Name())
	}
	if l.prog.Constrained(pkg.FileOf(decl.Pos())) {
		l.refuse(e, "move it to a file that every build has", "%s is in a file with build constraints, so it may differ between platforms", fn.Name())
	}
	for f := l.frame; f != nil; f = f.caller {
		if f.decl == decl {
			l.refuse(e, "write it as a for loop", "%s is recursive, so it cannot be inlined", fn.Name())
		}
	}
	return pkg, decl
}

// push enters a function, which must be free of type errors and the same in every build.
func (l *lowerer) push(pkg *load.Package, decl *ast.FuncDecl, call token.Pos) {
	l.frame = &frame{
		caller: l.frame, call: call, pkg: pkg, decl: decl, body: &ir.Block{}, depth: len(l.loops),
		names: map[types.Object]location{}, mutated: mutatedIn(decl.Body, pkg.Info), overtaken: overtakenIn(decl.Body, pkg.Info),
	}
	if err := l.uses.add(l.prog, pkg, decl); err != nil {
		r := l.refusal(decl, "correct that first", "%s", err.Msg)
		r.Pos = l.prog.Fset.Position(err.Pos)
		panic(r)
	}
	l.checkBuilds()
}

// runBody lowers the current function, whose parameters are bound.
func (l *lowerer) runBody() {
	sig := l.pkg.Info.Defs[l.decl.Name].(*types.Func).Signature()
	for i, id := range paramNames(l.decl.Type.Results) {
		result := sig.Results().At(i)
		t := l.resolve(result.Type())
		if isReference(t) {
			l.refuse(id, "return numbers, bools or structs of them", "a function in a kernel cannot return a %s", l.describe(t))
		}
		name := result.Name()
		if name == "" {
			name = l.decl.Name.Name
		}
		l.results = append(l.results, l.variable(id, name, t, l.zero(id, t)))
		l.names[result] = location{places: l.results[i]}
	}
	l.body.Body = l.capture(func() { l.stmts(l.decl.Body.List) })
	l.emit(l.body)
}

// paramNames returns a name for each parameter, a blank one where it has none.
func paramNames(lists ...*ast.FieldList) (names []*ast.Ident) {
	for _, list := range lists {
		if list == nil {
			continue
		}
		for _, field := range list.List {
			if names = append(names, field.Names...); len(field.Names) == 0 {
				names = append(names, &ast.Ident{NamePos: field.Pos(), Name: "_"})
			}
		}
	}
	return names
}
