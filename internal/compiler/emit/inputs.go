package emit

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/strict"
)

// inputs evaluates the origins of a loop's inputs at one place in the generated code.
type inputs struct {
	*loop
	values map[*ir.Origin]strict.Value
	steps  []step // what must run, or hold, before the values are used
}

// A step is a condition or a statement.
type step struct {
	text        string
	isCondition bool
}

func (l *loop) newInputs() *inputs { return &inputs{loop: l, values: map[*ir.Origin]strict.Value{}} }

func (in *inputs) require(condition string) {
	if s := (step{condition, true}); condition != "" && !slices.Contains(in.steps, s) {
		in.steps = append(in.steps, s)
	}
}

func (in *inputs) run(format string, args ...any) {
	in.steps = append(in.steps, step{text: fmt.Sprintf(format, args...)})
}

// guard returns the steps as statements, which break where a condition fails.
func (in *inputs) guard() string {
	var c code
	var conditions []string
	for i, s := range in.steps {
		if !s.isCondition {
			c.line("%s", s.text)
			continue
		}
		conditions = append(conditions, s.text)
		if i == len(in.steps)-1 || !in.steps[i+1].isCondition {
			separator := " && "
			if len(conditions) > 3 {
				separator = " &&\n"
			}
			c.line("if !(%s) {\nbreak\n}", strings.Join(conditions, separator))
			conditions = nil
		}
	}
	return c.String()
}

// evaluate adds the steps for all that the vector code takes, and the tests for overlap.
func (in *inputs) evaluate() {
	if in.Vector != nil {
		for _, arg := range in.Vector.Args {
			switch {
			case arg.Var != nil:
				in.value(arg.Var.Origin)
			case arg.Buffer != nil:
				in.elements(arg.Buffer.Origin)
			}
		}
		for _, v := range in.Vector.Results {
			in.value(v.Origin)
		}
		for _, o := range in.Rows.Required {
			in.value(o)
		}
	}
	in.requireApart()
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

// elements returns a slice of all the elements of a buffer.
func (in *inputs) elements(o *ir.Origin) string {
	v := in.value(o)
	if isSlice(v.Type) {
		return v.Text
	}
	if isPointer(v.Type) {
		in.require(v.Text + " != nil")
	}
	return v.Text + "[:]"
}

// value returns an addressable expression for o, or one for a slice or a pointer.
func (in *inputs) value(o *ir.Origin) strict.Value {
	v, ok := in.values[o]
	if ok {
		return v
	}
	switch {
	case o.Hidden == ir.Total:
		v = in.totals[o.Field]
	case o.Hidden == ir.Wide:
		v = strict.Value{Text: in.guards[o.Field] + ".Wide", Type: o.Type, Addressable: true}
	case o.Hidden == ir.Size:
		v = strict.Value{Text: in.guards[o.Field] + ".Size", Type: o.Type, Addressable: true}
	case o.Hidden == ir.Cover:
		v = in.cover(o)
	case o.Hidden == ir.Offset:
		v = strict.Value{Text: fmt.Sprintf("(cap(%s) - cap(%s))", in.value(o.Views[0]).Text, in.value(o.Views[1]).Text), Type: o.Type}
	case o.Hidden == ir.Active:
		v = strict.Value{Text: in.active, Type: o.Type}
		in.require(in.row + "&7 == 0")
	case o.Hidden == ir.Written:
		v = strict.Value{Text: in.written[o.Field], Type: o.Type}
	case o.Hidden == ir.View, o.Hidden == ir.Window, o.Hidden == ir.Log:
		v = in.handlePart(o)
	case o.Hidden != 0:
		v = [...]strict.Value{ir.Counter: in.counter, ir.Ranged: in.ranged, ir.Flags: in.flags}[o.Hidden]
	case o.Param != nil:
		column := in.kernel.column(o.Param, o.Path)
		v = strict.Value{Text: column.local, Type: types.NewSlice(column.elem)}
	case o.Var != nil:
		v = in.f.Var(o.Var)
	case o.Expr != nil:
		v = in.expression(o)
	default:
		of := in.value(o.Of)
		if isPointer(of.Type) {
			in.require(of.Text + " != nil")
		}
		if o.Field >= 0 {
			v = in.Field(of, o.Field)
		} else {
			v = strict.Value{Text: "(*" + in.Open(of) + ")", Type: of.Type.Underlying().(*types.Pointer).Elem(), Addressable: true}
		}
	}
	in.values[o] = v
	return v
}

// cover evaluates the slice that holds some views, if they are in one array.
func (in *inputs) cover(o *ir.Origin) strict.Value {
	name, text := in.f.Local("cover"), in.value(o.Views[0]).Text
	for _, view := range o.Views[1:] {
		text = fmt.Sprintf("%s(%s, %s)", in.Runtime("Cover"), text, in.value(view).Text)
	}
	in.run("%s := %s", name, text)
	in.require(name + " != nil")
	return strict.Value{Text: name, Type: o.Type}
}

// boundVars returns the variables that an origin's expression names, in a fixed order.
func boundVars(o *ir.Origin) []*types.Var {
	return slices.SortedFunc(maps.Keys(o.Bound), func(a, b *types.Var) int { return cmp.Compare(a.Pos(), b.Pos()) })
}

// expression evaluates an origin's expression, unless that would panic.
func (in *inputs) expression(o *ir.Origin) strict.Value {
	bound := map[*types.Var]string{}
	for _, v := range boundVars(o) {
		bound[v] = in.value(o.Bound[v]).Text
	}
	f := in.f.Within(o.Scope, bound)
	x := f.Value(o.Expr)
	x.Type = f.Resolve(o.Type)
	name := f.Local("input")
	v := strict.Value{Text: name, Type: x.Type, Addressable: true}
	if x.Addressable && !isSlice(x.Type) && !isPointer(x.Type) {
		v.Text, x.Text, x.Type = "(*"+name+")", "&"+x.Text, types.NewPointer(x.Type)
	}
	if conditions, ok := safety(f, o.Expr); ok {
		for _, condition := range conditions {
			in.require(condition)
		}
		in.run("var %s %s = %s\n_ = %[1]s", name, in.Type(x.Type), x.Text)
		return v
	}
	in.run("var %s %s\n_ = %[1]s", name, in.Type(x.Type))
	in.require(fmt.Sprintf("%s(func() { %s = %s })", in.Runtime("Try"), name, x.Text))
	return v
}

// safety returns conditions, to be tested in order, under which e does not panic. It
// reports false if it cannot tell, or if e writes memory.
func safety(f *strict.Func, e ast.Expr) (conditions []string, ok bool) {
	info := f.Package.Info
	if info.Types[e].Value != nil || info.Types[e].IsType() {
		return nil, true
	}
	ok = true
	operands := func(list ...ast.Expr) {
		for _, e := range list {
			if e != nil {
				inner, known := safety(f, e)
				conditions, ok = append(conditions, inner...), ok && known
			}
		}
	}
	add := func(format string, args ...any) { conditions = append(conditions, fmt.Sprintf(format, args...)) }
	notNil := func(x ast.Expr) {
		if isPointer(f.TypeOf(x)) {
			add("%s != nil", f.Expr(x))
		}
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident, *ast.BasicLit:
	case *ast.StarExpr:
		operands(e.X)
		notNil(e.X)
	case *ast.UnaryExpr:
		operands(e.X)
	case *ast.SelectorExpr:
		if s := info.Selections[e]; s != nil {
			operands(e.X)
			notNil(e.X)
			ok = ok && (len(s.Index()) == 1 || !s.Indirect())
		}
	case *ast.IndexExpr:
		operands(e.X, e.Index)
		notNil(e.X)
		if _, isMap := f.TypeOf(e.X).Underlying().(*types.Map); !isMap {
			add("uint64(%s) < uint64(len(%s))", f.Expr(e.Index), f.Expr(e.X))
		}
	case *ast.SliceExpr:
		operands(e.X, e.Low, e.High, e.Max)
		notNil(e.X)
		// Capacity would allow more, but vector code is only skipped.
		limit := "len(" + f.Expr(e.X) + ")"
		for _, bound := range []ast.Expr{e.Max, e.High, e.Low} {
			if bound != nil {
				add("uint64(%s) <= uint64(%s)", f.Expr(bound), limit)
				limit = f.Expr(bound)
			}
		}
	case *ast.BinaryExpr:
		operands(e.X, e.Y)
		basic, _ := f.TypeOf(e.Y).Underlying().(*types.Basic)
		switch {
		case basic == nil, (e.Op == token.LAND || e.Op == token.LOR) && len(conditions) > 0:
			ok = false
		case basic.Info()&types.IsInteger == 0 || info.Types[e.Y].Value != nil:
		case e.Op == token.QUO || e.Op == token.REM:
			add("(%s) != 0", f.Expr(e.Y))
		case (e.Op == token.SHL || e.Op == token.SHR) && basic.Info()&types.IsUnsigned == 0:
			add("(%s) >= 0", f.Expr(e.Y))
		}
	case *ast.CallExpr:
		operands(e.Args...)
		_, toBasic := f.TypeOf(e).Underlying().(*types.Basic)
		id, _ := ast.Unparen(e.Fun).(*ast.Ident)
		ok = ok && toBasic && info.Uses[id] != types.Universe.Lookup("copy") && (!info.Types[e.Fun].IsValue() || isMaths(info, e.Fun))
	default:
		ok = false
	}
	return conditions, ok
}

// isMaths reports whether fun is a function of package math or kmath, which never panic.
func isMaths(info *types.Info, fun ast.Expr) bool {
	selector, ok := fun.(*ast.SelectorExpr)
	if !ok || info.Uses[selector.Sel].Pkg() == nil {
		return false
	}
	path := info.Uses[selector.Sel].Pkg().Path()
	return path == "math" || strings.HasPrefix(path, load.Kmath)
}
