package emit

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// This file writes one call of a loop's assembly.

// call has the assembly run at most so many rows, and returns the name of how many it ran. It breaks if there is to
// be no call. If not nil, then writes what follows a call, given the fold of each sum.
//
// Each level has a branch to itself, with what follows: Go makes more jumps and moves of one that they share.
func (l *loop) call(c *code, most string, then func(c *code, folds map[*sum]string)) (done string) {
	levels := l.f.Local("levels")
	c.line("%s := %s()", levels, l.Runtime("Runnable"))
	in := l.newInputs()
	for _, s := range l.sums {
		in.require(s.direct)
	}
	if in.evaluate(); len(in.steps) > 0 {
		c.line("if !(%s) {\nbreak\n}\n%s", l.mayCall(levels, nil), strings.TrimSpace(in.guard()))
	}

	done = l.f.Local("done")
	c.line("var %s int", done)
	results, folds := []string{done}, map[*sum]string{}
	var after code
	for _, v := range l.Vector.Results {
		s := l.sumOf(v)
		if s != nil && then == nil {
			results = append(results, "_")
			continue
		}
		result := l.f.Local("result")
		c.line("var %s %v", result, v.Type)
		if results = append(results, result); s != nil {
			folds[s] = result
		} else {
			to := in.value(v.Origin)
			after.line("%s = %s", to.Text, l.fromIR(v.Type, to.Type, result))
		}
	}
	if l.counter.Text != l.row {
		after.line("%s += %s", l.counter.Text, l.Convert(l.counter.Type, done))
	}
	if after.line("%s += %s", l.row, done); then != nil {
		then(&after, folds)
	}

	args, symbols := list(append([]string{most}, l.arguments(in)...)), l.kernel.symbols[l.Plan]
	for _, level := range append(l.widerLevels(), nil) {
		if level == nil || !l.kernel.metered { // whose one function picks the level
			fmt.Fprintf(c, "if %s {\n%s = %s(%s)\n%s} else ", l.mayCall(levels, level), list(results), symbols.at(level), args, &after)
		}
	}
	c.line("{\nbreak\n}")
	return done
}

// mayCall returns the condition for calling one of the wider levels, or with nil the last of the architecture.
// A wider one needs more rows than half its group. The next runs fewer as fast, and if they fill its
// group, a later load need not wait for a masked store.
func (l *loop) mayCall(levels string, wider *target.Level) string {
	runnable := fmt.Sprintf("%s&%s != 0", levels, cmp.Or(l.allows[wider], l.vector))
	if l.few == nil {
		return runnable
	}
	least := l.least()
	if wider != nil {
		own := slices.IndexFunc(l.kernel.Loops, func(other Loop) bool { return other.Vector == l.Vector })
		least = max(least, l.kernel.Loops[own].Programs[slices.Index(l.Levels, wider)].Lanes/2+1)
	}
	return fmt.Sprintf("!(%s) && %s", l.few(least), runnable)
}

func (l *loop) arguments(in *inputs) (args []string) {
	for _, arg := range l.Vector.Args {
		switch {
		case arg.Var != nil:
			v := in.value(arg.Var.Origin)
			args = append(args, toIR(v.Type, arg.Var.Type, v.Text))
		case arg.Buffer != nil:
			s := in.elements(arg.Buffer.Origin)
			args = append(args, fmt.Sprintf("%s(%s(%s))", l.use("unsafe", "Pointer"), l.use("unsafe", "SliceData"), s))
			if l.Vector.HasLength(arg.Buffer) {
				args = append(args, "len("+s+")")
			}
		case arg.Start:
			args = append(args, fmt.Sprintf("%s.Before(%s)", l.sumOf(arg.Sum).state, l.row))
		default:
			args = append(args, "&"+l.sumOf(arg.Sum).state+".Partials")
		}
	}
	return args
}

// isIR reports whether Go's type t is the one that stands for an IR type in assembly.
func isIR(t types.Type, as ir.Type) bool {
	return types.Identical(t, types.Universe.Lookup(as.String()).Type())
}

func toIR(from types.Type, to ir.Type, text string) string {
	if isIR(from, to) {
		return text
	}
	return to.String() + "(" + text + ")"
}

func (g *generator) fromIR(from ir.Type, to types.Type, text string) string {
	if isIR(to, from) {
		return text
	}
	return g.Convert(to, text)
}
