// Package fingerprint hashes the declarations that kernels were generated from, by
// their syntax alone. kernelgen records the hashes, and the program computes them
// again when it starts.
package fingerprint

import (
	"go/ast"
	"go/token"
)

// Directive starts the comment that marks a kernel.
const Directive = "//stoa:kernel"

// PairDirective starts the comment that marks a pair function.
const PairDirective = "//stoa:pair"

// Decls returns the declarations of a file by name. A method is "Type.Method". A
// constant stands for its whole group, on which its value may depend.
func Decls(file *ast.File) map[string]ast.Node {
	decls := map[string]ast.Node{}
	for _, d := range file.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			decls[FuncName(d)] = d
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					decls[spec.Name.Name] = spec
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						if decls[name.Name] = spec; d.Tok == token.CONST {
							decls[name.Name] = d
						}
					}
				}
			}
		}
	}
	return decls
}

// FuncName returns the name that [Decls] gives to d.
func FuncName(d *ast.FuncDecl) string { return receiver(d) + d.Name.Name }

// receiver returns "Type." for a method, and otherwise nothing.
func receiver(d *ast.FuncDecl) (name string) {
	if d.Recv != nil && len(d.Recv.List) > 0 {
		ast.Inspect(d.Recv.List[0].Type, func(n ast.Node) bool {
			if id, ok := n.(*ast.Ident); ok && name == "" {
				name = id.Name + "."
			}
			return name == ""
		})
	}
	return name
}
