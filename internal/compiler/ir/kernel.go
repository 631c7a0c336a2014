// Package ir is the typed form of a kernel, with every call inlined and every
// struct split into its fields. It describes one row at a time. The portable Go
// is printed from it, and the vector code is derived from it.
package ir

import (
	"go/token"
	"go/types"
)

// Kernel is one function marked with //stoa:kernel.
type Kernel struct {
	Name    string // of the wrapper
	Source  string // of the marked function
	Pos     token.Position
	RowForm bool
	InPlace bool // a written slice may be the very same as another

	Params, Results []*Param
	Slices          []*Slice
	Vars            int // one more than the highest Var.ID
	Body            []Stmt
	Rows            *Rows // the one in Body
	Count           *Var  // in row form, the number of rows
}

// Param is a parameter or result of the marked function. It has Fields, or else
// it is a Slice, or in row form a Component or the row's entity.
type Param struct {
	Name      string
	Type      types.Type
	Fields    []Field
	Slice     *Slice
	Component types.Object // the variable that holds the definition
	Written   bool         // the component is passed by pointer
}

// Field is one number or bool within a Param.
type Field struct {
	Path   string     // "Pos.X", or "" if the Param is no struct
	Type   types.Type // in a result, a name for its type that generated code can write
	Var    *Var
	Column *Slice // instead of Var, in a component
}

// Var is a variable. IDs rise in the order of declaration.
type Var struct {
	ID   int
	Name string
	Type Type
}

// Slice is a slice parameter, or a column in row form.
type Slice struct {
	Name    string
	Elem    Type
	ByRow   bool // indexed by the row
	Written bool // only ever at the row's index
	Table   bool // read at other indices in the row loop
	Shifted bool // one of those indices is computed from the row's
	Ranged  bool // its length is the number of rows
}

// Matched reports whether s must be as long as the other matched slices.
func (s *Slice) Matched() bool { return s.Ranged || s.ByRow && !s.Shifted }

// Reduction is a variable that gathers a value from every row.
type Reduction struct {
	Var *Var
	Op  Op // Add, Min or Max
}

// Partials is the number of partial results that a reduction keeps. Row i goes to
// partial result i mod Partials.
const Partials = 16

// Ordered reports whether the result depends on which partial a row goes to.
func (r *Reduction) Ordered() bool { return r.Op == Add && r.Var.Type.IsFloat() }

// Stmt is a statement: a pointer to one of the types below.
type Stmt interface{ stmt() }

type (
	// Assign sets a variable.
	Assign struct {
		Var *Var
		X   *Expr
	}
	// Store sets this row's element of a slice.
	Store struct {
		Slice *Slice
		X     *Expr
	}
	// Lookup reads a slice at any index, and panics if that is out of range.
	Lookup struct {
		Var   *Var // nil if the value is not used
		Slice *Slice
		Index *Expr
	}
	// Accumulate adds X to a reduction.
	Accumulate struct {
		To *Reduction
		X  *Expr
	}
	// If runs one of two lists.
	If struct {
		Cond       *Expr
		Then, Else []Stmt
	}
	// Block is a list that an Exit can leave.
	Block struct{ Body []Stmt }
	// Exit leaves an enclosing Block. It never leaves a Loop or Rows.
	Exit struct{ Block *Block }
	// Loop counts an Int from From up to, but not including, To. Body changes
	// neither the index nor the bounds.
	Loop struct {
		Index    *Var
		From, To *Expr
		Step     int64 // positive
		Stop     *Var  // if not nil, false at first; the loop ends once it is true
		Body     []Stmt
	}
	// Rows is the loop that is vectorised. Body assigns no variable of the
	// statements around it.
	Rows struct {
		Index      *Var
		From, To   *Expr
		Body       []Stmt
		Reductions []*Reduction
	}
)

func (*Assign) stmt()     {}
func (*Store) stmt()      {}
func (*Lookup) stmt()     {}
func (*Accumulate) stmt() {}
func (*If) stmt()         {}
func (*Block) stmt()      {}
func (*Exit) stmt()       {}
func (*Loop) stmt()       {}
func (*Rows) stmt()       {}
