// Package fingerprint hashes the declarations that generated kernels were made
// from. kernelgen records the hash and the generated test computes it again, so
// the hash of a given source must never change.
package fingerprint

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Directive starts the comment that marks a kernel.
const Directive = "//stoa:kernel"

// Decls returns the declarations of a file by name. A method is "Type.Method". A
// constant stands for its whole group, on which its value may depend.
func Decls(file *ast.File) map[string]ast.Node {
	decls := map[string]ast.Node{}
	for _, d := range file.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			decls[receiver(d)+d.Name.Name] = d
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

// Sum hashes the kernel directives in dir, and the named declarations. A name
// may start with another directory, relative to dir: "../vec/Vec.Add". Comments,
// spacing and the division into files make no difference.
func Sum(dir string, names []string) (string, error) {
	wanted := map[string][]string{"": nil}
	for _, name := range names {
		i := strings.LastIndex(name, "/") + 1
		wanted[name[:i]] = append(wanted[name[:i]], name[i:])
	}
	var texts []string
	for sub, names := range wanted {
		entries, err := os.ReadDir(filepath.Join(dir, sub))
		if err != nil {
			return "", err
		}
		for _, e := range entries {
			name := e.Name()
			if e.IsDir() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || name[0] == '.' || name[0] == '_' {
				continue
			}
			src, err := os.ReadFile(filepath.Join(dir, sub, name))
			if err != nil {
				return "", err
			}
			texts = append(texts, extract(src, names, sub == "")...)
		}
	}
	slices.Sort(texts)
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(texts, "\x00")))), nil
}

// extract returns the tokens of each named declaration in src.
func extract(src []byte, names []string, directives bool) (texts []string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", src, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil // it is in no build that works
	}
	for name, node := range Decls(file) {
		if slices.Contains(names, name) {
			texts = append(texts, tokens(src[node.Pos()-file.FileStart:node.End()-file.FileStart]))
		}
		if fn, ok := node.(*ast.FuncDecl); ok && directives && fn.Doc != nil {
			for _, c := range fn.Doc.List {
				if strings.HasPrefix(c.Text, Directive) {
					texts = append(texts, strings.Join(append(strings.Fields(c.Text), name), " "))
				}
			}
		}
	}
	return texts
}

func tokens(src []byte) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), src, nil, 0)
	var words []string
	for {
		_, tok, lit := s.Scan()
		if tok == token.EOF {
			return strings.Join(words, " ")
		}
		// A line break before a closing bracket adds a semicolon or a comma.
		if last := len(words) - 1; (tok == token.RBRACE || tok == token.RPAREN) && last >= 0 && (words[last] == ";" || words[last] == ",") {
			words = words[:last]
		}
		if !tok.IsLiteral() {
			lit = tok.String()
		}
		words = append(words, lit)
	}
}
