package fingerprint

import (
	"fmt"
	"go/ast"
	"go/token"
	"hash/fnv"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Hash returns the hash of a declaration that [Decls] found in file under this name.
// It covers the directives, and which of the packages the declaration's qualifiers
// stand for. Comments, layout, and all else that gofmt changes make no difference.
func Hash(file *ast.File, name string, decl ast.Node, packages []Package) string {
	sum := fnv.New64a()
	h := hasher{sum, map[string]bool{".": true}}
	for _, node := range Parts(name, decl) {
		h.node(node)
	}
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		for _, word := range Directives(decl) {
			h.word(word)
			h.qualifiers[Qualifier(word)] = true
		}
	case *ast.GenDecl:
		if h.qualifiers["iota"] {
			h.word(strconv.Itoa(slices.IndexFunc(decl.Specs, declares(name))))
		}
	}
	for _, binding := range h.imports(file, packages) {
		h.word(binding)
	}
	return fmt.Sprintf("%016x", sum.Sum64())
}

// Parts returns the syntax that defines name within decl. For a constant that is its
// own type and value, which may be written on an earlier line of its group.
func Parts(name string, decl ast.Node) (parts []ast.Node) {
	group, ok := decl.(*ast.GenDecl)
	if !ok {
		return []ast.Node{decl}
	}
	line := slices.IndexFunc(group.Specs, declares(name))
	column := slices.IndexFunc(group.Specs[line].(*ast.ValueSpec).Names, func(id *ast.Ident) bool { return id.Name == name })
	for line > 0 && len(group.Specs[line].(*ast.ValueSpec).Values) == 0 {
		line--
	}
	spec := group.Specs[line].(*ast.ValueSpec)
	if spec.Type != nil {
		parts = append(parts, spec.Type)
	}
	if column < len(spec.Values) {
		parts = append(parts, spec.Values[column])
	}
	return parts
}

func declares(name string) func(ast.Spec) bool {
	return func(spec ast.Spec) bool {
		return slices.ContainsFunc(spec.(*ast.ValueSpec).Names, func(id *ast.Ident) bool { return id.Name == name })
	}
}

// Directives returns the words of the kernel directives above fn.
func Directives(fn *ast.FuncDecl) (words []string) {
	if fn.Doc != nil {
		for _, c := range fn.Doc.List {
			if strings.HasPrefix(c.Text, Directive) || strings.HasPrefix(c.Text, PairDirective) {
				words = append(words, strings.Fields(c.Text)...)
			}
		}
	}
	return words
}

// Qualifier returns pkg for the word param=pkg.Component of a directive, and otherwise nothing.
func Qualifier(word string) string {
	_, component, _ := strings.Cut(word, "=")
	if pkg, _, ok := strings.Cut(component, "."); ok {
		return pkg
	}
	return ""
}

type hasher struct {
	io.Writer
	qualifiers map[string]bool // the names before a dot, and iota if it was seen
}

func (h hasher) word(s string) { fmt.Fprintf(h, "%d:%s", len(s), s) }

// imports returns, in order, "name path" for each of the packages that file imports
// under one of the qualifiers.
func (h hasher) imports(file *ast.File, packages []Package) (bindings []string) {
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		i := slices.IndexFunc(packages, func(p Package) bool { return p.Path == path })
		if i < 0 {
			continue
		}
		name := packages[i].Name
		if spec.Name != nil && spec.Name.Name != "_" {
			name = spec.Name.Name
		}
		if h.qualifiers[name] {
			bindings = append(bindings, name+" "+path)
		}
	}
	slices.Sort(bindings)
	return slices.Compact(bindings)
}

// node writes the tree in brackets, so that parentheses need not count.
func (h hasher) node(root ast.Node) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case nil:
			h.word(")")
			return false
		case *ast.CommentGroup, *ast.EmptyStmt:
			return false
		case *ast.FieldList:
			if len(n.List) == 0 { // gofmt drops an empty list of results
				return false
			}
		case *ast.ParenExpr:
			h.node(n.X)
			return false
		case *ast.SelectorExpr:
			if id, ok := n.X.(*ast.Ident); ok {
				h.qualifiers[id.Name] = true
			}
		case *ast.Ident:
			if n.Name == "iota" {
				h.qualifiers[n.Name] = true
			}
		}
		h.word(fmt.Sprintf("%T %s", n, detail(n)))
		return true
	})
}

// detail returns what a node holds beside its children, and which of its optional
// children it has where their order does not show that.
func detail(n ast.Node) string {
	switch n := n.(type) {
	case *ast.Ident:
		return n.Name
	case *ast.BasicLit:
		return literal(n)
	case *ast.BinaryExpr:
		return n.Op.String()
	case *ast.UnaryExpr:
		return n.Op.String()
	case *ast.AssignStmt:
		return fmt.Sprint(n.Tok, len(n.Lhs))
	case *ast.IncDecStmt:
		return n.Tok.String()
	case *ast.BranchStmt:
		return n.Tok.String()
	case *ast.GenDecl:
		return n.Tok.String()
	case *ast.RangeStmt:
		return n.Tok.String()
	case *ast.ForStmt:
		return fmt.Sprint(n.Init != nil, n.Post != nil)
	case *ast.SliceExpr:
		return fmt.Sprint(n.Low != nil, n.High != nil)
	case *ast.CallExpr:
		return fmt.Sprint(n.Ellipsis.IsValid())
	case *ast.CompositeLit:
		return fmt.Sprint(n.Type != nil)
	case *ast.FuncType:
		return fmt.Sprint(n.TypeParams.NumFields(), n.Params.NumFields())
	case *ast.ChanType:
		return fmt.Sprint(int(n.Dir))
	case *ast.TypeSpec:
		return fmt.Sprint(n.Assign.IsValid())
	case *ast.ValueSpec:
		return fmt.Sprint(len(n.Names), len(n.Values))
	}
	return ""
}

// literal spells a number in one way of those that gofmt changes between.
func literal(n *ast.BasicLit) string {
	if n.Kind == token.STRING || n.Kind == token.CHAR {
		return n.Value
	}
	return strings.ToLower(n.Value)
}
