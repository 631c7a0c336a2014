package ir

import (
	"go/token"
	"go/types"
)

// Rows is one loop as a candidate for vector code. Body is one pass, which is
// called a row: the test of the loop's condition, its body and its post statement.
// The variables that outlast a row, the loop's counter among them, are inputs.
//
// Vector code never has to panic, or to end the loop. Where a row would do either,
// the vector code stops before that row, and Go runs it. So [Leave] and [Check] may
// be stricter than Go is, at a cost in speed only.
type Rows struct {
	Inputs  []*Var    // those with an Origin
	Buffers []*Buffer // in the order of their first use
	Body    []Stmt
	Vars    int // one more than the highest Var.ID

	// Required may panic, whether or not Body uses their values. If one does, Go runs the rows.
	Required []*Origin

	Aliases  []Aliases
	Captured []*types.Var // of the functions that lead to the loop; their literals use them in it
}

// Aliases are slices or pointers that were taken from one slice, and of which the loop writes some.
type Aliases struct {
	Names   []string
	Joined  bool // they share one buffer; otherwise Go runs the loop if they overlap
	Certain bool // they do overlap
}

// Var is a number or a bool. One that is no input is assigned before it is read.
type Var struct {
	ID     int
	Name   string // as in the source, such as "sum.X", for messages
	Type   Type
	Origin *Origin // of an input; if a row assigns it, Go can assign it too
}

// Buffer is memory that a loop indexes. Two buffers never overlap where either is
// written: the Go around the loop makes sure of it.
type Buffer struct {
	Name string
	Size int64 // of an element, in bytes

	// Origin is a slice, an array or a pointer to an array. It is nil for a local
	// array, which each row has to itself, whose elements are Count of type Elem,
	// and are written before they are read.
	Origin *Origin
	Elem   Type
	Count  int64

	// Param is the kernel's parameter that this slice is, if nothing assigns or cuts it on the way.
	Param *Param

	Watched *Param // the component, if this is the mask of the rows that write it
}

// Access is the place of one number or bool in a buffer. Its address is Offset plus
// each index times its scale. A [Check] of each index has come before it.
type Access struct {
	Pos     token.Position
	Text    string // as in the source, such as "x[i-1]", for messages
	Buffer  *Buffer
	Type    Type
	Indices []Index // the buffer's own, and then one for each array inside an element, constant or not
	Offset  int64   // of the field within them, in bytes
}

// Index is one subscript of an access.
type Index struct {
	X     *Expr // an I64
	Scale int64 // in bytes
}

// Stmt is a statement: a pointer to one of the types below.
type Stmt interface{ stmt() }

type (
	// Assign sets a variable.
	Assign struct {
		Pos token.Position
		Var *Var
		X   *Expr
	}
	// Load reads memory.
	Load struct {
		Var  *Var
		From *Access
	}
	// Store writes memory.
	Store struct {
		To *Access
		X  *Expr

		// In row form, the pointer or slice that the source writes through, if the portable code can single it out.
		Through *Source
	}
	// Check is a [Leave] unless 0 <= Index < Limit. Both are I64, and Limit is not negative.
	Check struct{ Index, Limit *Expr }
	// Leave hands the row to Go, because it ends the loop or panics.
	Leave struct{}
	// If runs one of two lists.
	If struct {
		Cond       *Expr
		Then, Else []Stmt
		Likely     bool // few groups of rows could skip Then
	}
	// Block is a list that an Exit can leave.
	Block struct{ Body []Stmt }
	// Exit leaves an enclosing Block, and any loops inside that.
	Exit struct{ Block *Block }
	// Loop is an inner loop. Without an Index, it repeats until an Exit.
	//
	// Index starts at From and moves by Step while it is short of To: less than it
	// if Step is positive, and otherwise greater. The three have one type, I32 or
	// I64, and the bounds are evaluated once. Body does not assign Index, nothing reads it after the loop,
	// and no step wraps around.
	Loop struct {
		Index    *Var
		From, To *Expr
		Step     int64
		Body     []Stmt
	}
)

func (*Assign) stmt() {}
func (*Load) stmt()   {}
func (*Store) stmt()  {}
func (*Check) stmt()  {}
func (*Leave) stmt()  {}
func (*If) stmt()     {}
func (*Block) stmt()  {}
func (*Exit) stmt()   {}
func (*Loop) stmt()   {}
