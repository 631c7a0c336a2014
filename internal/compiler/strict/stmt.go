package strict

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

func (f *Func) stmts(list []ast.Stmt) string {
	var lines []string
	for _, s := range list {
		if text := f.before[s] + f.Stmt(s); text != "" {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}

func (f *Func) block(b *ast.BlockStmt) string { return " {\n" + f.stmts(b.List) + "\n}" }

// Stmt copies a statement, which may be nil.
func (f *Func) Stmt(s ast.Stmt) string {
	if loop := f.planned(s); loop != nil {
		return loop.Write(f, "")
	}
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
		return ""
	case *ast.DeclStmt:
		return f.declaration(s.Decl.(*ast.GenDecl))
	case *ast.LabeledStmt:
		return f.labelled(s)
	case *ast.ExprStmt:
		return f.Expr(s.X)
	case *ast.SendStmt:
		return f.Expr(s.Chan) + " <- " + f.Expr(s.Value)
	case *ast.IncDecStmt:
		if one := f.reported(s, 1, f.TypeOf(s.X), "1"); one != "1" {
			return f.Expr(s.X) + " " + s.Tok.String()[1:] + "= " + one
		}
		return f.Expr(s.X) + s.Tok.String()
	case *ast.AssignStmt:
		return f.assignment(s)
	case *ast.GoStmt:
		return "go " + f.Expr(s.Call)
	case *ast.DeferStmt:
		return "defer " + f.Expr(s.Call)
	case *ast.ReturnStmt:
		return "return " + join(s.Results, f.Expr)
	case *ast.BranchStmt:
		return f.jump(s)
	case *ast.BlockStmt:
		return f.block(s)
	case *ast.IfStmt:
		text := "if " + f.initial(s.Init) + f.Expr(s.Cond) + f.block(s.Body)
		if f.before[s.Else] != "" {
			text += " else" + f.block(&ast.BlockStmt{List: []ast.Stmt{s.Else}})
		} else if s.Else != nil {
			text += " else " + f.Stmt(s.Else)
		}
		return text
	case *ast.SwitchStmt:
		return "switch " + f.initial(s.Init) + f.Expr(s.Tag) + f.block(s.Body)
	case *ast.TypeSwitchStmt:
		return "switch " + f.initial(s.Init) + f.Stmt(s.Assign) + f.block(s.Body)
	case *ast.SelectStmt:
		return "select" + f.block(s.Body)
	case *ast.CaseClause:
		return clause(join(s.List, f.Expr)) + f.stmts(s.Body)
	case *ast.CommClause:
		return clause(f.Stmt(s.Comm)) + f.stmts(s.Body)
	case *ast.ForStmt:
		return fmt.Sprintf("for %s; %s; %s {\n%s\n}", f.Stmt(s.Init), f.Expr(s.Cond), f.Stmt(s.Post), f.LoopBody(s, ""))
	case *ast.RangeStmt:
		variables := f.Expr(s.Key)
		if s.Value != nil {
			variables += ", " + f.Expr(s.Value)
		}
		if s.Key != nil {
			variables += " " + s.Tok.String()
		}
		return fmt.Sprintf("for %s range %s {\n%s\n}", variables, f.Open(f.Value(s.X)), f.LoopBody(s, ""))
	}
	panic(fmt.Sprintf("strict: unknown statement %T", s))
}

func (f *Func) initial(s ast.Stmt) string {
	if s == nil {
		return ""
	}
	return f.Stmt(s) + "; "
}

func clause(list string) string {
	if list == "" {
		return "default:\n"
	}
	return "case " + list + ":\n"
}

// declaration copies constants and variables. A local type becomes a mirror, which helpers can name too.
func (f *Func) declaration(d *ast.GenDecl) string {
	if d.Tok == token.TYPE {
		return ""
	}
	var lines []string
	for _, spec := range d.Specs {
		spec := spec.(*ast.ValueSpec)
		line := join(spec.Names, f.ident) + " " + f.Expr(spec.Type)
		if len(spec.Values) > 0 {
			line += " = " + join(spec.Values, f.Expr)
		}
		lines = append(lines, line)
	}
	if len(lines) == 1 {
		return d.Tok.String() + " " + lines[0]
	}
	return d.Tok.String() + " (\n" + strings.Join(lines, "\n") + "\n)"
}

func (f *Func) assignment(s *ast.AssignStmt) string {
	left, right := join(s.Lhs, f.Expr), join(s.Rhs, f.Expr)
	if !f.mayFuse(s) {
		return left + " " + s.Tok.String() + " " + f.reported(s, 1, f.TypeOf(s.Lhs[0]), right)
	}
	t := f.TypeOf(s.Lhs[0])
	if has(t, types.IsComplex) {
		f.refuseComplex(s)
	}
	if _, ok := ast.Unparen(s.Rhs[0]).(*ast.BinaryExpr); ok && !f.mayFuse(s.Rhs[0]) {
		right = "(" + right + ")"
	}
	operator, function := " * ", "MulBy"
	if s.Tok == token.QUO_ASSIGN {
		operator, function = " / ", "DivBy"
	}
	switch {
	case f.repeatable(s.Lhs[0]):
		return left + " = " + f.Convert(t, left+operator+right)
	case f.Package.Info.Types[s.Lhs[0]].Addressable():
		return fmt.Sprintf("%s(&%s, %s)", f.Runtime(function), left, right)
	}
	return left + " " + s.Tok.String() + " " + right // storing in a map rounds
}

// repeatable reports whether evaluating e twice is the same as once.
func (f *Func) repeatable(e ast.Expr) bool {
	ok := true
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			ok = ok && f.Package.Info.Types[n.Fun].IsType()
		case *ast.UnaryExpr:
			ok = ok && n.Op != token.ARROW
		}
		return ok
	})
	return ok
}
