package emit

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A function is one kernel's function over slices, while it is being written.
type function struct {
	*goFile
	k      *Kernel
	locals *scope
	vars   map[*ir.Var]string
	slices map[*ir.Slice]string
	labels map[*ir.Block]string
	arrays map[*ir.Reduction]string
}

func (g *generator) wrappers() *goFile {
	f := g.newFile()
	for _, k := range g.Kernels {
		if k.RowForm {
			f.rowWrapper(k)
			f.line("\n// %s is [%s] on the columns themselves.", k.slices, k.Name)
		} else {
			f.line("\n// %s runs %s at the active level.", k.Name, k.Source)
		}
		fn := &function{
			goFile: f, k: k, locals: newScope(g.scope), vars: map[*ir.Var]string{},
			slices: map[*ir.Slice]string{}, labels: map[*ir.Block]string{}, arrays: map[*ir.Reduction]string{},
		}
		fn.write()
		f.line("\nvar _ = %s", k.Source)
	}
	f.line("\n// %s lets the runtime stop the goroutine, which it cannot do in assembly. The", g.yield)
	f.line("// check is in the prologue of a function that calls another.")
	f.line("//\n//go:noinline\nfunc %s() { %s() }\n\n//go:noinline\nfunc %[2]s() {}", g.yield, g.pause)
	return f
}

// An input is a parameter of the function over slices.
type input struct {
	*ir.Param
	column *ir.Field // in row form, a column of the Param
}

// inputs returns the kernel's parameters, with each component replaced by the
// columns that are used.
func (k *Kernel) inputs() (all []input) {
	for _, p := range k.Params {
		for i, f := range p.Fields {
			if f.Column != nil && f.Column.ByRow {
				all = append(all, input{p, &p.Fields[i]})
			}
		}
		if p.Component == nil && (!isEntity(p) || p.Slice.ByRow) {
			all = append(all, input{Param: p})
		}
	}
	return all
}

func isEntity(p *ir.Param) bool { return p.Slice != nil && p.Slice.Elem == ir.Entity }

func (in input) slice() *ir.Slice {
	if in.column != nil {
		return in.column.Column
	}
	return in.Slice
}

// ofSpan reports whether the input comes from the span, and not from the caller.
func (in input) ofSpan() bool { return in.column != nil || isEntity(in.Param) }

func (f *goFile) rowWrapper(k *Kernel) {
	var terms []string
	for _, p := range k.Params {
		if p.Component == nil {
			continue
		}
		term := "Read"
		if p.Written {
			term = "Write"
		}
		if len(p.Fields) == 0 {
			term = "With"
		}
		terms = append(terms, fmt.Sprintf("%s(%s)", f.use(corePath, term), f.objectName(p.Component)))
	}
	f.line("\n// %sAccess is what a query needs for its spans to be given to [%[1]s].", k.Name)
	f.line("var %sAccess = %s(%s)", k.Name, f.use(corePath, "And"), strings.Join(terms, ", "))

	fields := map[*ir.Field]string{}
	for _, in := range k.inputs() {
		if c := in.column; c != nil {
			fields[c] = f.scope.name("stoa" + k.Name + "_" + c.Column.Name)
			f.line("var %s = %s[%v](%s, %q)", fields[c], f.use(corePath, "FieldOf"), c.Column.Elem, f.objectName(in.Component), c.Path)
		}
	}
	locals := newScope(f.scope)
	span := locals.name("s")
	params, args := []string{span + " " + f.use(corePath, "Span")}, []string{}
	for _, in := range k.inputs() {
		switch {
		case in.column != nil && in.slice().Written:
			args = append(args, fmt.Sprintf("%s.Mut(%s)", fields[in.column], span))
		case in.column != nil:
			args = append(args, fmt.Sprintf("%s.Read(%s)", fields[in.column], span))
		case in.ofSpan():
			args = append(args, span+".Entities()")
		default:
			name := locals.name(in.Name)
			params, args = append(params, name+" "+f.typeName(in.Type)), append(args, name)
		}
	}
	f.line("\n// %s runs %s on each row of %s, at the active level.", k.Name, k.Source, span)
	f.line("func %s(%s) {\n%s(%s)\n}", k.Name, strings.Join(params, ", "), k.slices, strings.Join(args, ", "))
}

// isPlain reports whether t is written as the IR would write it.
func isPlain(t types.Type) bool {
	if s, ok := t.Underlying().(*types.Slice); ok {
		t = s.Elem()
	}
	_, ok := types.Unalias(t).(*types.Basic)
	return ok
}

func field(name, path string) string { return strings.TrimSuffix(name+"."+path, ".") }

func (fn *function) write() {
	k := fn.k
	used := map[*ir.Var]bool{}
	ir.WalkExprs(k.Body, func(e *ir.Expr) { used[e.Var] = true })
	for _, p := range k.Results {
		for _, f := range p.Fields {
			used[f.Var] = true
		}
	}
	delete(used, nil)

	params, unpack := fn.parameters(used)
	var results, pack []string
	for _, p := range k.Results {
		name := p.Name
		if name == "_" {
			name = "result"
		}
		name = fn.locals.name(name)
		results = append(results, name+" "+fn.typeName(p.Type))
		for _, f := range p.Fields {
			if isPlain(p.Type) {
				fn.vars[f.Var] = name
				delete(used, f.Var)
			} else {
				pack = append(pack, fmt.Sprintf("%s = %s(%s)", field(name, f.Path), fn.typeName(f.Type), fn.variable(f.Var)))
			}
		}
	}
	fn.line("func %s(%s) (%s) {", k.slices, strings.Join(params, ", "), strings.Join(results, ", "))

	// A goto must not jump over a declaration, so all come first.
	ir.Walk(k.Body, func(s ir.Stmt) {
		if l, ok := s.(*ir.Loop); ok {
			delete(used, l.Index)
		}
	})
	delete(used, k.Rows.Index)
	for t := ir.F32; t <= ir.Int; t++ {
		var names []string
		for _, v := range ir.Sorted(used) {
			if v.Type == t {
				names = append(names, fn.variable(v))
			}
		}
		for some := range slices.Chunk(names, 12) {
			fn.line("var %s %v", strings.Join(some, ", "), t)
		}
	}
	for _, line := range unpack {
		fn.line("%s", line)
	}
	fn.checks()
	fn.stmts(k.Body)
	for _, line := range pack {
		fn.line("%s", line)
	}
	if len(results) > 0 {
		fn.line("return")
	}
	fn.line("}")
}

// parameters names the inputs, and returns the lines that bring them into the IR's types.
func (fn *function) parameters(used map[*ir.Var]bool) (params, unpack []string) {
	rows := "0"
	for _, in := range fn.k.inputs() {
		s := in.slice()
		if in.ofSpan() {
			fn.slices[s] = fn.locals.name(s.Name)
			params, rows = append(params, fn.slices[s]+" []"+fn.elem(s.Elem)), "len("+fn.slices[s]+")"
			continue
		}
		name := fn.locals.name(in.Name)
		params = append(params, name+" "+fn.typeName(in.Type))
		switch {
		case s != nil && isPlain(in.Type):
			fn.slices[s] = name
		case s != nil:
			fn.slices[s] = fn.locals.name(name + "Plain")
			unpack = append(unpack, fmt.Sprintf("%s := %s[%v](%s)\n_ = %[1]s", fn.slices[s], fn.use(rtPath, "Plain"), s.Elem, name))
		case isPlain(in.Type):
			fn.vars[in.Fields[0].Var] = name
			delete(used, in.Fields[0].Var)
		default:
			for _, f := range in.Fields {
				if used[f.Var] {
					unpack = append(unpack, fmt.Sprintf("%s = %v(%s)", fn.variable(f.Var), f.Var.Type, field(name, f.Path)))
				}
			}
		}
	}
	if fn.k.RowForm {
		unpack = append(unpack, fn.variable(fn.k.Count)+" = "+rows)
	}
	return params, unpack
}

// mayShare reports whether two inputs from a span can be one column, which they are
// if the directive names one component by two variables.
func (in input) mayShare(other input) bool {
	return in.column != nil && other.column != nil && in.column.Path == other.column.Path &&
		types.Identical(in.Component.Type(), other.Component.Type())
}

// checks writes what panics before any write. A span's own columns are equally long.
func (fn *function) checks() {
	k := fn.k
	inputs := slices.DeleteFunc(k.inputs(), func(in input) bool { return in.slice() == nil })
	check := func(name string, a, b *ir.Slice) {
		fn.line("%s(%q, %s, %s)", fn.use(rtPath, name), fmt.Sprintf("%s: %s and %s", k.title(), a.Name, b.Name), fn.slices[a], fn.slices[b])
	}
	var first *ir.Slice
	for _, in := range inputs {
		if s := in.slice(); s.Matched() && first == nil {
			first = s
		} else if s.Matched() && !k.RowForm {
			check("SameLen", first, s)
		}
	}
	for i, in := range inputs {
		for _, other := range inputs[i+1:] {
			switch a, b := in.slice(), other.slice(); {
			case !a.Written && !b.Written, in.ofSpan() && other.ofSpan() && !in.mayShare(other):
			case k.InPlace && !a.Table && !b.Table:
				check("SameOrDisjoint", a, b)
			default:
				check("Disjoint", a, b)
			}
		}
	}
}

// title names the kernel in panics. Users know a stock kernel without its width.
func (k *Kernel) title() string {
	if k.InPlace {
		return strings.TrimRight(k.Name, "2346")
	}
	return k.Name
}
