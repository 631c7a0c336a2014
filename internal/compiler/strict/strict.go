// Package strict copies Go functions into the kernels' package, changed so that they
// follow a kernel's floating-point rules on every platform: nothing fuses, a
// conversion to an integer saturates, a NaN has no sign or payload, and the
// functions of package math are Stoa's own.
//
// A helper is copied once for each instantiation, and only if it has to change or
// the package cannot name it. A type that the package cannot name is replaced by a
// mirror, which has the same layout.
package strict

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// Runtime is the import path of the package that generated code calls.
const Runtime = "github.com/stoa-ecs/stoa/kernels/kernelrt"

// A File collects the declarations that copies need. They are all in one package.
type File struct {
	*Names
	prog     *load.Program
	decls    []string
	refusals []*diag.Refusal

	aliases map[string]*types.TypeName // by the key of the type that each names
	mirrors map[string]string          // by the key of the type
	objects map[string]string          // copied constants and tables, by path and name
	written map[*load.Package]map[string]bool
}

// NewFile returns an empty file of the program's root package.
func NewFile(prog *load.Program, names *Names) *File {
	return &File{
		Names: names, prog: prog, aliases: findAliases(prog),
		mirrors: map[string]string{}, objects: map[string]string{}, written: map[*load.Package]map[string]bool{},
	}
}

// Take returns the declarations that have been made since the last call. They are not formatted.
func (f *File) Take() string {
	text := strings.Join(f.decls, "\n\n")
	f.decls = nil
	return text
}

// Refusals returns what could not be copied.
func (f *File) Refusals() []*diag.Refusal { return f.refusals }

// Refuse adds a refusal, unless it is a repeat.
func (f *File) Refuse(at token.Pos, remedy, format string, args ...any) {
	r := &diag.Refusal{Pos: f.prog.Fset.Position(at), Reason: fmt.Sprintf(format, args...), Remedy: remedy}
	if !slices.ContainsFunc(f.refusals, func(old *diag.Refusal) bool { return old.Error() == r.Error() }) {
		f.refusals = append(f.refusals, r)
	}
}

// reserve keeps a place for a declaration, so that it comes before those that it needs.
func (f *File) reserve() (fill func(format string, args ...any)) {
	i := len(f.decls)
	f.decls = append(f.decls, "")
	return func(format string, args ...any) { f.decls[i] = fmt.Sprintf(format, args...) }
}

// A Copier makes one variant of each function that is needed.
type Copier struct {
	*File
	step    string
	copies  map[string]string // by the key of the instance
	changes map[string]bool
}

// NewCopier returns a copier that declares its helpers in f. If step is not empty, it
// is a statement that the copies run before each pass of a loop and each goto.
func NewCopier(f *File, step string) *Copier {
	return &Copier{File: f, step: step, copies: map[string]string{}, changes: map[string]bool{}}
}

// A Loop is one that the caller writes in place of the copier.
type Loop struct {
	Calls []*ast.CallExpr // that lead to it, outermost first
	Stmt  ast.Stmt

	// Captured are variables of the functions on the way, for which Write calls [Func.Var].
	Captured []*types.Var

	// Write returns a statement to stand for Stmt. It puts label, which is empty or
	// ends in a colon, before the loop that takes Stmt's break and continue.
	Write func(f *Func, label string) string
}

// Kernel starts a copy of the function that k marks.
func (c *Copier) Kernel(k *ir.Kernel, loops []Loop) *Func {
	return c.newFunc(newInstance(k.Scope, k.Decl), loops)
}

// Refusals returns what stands in the way of copying the kernels.
func Refusals(prog *load.Program, kernels []*ir.Kernel) []*diag.Refusal {
	c := NewCopier(NewFile(prog, NewNames(nil)), "")
	for _, k := range kernels {
		if len(k.TypeErrors) > 0 {
			continue
		}
		f := c.Kernel(k, nil)
		f.Signature()
		f.Body()
	}
	return c.refusals
}
