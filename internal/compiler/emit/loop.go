package emit

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/strict"
)

// group is the number of rows that Go runs, at most, before vector code is tried again.
const group = 8

// A loop is a planned loop, while it is being written. It keeps its body and its
// post statement, and tests its condition itself, after the vector code:
//
//	k, next := -1, 0
//	for ; ; post {
//		k++
//		if k == next {
//			// Run vector code for as long as it goes on, and set next.
//		}
//		if !condition {
//			break
//		}
//		body
//	}
type loop struct {
	*generator
	*ir.Plan
	kernel *kernel
	f      *strict.Func

	row, next string // the number of the row, and of that at which to try vector code
	wait      string // the rows that Go runs beyond a group, which grow while vector code keeps stopping
	runEnd    string // the row that starts the next run of the sums, if there are any
	count     string // the number of rows as an int, if that is known before the loop
	sums      []*sum
	guards    []string // a *kernelrt.Guard for each of the plan's

	// few, if not nil, returns the condition that fewer than so many rows seem to be left.
	few func(rows int) string

	// What the source does not name.
	counter, ranged, flags strict.Value
	totals                 []strict.Value

	// In the masked loop: its masks, and a *kernelrt.Watch for each but the first.
	active            string
	written, watching []string
}

func (g *generator) newLoop(k *kernel, f *strict.Func, plan *ir.Plan) *loop {
	l := &loop{generator: g, Plan: plan, kernel: k, f: f, row: f.Local("row")}
	l.counter = strict.Value{Text: l.row, Type: types.Typ[types.Int], Addressable: true}
	return l
}

// A header has the parts of a loop that are not its body.
type header struct {
	label, init, post string
	ended             string // the opposite of its condition; empty if it has none
	start             string // what begins each row
}

func (l *loop) statement(label string) string {
	var c code
	h := header{label: label}
	c.line("{")
	l.startGuards(&c)
	switch s := l.Site.Stmt.(type) {
	case *ast.ForStmt:
		l.forHeader(&c, s, &h)
	case *ast.RangeStmt:
		l.rangeHeader(&c, s, &h)
	}
	l.write(&c, h, func(finish string) string { return l.f.LoopBody(l.Site.Stmt, finish) })
	return c.String() + "}"
}

func (l *loop) forHeader(c *code, s *ast.ForStmt, h *header) {
	h.init, h.post = l.f.Stmt(s.Init), l.f.Stmt(s.Post)
	if s.Cond != nil {
		h.ended = "!(" + l.f.Expr(s.Cond) + ")"
		l.estimateRows(s, h.ended)
	}
	if len(l.Sums) == 0 && !l.callsFirst() || s.Init == nil {
		return
	}
	// The sums and the first call come after the init statement. Each pass still has its own variables.
	c.line("%s", h.init)
	h.init = ""
	if define, ok := s.Init.(*ast.AssignStmt); ok && define.Tok == token.DEFINE {
		var names []string
		for _, e := range define.Lhs {
			names = append(names, l.f.Expr(e))
		}
		names = slices.DeleteFunc(names, func(name string) bool { return name == "_" })
		h.init = list(names) + " := " + list(names)
	}
}

func (l *loop) rangeHeader(c *code, s *ast.RangeStmt, h *header) {
	x := l.f.Value(s.X)
	l.ranged = strict.Value{Text: l.f.Local("ranged"), Type: types.Default(x.Type), Addressable: true}
	_, isInteger := l.ranged.Type.Underlying().(*types.Basic)
	if isInteger && l.f.Package.Info.Types[s.X].Value != nil {
		if s.Key != nil && !isBlank(s.Key) {
			l.ranged.Type = l.f.TypeOf(s.Key)
		}
		x.Text = l.Convert(l.ranged.Type, x.Text)
	}
	array, isArray := l.ranged.Type.Underlying().(*types.Array)
	lengthOnly := isArray && (s.Value == nil || isBlank(s.Value))
	if lengthOnly { // which needs no copy
		c.line("_ = len(%s)", x.Text)
	} else {
		c.line("%s := %s", l.ranged.Text, x.Text)
	}
	switch {
	case lengthOnly:
		l.count = fmt.Sprint(array.Len())
		h.ended = fmt.Sprintf("uint(%s) >= %s", l.row, l.count)
	case !isInteger:
		l.count = "len(" + l.ranged.Text + ")"
		h.ended = fmt.Sprintf("uint(%s) >= uint(%s)", l.row, l.count)
	case types.Identical(l.ranged.Type, types.Typ[types.Int]):
		l.count = l.ranged.Text
		h.ended = l.row + " >= " + l.count
	default:
		l.counter.Text, l.counter.Type = l.f.Local("counter"), l.ranged.Type
		h.init, h.post = l.counter.Text+" := "+l.Convert(l.counter.Type, "0"), l.counter.Text+"++"
		h.ended = l.counter.Text + " >= " + l.ranged.Text
	}
	var left, right []string
	if s.Key != nil && !isBlank(s.Key) {
		left, right = append(left, l.f.Expr(s.Key)), append(right, l.counter.Text)
	}
	if s.Value != nil && !isBlank(s.Value) {
		left, right = append(left, l.f.Expr(s.Value)), append(right, l.Open(l.ranged)+"["+l.row+"]")
	}
	if len(left) > 0 {
		h.start = fmt.Sprintf("%s %v %s\n", list(left), s.Tok, list(right))
	}
}

func isBlank(e ast.Expr) bool {
	id, ok := ast.Unparen(e).(*ast.Ident)
	return ok && id.Name == "_"
}

// write writes the loop. Body returns the rest of a row, given what must run if it ends the loop.
func (l *loop) write(c *code, h header, body func(finish string) string) {
	if l.count != "" {
		l.countRows()
	}
	start := -1
	if l.callsFirst() {
		start = 0
	}
	if slices.ContainsFunc(l.Sums, l.outlivesPanic) {
		l.hoist(c, "var "+l.row+" int")
		c.line("%s = %d", l.row, start)
	} else {
		c.line("%s := %d", l.row, start)
	}
	if l.Vector != nil {
		l.next, l.wait = l.f.Local("next"), l.f.Local("wait")
	}
	l.startSums(c)
	if l.callsFirst() {
		l.callFirst(c, h, body)
		return
	}
	if c.WriteString(l.startProducts()); l.Vector != nil {
		c.line("%s, %s := 0, 0", l.next, l.wait)
	}
	l.countedRows(c, h, body)
}

// countedRows writes the loop that numbers its rows.
func (l *loop) countedRows(c *code, h header, body func(finish string) string) {
	c.line("%s for %s; ; %s {", h.label, h.init, h.post)
	l.putBack(c)
	c.line("%s++", l.row)
	if l.Vector != nil {
		c.line("if %s == %s {", l.row, l.next)
		l.vectorRows(c)
		c.line("}")
	} else {
		l.endRun(c)
	}
	l.takeOut(c)
	finish := l.finishSums()
	if h.ended != "" {
		c.line("if %s {\n%sbreak\n}", h.ended, finish)
	}
	c.line("%s%s\n}", h.start, body(finish))
}

// vectorRows calls the assembly for as long as it runs all the rows that it is asked for.
func (l *loop) vectorRows(c *code) {
	c.line("for {")
	l.endRun(c)
	most := fmt.Sprint(l.Vector.Chunk)
	if l.runEnd == "" {
		c.line("%s = -1", l.next)
	} else {
		c.line("%s = %s", l.next, l.runEnd)
	}
	if l.runEnd != "" {
		chunk := most
		most = l.f.Local("most")
		c.line("%s := %s(%s-%s, %s)", most, l.Runtime("Min"), l.runEnd, l.row, chunk)
	}
	done := l.call(c, most, nil)
	if l.count != "" {
		c.line("if %s == %s {\nbreak\n}", l.row, l.count)
	}
	next := fmt.Sprintf("(%s | %d) + 1 + %s", l.row, l.step()-1, l.wait)
	if l.runEnd != "" {
		next = fmt.Sprintf("%s(%s, %s)", l.Runtime("Min"), next, l.runEnd)
	}
	c.line("if %s < %s {\n%s, %s = %s, %s(%[4]s, %[1]s)\nbreak\n}", done, most, l.next, l.wait, next, l.Runtime("Backoff"))
	c.line("%s()\n}", l.yield)
}

// step returns what the row of each call is a multiple of.
func (l *loop) step() int {
	if len(l.sums) > 0 {
		return ir.Partials
	}
	return group
}
