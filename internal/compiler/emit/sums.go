package emit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/strict"
)

// A sum is a float sum or product of a loop that is being written.
type sum struct {
	ir.Sum
	variable strict.Value
	state    string // a kernelrt.Sum or kernelrt.Product
	before   string // the variable's value before the loop
	open     string // if not empty, a pointer to the variable for as long as it holds a partial result
	direct   string // if not empty, the condition under which variable is the user's
}

// startGuards declares the guards, and has the copy hand each its terms.
func (l *loop) startGuards(c *code) {
	for _, g := range l.Guards {
		name := l.f.Local("guard")
		l.guards = append(l.guards, name)
		c.line("%s := &%s{}", name, l.Runtime("Guard"))
		l.f.Report(g.Terms, name)
	}
}

// startSums sets each variable aside, and makes it the partial result of row -1.
func (l *loop) startSums(c *code) {
	byID := func(a, b ir.Sum) int { return cmp.Compare(a.Var.ID, b.Var.ID) }
	for _, planned := range slices.SortedStableFunc(slices.Values(l.Sums), byID) {
		s := &sum{Sum: planned, state: l.f.Local("partial"), before: l.f.Local("before")}
		l.sums = append(l.sums, s)
		l.locate(c, s)
		stateType := fmt.Sprintf("%s[%v]", l.Runtime("Sum"), s.Var.Type)
		identity := 0
		if s.Op == ir.Mul {
			identity, stateType = 1, fmt.Sprintf("%s[%v]", l.Runtime("Product"), s.Var.Type)
		}
		define := ":="
		if l.outlivesPanic(planned) {
			define = "="
			l.finishOnPanic(c, s, stateType)
		}
		c.line("%s, %s %s %s{}, %s", s.state, s.before, define, stateType, s.variable.Text)
		c.line("%s = %d", s.variable.Text, identity)
		if s.Op == ir.Add && l.runEnd == "" {
			l.runEnd = l.f.Local("runEnd")
			c.line("%s := %s", l.runEnd, l.Runtime("Run"))
		}
	}
}

// startProducts returns what fills the partial results of products. A call of assembly at row 0 does without.
func (l *loop) startProducts() string {
	var c code
	for _, s := range l.sums {
		if s.Op == ir.Mul {
			c.line("%s = %s[%v]()", s.state, l.Runtime("NewProduct"), s.Var.Type)
		}
	}
	return c.String()
}

func (l *loop) sumOf(v *ir.Var) *sum {
	if i := slices.IndexFunc(l.sums, func(s *sum) bool { return s.Var == v }); i >= 0 {
		return l.sums[i]
	}
	return nil
}

// outlivesPanic reports whether a sum's variable may be read after a row has panicked.
func (l *loop) outlivesPanic(s ir.Sum) bool {
	root := s.Var.Origin
	for root.Of != nil {
		root = root.Of
	}
	if root.Hidden != 0 {
		return false
	}
	r := l.newInputs().holder(s.Var.Origin)
	return l.f.Defers() || r != nil && (r.kind != named || !l.f.Declares(r.origin.Var))
}

// finishOnPanic declares the state of a sum, and defers what gives its variable the total so far.
func (l *loop) finishOnPanic(c *code, s *sum, stateType string) {
	s.open = l.f.Local("open")
	pending := *s
	pending.variable.Text = "*" + s.open
	var finish code
	finish.line("%s = %s", l.partial(s), toIR(s.variable.Type, s.Var.Type, pending.variable.Text))
	l.combine(&finish, &pending, s.state+".Total()")
	t := l.Type(s.variable.Type)
	l.hoist(c, fmt.Sprintf("var %s %s\nvar %s %s\nvar %s *%[4]s", s.state, stateType, s.before, t, s.open))
	l.hoist(c, fmt.Sprintf("defer func() {\nif %s != nil { // a row has panicked\n%s}\n}()", s.open, &finish))
	c.line("%s = &%s", s.open, s.variable.Text)
}

// hoist puts a statement at the top of the function, since a defer inside another loop
// allocates. If the source defers something too, it stays in place, so as to run before that.
func (l *loop) hoist(c *code, statement string) {
	if l.f.Defers() || l.Site == nil || l.Site.Stmt == nil {
		c.line("%s", statement)
	} else {
		l.f.Prepend(statement)
	}
}

// locate finds the variable of a sum. One that cannot be evaluated, or that a row could
// also reach as another input, is left to the loop as it is written: the partial
// results then pass through a spare variable, and stay empty.
func (l *loop) locate(c *code, s *sum) {
	in := l.newInputs()
	s.variable = in.value(s.Var.Origin)
	if len(in.steps) == 0 && !in.mayOverlap(s.Var) {
		return
	}
	in.evaluate()
	spare, pointer := l.f.Local("spare"), l.f.Local("sum")
	if declaration := "var " + spare + " " + l.Type(s.variable.Type); l.outlivesPanic(s.Sum) {
		l.hoist(c, declaration)
	} else {
		c.line("%s", declaration)
	}
	c.line("%s := &%s", pointer, spare)
	c.line("switch {\ndefault:\n%s%s = &%s\n}", in.guard(), pointer, s.variable.Text)
	s.variable.Text, s.direct = "(*"+pointer+")", pointer+" != &"+spare
}

func (l *loop) partial(s *sum) string {
	return fmt.Sprintf("%s.Partials[%s&%d]", s.state, l.row, ir.Partials-1)
}

// putBack ends a row.
func (l *loop) putBack(c *code) {
	for _, s := range l.sums {
		c.line("%s = %s", l.partial(s), toIR(s.variable.Type, s.Var.Type, s.variable.Text))
	}
}

// takeOut starts a row.
func (l *loop) takeOut(c *code) {
	for _, s := range l.sums {
		c.line("%s = %s", s.variable.Text, l.fromIR(s.Var.Type, s.variable.Type, l.partial(s)))
	}
}

// endRun empties the partial sums, if the present row starts a run.
func (l *loop) endRun(c *code) {
	if l.runEnd == "" {
		return
	}
	c.line("if %s == %s {", l.row, l.runEnd)
	for _, s := range l.sums {
		if s.Op == ir.Add {
			c.line("%s.EndRun()", s.state)
		}
	}
	c.line("%s += %s\n}", l.runEnd, l.Runtime("Run"))
}

// finishSums returns what gives each variable its value for the code after the loop.
func (l *loop) finishSums() string {
	var c code
	l.putBack(&c)
	l.setTotals(&c, func(s *sum) string { return s.state + ".Total()" })
	return c.String()
}

func (l *loop) setTotals(c *code, totalOf func(*sum) string) {
	for _, s := range slices.Backward(l.sums) { // a guard's own come last, and are needed first
		total := totalOf(s)
		if i := slices.IndexFunc(l.Guards, func(g *ir.Guard) bool { return g.Sum == s.Var }); i >= 0 {
			total = l.guards[i] + ".Pick(" + total + ")"
		}
		if l.combine(c, s, total); s.open != "" {
			c.line("%s = nil", s.open)
		}
	}
}

// combine sets the variable from its earlier value and the total of the rows.
func (l *loop) combine(c *code, s *sum, total string) {
	total = l.fromIR(s.Var.Type, s.variable.Type, total)
	if s.Op == ir.Add {
		c.line("%s = %s + %s", s.variable.Text, s.before, total)
	} else {
		c.line("%s = %s", s.variable.Text, l.Convert(s.variable.Type, s.before+" * "+total))
	}
}
