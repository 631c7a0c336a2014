package front

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

const corePath = "github.com/stoa-ecs/stoa/core"

// A leaf is a field that is no struct, or the whole of a type that is none.
type leaf struct {
	path   string
	goType types.Type // as it was declared, which may be an alias
	typ    ir.Type
	hidden bool // the kernel's package cannot name it
}

// resolve replaces a type parameter of the current function with its argument.
func (l *lowerer) resolve(t types.Type) types.Type {
	t = types.Unalias(t)
	if p, ok := t.(*types.TypeParam); ok && l.typeArgs[p] != nil {
		return l.typeArgs[p]
	}
	return t
}

// instantiate is resolve for the type parameters inside t as well.
func (l *lowerer) instantiate(t types.Type) types.Type {
	switch t := l.resolve(t).(type) {
	case *types.Pointer:
		return types.NewPointer(l.instantiate(t.Elem()))
	case *types.Slice:
		return types.NewSlice(l.instantiate(t.Elem()))
	case *types.Named:
		var args []types.Type
		for arg := range t.TypeArgs().Types() {
			args = append(args, l.instantiate(arg))
		}
		if len(args) > 0 {
			if inst, err := types.Instantiate(nil, t.Origin(), args, false); err == nil {
				return inst
			}
		}
	}
	return l.resolve(t)
}

func (l *lowerer) typeOf(e ast.Expr) types.Type {
	t := l.pkg.Info.TypeOf(e)
	if t == nil || t == types.Typ[types.Invalid] {
		l.refuse(e, "correct the declarations it depends on", "the type of %s is not known", types.ExprString(e))
	}
	return l.resolve(types.Default(t))
}

// basic returns the IR type of t, which is Opaque for a struct too.
func (l *lowerer) basic(t types.Type) ir.Type {
	if b, ok := l.resolve(t).Underlying().(*types.Basic); ok {
		return map[types.BasicKind]ir.Type{
			types.Float32: ir.F32, types.Float64: ir.F64, types.Int32: ir.I32,
			types.Uint32: ir.U32, types.Bool: ir.Bool, types.Int: ir.Int,
		}[b.Kind()]
	}
	return ir.Opaque
}

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// isCore reports whether t is the named type of package core.
func isCore(t types.Type, name string) bool {
	n, ok := types.Unalias(t).(*types.Named)
	return ok && n.Obj().Name() == name && n.Obj().Pkg() != nil && n.Obj().Pkg().Path() == corePath
}

// isReference reports whether a value of t stands for memory, and has no fields.
func isReference(t types.Type) bool {
	return is[*types.Pointer](t) || is[*types.Slice](t) || isCore(t, "Entity")
}

// leaves flattens t.
func (l *lowerer) leaves(at ast.Node, t types.Type) []leaf {
	var all []leaf
	visited := 0
	var add func(f leaf)
	add = func(f leaf) {
		if visited++; visited > maxFields+1 {
			l.refuse(at, "use smaller structs", "%s has more than %d fields, nested ones included", l.describe(t), maxFields)
		}
		t := l.resolve(f.goType)
		s, ok := t.Underlying().(*types.Struct)
		if !ok || isCore(t, "UniqueRef") || isCore(t, "SharedRef") {
			f.typ = l.basic(t)
			all = append(all, f)
			return
		}
		for field := range s.Fields() {
			if field.Name() == "_" {
				continue
			}
			path := field.Name()
			if f.path != "" {
				path = f.path + "." + path
			}
			foreign := !field.Exported() && field.Pkg().Path() != l.prog.Root.Types.Path()
			add(leaf{path: path, goType: field.Type(), hidden: f.hidden || foreign})
		}
	}
	add(leaf{goType: t})
	l.grow(at, visited/4)
	return all
}

// span returns which of the leaves of t belong to its field i.
func (l *lowerer) span(at ast.Node, t types.Type, i int) (lo, hi int, field types.Type) {
	for _, f := range slices.Collect(t.Underlying().(*types.Struct).Fields())[:i+1] {
		if lo, field = hi, l.resolve(f.Type()); f.Name() != "_" {
			hi += len(l.leaves(at, field))
		}
	}
	return lo, hi, field
}

// spell returns t, or else a type that t is an alias of, such that generated code
// can write its name. It returns nil if there is none.
func (l *lowerer) spell(t types.Type) types.Type {
	named, ok := t.(interface{ Obj() *types.TypeName })
	if !ok {
		return t
	}
	obj, root := named.Obj(), l.prog.Root.Types.Path()
	if obj.Pkg() == nil || obj.Pkg().Path() == root || obj.Exported() && canImport(root, obj.Pkg().Path()) {
		return t
	}
	if alias, ok := t.(*types.Alias); ok {
		return l.spell(alias.Rhs())
	}
	return nil
}

// canImport applies Go's rule for internal packages.
func canImport(from, path string) bool {
	i := strings.LastIndex("/"+path+"/", "/internal/")
	return i < 0 || i > 0 && strings.HasPrefix(from+"/", path[:i])
}

func (l *lowerer) describe(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p.Path() == l.prog.Root.Types.Path() {
			return ""
		}
		return p.Name()
	})
}

// refuseType refuses a value of type t, which is outside the language.
func (l *lowerer) refuseType(at ast.Node, t types.Type) {
	remedy := "use float32, float64, int32, uint32, bool or a struct of those"
	switch {
	case isCore(t, "Entity"):
		remedy = "use Slot and Generation of the row's own entity; keep another's in a uint32, or gather its values beforehand"
	case is[*types.Array](t):
		remedy = "use a struct with a field for each element, or pass a slice as a table"
	case is[*types.Signature](t), is[*types.Interface](t):
		remedy = "call a function or a concrete type's method by name"
	case is[*types.Map](t):
		remedy = "pass a slice as a table"
	}
	l.refuse(at, remedy, "a kernel cannot use a value of type %s here", l.describe(t))
}

// number returns the IR type of t, which must be a number or bool of the language.
func (l *lowerer) number(at ast.Node, t types.Type) ir.Type {
	typ := l.basic(t)
	if typ == ir.Opaque {
		l.refuseType(at, t)
	}
	return typ
}

// zero returns the zero value of t.
func (l *lowerer) zero(at ast.Node, t types.Type) (v value) {
	for _, f := range l.leaves(at, t) {
		if f.typ == ir.Opaque {
			v.fields = append(v.fields, nil)
		} else {
			v.fields = append(v.fields, &ir.Expr{Type: f.typ})
		}
	}
	return v
}
