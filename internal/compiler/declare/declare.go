// Package declare finds the kernels of a package: it reads the //stoa:kernel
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
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

const directive = "//stoa:kernel"

// misspaced matches a line that would be a whole directive but for its spaces.
var misspaced = regexp.MustCompile(`^//\s*stoa\s*:\s*kernel\s+[\pL\pN_]+(\s+\S+=\S+|\s+inplace)*\s*$`)

// A finder holds what the kernels of one package share.
type finder struct {
	prog     *load.Program
	taken    map[string]bool // names that no kernel can have
	decls    map[*load.Package]map[string]ast.Node
	causes   map[types.Object]types.Object // the results of constrained
	refusals []*diag.Refusal               // with repeats
}

// Kernels returns the kernels of the root package that are declared rightly, and
// every refusal of the others. The functions, types and constants that a returned
// kernel uses are the same in every build, and have no type errors but its TypeErrors,
// which are among the refusals too.
func Kernels(prog *load.Program) ([]*ir.Kernel, []*diag.Refusal) {
	f := &finder{prog: prog, decls: map[*load.Package]map[string]ast.Node{}, causes: map[types.Object]types.Object{}}
	aside, err := prog.Aside(prog.Root)
	if err != nil {
		return nil, []*diag.Refusal{{Pos: token.Position{Filename: prog.Root.Dir}, Reason: err.Error(), Remedy: "make the file readable"}}
	}
	f.taken = reserved(prog.Root, aside)
	var kernels []*ir.Kernel
	for i, file := range slices.Concat(prog.Root.Files, aside) {
		for _, group := range file.Comments {
			for _, c := range group.List {
				before := len(f.refusals)
				switch decl := marked(file, group); {
				case !strings.HasPrefix(c.Text, directive):
					if misspaced.MatchString(c.Text) && decl != nil {
						f.refuse(c.Pos(), "write //stoa:kernel as one word", "with a space in it, the directive is an ordinary comment")
					}
				case i >= len(prog.Root.Files) || prog.Constrained(file):
					f.refuse(c.Pos(), "move it to a file that every build has", "the kernel is in a test file or one with build constraints")
				case decl == nil:
					f.refuse(c.Pos(), "put it directly above a func, with no blank line between", "the directive marks no function")
				default:
					if k := f.kernel(file, decl, c); k != nil && len(f.refusals) == before+len(k.TypeErrors) {
						kernels = append(kernels, k)
					}
				}
			}
		}
	}
	seen := map[string]bool{}
	return kernels, slices.DeleteFunc(f.refusals, func(r *diag.Refusal) bool {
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

// kernel reads the directive c. Its result is whole only if it refuses nothing.
func (f *finder) kernel(file *ast.File, decl *ast.FuncDecl, c *ast.Comment) *ir.Kernel {
	root := f.prog.Root
	if decl.Recv != nil || decl.Body == nil || slices.Contains([]string{"_", "init", "main"}, decl.Name.Name) {
		f.refuse(decl.Name.Pos(), "mark an ordinary function; it may call methods", "a kernel needs a name and a body, and has no receiver")
		return nil
	}
	for _, name := range needed {
		if obj := root.Types.Scope().Lookup(name); obj != nil {
			f.refuse(obj.Pos(), "rename it", "the package declares its own %s, and generated code needs Go's", name)
		}
	}
	words := splitWords(c)
	if len(words) < 2 || words[0].text != directive || !token.IsIdentifier(words[1].text) {
		f.refuse(c.Pos(), "write //stoa:kernel Name, and in row form param=Component after it", "the directive does not name the function to generate")
		return nil
	}
	fn, ok := root.Info.Defs[decl.Name].(*types.Func)
	if !ok || root.Types.Scope().Lookup(fn.Name()) != fn {
		f.refuse(decl.Name.Pos(), "rename one of them", "%s is declared twice", decl.Name.Name)
		return nil
	}
	k := &ir.Kernel{
		Name: words[1].text, Pos: f.prog.Fset.Position(decl.Name.Pos()), Decl: decl,
		Scope: ir.Scope{Package: root, TypeArgs: map[*types.TypeParam]types.Type{}},
	}
	before := len(f.refusals)
	components := f.bind(k, file, fn.Signature(), words[2:])
	if wellTyped := f.checkUses(k); wellTyped && len(f.refusals) == before+len(k.TypeErrors) {
		if sig := f.instantiate(k, fn.Signature(), c); sig != nil {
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
