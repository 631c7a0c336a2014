package emit

import (
	"fmt"
	"math"
	"strconv"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

func (fn *function) variable(v *ir.Var) string {
	if fn.vars[v] == "" {
		fn.vars[v] = fn.locals.name(v.Name)
	}
	return fn.vars[v]
}

func (fn *function) stmts(list []ir.Stmt) {
	for _, s := range list {
		switch s := s.(type) {
		case *ir.Assign:
			fn.line("%s = %s", fn.variable(s.Var), fn.expr(s.X))
		case *ir.Store:
			fn.line("%s = %s", fn.atRow(s.Slice), fn.expr(s.X))
		case *ir.Lookup:
			name := "_"
			if s.Var != nil {
				name = fn.variable(s.Var)
			}
			fn.line("%s = %s[%s]", name, fn.slices[s.Slice], fn.expr(s.Index))
		case *ir.Accumulate:
			fn.reduce(s.To, fn.expr(s.X))
		case *ir.If:
			fn.line("if %s {", fn.expr(s.Cond))
			if fn.stmts(s.Then); len(s.Else) > 0 {
				fn.line("} else {")
				fn.stmts(s.Else)
			}
			fn.line("}")
		case *ir.Block:
			fn.labels[s] = fmt.Sprint("done", len(fn.labels)+1)
			fn.stmts(s.Body)
			fn.line("%s:", fn.labels[s])
		case *ir.Exit:
			fn.line("goto %s", fn.labels[s.Block])
		case *ir.Loop:
			j := fn.variable(s.Index)
			cond := j + " < " + fn.operand(s.To)
			if s.Stop != nil {
				cond += " && !" + fn.variable(s.Stop)
			}
			fn.line("for %s := %s; %s; %[1]s += %[4]d {", j, fn.expr(s.From), cond, s.Step)
			fn.stmts(s.Body)
			fn.line("}")
		case *ir.Rows:
			fn.rows(s)
		}
	}
}

func (fn *function) atRow(s *ir.Slice) string {
	return fn.slices[s] + "[" + fn.variable(fn.k.Rows.Index) + "]"
}

var symbols = map[ir.Op]string{
	ir.Add: "+", ir.Sub: "-", ir.Mul: "*", ir.Div: "/", ir.And: "&", ir.Or: "|", ir.Xor: "^", ir.AndNot: "&^",
	ir.Eq: "==", ir.Ne: "!=", ir.Lt: "<", ir.Le: "<=", ir.Shl: "<<", ir.Shr: ">>", ir.Neg: "-", ir.Not: "^",
}

var mathNames = map[ir.Op]string{ir.Sqrt: "Sqrt", ir.Abs: "Abs", ir.Floor: "Floor", ir.Ceil: "Ceil", ir.Trunc: "Trunc"}

// rounded reports whether e is printed inside a conversion, which forbids fusing.
func rounded(e *ir.Expr) bool { return e.Type.IsFloat() && (e.Op == ir.Mul || e.Op == ir.Div) }

// operand is expr, in parentheses if an operator could take it apart.
func (fn *function) operand(e *ir.Expr) string { return enclose(e, fn.expr(e)) }

func enclose(e *ir.Expr, text string) string {
	if symbols[e.Op] != "" && !rounded(e) || text[0] == '-' {
		return "(" + text + ")"
	}
	return text
}

func (fn *function) expr(e *ir.Expr) string {
	switch e.Op {
	case ir.Const:
		return fn.constant(e)
	case ir.Ref:
		return fn.variable(e.Var)
	case ir.Len:
		return "len(" + fn.slices[e.Slice] + ")"
	case ir.Row:
		return fn.atRow(e.Slice)
	case ir.Slot:
		return fn.atRow(e.Slice) + ".Slot()"
	case ir.Generation:
		return fn.atRow(e.Slice) + ".Generation()"
	case ir.Min, ir.Max:
		return fn.minMax(e.Op, fn.expr(e.Args[0]), fn.expr(e.Args[1]))
	case ir.ToBits:
		return fn.use(rtPath, "Float32bits") + "(" + fn.expr(e.Args[0]) + ")"
	case ir.FromBits:
		return fn.use("math", "Float32frombits") + "(" + fn.expr(e.Args[0]) + ")"
	case ir.Convert:
		name := e.Type.String()
		if e.Type.IsInteger() && e.Args[0].Type.IsFloat() {
			name = fn.use(rtPath, "I"+name[1:])
			if e.Type == ir.U32 {
				name = fn.use(rtPath, "Uint32")
			}
		}
		return name + "(" + fn.expr(e.Args[0]) + ")"
	case ir.Copysign:
		return fn.inFloat64(e, fn.use(rtPath, "Copysign"))
	case ir.Sqrt, ir.Abs, ir.Floor, ir.Ceil, ir.Trunc:
		return fn.inFloat64(e, fn.use("math", mathNames[e.Op]))
	}
	if e.Type == ir.Bool && (e.Op == ir.And || e.Op == ir.Or) {
		return fn.logic(e)
	}
	symbol, x := symbols[e.Op], fn.operand(e.Args[0])
	switch {
	case e.Type == ir.Bool && e.Op == ir.Not:
		return "!" + x
	case e.Op == ir.Shl || e.Op == ir.Shr:
		return fmt.Sprint(x, " ", symbol, " ", e.Int)
	case len(e.Args) == 1:
		return symbol + x
	case rounded(e):
		return fmt.Sprintf("%v(%s %s %s)", e.Type, x, symbol, fn.operand(e.Args[1]))
	}
	return x + " " + symbol + " " + fn.operand(e.Args[1])
}

// inFloat64 calls a function of float64s with the operands of e.
func (fn *function) inFloat64(e *ir.Expr, name string) string {
	text := name + "("
	for i, a := range e.Args {
		if i > 0 {
			text += ", "
		}
		if e.Type == ir.F32 && a.Op == ir.Const { // its digits identify it only as a float32
			text += "float64(float32(" + fn.expr(a) + "))"
		} else if e.Type == ir.F32 {
			text += "float64(" + fn.expr(a) + ")"
		} else {
			text += fn.expr(a)
		}
	}
	if e.Type == ir.F32 {
		return "float32(" + text + "))"
	}
	return text + ")"
}

func (fn *function) minMax(op ir.Op, a, b string) string {
	name := map[ir.Op]string{ir.Min: "min", ir.Max: "max"}[op]
	if fn.Declared[name] {
		name = fn.use(rtPath, "M"+name[1:])
	}
	return name + "(" + a + ", " + b + ")"
}

// constant prints e untyped. What it is assigned to or combined with gives it its type.
func (fn *function) constant(e *ir.Expr) string {
	switch f := e.Float; {
	case e.Type == ir.Bool:
		return strconv.FormatBool(e.Int != 0)
	case e.Int == math.MaxInt64: // so that it compiles where an int has 32 bits
		return fn.use("math", "MaxInt")
	case e.Int == math.MinInt64:
		return fn.use("math", "MinInt")
	case e.Type.IsInteger():
		return strconv.FormatInt(e.Int, 10)
	case math.IsNaN(f):
		return fmt.Sprintf("%v(%s())", e.Type, fn.use("math", "NaN"))
	case math.IsInf(f, 0):
		return fmt.Sprintf("%v(%s(%v))", e.Type, fn.use("math", "Inf"), math.Copysign(1, f))
	}
	return strconv.FormatFloat(e.Float, 'g', -1, 8*e.Type.Size())
}
