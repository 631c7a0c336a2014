package front

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// maxFollowed bounds the search for loops, as the paths through calls may be exponentially many.
const maxFollowed = 1000

// Sites returns the outermost loops of k, in the order of the source. A kernel in row form
// has one, whose Stmt is nil. Loops in the standard library and in the maths packages are no sites.
//
// A function literal has one copy for all its calls, and a loop that calls it would keep the
// order of its sums. So a loop in a literal is a site only if it is the kernel's one outermost loop.
func Sites(prog *load.Program, k *ir.Kernel) []*ir.Site {
	s := &search{program: newProgram(prog), loopless: map[*usage]bool{}}
	f := s.framesTo(k, nil)
	if !k.RowForm {
		sites := s.find(f, k.Decl.Body)
		if len(sites) > 0 {
			return sites
		}
		s.literals = true
		if sites = s.find(f, k.Decl.Body); len(sites) > 1 {
			return nil
		}
		return sites
	}
	s.around = []enclosing{{f, k.Decl.Body}}
	return []*ir.Site{{Pos: prog.Fset.Position(k.Decl.Name.Pos()), Inner: s.find(f, k.Decl.Body)}}
}

type search struct {
	*program
	loopless map[*usage]bool
	followed int
	literals bool // those of the kernel's own function are searched too
	calls    []*ast.CallExpr
	around   []enclosing
}

// enclosing is the body of a loop.
type enclosing struct {
	frame *frame
	body  *ast.BlockStmt
}

// find returns the outermost loops in some nodes, which may be nil.
func (s *search) find(f *frame, nodes ...ast.Node) (sites []*ir.Site) {
	visit := func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			return s.literals && len(s.calls)+len(s.around) == 0
		case *ast.GoStmt, *ast.DeferStmt:
		case *ast.ForStmt:
			sites = append(sites, s.find(f, n.Init)...)
			site := s.site(f, n, n.Body, n.Cond, n.Body, n.Post)
			site.Passes = countedPasses(f, n)
			sites = append(sites, site)
		case *ast.RangeStmt:
			sites = append(sites, s.find(f, n.X)...)
			site := s.site(f, n, n.Body, n.Body)
			if array, ok := pointee(f.typeOf(n.X)).Underlying().(*types.Array); ok {
				site.Passes = array.Len()
			} else if count, ok := f.smallConstant(n.X); ok {
				site.Passes = max(count, 0)
			}
			site.SubSlice = len(s.around) > 0 && is[*types.Slice](f.typeOf(n.X)) && s.isSubSlice(f, n.X)
			sites = append(sites, site)
		case *ast.CallExpr:
			sites = append(sites, s.find(f, n.Fun)...)
			for _, arg := range n.Args {
				sites = append(sites, s.find(f, arg)...)
			}
			sites = append(sites, s.inCallee(f, n)...)
		default:
			return true
		}
		return false
	}
	for _, n := range nodes {
		if n != nil {
			ast.Inspect(n, visit)
		}
	}
	return sites
}

func (s *search) site(f *frame, loop ast.Stmt, body *ast.BlockStmt, repeated ...ast.Node) *ir.Site {
	site := &ir.Site{Pos: s.prog.Fset.Position(loop.Pos()), Calls: slices.Clone(s.calls), Stmt: loop}
	s.around = append(s.around, enclosing{f, body})
	site.Inner = s.find(f, repeated...)
	s.around = s.around[:len(s.around)-1]
	return site
}

func (s *search) inCallee(f *frame, call *ast.CallExpr) []*ir.Site {
	inner := s.follow(f, call)
	if inner == nil || s.loopless[inner.usage] || s.followed >= maxFollowed || len(s.calls) >= maxNesting {
		return nil
	}
	s.calls = append(s.calls, call)
	sites := s.find(inner, inner.body)
	s.calls = s.calls[:len(s.calls)-1]
	if len(sites) == 0 {
		s.loopless[inner.usage] = true
	} else {
		s.followed++
	}
	return sites
}

// isSubSlice reports whether the innermost loop cuts e from a slice, at a bound that is no constant.
func (s *search) isSubSlice(f *frame, e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.SliceExpr:
		varies := func(bound ast.Expr) bool { return bound != nil && f.info().Types[bound].Value == nil }
		if !varies(e.Low) && !varies(e.High) {
			return s.isSubSlice(f, e.X)
		}
		loop := s.around[len(s.around)-1]
		var at ast.Node = e
		for ; f != nil && f != loop.frame; f = f.caller {
			at = f.call
		}
		return f != nil && within(loop.body, at.Pos())
	case *ast.Ident:
		from, value := f.definition(f.variable(e))
		return from != nil && s.isSubSlice(from, value)
	case *ast.CallExpr:
		if inner := s.follow(f, e); inner != nil {
			last := inner.onlyReturn()
			return last != nil && len(last.Results) == 1 && s.isSubSlice(inner, last.Results[0])
		}
	}
	return false
}

func countedPasses(f *frame, loop *ast.ForStmt) int64 {
	c := counterOf(f, loop)
	init, _ := loop.Init.(*ast.AssignStmt)
	if c == nil || init == nil || len(init.Lhs) != 1 || f.variable(init.Lhs[0]) != c.variable || init.Tok != token.DEFINE && init.Tok != token.ASSIGN {
		return 0
	}
	from, fromOK := f.smallConstant(init.Rhs[0])
	bound, boundOK := f.smallConstant(c.bound)
	step := c.stepBy(f.smallConstant)
	if !fromOK || !boundOK || step == 0 {
		return 0
	}
	distance := bound - from
	if step < 0 {
		distance, step = -distance, -step
	}
	if c.test == token.LEQ || c.test == token.GEQ {
		distance++
	}
	return max(distance+step-1, 0) / step
}

// smallConstant returns the value of e if it is a constant that fits in 32 bits.
func (f *frame) smallConstant(e ast.Expr) (int64, bool) {
	c := f.constantOf(e)
	if c == nil || constant.ToInt(c).Kind() != constant.Int {
		return 0, false
	}
	n, exact := constant.Int64Val(constant.ToInt(c))
	return n, exact && n == int64(int32(n))
}
