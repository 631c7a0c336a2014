// Package ir holds what the stages of the compiler hand to each other: a kernel as
// it was declared, the loops in it, each loop in a typed form with every call
// inlined and every struct split into its fields, and the plan for running them.
package ir

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// Kernel is one //stoa:kernel directive and the function that it marks.
type Kernel struct {
	Name    string // of the wrapper
	Pos     token.Position
	Decl    *ast.FuncDecl
	Scope   Scope
	RowForm bool
	InPlace bool // a written slice may be the very same as another
	Params  []*Param

	// Pair is set if package pairs wrote Decl. Its objects are those of the package without that file.
	Pair *Pair

	// TypeErrors are those in the statements of Decl. A kernel that has any is only searched for more refusals.
	TypeErrors []types.Error
}

// Marked returns the kernel as its user declared it.
func (k *Kernel) Marked() *Kernel {
	if k.Pair != nil {
		return k.Pair.Kernel
	}
	return k
}

// Scope says what the names in a function's syntax mean.
type Scope struct {
	Package  *load.Package
	TypeArgs map[*types.TypeParam]types.Type // free of type parameters themselves
}

// Param is a parameter of the marked function.
type Param struct {
	Var       *types.Var
	Type      types.Type   // with the type arguments filled in
	Component types.Object // in row form, the variable that holds its definition, if it is bound to one
	Entity    bool         // in row form, it is the row's own entity
}

// Site is a loop, reached from the kernel's body through some calls.
type Site struct {
	Pos   token.Position
	Calls []*ast.CallExpr // outermost first
	Stmt  ast.Stmt        // a for or range statement, or nil for the rows of a kernel in row form
	Inner []*Site         // the loops directly inside it, through calls too

	Passes   int64 // how many it makes at most, if that is a constant, and otherwise 0
	SubSlice bool  // it ranges over a sub-slice with a bound that is no constant, which the loop around it takes
}

// Origin says how the Go around a loop gets at a value. Exactly one group of its
// fields is set, beside Type.
type Origin struct {
	Type types.Type // with the type arguments filled in

	// A variable: of the function that holds the loop or one that leads there, of the loop's own header, or of any package.
	Var *types.Var

	// Field number Field of Of, which is a struct or points to one; or with a Field of -1, what Of points to.
	Of    *Origin
	Field int

	// An expression that has no side effect and is the same in every pass, but may panic. Bound has
	// the local variables that it names.
	Expr  ast.Expr
	Scope Scope
	Bound map[*types.Var]*Origin

	// In row form, the column at Path of a component, or the span's entities. Type is a slice.
	Param *Param
	Path  string

	// What the source does not name.
	Hidden Hidden
	Views  []*Origin // of a Cover or an Offset
}

// Hidden is a value that has no name in the source.
type Hidden uint8

// The hidden values.
const (
	_       Hidden = iota
	Counter        // the passes that are done: an int, or of the integer type that is ranged over
	Ranged         // the operand of range, evaluated once; in row form, the number of rows
	Flags          // in row form, the []bool that takes the function's bool result
	Total          // in row form, the sum of result number Field, or of its fields through Of
	Wide           // the float64 twin of guard number Field
	Size           // the sum of magnitudes of guard number Field
	Cover          // the least slice that holds all the Views
	Offset         // the index in the first of the Views at which the second starts
	Active         // in the masked loop, the mask of the rows to run
	Written        // in the masked loop, the mask of the rows that write to watch number Field
)
