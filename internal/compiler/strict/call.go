package strict

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A callee is a function or a method that an expression names.
type callee struct {
	fn       *types.Func
	typeArgs []types.Type // its own
	sig      *types.Signature

	// Of a method.
	operand ast.Expr   // a value, or a type in a method expression
	path    []int      // the embedded fields that lead from the operand to the holder
	holder  types.Type // the type that declares the method, which is no pointer
}

// callee returns what e names, or nil if that is no function or method.
func (in *instance) callee(e ast.Expr) *callee {
	whole, info := e, in.Package.Info
	switch index := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		e = index.X
	case *ast.IndexListExpr:
		e = index.X
	}
	id, _ := ast.Unparen(e).(*ast.Ident)
	selector, _ := ast.Unparen(e).(*ast.SelectorExpr)
	if selector != nil {
		id = selector.Sel
	}
	fn, ok := info.Uses[id].(*types.Func)
	if !ok {
		return nil
	}
	c := &callee{fn: fn, typeArgs: in.resolveList(info.Instances[id].TypeArgs)}
	t := info.Instances[id].Type
	if t == nil || info.Types[ast.Unparen(whole)].Type != nil && info.Selections[selector] != nil {
		t = info.TypeOf(ast.Unparen(whole))
	}
	c.sig = in.Resolve(t).(*types.Signature)
	if info.Selections[selector] == nil {
		return c
	}
	// The method of a type parameter is only known now.
	c.operand, c.holder = selector.X, in.TypeOf(selector.X)
	obj, path, _ := types.LookupFieldOrMethod(c.holder, true, fn.Pkg(), fn.Name())
	c.fn, c.path = obj.(*types.Func), path[:len(path)-1]
	for _, i := range c.path {
		c.holder = fieldOf(c.holder, i).Type()
	}
	c.holder, _ = pointee(c.holder)
	return c
}

func (c *callee) dynamic() bool { return c.holder != nil && types.IsInterface(c.holder) }

func (c *callee) byPointer() bool {
	_, isPointer := pointee(c.fn.Signature().Recv().Type())
	return isPointer
}

func (c *callee) key() string {
	name := c.fn.Pkg().Path() + "." + c.fn.Name() + keys(c.typeArgs)
	if c.holder != nil {
		name += key(c.holder)
	}
	return name
}

func (f *Func) call(e *ast.CallExpr) string {
	tv := f.Package.Info.Types[e.Fun]
	if tv.IsType() {
		return f.conversion(e)
	}
	if tv.IsBuiltin() {
		return f.builtin(e)
	}
	c := f.callee(e.Fun)
	if reason := f.unknown(e.Fun, c); reason != "" {
		f.Refuse(e.Pos(), "call a function or a concrete type's method by name; a type parameter can choose it",
			"%s is %s, so the kernel's floating-point rules cannot be applied to what it calls", types.ExprString(e.Fun), reason)
	}
	if c == nil || c.dynamic() {
		return f.Expr(e.Fun) + "(" + f.arguments(e) + ")"
	}
	var loops []Loop
	for _, l := range f.loops {
		if len(l.Calls) > 0 && l.Calls[0] == e {
			l.Calls = l.Calls[1:]
			loops = append(loops, l)
		}
	}
	terms, guards := f.termsIn(e)
	captures, pointers := f.capturesFor(loops)
	name := f.function(e.Fun, c, loops, terms, captures)
	if c.holder == nil {
		return name + "(" + guards + pointers + f.arguments(e) + ")"
	}
	spread := len(e.Args) == 1 && c.sig.Params().Len() > 1 && isTuple(f.TypeOf(e.Args[0]))
	if name == "" || spread || f.Package.Info.Types[c.operand].IsType() {
		return f.method(c, name) + "(" + f.arguments(e) + ")"
	}
	return name + "(" + guards + pointers + strings.TrimSuffix(f.receiver(c, f.Value(c.operand))+", "+f.arguments(e), ", ") + ")"
}

func isTuple(t types.Type) bool {
	_, ok := t.(*types.Tuple)
	return ok
}

func (f *Func) arguments(e *ast.CallExpr) string {
	if e.Ellipsis.IsValid() {
		return join(e.Args, f.Expr) + "..."
	}
	return join(e.Args, f.Expr)
}

func (f *Func) builtin(e *ast.CallExpr) string {
	id, _ := ast.Unparen(e.Fun).(*ast.Ident)
	if id == nil || id.Name != "min" && id.Name != "max" || f.prog.Root.Types.Scope().Lookup(id.Name) == nil {
		return f.Expr(e.Fun) + "(" + f.arguments(e) + ")"
	}
	// The package hides the built-in function behind one of its own.
	if tv := f.Package.Info.Types[e]; tv.Value != nil {
		return f.constantValue(tv.Value, f.TypeOf(e))
	}
	text := f.Expr(e.Args[0])
	for _, arg := range e.Args[1:] {
		text = fmt.Sprintf("%s[%s](%s, %s)", f.Runtime(title(id.Name)), f.Type(f.TypeOf(e)), text, f.Expr(arg))
	}
	return text
}

// unknown says why the code behind a call that takes or gives floats cannot be found, if it cannot.
// A function that the kernel is given, or that it holds in a local variable, is called as it is.
func (in *instance) unknown(fun ast.Expr, c *callee) string {
	sig, ok := in.TypeOf(fun).Underlying().(*types.Signature)
	if !ok || !holdsFloat(sig, map[types.Type]bool{}) {
		return ""
	}
	if c != nil && c.dynamic() {
		return "a method of an interface"
	}
	id, _ := ast.Unparen(fun).(*ast.Ident)
	if selector, ok := ast.Unparen(fun).(*ast.SelectorExpr); ok {
		id = selector.Sel
	}
	if v, ok := in.Package.Info.Uses[id].(*types.Var); ok && !isLocal(v) {
		return "a package variable"
	}
	return ""
}

func holdsFloat(t types.Type, seen map[types.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	return has(t, types.IsFloat) || slices.ContainsFunc(parts(t.Underlying()), func(t types.Type) bool { return holdsFloat(t, seen) })
}

// funcValue copies a function or a method that is not called at once.
func (f *Func) funcValue(e ast.Expr, c *callee) string {
	if c.dynamic() {
		return f.method(c, "")
	}
	name := f.function(e, c, nil, nil, nil)
	if c.holder == nil {
		return name
	}
	return f.method(c, name)
}

// receiver returns the first argument of the copy of a method.
func (f *File) receiver(c *callee, operand Value) string {
	v := f.follow(operand, c.path)
	switch _, isPointer := pointee(v.Type); {
	case c.byPointer() && !isPointer:
		return "&" + v.Text
	case isPointer && !c.byPointer():
		return "*" + v.Text
	}
	return v.Text
}

// method returns a method value or a method expression. Copied is the function that
// stands for the method, or empty if there is none.
func (f *Func) method(c *callee, copied string) string {
	isExpression := f.Package.Info.Types[c.operand].IsType()
	if copied == "" && !isExpression {
		return f.follow(f.Value(c.operand), c.path).Text + "." + c.fn.Name() + f.typeArguments(c.typeArgs)
	}
	var args []string
	signature := f.signature(nil, c.sig, func(*types.Var) string {
		args = append(args, f.Local("arg"))
		return args[len(args)-1]
	})
	if args = args[:c.sig.Params().Len()]; c.sig.Variadic() {
		args[len(args)-1] += "..."
	}
	forward := func(callee string, args []string) string {
		call := callee + "(" + strings.Join(args, ", ") + ")"
		if c.sig.Results().Len() > 0 {
			call = "return " + call
		}
		return "func" + signature + " { " + call + " }"
	}
	if isExpression {
		operand := Value{args[0], f.TypeOf(c.operand), true}
		if copied == "" {
			return forward(f.follow(operand, c.path).Text+"."+c.fn.Name()+f.typeArguments(c.typeArgs), args[1:])
		}
		args[0] = f.receiver(c, operand)
		return forward(copied, args)
	}
	// A method value takes its receiver when it is made.
	bound, t := f.Local("receiver"), c.holder
	if c.byPointer() {
		t = types.NewPointer(t)
	}
	return fmt.Sprintf("func(%s %s) %s { return %s }(%s)",
		bound, f.Type(t), f.Type(c.sig), forward(copied, append([]string{bound}, args...)), f.receiver(c, f.Value(c.operand)))
}
