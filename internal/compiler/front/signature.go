package front

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// function lowers the marked function itself.
func (l *lowerer) function(components map[string]types.Object) {
	k := l.kernel
	sig := l.pkg.Info.Defs[l.decl.Name].(*types.Func).Signature()
	names := paramNames(l.decl.Type.Params)
	if sig.Variadic() {
		l.refuse(names[len(names)-1], "take a slice", "a kernel cannot be variadic")
	}
	sliceParams := 0
	for i, id := range names {
		p := &ir.Param{Name: id.Name, Type: sig.Params().At(i).Type(), Component: components[id.Name]}
		switch {
		case p.Component != nil:
			k.RowForm = true
			l.componentParam(id, p)
		case isCore(p.Type, "Entity"):
			if slices.ContainsFunc(k.Slices, func(s *ir.Slice) bool { return s.Elem == ir.Entity }) {
				l.refuse(id, "pass another entity's Slot and Generation as uint32", "an Entity parameter is the row's own, and %s would be a second one", id.Name)
			}
			k.RowForm = true
			p.Slice = l.newSlice(id.Name, ir.Entity)
		case is[*types.Slice](p.Type):
			elem := p.Type.Underlying().(*types.Slice).Elem()
			if t := l.basic(elem); t == ir.Opaque || t == ir.Int {
				l.refuse(id, "pass slices of float32, float64, int32, uint32 or bool, one for each field", "a kernel cannot take a slice of %s", l.describe(elem))
			}
			if sliceParams++; sliceParams > maxSlices {
				l.refuse(id, "split it into several kernels", "the kernel takes more than %d slices", maxSlices)
			}
			p.Slice = l.newSlice(id.Name, l.basic(elem))
		case isCore(p.Type, "Span"):
			l.refuse(id, "remove it: in row form the generated function takes the span", "a kernel is written for one row, so it cannot take a span")
		case is[*types.Pointer](p.Type):
			l.refuse(id, "bind it to a component in the directive, or pass it by value", "the pointer %s is bound to no component", id.Name)
		default:
			places := l.allocate(id, id.Name, p.Type)
			p.Fields = l.fields(id, p.Type, places, false)
			l.names[sig.Params().At(i)] = location{places: places}
		}
		if p.Slice != nil {
			l.names[sig.Params().At(i)] = location{value: &value{slice: p.Slice}}
		}
		if k.Params = append(k.Params, p); k.Vars+len(k.Slices) > maxParams {
			l.refuse(id, "split it into several kernels", "the parameters have more than %d fields and columns", maxParams)
		}
	}
	if k.RowForm {
		l.rowForm(sig, names)
		return
	}
	l.findRowLoop()
	if l.runBody(); k.Rows == nil {
		l.refuseNoRows()
	}
	for i, id := range paramNames(l.decl.Type.Results) {
		t := sig.Results().At(i).Type()
		k.Results = append(k.Results, &ir.Param{Name: id.Name, Type: t, Fields: l.fields(id, t, l.results[i], true)})
	}
}

func (l *lowerer) newSlice(name string, elem ir.Type) *ir.Slice {
	s := &ir.Slice{Name: name, Elem: elem}
	l.kernel.Slices = append(l.kernel.Slices, s)
	return s
}

// fields describes a parameter or result that the wrapper takes apart or puts together.
func (l *lowerer) fields(at ast.Node, t types.Type, places []place, isResult bool) (fields []ir.Field) {
	for i, f := range l.leaves(at, t) {
		if f.path == "" {
			l.number(at, t) // a reference is a struct that has no leaves but itself
		} else if f.typ == ir.Opaque && !f.hidden {
			l.refuse(at, "use a struct of only float32, float64, int32, uint32 and bool fields, and pass a slice by itself",
				"the field %s of %s is of type %s, which a kernel cannot take or return", f.path, l.describe(t), l.describe(f.goType))
		}
		spelled := l.spell(f.goType)
		if f.hidden || isResult && spelled == nil {
			l.refuse(at, "pass the numbers themselves", "the wrapper cannot reach the field %s of %s", f.path, l.describe(t))
		}
		fields = append(fields, ir.Field{Path: f.path, Type: spelled, Var: places[i].v})
	}
	return fields
}

func (l *lowerer) componentParam(id *ast.Ident, p *ir.Param) {
	t := p.Type
	if ptr, ok := types.Unalias(t).(*types.Pointer); ok {
		t, p.Written = ptr.Elem(), true
	}
	if p.Component.Type() == types.Typ[types.Invalid] {
		l.refuse(id, "correct the declaration of "+p.Component.Name()+" first", "the type of %s is not known", p.Component.Name())
	}
	def, ok := types.Unalias(p.Component.Type()).(*types.Pointer)
	if !ok || !isCore(def.Elem(), "Component") && !isCore(def.Elem(), "Relation") {
		l.refuse(id, "name a package variable that holds the result of core.Define", "%s is of type %s, and no component", p.Component.Name(), l.describe(p.Component.Type()))
	}
	if held := types.Unalias(def.Elem()).(*types.Named).TypeArgs().At(0); !types.Identical(held, t) {
		l.refuse(id, "declare it as that type to read it, or as a pointer to that type to write it", "%s is bound to %s, a component of type %s", id.Name, p.Component.Name(), l.describe(held))
	}
	if !is[*types.Struct](t) {
		l.number(id, t)
	}
	for _, f := range l.leaves(id, t) {
		field := ir.Field{Path: f.path}
		if f.typ != ir.Opaque {
			field.Column = l.newSlice(strings.TrimSuffix(id.Name+"."+f.path, "."), f.typ)
		}
		p.Fields = append(p.Fields, field)
	}
}

// rowForm lowers the function as the body of a loop over the rows of a span.
func (l *lowerer) rowForm(sig *types.Signature, names []*ast.Ident) {
	k := l.kernel
	if sig.Results().Len() > 0 {
		l.refuse(l.decl.Type.Results, "write the value to a component, or reduce with a kernel in slice form", "a kernel in row form cannot return a result")
	}
	k.Count = l.newVar("n", ir.Int)
	l.rows = &ir.Rows{Index: l.newVar("i", ir.Int), From: ir.Integer(ir.Int, 0), To: ir.Read(k.Count)}
	l.rows.Body = l.capture(func() {
		for i, p := range k.Params {
			if p.Component == nil {
				if p.Slice == nil { // each row has its own copy to change
					l.declare(names[i], l.names[sig.Params().At(i)].read())
				}
				continue
			}
			var columns []place
			for _, f := range p.Fields {
				columns = append(columns, place{column: f.Column, shared: f.Column == nil})
			}
			if p.Written {
				l.declare(names[i], value{target: columns})
			} else {
				l.declare(names[i], location{places: columns}.read())
			}
		}
		l.runBody()
	})
	l.endRows()

	ir.DropUnused(&ir.Kernel{Body: []ir.Stmt{k.Rows}})
	ir.Classify(k)
	for i, p := range k.Params {
		for _, f := range p.Fields {
			if f.Column != nil && f.Column.Elem == ir.Int && f.Column.ByRow {
				l.refuse(names[i], "declare the field as int32", "the column %s is of type int, which is only for indices and loop bounds", f.Column.Name)
			}
		}
	}
}

// findRowLoop finds the loop over the rows in the current function. Without one,
// a call that ends the function must hold it.
func (l *lowerer) findRowLoop() {
	list := l.decl.Body.List
	if i := slices.IndexFunc(list, func(s ast.Stmt) bool {
		_, counts := s.(*ast.ForStmt)
		_, ranges := s.(*ast.RangeStmt)
		return counts || ranges
	}); i >= 0 {
		l.rowLoop = list[i]
		return
	}
	var last ast.Expr
	if len(list) > 0 {
		switch s := list[len(list)-1].(type) {
		case *ast.ExprStmt:
			last = s.X
		case *ast.ReturnStmt:
			if len(s.Results) == 1 {
				last = s.Results[0]
			}
		}
	}
	if _, ok := last.(*ast.CallExpr); !ok {
		l.refuseNoRows()
	}
	l.delegate = last
}

func (l *lowerer) refuseNoRows() {
	l.refuse(l.decl.Name, "loop over a slice directly in its body, or bind its parameters to components in the directive", "%s has no loop over the rows", l.decl.Name.Name)
}
