package front

import (
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

const corePath = "github.com/stoa-ecs/stoa/core"

var (
	sizes    = types.SizesFor("gc", "amd64")
	intType  = types.Typ[types.Int]
	boolType = types.Typ[types.Bool]
)

var basicTypes = [types.UntypedNil + 1]ir.Type{
	types.Bool: ir.Bool, types.Float32: ir.F32, types.Float64: ir.F64,
	types.Int8: ir.I8, types.Int16: ir.I16, types.Int32: ir.I32, types.Int64: ir.I64, types.Int: ir.I64,
	types.Uint8: ir.U8, types.Uint16: ir.U16, types.Uint32: ir.U32, types.Uint64: ir.U64, types.Uint: ir.U64,
	types.Uintptr: ir.U64,
}

// basic returns the IR type of a number or a bool, and None for any other type.
func basic(t types.Type) ir.Type {
	if b, ok := t.Underlying().(*types.Basic); ok {
		return basicTypes[b.Kind()]
	}
	return ir.None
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

// isReference reports whether a value of t stands for something that must be known while compiling.
func isReference(t types.Type) bool {
	return is[*types.Pointer](t) || is[*types.Slice](t) || is[*types.Signature](t)
}

func isAggregate(t types.Type) bool { return is[*types.Struct](t) || is[*types.Array](t) }

// elemOf returns the element type of a slice, an array or a pointer.
func elemOf(t types.Type) types.Type { return t.Underlying().(interface{ Elem() types.Type }).Elem() }

// pointee returns what t points to, or t if it is no pointer.
func pointee(t types.Type) types.Type {
	if is[*types.Pointer](t) {
		return elemOf(t)
	}
	return t
}

func fieldOf(t types.Type, i int) *types.Var { return t.Underlying().(*types.Struct).Field(i) }

func isGlobal(v *types.Var) bool { return v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }

// A typeSet has a bit for each IR type. That of None stands for all other types.
type typeSet uint16

// contents is what a value holds in itself, and not behind a pointer.
type contents struct {
	leaves     int64 // fields and elements that are no struct or array, up to more than maxSize
	types      typeSet
	references bool // to memory
}

func (p *program) contents(t types.Type) contents {
	c, ok := p.typeContents[t]
	if ok {
		return c
	}
	p.typeContents[t] = c // an invalid type may contain itself
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for f := range u.Fields() {
			part := p.contents(f.Type())
			c = contents{c.leaves + part.leaves, c.types | part.types, c.references || part.references}
		}
	case *types.Array:
		c = p.contents(u.Elem())
		c.leaves *= min(u.Len(), maxSize+1)
	case *types.Basic:
		c = contents{leaves: 1, types: 1 << basic(t)}
	case *types.Interface: // or a type parameter
		c = contents{1, ^typeSet(0), true}
	default:
		c = contents{1, 1 << ir.None, true}
	}
	c.leaves = min(c.leaves, maxSize+1)
	p.typeContents[t] = c
	return c
}

// isSmall reports whether a local array is kept in variables, and not in memory.
func (p *program) isSmall(t *types.Array) bool { return t.Len() <= 16 && p.contents(t).leaves <= 64 }

// substitute returns t with the type arguments of scope filled in.
func substitute(scope ir.Scope, t types.Type) types.Type {
	if len(scope.TypeArgs) == 0 {
		return t
	}
	return (&substitution{args: scope.TypeArgs}).apply(t)
}

type substitution struct {
	args map[*types.TypeParam]types.Type
	open []*types.Named // local types that are being looked into
}

// apply returns t itself if it has no type parameter.
func (s *substitution) apply(t types.Type) types.Type {
	changed := false
	part := func(t types.Type) types.Type {
		filled := s.apply(t)
		changed = changed || filled != t
		return filled
	}
	var filled types.Type
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		filled, changed = s.args[t]
	case *types.Pointer:
		filled = types.NewPointer(part(t.Elem()))
	case *types.Slice:
		filled = types.NewSlice(part(t.Elem()))
	case *types.Array:
		filled = types.NewArray(part(t.Elem()), t.Len())
	case *types.Map:
		filled = types.NewMap(part(t.Key()), part(t.Elem()))
	case *types.Struct:
		var fields []*types.Var
		var tags []string
		for i, f := range slices.Collect(t.Fields()) {
			fields = append(fields, types.NewField(f.Pos(), f.Pkg(), f.Name(), part(f.Type()), f.Embedded()))
			tags = append(tags, t.Tag(i))
		}
		filled = types.NewStruct(fields, tags)
	case *types.Named:
		var args []types.Type
		for arg := range t.TypeArgs().Types() {
			args = append(args, part(arg))
		}
		obj := t.Obj()
		if changed {
			filled, _ = types.Instantiate(nil, t.Origin(), args, false) // only validation can fail
		} else if obj.Pkg() != nil && obj.Parent() != obj.Pkg().Scope() && !slices.Contains(s.open, t) {
			// A type that is declared in a generic function may use its type parameters.
			s.open = append(s.open, t)
			filled = part(t.Underlying())
			s.open = s.open[:len(s.open)-1]
		}
	}
	if changed {
		return filled
	}
	return t
}
