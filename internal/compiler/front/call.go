package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// inlinable are the packages of the standard library that have functions which compute with numbers alone.
var inlinable = map[string]bool{
	"cmp": true, "slices": true, "sort": true, "time": true, "math/bits": true,
	"encoding/binary": true, "image": true, "image/color": true,
}

// results is where a function's return statements put their values.
type results struct {
	places []object
	types  []types.Type
	body   *ir.Block
}

// call returns the results of a call or a conversion.
func (l *lowerer) call(e *ast.CallExpr) []object {
	if values, done := l.early[e]; done {
		return values
	}
	if l.info().Types[e.Fun].IsType() {
		return []object{l.conversion(e.Args[0], l.typeOf(e))}
	}
	name := builtinName(l.Scope, e)
	if name != "panic" {
		l.callsFirst(append([]ast.Expr{e.Fun}, e.Args...)...)
	}
	if name != "" {
		return []object{l.builtin(e, name)}
	}
	if c, ok := staticCallee(l.Scope, e.Fun); ok {
		l.checkCallable(e, c) // before its arguments are refused
	}
	f, ok := l.expr(e.Fun).(*function)
	if !ok {
		l.emit(&ir.Leave{})
		return l.zeroResults(e)
	}
	args := l.arguments(e)
	if f.literal != nil {
		return l.inlineLiteral(e, f, args)
	}
	if f.receiver != nil {
		args = slices.Insert(args, 0, *f.receiver)
	} else if f.operand != nil {
		args[0] = argument{value: l.receiver(f.callee, args[0].value, f.operand)}
	}
	l.checkCallable(e, f.callee)
	if handleType(f.callee) != nil {
		return l.handleCall(e, f.callee, args)
	}
	if values := l.intrinsic(f.callee, args); values != nil {
		return values
	}
	return l.inline(e, f.callee, args)
}

func (l *lowerer) zeroResults(e *ast.CallExpr) (values []object) {
	for v := range l.typeOf(e.Fun).Underlying().(*types.Signature).Results().Variables() {
		values = append(values, l.read(zero{}, substitute(l.Scope, v.Type())))
	}
	return values
}

func (l *lowerer) checkCallable(e *ast.CallExpr, c callee) {
	if path := c.path(); l.prog.Standard(path) && !inlinable[path] && path != "math" {
		l.refuseCall(e, c)
	}
	if takesWorld(c) {
		l.refuse(e, "make a core.Lookup, FieldLookup or Adder outside the kernel, and pass that as a parameter",
			"vector code cannot call %s, which takes a world", text(e.Fun))
	}
}

func (l *lowerer) refuseCall(e *ast.CallExpr, c callee) {
	remedy := "call it before or after the loop, and keep what it needs or gives in a slice"
	if strings.HasPrefix(c.path(), "math/rand") {
		remedy = "use kmath.Uniform, Normal or Bits, which depend on no order of the rows"
	}
	owner := c.fn.Pkg().Name()
	if recv := c.fn.Signature().Recv(); recv != nil {
		owner = l.describe(pointee(recv.Type()))
	}
	l.refuse(e, remedy, "vector code cannot call %s.%s", owner, c.fn.Name())
}

func (l *lowerer) functionValue(c callee) *function {
	if c.selector == nil {
		return &function{callee: c}
	}
	x := c.selector.X
	t := l.typeOf(x)
	if l.info().Selections[c.selector].Kind() == types.MethodExpr {
		return &function{callee: c, operand: t}
	}
	receiver := &argument{value: l.settle("t", l.receiver(c, l.container(x), t)), frame: l.frame}
	switch wantsPointer := is[*types.Pointer](c.fn.Signature().Recv().Type()); {
	case len(c.embedded) > 0:
	case wantsPointer == is[*types.Pointer](t):
		receiver.source = x
	case wantsPointer:
		receiver.source = &ast.UnaryExpr{OpPos: x.Pos(), Op: token.AND, X: x}
	default:
		receiver.source = &ast.StarExpr{Star: x.Pos(), X: x}
	}
	return &function{callee: c, receiver: receiver}
}

// receiver returns what a method gets when it is selected from o, which has the type t.
func (l *lowerer) receiver(c callee, o object, t types.Type) object {
	o, t = l.selectPath(o, t, c.embedded)
	switch wantsPointer := is[*types.Pointer](c.fn.Signature().Recv().Type()); {
	case wantsPointer == is[*types.Pointer](t):
		return l.read(o, t)
	case wantsPointer:
		return pointer{o, ir.Truth(true)}
	}
	return l.read(l.deref(l.read(o, t), t), elemOf(t))
}

func (l *lowerer) arguments(e *ast.CallExpr) []argument {
	args := l.values(e.Args)
	sig := l.typeOf(e.Fun).Underlying().(*types.Signature)
	if !sig.Variadic() || e.Ellipsis.IsValid() {
		return args
	}
	last := sig.Params().Len() - 1
	var rest []keyedValue
	for i, arg := range args[last:] {
		rest = append(rest, keyedValue{int64(i), arg.value})
	}
	elem := substitute(l.Scope, elemOf(sig.Params().At(last).Type()))
	return append(args[:last], argument{value: l.sliceOf(types.NewArray(elem, int64(len(rest))), rest)})
}

// values evaluates a list of expressions, or one that has several values.
func (l *lowerer) values(list []ast.Expr) (values []argument) {
	if len(list) == 1 && is[*types.Tuple](l.typeOf(list[0])) {
		for _, value := range l.tuple(ast.Unparen(list[0])) {
			values = append(values, argument{value: value})
		}
		return values
	}
	complete := true
	for _, e := range list {
		complete = l.attempt(func() { values = append(values, argument{value: l.expr(e), source: e, frame: l.frame}) }) && complete
	}
	if !complete {
		l.abandon()
	}
	return values
}

func (l *lowerer) tuple(e ast.Expr) []object {
	switch e := e.(type) {
	case *ast.IndexExpr:
		l.refuseType(e.X, l.typeOf(e.X))
	case *ast.UnaryExpr:
		l.refuseType(e.X, l.typeOf(e.X))
	case *ast.TypeAssertExpr:
		l.refuseType(e.X, l.typeOf(e.X))
	}
	return l.call(e.(*ast.CallExpr))
}

// inline lowers the body of a function in place of the call. Args starts with the receiver, if any.
func (l *lowerer) inline(e *ast.CallExpr, c callee, args []argument) []object {
	written := c
	c = l.implementation(e, c)
	scope, decl, err := l.declaration(c)
	standard := l.prog.Standard(c.path())
	switch {
	case err != nil:
		l.refuse(e, "correct that first", "the source of %s cannot be read: %v", c.fn.Name(), err)
	case standard && (decl == nil || l.prog.Constrained(scope.Package.FileOf(decl.Pos()))):
		l.refuseCall(e, written)
	case decl == nil:
		l.refuse(e, "call a function that is written in Go; of a kernel, call the marked function", "%s has no body to inline", c.fn.Name())
	case l.isInside(decl.Body):
		l.refuse(e, "write it as a for loop", "%s is recursive, so it cannot be inlined", c.fn.Name())
	}
	refused := len(l.refusals)
	f := l.newFrame(l.frame, e, scope, decl)
	values := l.runBody(f, f.signature, args)
	if (standard || c.path() == corePath) && len(l.refusals) > refused { // the user can mend only the call
		l.refusals = l.refusals[:refused]
		l.refuseCall(e, written)
	}
	return values
}

func (l *lowerer) inlineLiteral(e *ast.CallExpr, f *function, args []argument) []object {
	inner := &frame{
		Scope: f.env.Scope, usage: f.env.usage, caller: l.frame, call: e,
		body: f.literal.Body, env: f.env, names: map[*types.Var]*binding{},
	}
	return l.runBody(inner, inner.info().TypeOf(f.literal).(*types.Signature), args)
}

// runBody lowers the function of a new frame, and returns its results.
func (l *lowerer) runBody(f *frame, sig *types.Signature, args []argument) (values []object) {
	saved := l.cursor
	defer func() { l.cursor = saved }()
	l.frame, l.targets = f, nil
	params := slices.Collect(sig.Params().Variables())
	if sig.Recv() != nil {
		params = slices.Insert(params, 0, sig.Recv())
	}
	for i, param := range params {
		l.declare(param, args[i])
	}
	if last := f.onlyReturn(); last != nil && sig.Results().Len() > 0 && sig.Results().At(0).Name() == "" {
		l.stmts(f.body.List[:len(f.body.List)-1])
		l.node = last
		l.order(last.Results...)
		for i, result := range l.values(last.Results) {
			values = append(values, asType(result.value, substitute(l.Scope, sig.Results().At(i).Type())))
		}
		return values
	}
	f.results = &results{body: &ir.Block{}}
	for v := range sig.Results().Variables() {
		t := substitute(l.Scope, v.Type())
		var place object
		if v.Name() == "" {
			place = l.allocate("result", t)
		} else {
			place = l.local(v.Name(), t, zero{})
			l.names[v] = &binding{argument: argument{value: place}}
		}
		f.results.places, f.results.types = append(f.results.places, place), append(f.results.types, t)
	}
	f.results.body.Body = l.capture(func() { l.stmts(f.body.List) })
	l.emit(f.results.body)
	for i, place := range f.results.places {
		values = append(values, l.read(place, f.results.types[i]))
	}
	return values
}

// asType returns a value after its implicit conversion to t.
func asType(value object, t types.Type) object {
	if is[*types.Interface](t) {
		return opaque{}
	}
	return value
}

// onlyReturn returns the function's last statement, if that is its one return statement.
func (f *frame) onlyReturn() *ast.ReturnStmt {
	if f.returns[f.body] != 1 {
		return nil
	}
	last, _ := f.body.List[len(f.body.List)-1].(*ast.ReturnStmt)
	return last
}

func (l *lowerer) returnStmt(s *ast.ReturnStmt) {
	if l.outer {
		l.emit(&ir.Leave{})
		return
	}
	l.order(s.Results...)
	for i, result := range l.values(s.Results) {
		l.store(l.results.places[i], l.results.types[i], result.value)
	}
	l.emit(&ir.Exit{Block: l.results.body})
}
