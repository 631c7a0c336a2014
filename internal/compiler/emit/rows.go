package emit

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// sumRun is kernelrt.Run. A chunk of at least this many rows never cuts a run.
const sumRun = 2560

// chunk returns the most rows for one call of assembly. Inner loops count for one
// pass here, because they yield by themselves.
func chunk(r *ir.Rows) int {
	const most = 16384
	return max(min(8*target.Fuel/(1+ir.Cost(r.Body)), most)&^15, 16)
}

// whole reports whether the rows are exactly those of the matched slices.
func whole(k *ir.Kernel) bool {
	r := k.Rows
	return k.RowForm || r.From.Op == ir.Const && r.From.Int == 0 && r.To.Op == ir.Len
}

// rows writes the row loop. It gives the assembly whole groups of eight rows, a
// chunk at a time. Go runs the rest: the tail, and any group that the assembly
// left because an index or an int was out of its range. With float sums,
// all that is inside a loop over their runs.
func (fn *function) rows(r *ir.Rows) {
	i, end, stop, n := fn.variable(r.Index), fn.locals.name("end"), fn.locals.name("stop"), fn.locals.name("n")
	fn.line("{")
	ready, limit := []string{n + " > 0"}, end
	sums := map[*ir.Reduction]string{}
	for _, red := range r.Reductions {
		fn.arrays[red] = fn.locals.name(fn.variable(red.Var) + "Lanes")
		if !red.Ordered() {
			fn.line("var %s %s", fn.arrays[red], partials(red))
			continue
		}
		sums[red] = fn.arrays[red]
		fn.arrays[red] += ".Partials"
		fn.line("var %s %s[%v]", sums[red], fn.use(rtPath, "Sum"), red.Var.Type)
	}
	if whole(fn.k.Kernel) {
		fn.reportRaces("")
	} else {
		ready = append(ready, i+" >= 0", i+"&7 == 0")
	}
	for _, s := range fn.k.Slices {
		if s.ByRow && !(s.Matched() && whole(fn.k.Kernel)) {
			limit = fn.minMax(ir.Min, limit, "len("+fn.slices[s]+")")
		}
	}
	last := end
	if len(sums) > 0 {
		last = fn.locals.name("last")
	}
	fn.line("for %s, %s := %s, %s; %[1]s < %[2]s; {", i, last, fn.expr(r.From), fn.expr(r.To))
	if len(sums) > 0 {
		fn.line("for %s := %s(%s, %s); %[3]s < %[1]s; {", end, fn.use(rtPath, "RunEnd"), i, last)
	}
	fn.line("%s := %s", stop, end)
	fn.line("if %s > 0 && %s(%s) {", fn.lanes, fn.use(rtPath, "Has"), fn.level)
	count := "(" + limit + " - " + i + ")"
	if len(sums) == 0 || chunk(r) < sumRun {
		count = fn.minMax(ir.Min, limit+" - "+i, fmt.Sprint(chunk(r)))
	}
	fn.line("if %s := %s &^ 7; %s {", n, count, strings.Join(ready, " && "))
	fn.line("%s = %s + %s", stop, i, n)
	fn.callAssembly(i, stop)
	fn.line("if %s == %s {\nbreak\n} else if %[1]s == %[3]s {\n%s()\ncontinue\n}", i, end, stop, fn.yield)
	fn.line("}\n%s = %s\n}", stop, fn.minMax(ir.Min, "("+i+" | 7) + 1", end))
	fn.line("for ; %s < %s; %[1]s++ {", i, stop)
	fn.stmts(r.Body)
	fn.line("}\n}")
	if len(sums) > 0 {
		fn.endRun(r, sums, i+" == "+last)
	}
	fn.line("}")
}

// endRun closes the loop over the runs of the float sums, and adds up their totals.
func (fn *function) endRun(r *ir.Rows, sums map[*ir.Reduction]string, done string) {
	fn.line("if %s {\nbreak\n}", done)
	for _, red := range r.Reductions {
		if red.Ordered() {
			fn.line("%s.EndRun()", sums[red])
		}
	}
	if n := chunk(r); n > sumRun {
		// One run ends this close after each multiple of a power of two that is at most n.
		fn.line("if %s&%d < %s {\n%s()\n}\n}", fn.variable(r.Index), 1<<(bits.Len(uint(n))-1)-1, fn.use(rtPath, "Run"), fn.yield)
	} else {
		fn.line("%s()\n}", fn.yield)
	}
	for _, red := range r.Reductions {
		if red.Ordered() {
			fn.line("%s += %s.Total()", fn.variable(red.Var), sums[red])
		}
	}
}

func (fn *function) callAssembly(i, stop string) {
	args := []string{i, stop}
	for _, p := range fn.k.asmParams()[2:] {
		switch s := p.Slice; {
		case p.Var != nil:
			args = append(args, fn.variable(p.Var))
		case p.Reduction != nil:
			args = append(args, "&"+fn.arrays[p.Reduction])
		case p.Whole:
			args = append(args, fn.slices[s])
		default:
			args = append(args, "&"+fn.slices[s]+"[0]")
		}
	}
	if !whole(fn.k.Kernel) {
		fn.reportRaces(fmt.Sprintf("[%s:%s]", i, stop)) // other goroutines may own the other rows
	}
	fn.line("%s = %s(%s)", i, fn.k.simd, strings.Join(args, ", "))
	for _, r := range fn.k.Rows.Reductions {
		if r.Ordered() {
			continue
		}
		lane := fn.locals.name("lane")
		fn.line("for _, %s := range %s[:%s] {", lane, fn.arrays[r], fn.lanes)
		switch {
		case r.Var.Type != ir.Int:
			fn.reduce(r, lane)
		case r.Op == ir.Add:
			fn.reduce(r, "int("+lane+")")
		default:
			fn.line("if %s != %s { // or else it saw no row", lane, fn.use("math", map[ir.Op]string{ir.Min: "MaxInt32", ir.Max: "MinInt32"}[r.Op]))
			fn.reduce(r, "int("+lane+")")
			fn.line("}")
		}
		fn.line("}")
	}
}

// reduce writes the statement that adds x to a reduction.
func (fn *function) reduce(r *ir.Reduction, x string) {
	switch v := fn.variable(r.Var); {
	case r.Ordered():
		fn.line("%s[%s&%d] += %s", fn.arrays[r], fn.variable(fn.k.Rows.Index), ir.Partials-1, x)
	case r.Op == ir.Add:
		fn.line("%s += %s", v, x)
	default:
		fn.line("%s = %s", v, fn.minMax(r.Op, v, x))
	}
}

// reportRaces tells the race detector what the assembly touches: these rows of each
// slice, and all of each table.
func (fn *function) reportRaces(rows string) {
	for _, s := range fn.k.Slices {
		switch {
		case s.Written:
			fn.line("%s(%s%s)", fn.use(rtPath, "RaceWrite"), fn.slices[s], rows)
		case s.Table:
			fn.line("%s(%s)", fn.use(rtPath, "RaceRead"), fn.slices[s])
		case s.ByRow:
			fn.line("%s(%s%s)", fn.use(rtPath, "RaceRead"), fn.slices[s], rows)
		}
	}
}
