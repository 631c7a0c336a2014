package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/strict"
)

// This file writes what a kernel in row form needs for spans that have a mask, and to mark
// only the rows that it writes. See [ir.Masked].

// addVariants gives a kernel a copy for each masked loop. If its rows have no plan, it gets one all the same.
func (g *generator) addVariants(k *kernel) {
	add := func(masked *ir.Masked) {
		name := "stoa" + k.Name + suffixOf(masked)
		k.variants = append(k.variants, &kernel{
			Kernel: k.Kernel, symbols: k.symbols, fields: k.fields, masked: masked,
			spanName: g.Global(name), slices: g.Global(name + "Columns"),
		})
	}
	for _, l := range k.Loops {
		if l.Masked != nil {
			add(l.Masked)
		}
	}
	if len(k.variants) == 0 {
		add(&ir.Masked{})
	}
}

func suffixOf(masked *ir.Masked) string {
	switch {
	case masked == nil:
		return ""
	case len(masked.Watches) == 0:
		return "Masked"
	}
	return "Tracked"
}

// rowPlan returns the plan of k's loop over the span, or nil.
func (k *kernel) rowPlan() *ir.Plan {
	for _, l := range k.ownLoops() {
		if l.Site.Stmt == nil {
			return l.Plan
		}
	}
	return nil
}

// ownLoops returns the loops of k, as this copy runs them, without the other ones over the span.
func (k *kernel) ownLoops() []Loop {
	loops := slices.DeleteFunc(slices.Clone(k.Loops), func(l Loop) bool { return l.Site.Stmt == nil && l.Masked != k.masked })
	for i, l := range loops {
		if k.masked != nil && slices.Contains(k.masked.InGo, l.Site) {
			plan := *l.Plan
			plan.Vector = nil
			loops[i] = Loop{Plan: &plan}
		}
	}
	return loops
}

func (k *kernel) watches() []ir.Watch {
	if k.masked == nil {
		return nil
	}
	return k.masked.Watches
}

// watchOf returns the number of a component's watch, or -1. Masked may be nil.
func watchOf(masked *ir.Masked, component *ir.Param) int {
	if masked == nil {
		return -1
	}
	return slices.IndexFunc(masked.Watches, func(w ir.Watch) bool { return w.Param == component })
}

// firstWritten returns a column of a component that the kernel writes, or nil.
func (k *kernel) firstWritten(p *ir.Param) *column {
	for i, c := range k.columns {
		if c.param == p && c.written {
			return &k.columns[i]
		}
	}
	return nil
}

// masks returns the names of the masks that the function over the columns takes.
func (l *loop) masks() []string {
	if l.kernel.masked == nil {
		return nil
	}
	return append([]string{l.active}, l.written...)
}

// startMasks names the masks, and has the copy tell each watch what it writes through.
func (l *loop) startMasks() {
	l.active = l.f.Local("active")
	for _, watch := range l.kernel.watches() {
		name := watch.Param.Var.Name()
		l.written, l.watching = append(l.written, l.f.Local(name+"Written")), append(l.watching, l.f.Local(name+"Watch"))
		l.f.Watch(watch.Through, l.watching[len(l.watching)-1])
	}
}

// watchRow surrounds one row with the watch of a component, if it has one.
func (l *loop) watchRow(before, after *code, p *ir.Param, own strict.Value) {
	if i := watchOf(l.kernel.masked, p); i >= 0 {
		before.line("%s := %s(&%s)", l.watching[i], l.Runtime("NewWatch"), own.Text)
		after.line("if %s.Written {\n%s.Set(%s)\n}", l.watching[i], l.written[i], l.row)
	}
}

// chooseLoop writes the branches to the masked loops. It returns the name of the span without its mask.
func (l *loop) chooseLoop(c *code, span string, args []string) (all string) {
	k, full := l.kernel, l.f.Local("full")
	all = l.f.Local("all")
	c.line("%s, %s := %s.Unmask()", all, full, span)
	for _, variant := range slices.Backward(k.variants) {
		var tracked []string
		for _, watch := range variant.watches() {
			tracked = append(tracked, fmt.Sprintf("%s.Tracked(%s)", k.fields[k.firstWritten(watch.Param).name()], all))
		}
		call := fmt.Sprintf("%s(%s)", variant.spanName, list(append([]string{span, all}, args...)))
		c.line("if %s {\n%s\n}", cmp.Or(strings.Join(tracked, " || "), "!"+full), l.returning(call))
	}
	return all
}

// maskedWrapper writes the function that takes a span apart for a masked loop. The marks are
// deferred, because the rows before one that panics have been written.
func (l *loop) maskedWrapper(c *code) {
	k, span, all := l.kernel, l.f.Local("s"), l.f.Local("all")
	params, args := l.sharedParams(false)
	if l.flags.Text != "" {
		params = slices.Insert(params, 0, l.flags.Text+" []bool")
	}
	c.line("\n// %s is [%s] on the rows of a mask. It takes the span with and without that.", k.spanName, k.Name)
	c.line("func %s(%s) (%s) {", k.spanName, list(append([]string{span, all + " " + l.core("Span")}, params...)), list(l.resultTypes()))
	views := l.views(all, false)
	for i, column := range k.columns {
		c.line("%s := %s", column.local, views[i])
		views[i] = column.local
	}
	l.makeMasks(c, span)
	c.line("%s.AppendMask(%s[:0])", span, l.active)
	for _, p := range k.Params {
		mask := l.active
		if i := watchOf(k.masked, p); i >= 0 {
			mask = l.written[i]
		} else if slices.ContainsFunc(k.Loops, func(l Loop) bool { return watchOf(l.Masked, p) >= 0 }) {
			continue // the wrapper has found that it is not tracked
		}
		if column := k.firstWritten(p); column != nil {
			c.line("defer %s.MarkChanged(%s, %s)", k.fields[column.name()], all, mask)
		}
	}
	call := fmt.Sprintf("%s(%s)", k.slices, list(slices.Concat(views, l.flagsArg(), l.masks(), args)))
	if len(l.totals) > 0 {
		call = "return " + call
	}
	c.line("%s\n}", call)
}

// makeMasks declares the masks, which are empty and share one piece of memory.
func (l *loop) makeMasks(c *code, span string) {
	masks, words, memory, loan := l.masks(), l.f.Local("words"), l.f.Local("memory"), l.f.Local("loan")
	c.line("%s := %s(%s.Len())", words, l.Runtime("MaskWords"), span)
	c.line("var %s %s", memory, l.Runtime("Mask"))
	c.line("if %s <= %s {\n%s = (&[%d * %[2]s]uint64{})[:]", words, l.Runtime("MaskRoom"), memory, len(masks))
	c.line("} else {\n%s := %s(%d * %s)\ndefer %[1]s.End()\n%[5]s = %[1]s.Words\n}", loan, l.Runtime("Borrow"), len(masks), words, memory)
	for i, mask := range masks {
		c.line("%s := %s[%d*%s:][:%[4]s]", mask, memory, i, words)
	}
}
