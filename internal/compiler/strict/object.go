package strict

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/effects"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// A definition is the declaration of a constant or a variable of a package.
type definition struct {
	home  *load.Package
	spec  *ast.ValueSpec
	value ast.Expr // nil unless it has one of its own
}

func (f *File) definitionOf(obj types.Object) (d definition) {
	home, err := f.prog.Source(obj.Pkg().Path())
	if err != nil || home.Types.Scope().Lookup(obj.Name()) == nil {
		return d
	}
	pos := home.Types.Scope().Lookup(obj.Name()).Pos()
	ast.Inspect(home.FileOf(pos), func(n ast.Node) bool {
		if spec, ok := n.(*ast.ValueSpec); ok && spec.Pos() <= pos && pos < spec.End() {
			d = definition{home: home, spec: spec}
			if len(spec.Values) == len(spec.Names) {
				d.value = spec.Values[slices.IndexFunc(spec.Names, func(id *ast.Ident) bool { return id.Pos() == pos })]
			}
		}
		return d.spec == nil
	})
	return d
}

// declare returns the name of the copy of obj, and makes it with define if it is new.
func (c *Copier) declare(keyword string, obj types.Object, define func(definition) string) string {
	id := obj.Pkg().Path() + "." + obj.Name()
	if c.objects[id] == "" {
		c.objects[id] = c.Global("stoa" + title(obj.Pkg().Name()) + title(obj.Name()))
		fill := c.reserve()
		fill("%s %s %s", keyword, c.objects[id], define(c.definitionOf(obj)))
	}
	return c.objects[id]
}

func (c *Copier) outside(d definition) *Func {
	return c.newFunc(newInstance(ir.Scope{Package: d.home}, nil), nil)
}

func (c *Copier) constant(obj *types.Const) string {
	if c.accessible(obj) && c.Nameable(obj.Type()) {
		return c.Object(obj)
	}
	return c.declare("const", obj, func(d definition) string {
		// The expression is better than its value where that depends on the size of int.
		if d.value == nil || usesIota(d) {
			return "= " + c.constantValue(obj.Val(), obj.Type())
		}
		f := c.outside(d)
		return f.Expr(d.spec.Type) + " = " + f.Expr(d.value)
	})
}

func usesIota(d definition) (found bool) {
	ast.Inspect(d.value, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		found = found || id != nil && d.home.Info.Uses[id] == types.Universe.Lookup("iota")
		return !found
	})
	return found
}

// constantValue writes v exactly, as a constant of type t.
func (f *File) constantValue(v constant.Value, t types.Type) string {
	text := v.ExactString()
	switch {
	case has(t, types.IsComplex):
		part := func(v constant.Value) string { return f.constantValue(v, types.Typ[types.UntypedFloat]) }
		text = "(" + part(constant.Real(v)) + " + " + part(constant.Imag(v)) + "*1i)"
	case has(t, types.IsFloat) && strings.Contains(text, "/"):
		text = "(" + strings.Replace(text, "/", ".0 / ", 1) + ")"
	case has(t, types.IsFloat) && !strings.ContainsAny(text, ".p"):
		text = "(" + text + ".0)"
	case t == types.Typ[types.UntypedRune]:
		text = "(" + strconv.QuoteRune(0) + " + " + text + ")"
	}
	if has(t, types.IsUntyped) {
		return text
	}
	return f.Convert(t, text)
}

// variable returns a variable of a package, which is used at pos. One that generated code cannot name is copied.
func (c *Copier) variable(v *types.Var, pos token.Pos) string {
	if c.accessible(v) {
		if c.Nameable(v.Type()) {
			return c.Object(v)
		}
		return c.reinterpret(Value{Text: c.Object(v), Addressable: true}, c.Type(v.Type()))
	}
	return c.declare("var", v, func(d definition) string {
		if !c.fixed(v, map[ast.Node]bool{}) {
			c.Refuse(pos, "export it from a package that is not internal, or pass it as a parameter",
				"%s.%s is no table of constants, and generated code cannot reach it", v.Pkg().Name(), v.Name())
			return "int"
		}
		return c.Type(v.Type()) + " = " + c.outside(d).Expr(d.value)
	})
}

// fixed reports whether a copy of v's declaration would always hold what v does.
func (f *File) fixed(v *types.Var, seen map[ast.Node]bool) bool {
	d := f.definitionOf(v)
	if d.value == nil {
		return false
	}
	if f.written[d.home] == nil {
		f.written[d.home] = map[string]bool{}
		for _, place := range effects.OfPackage(f.prog, d.home).Writes {
			if place.Root.Pkg() == d.home.Types {
				f.written[d.home][place.Root.Name()] = true
			}
		}
	}
	constrained := !f.prog.Standard(v.Pkg().Path()) && f.prog.Constrained(d.home.FileOf(d.spec.Pos()))
	if v.Exported() || constrained || f.written[d.home][v.Name()] {
		return false
	}
	return f.pure(d.home, d.value, seen)
}

// pure reports whether code gives the same result whenever it runs, and does nothing else.
func (f *File) pure(home *load.Package, code ast.Node, seen map[ast.Node]bool) bool {
	if seen[code] {
		return true
	}
	seen[code] = true
	ok := true
	ast.Inspect(code, func(n ast.Node) bool {
		id, _ := n.(*ast.Ident)
		switch obj := home.Info.Uses[id].(type) {
		case *types.Var:
			ok = ok && (isLocal(obj) || f.fixed(obj, seen))
		case *types.Func:
			ok = ok && obj.Pkg() != nil && f.pureFunc(obj, seen)
		}
		return ok
	})
	return ok
}

func (f *File) pureFunc(fn *types.Func, seen map[ast.Node]bool) bool {
	path := fn.Pkg().Path()
	if f.prog.Settled(path) {
		return path == "math" || path == "math/bits" || strings.HasPrefix(path, load.Kmath)
	}
	home, err := f.prog.Source(path)
	return err == nil && home.Decl(fn) != nil && home.Decl(fn).Body != nil && f.pure(home, home.Decl(fn), seen)
}
