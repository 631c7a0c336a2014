package front

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// row lowers one pass of the site's loop.
func (l *lowerer) row() {
	l.home = l.frame
	if l.site.Stmt != nil {
		l.checkTyped(l.site.Stmt)
	}
	for _, call := range l.site.Calls {
		l.checkTyped(call)
	}
	switch s := l.site.Stmt.(type) {
	case *ast.ForStmt:
		l.node = s
		l.checkEnds(counterOf(l.frame, s))
		if s.Cond != nil {
			l.leaveIf(not(l.condition(s.Cond)))
		}
		l.pass(s, s.Body, nil)
		l.stmt(s.Post)
	case *ast.RangeStmt:
		l.node = s
		if !l.attempt(func() { l.rangeRow(s) }) {
			l.pass(s, s.Body, nil) // for what else is refused
		}
	default:
		l.counting(intType, l.load(l.hidden(ir.Ranged, "rows", intType), ir.I64), l.entityRow)
	}
}

// counting emits a row that the hidden counter numbers.
func (l *lowerer) counting(t types.Type, count *ir.Expr, body func(row *ir.Expr)) {
	name := "row"
	if s, ok := l.site.Stmt.(*ast.RangeStmt); ok && l.variable(s.Key) != nil && text(s.Key) != "_" {
		name = text(s.Key)
	}
	counter := l.hidden(ir.Counter, name, t)
	row := l.load(counter, basic(t))
	l.leaveIf(not(compare(ir.Lt, row, count)))
	body(row)
	l.set(counter, add(row, ir.Integer(row.Type, 1)))
}

func (l *lowerer) rangeRow(s *ast.RangeStmt) {
	t := l.typeOf(s.X)
	var counterType types.Type = intType
	var elements object
	var count *ir.Expr
	if basic(t).IsInteger() {
		if counterType = t; l.constantOf(s.X) != nil {
			count = l.operand(s.X)
		} else {
			count = l.load(l.hidden(ir.Ranged, text(s.X), t), basic(t))
		}
	} else {
		l.checkRange(s, t)
		elements, count = l.rangedElements(s, t)
	}
	l.counting(counterType, count, func(row *ir.Expr) {
		if part, ok := elements.(slice); ok && takesValues(s) {
			l.check(add(part.offset, row), l.lengthOf(part.over.(memory).owner))
		}
		l.rangeVariables(s, elements, row)
		l.pass(s, s.Body, nil)
	})
}

func (l *lowerer) lengthOf(o *outside) *ir.Expr {
	return &ir.Expr{Op: ir.Len, Type: ir.I64, Buffer: l.buffer(o)}
}

// rangedElements returns the elements that the site's loop ranges over, and how many they are.
// They are in the buffer by which the body reaches them, since no two buffers may overlap.
func (l *lowerer) rangedElements(s *ast.RangeStmt, t types.Type) (object, *ir.Expr) {
	o := l.unmoved(s.X)
	if o == nil || is[*types.Array](t) && takesValues(s) && !o.unchanged() {
		o = l.hidden(ir.Ranged, text(s.X), t)
		o.lineage = l.lineageOf(s.X)
	}
	if array, ok := pointee(t).Underlying().(*types.Array); ok {
		if is[*types.Pointer](t) {
			o = o.field(pointedTo)
		}
		return o, integer(array.Len())
	}
	elements := l.read(o, t).(slice)
	if cut, ok := ast.Unparen(s.X).(*ast.SliceExpr); ok && takesValues(s) && is[*types.Slice](l.typeOf(cut.X)) {
		whole := l.unmoved(cut.X)
		if whole != nil && !whole.unchanged() && (cut.Low == nil || l.invariant(l.frame, cut.Low, l.typeOf(cut.Low)) != nil) {
			all := l.sliceOutside(whole)
			if elements.over, elements.offset = all.over, all.offset; cut.Low != nil {
				elements.offset = l.atom(add(all.offset, l.index(cut.Low)))
			}
		}
	}
	return elements, elements.length
}

// unmoved returns what the body would take the slice, array or pointer e for, if that is the same in all rows.
func (l *lowerer) unmoved(e ast.Expr) *outside {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v := l.variable(e); v != nil {
			o, _ := l.lookup(e, v).(*outside)
			return o
		}
	case *ast.StarExpr:
		if o := l.unmoved(e.X); o != nil {
			return o.field(pointedTo)
		}
	case *ast.SelectorExpr:
		sel := l.info().Selections[e]
		if sel == nil {
			return l.unmoved(e.Sel)
		}
		if index, ok := ast.Unparen(e.X).(*ast.IndexExpr); ok && !is[*types.Pointer](l.typeOf(index)) {
			return l.loaded(e)
		}
		if whole := l.unmoved(e.X); whole != nil {
			part, _ := l.selectPath(whole, l.typeOf(e.X), sel.Index())
			o, _ := part.(*outside)
			return o
		}
	case *ast.IndexExpr:
		return l.loaded(e)
	}
	return nil
}

// loaded returns the input for a slice or a pointer that is kept in an element, or nil.
func (l *lowerer) loaded(e ast.Expr) *outside {
	if t := l.typeOf(e); isReference(t) {
		return l.invariant(l.frame, e, t)
	}
	return nil
}

// entityRow lowers a kernel in row form as a call for one row of a span.
func (l *lowerer) entityRow(row *ir.Expr) {
	var args []argument
	for _, p := range l.kernel.Params {
		switch {
		case p.Component != nil && is[*types.Pointer](p.Type):
			args = append(args, argument{value: pointer{l.columns(p, "", elemOf(p.Type), row), ir.Truth(true)}})
		case p.Component != nil || p.Entity:
			args = append(args, argument{value: l.read(l.columns(p, "", p.Type, row), p.Type)})
		default:
			args = append(args, argument{value: l.read(l.outerVar(l.home, p.Var), p.Type), input: l.outerVar(l.home, p.Var)})
		}
	}
	f := l.newFrame(nil, nil, l.Scope, l.kernel.Decl)
	for i, value := range l.runBody(f, f.signature, args) {
		t := substitute(l.Scope, f.signature.Results().At(i).Type())
		if basic(t) == ir.Bool {
			flags := l.hidden(ir.Flags, "flags", types.NewSlice(boolType))
			l.store(l.element(flags, t, row), t, value)
		} else {
			l.addTo(l.root(i, "result", ir.Origin{Type: t, Hidden: ir.Total, Field: i}), t, value)
		}
	}
}

// columns returns the place in a row of the part of a component that is at path.
func (l *lowerer) columns(p *ir.Param, path string, t types.Type, row *ir.Expr) object {
	l.grow(1)
	if isCore(t, "UniqueRef") || isCore(t, "SharedRef") {
		return opaque{}
	}
	if s, ok := t.Underlying().(*types.Struct); ok {
		var fields group
		for f := range s.Fields() {
			fields = append(fields, l.columns(p, strings.TrimPrefix(path+"."+f.Name(), "."), f.Type(), row))
		}
		return fields
	}
	type column struct {
		param *ir.Param
		path  string
	}
	name := strings.TrimSuffix(p.Var.Name()+"."+path, ".")
	return l.element(l.root(column{p, path}, name, ir.Origin{Type: types.NewSlice(t), Param: p, Path: path}), t, row)
}

// keepColumns loads the columns that e reads, though only Go evaluates it. Go gets no other columns than the row's code names.
func (l *lowerer) keepColumns(e ast.Expr) {
	refused, required := len(l.refusals), len(l.required)
	reads := l.capture(func() {
		ast.Inspect(e, func(n ast.Node) bool {
			part, _ := n.(ast.Expr)
			if !l.info().Types[part].IsValue() {
				return true
			}
			before := len(l.refusals)
			ok := l.attempt(func() {
				value, t := l.expr(part), l.typeOf(part)
				if p, ok := value.(pointer); ok {
					value, t = p.to, elemOf(t)
				}
				l.local("t", t, value)
			})
			return !ok || len(l.refusals) > before
		})
	})
	l.refusals, l.required = l.refusals[:refused], l.required[:required]
	ir.WalkExprs(reads, func(e *ir.Expr) {
		if e.Op == ir.Ref {
			l.kept[e.Var] = true
		}
	})
	ir.Walk(reads, func(s ir.Stmt) {
		if load, ok := s.(*ir.Load); ok && load.From.Buffer.Origin != nil && load.From.Buffer.Origin.Param != nil {
			for i := 1; i < len(load.From.Indices); i++ {
				load.From.Indices[i].X = integer(0)
			}
			load.From.Indices[0].X = l.load(l.roots[ir.Counter], ir.I64)
			l.kept[load.Var] = true
			l.emit(load)
		}
	})
}

// addTo adds a row's result to the total for the span.
func (l *lowerer) addTo(total *outside, t types.Type, value object) {
	if s, ok := t.Underlying().(*types.Struct); ok {
		for i := range s.NumFields() {
			if s.Field(i).Name() != "_" {
				l.addTo(total.field(i), s.Field(i).Type(), l.field(value, t, i))
			}
		}
		return
	}
	typ := basic(t)
	if typ == ir.None || typ == ir.Bool {
		l.refuse(l.kernel.Decl.Type.Results, "return a bool, numbers, or structs of numbers", "the rows' results of type %s cannot be added up", l.describe(t))
	}
	l.set(total, add(l.load(total, typ), l.load(value, typ)))
}
