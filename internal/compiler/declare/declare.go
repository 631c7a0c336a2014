// Package declare finds the kernels of a package: it reads the //stoa:kernel and //stoa:pair
// directives, and checks each against the function that it marks.
package declare

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// misspaced matches a line that would be a whole directive but for its spaces.
var misspaced = regexp.MustCompile(`^//\s*stoa\s*:\s*(kernel|pair)\s+[\pL\pN_]+(\s+\S+=\S+|\s+inplace|\s+other:)*\s*$`)

// A finder holds what the kernels of one package share.
type finder struct {
	prog      *load.Program
	directive string          // that is being looked for
	taken     map[string]bool // names that no kernel can have
	decls     map[*load.Package]map[string]ast.Node
	causes    map[types.Object]types.Object // the results of constrained
	refusals  []*diag.Refusal               // with repeats
}

// Kernels returns the kernels of the root package that are declared rightly, and
// every refusal of the others. The functions, types and constants that a returned
// kernel uses are the same in every build, and have no type errors but its TypeErrors,
// which are among the refusals too.
func Kernels(prog *load.Program) (kernels []*ir.Kernel, refusals []*diag.Refusal) {
	refusals = find(prog, fingerprint.Directive, func(f *finder, file *ast.File, decl *ast.FuncDecl, c *ast.Comment) {
		before := len(f.refusals)
		if k := f.kernel(file, decl, c); k != nil && len(f.refusals) == before+len(k.TypeErrors) {
			kernels = append(kernels, k)
		}
	})
	return kernels, refusals
}

// find calls read for each directive of one kind that marks a function, and returns what was refused.
func find(prog *load.Program, directive string, read func(*finder, *ast.File, *ast.FuncDecl, *ast.Comment)) []*diag.Refusal {
	f := &finder{prog: prog, directive: directive, decls: map[*load.Package]map[string]ast.Node{}, causes: map[types.Object]types.Object{}}
	aside, err := prog.Aside(prog.Root)
	if err != nil {
		return []*diag.Refusal{{Pos: token.Position{Filename: prog.Root.Dir}, Reason: err.Error(), Remedy: "make the file readable"}}
	}
	f.taken = reserved(prog.Root, aside)
	for i, file := range slices.Concat(prog.Root.Files, aside) {
		for _, group := range file.Comments {
			for _, c := range group.List {
				switch decl := marked(file, group); {
				case !strings.HasPrefix(c.Text, directive):
					if kind := misspaced.FindStringSubmatch(c.Text); kind != nil && strings.HasSuffix(directive, kind[1]) && decl != nil {
						f.refuse(c.Pos(), "write "+directive+" as one word", "with a space in it, the directive is an ordinary comment")
					}
				case i >= len(prog.Root.Files) || prog.Constrained(file):
					f.refuse(c.Pos(), "move it to a file that every build has", "the kernel is in a test file or one with build constraints")
				case decl == nil:
					f.refuse(c.Pos(), "put it directly above a func, with no blank line between", "the directive marks no function")
				default:
					read(f, file, decl, c)
				}
			}
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(f.refusals, func(r *diag.Refusal) bool {
		repeated := seen[r.Error()]
		seen[r.Error()] = true
		return repeated
	})
}

func (f *finder) refuse(at token.Pos, remedy, format string, args ...any) {
	f.refusals = append(f.refusals, &diag.Refusal{Pos: f.prog.Fset.Position(at), Reason: fmt.Sprintf(format, args...), Remedy: remedy})
}

// marked returns the function that doc is directly above, or nil.
func marked(file *ast.File, doc *ast.CommentGroup) *ast.FuncDecl {
	for _, d := range file.Decls {
		if fn, ok := d.(*ast.FuncDecl); ok && fn.Doc == doc {
			return fn
		}
	}
	return nil
}

// start returns the kernel that c declares, its function's signature, and the words after its name. It returns nil if they are refused.
func (f *finder) start(decl *ast.FuncDecl, c *ast.Comment) (*ir.Kernel, *types.Signature, []word) {
	root := f.prog.Root
	if decl.Recv != nil || decl.Body == nil || slices.Contains([]string{"_", "init", "main"}, decl.Name.Name) {
		f.refuse(decl.Name.Pos(), "mark an ordinary function; it may call methods", "a kernel needs a name and a body, and has no receiver")
		return nil, nil, nil
	}
	for _, name := range needed {
		if obj := root.Types.Scope().Lookup(name); obj != nil {
			f.refuse(obj.Pos(), "rename it", "the package declares its own %s, and generated code needs Go's", name)
		}
	}
	words := splitWords(c)
	if len(words) < 2 || words[0].text != f.directive || !token.IsIdentifier(words[1].text) {
		f.refuse(c.Pos(), "write "+f.directive+" Name, and in row form param=Component after it", "the directive does not name the function to generate")
		return nil, nil, nil
	}
	fn, ok := root.Info.Defs[decl.Name].(*types.Func)
	if !ok || root.Types.Scope().Lookup(fn.Name()) != fn {
		f.refuse(decl.Name.Pos(), "rename one of them", "%s is declared twice", decl.Name.Name)
		return nil, nil, nil
	}
	k := &ir.Kernel{
		Name: words[1].text, Pos: f.prog.Fset.Position(decl.Name.Pos()), Decl: decl,
		Scope: ir.Scope{Package: root, TypeArgs: map[*types.TypeParam]types.Type{}},
	}
	return k, fn.Signature(), words[2:]
}

// kernel reads the directive c. Its result is whole only if it refuses nothing.
func (f *finder) kernel(file *ast.File, decl *ast.FuncDecl, c *ast.Comment) *ir.Kernel {
	k, generic, words := f.start(decl, c)
	if k == nil {
		return nil
	}
	before := len(f.refusals)
	components := f.bind(k, file, generic, words)
	if wellTyped := f.checkUses(k); wellTyped && len(f.refusals) == before+len(k.TypeErrors) {
		if sig := f.instantiate(k, generic, c); sig != nil {
			f.signature(k, sig, components)
		}
	}
	f.claim(k.Name, c)
	if k.RowForm {
		f.claim(k.Name+"Access", c)
	}
	return k
}

func (f *finder) claim(name string, c *ast.Comment) {
	if f.taken[name] || types.Universe.Lookup(name) != nil {
		f.refuse(c.Pos(), "choose another name", "the name %s is taken", name)
	}
	f.taken[name] = true
}

func (f *finder) describe(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p.Path() == f.prog.Root.Types.Path() {
			return ""
		}
		return p.Name()
	})
}
