// Package randprog writes random kernels for the compiler's main test.
//
// It shares no code with the compiler. Each program is written twice: as a kernel,
// and as a reference that spells out the kernel language's floating-point rules in
// ordinary Go, for the Go compiler to evaluate.
//
// The first word of a parameter's name tells the driver what to pass: see
// testdata/driver/inputs.go.
package randprog

import (
	"embed"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path"
	"regexp"
	"strings"
)

//go:embed testdata/driver
var driver embed.FS

// Driver returns a main package, by file name, that runs the programs beside it at
// every level, and fails if one differs from its reference.
func Driver() (map[string]string, error) {
	names, err := fs.Glob(driver, "testdata/driver/*.go")
	if err != nil {
		return nil, err
	}
	files := map[string]string{"generated.go": declarations()}
	for _, name := range names {
		text, err := driver.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files[path.Base(name)] = string(text)
	}
	return files, nil
}

// declarations returns what the programs share for each type: package variables, and
// the fields of the component.
func declarations() string {
	var vars, list, fields strings.Builder
	for _, t := range all {
		fmt.Fprintf(&vars, "var global_%s, state_%[1]s %[1]s\nvar table_%[1]s [32]%[1]s\n", t)
		fmt.Fprintf(&list, "%q: &global_%s, %q: &state_%[2]s, %[4]q: &table_%[2]s,\n", "global_"+t, t, "state_"+t, "table_"+t)
		fmt.Fprintf(&fields, "A_%s, B_%[1]s %[1]s\n", t)
	}
	return fmt.Sprintf("package main\n\n%s\nvar globals = map[string]any{\n%s}\n\ntype body struct {\nIndex int\nRecord record\n%s}\n", &vars, &list, &fields)
}

// A Program is one file for the [Driver]'s package.
type Program struct {
	Text      string
	Dependent bool // its rows may depend on each other, so it may be refused
	Depth     int  // of the nest of loops over the rows
}

// either returns text that is one thing in the kernel, and another in the reference.
func either(kernel, reference string) string { return "«" + kernel + "¦" + reference + "»" }

var (
	eitherText = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)
	globalName = regexp.MustCompile(`\b(global|state|table)_\w+`)
)

// New returns the program of a seed.
func New(seed int) Program {
	g := newGenerator(seed)
	both := g.program()
	text := eitherText.ReplaceAllString(both, "$1") + "\n" + eitherText.ReplaceAllString(both, "$2")
	var names []string
	for _, p := range g.params {
		names = append(names, p.name)
	}
	kernel, reference := fmt.Sprint("Kernel", seed), fmt.Sprint("ref", seed, g.instance)
	if g.rowForm {
		kernel, reference, names = fmt.Sprint("srcRows", seed), fmt.Sprint("refRows", seed), append([]string{"rows"}, names...)
	}
	var b strings.Builder
	b.WriteString("package main\n\nimport (\n")
	for _, p := range []string{"math", "math/bits", "core", "kernels/kmath", "kernels/kmath/math64"} {
		if !strings.HasPrefix(p, "math") {
			p = "github.com/stoa-ecs/stoa/" + p
		}
		if regexp.MustCompile(`\b` + path.Base(p) + `\.`).MatchString(text) {
			fmt.Fprintf(&b, "%q\n", p)
		}
	}
	fmt.Fprintf(&b, ")\n\n%s\n", text)
	fmt.Fprintf(&b, "func init() {\nprograms = append(programs, program{%d, %s, %s, %q, %q, %t})\n}\n",
		seed, kernel, reference, strings.Join(names, " "), strings.Join(globalName.FindAllString(text, -1), " "), g.finish != "")
	return Program{b.String(), g.dependent, g.depth}
}

type variable struct {
	name, typ string
	writable  bool
}

// A context is what a function literal or a helper starts afresh.
type context struct {
	scope     []variable
	arrays    []array
	functions []function
	counters  []string // of the loops around here, with values from 0 to the rows plus 38
	labels    []string // of the inner loops around here
	inner     int      // loops around here, inside the row loop
	returns   string   // the result type of the helper or closure that is being written
	inHelper  bool     // so the kernel's parameters are out of reach
	sealed    bool     // only variables that were declared since may change, and nothing may panic
}

type generator struct {
	*rand.Rand
	context
	seed, names, depth int
	text               *strings.Builder
	before, after      strings.Builder // the code around the row loop
	finish             string          // what completes the reference's sums
	params             []variable
	results            []variable
	taken              map[string]bool // package variables that carry a value
	hazardous          bool            // the present statement may panic already

	rowForm, dependent bool
	ascending          bool   // i grows from row to row
	ordered            bool   // it has no float sums, since the rules leave open which loop is its row loop
	instance           string // the type arguments, in brackets

	// Each program has its own mix, so that some are all of one kind.
	main                                                                  string
	numbers                                                               []string
	mixing, lookups, calls, branches, loops, idioms, data, maths, hazards int
}

func newGenerator(seed int) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 3)), seed: seed, depth: 1, text: new(strings.Builder), taken: map[string]bool{}}
	g.numbers = pick(g, []string{f32, f32, f64, i32, u32}, numbers, numbers, []string{f32, idx}, []string{pick(g, numbers...), pick(g, numbers...)})
	g.main, g.mixing, g.lookups = pick(g, f32, pick(g, g.numbers...)), pick(g, 0, 30, 80), pick(g, 0, 0, 4, 15)
	g.calls, g.branches, g.loops = pick(g, 0, 0, 6), pick(g, 0, 15, 30), pick(g, 0, 0, 10, 20)
	g.idioms, g.data, g.maths, g.hazards = pick(g, 0, 20, 50), pick(g, 0, 0, 20), pick(g, 0, 0, 0, 0, 10), pick(g, 0, 0, 10)
	if g.chance(8) {
		g.main, g.instance = generic, "["+pick(g, f32, f64)+"]"
	}
	g.rowForm = g.chance(10)
	if !g.rowForm && g.chance(12) {
		g.dependent, g.ordered, g.loops = true, true, 0
	}
	return g
}

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) line(format string, args ...any) {
	fmt.Fprintf(g.text, format+"\n", args...)
	g.hazardous = false
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

// capture returns what write writes.
func (g *generator) capture(write func()) string {
	outer := g.text
	g.text = new(strings.Builder)
	defer func() { g.text = outer }()
	write()
	return g.text.String()
}
