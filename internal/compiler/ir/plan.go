package ir

import "slices"

// Partials is the number of partial results that a float sum or product keeps. Row
// k of a loop, counted from 0, goes to partial result k mod Partials.
const Partials = 16

// Plan says how one loop runs. A loop that has none runs in Go as it is written.
type Plan struct {
	Site *Site
	Rows *Rows

	// Sums are gathered in partial results, whether or not there is vector code. A
	// row starts with the variable set to its partial result, and ends by putting it back.
	Sums []Sum

	// Guards bound the error of some Sums. Their own variables are among the Sums too.
	Guards []*Guard

	// Matched are parameters, or in row form columns, that are indexed by the row. The wrapper
	// panics at its start if their lengths differ.
	Matched []*Buffer

	// Reads and Writes list the buffers that have an Origin, and Assigns the inputs that a row may set.
	Reads, Writes []*Buffer
	Assigns       []*Var

	Masked *Masked    // nil unless it is such a loop
	Vector *Signature // nil if Go runs every row
}

// Sum is a float variable that the rows only add to, or only multiply.
type Sum struct {
	Var *Var
	Op  Op // Add or Mul
}

// Signature is that of a loop's assembly function, and is the same on all levels:
//
//	func(most int, args...) (done int, results...)
//
// The function runs at most so many rows, and returns how many it ran. If that is
// fewer, Go has to run the next rows, or to find that the loop has ended. Results
// are the new values of variables that are among the arguments too; Go moves the [Counter]
// itself. With Sums, the function is called only at a row whose number is a multiple of Partials.
// If it runs any row, the result for a sum is the fold of its partial results.
type Signature struct {
	Args    []Arg
	Results []*Var
	Matched []*Buffer // those among the arguments that are as long as another one, and so come without a length
	Least   int       // the fewest rows that are worth a call
	Chunk   int       // the most rows for one call, a multiple of Partials, so that the runtime can preempt
}

// HasLength reports whether a buffer among the arguments is followed by its length.
func (s *Signature) HasLength(b *Buffer) bool { return !slices.Contains(s.Matched, b) }

// Arg is an argument of an assembly function. It has one of its fields.
type Arg struct {
	Var    *Var    // passed as its Type
	Buffer *Buffer // passed as an unsafe.Pointer to its first element, and an int if it has a length
	Sum    *Var    // passed as a *[Partials]T, which the function sets if it runs any row
	Start  bool    // it is the one from which the function reads the Sum
}
