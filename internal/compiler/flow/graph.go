// Package flow turns one loop into a graph of what each row computes, with branches
// replaced by masks, and decides whether several rows can run at once.
//
// They can if the result is that of running them in turn. What one row leaves to
// the next, in a variable or in memory, must therefore have a form that this
// package knows, or be ruled out by a test at run time. The graph is the same for
// every level: package vectorise gives it lanes and registers.
package flow

import (
	"go/token"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// The operations of a graph, beside those of package ir. Operands are listed after
// each. To bail out is to leave the present group of rows to Go.
const (
	Input ir.Op = ir.NumOps + iota // Var, when the call starts
	Lanes                          // the rows in a group
	Row                            // counts the rows, from Graph.First
	Group                          // Row in the group's first lane

	Start   // [definition]; Var when the row starts. Without a definition, each lane keeps its own.
	Prior   // what Var was after each row of the group before
	Last    // a; its last lane
	Shifted // a, before; what a is in the row before, which for the first lane is the last of before
	Held    // set, a, otherwise; a in the latest lane up to this one that is set
	Echo    // a; stands for a Load from Place of what the row before has just stored
	Prefix  // a; its sum over the lanes up to this one

	Load  // mask, index
	Store // mask, index, value
	Check // mask, index, limit; bails out unless 0 <= index < limit
	Bail  // mask; bails out if it holds in any lane

	Skip // mask; runs Inner, unless no lane is set
	Loop // mask, [from, to]; repeats Inner

	Live    // the lanes that run this pass of a loop
	Counter // [from, to]; of a loop
	Carried // first, next; a variable of a loop
	Final   // carried, loop; its value after the lane's last pass
)

// Node is an operation, and the value that it has in each row.
type Node struct {
	ID     int
	Op     ir.Op
	Type   ir.Type
	Args   []*Node
	Int    int64 // a constant, or the step of a Loop
	Float  float64
	Var    *ir.Var
	Buffer *ir.Buffer // of a Len
	Place  *Place     // of a Load or a Store
	Scope  *Scope     // that holds it
	Inner  *Scope     // of a Skip or a Loop

	// Stopped is the Carried of a Loop that holds the lanes which have left it early, if any can.
	Stopped *Node
	// Limited is set on a Loop that has no bound, where a later bail-out may mean that Go never runs it.
	Limited bool
	// Settled is set on a Carried that changes in no lane which is not live.
	Settled bool
	// InRange is set on a Load that needs no check, in any row.
	InRange bool
	// Exported is set if the value is used outside its scope.
	Exported bool
	Width    Width

	when  *path   // on which it matters
	after []*Node // memory operations that must come first
	poly  *poly
}

// When returns a mask of the lanes in which the node's value matters.
func (n *Node) When() *Node { return n.when.mask }

// Loop returns the loop of a Counter.
func (n *Node) Loop() *Node { return n.Scope.owner }

// IsTrue reports whether n is the bool constant true.
func (n *Node) IsTrue() bool { return n.Type == ir.Bool && n.is(1) }

func (n *Node) is(c int64) bool { return n.Op == ir.Const && !n.Type.IsFloat() && n.Int == c }

func (n *Node) isEffect() bool { return n.Op == Store || n.Op == Check || n.Op == Bail }

// Place is where a Load or a Store goes: Offset plus its index times Unit, in bytes.
type Place struct {
	Buffer  *ir.Buffer
	Type    ir.Type
	Unit    int64
	Offset  int64
	Written bool // by some row, perhaps at another index
	Text    string
	Pos     token.Position
	Store   *Place // where the source first writes it, if it stands for several accesses
}

// Indices returns how many indices each element of the buffer spans, and how many at the
// buffer's end would reach beyond it.
func (p *Place) Indices() (each, spare int64) {
	return p.Buffer.Size / p.Unit, (p.Offset + int64(p.Type.Size()) - 1) / p.Unit
}

// Scope is a list of nodes in the order in which they run.
type Scope struct {
	Body []*Node

	parent *Scope
	owner  *Node // the Skip or Loop
	depth  int
	repeat bool  // it is a loop, the rows included
	closed bool  // nothing is added to it any more
	entry  *path // on which it is entered
	root   *path // of all that is in it
}

// Graph is a loop whose rows can run in groups.
type Graph struct {
	Entry    *Scope  // runs once, before the rows
	Requires []*Node // in Entry: bools that must hold, or else no row runs
	First    *Node   // in Entry: the first value of Row
	Count    *Node   // in Entry: the rows that stay within the loop's bounds and pass the hoisted checks
	Rows     *Scope

	// Serial runs after Rows, for one lane at a time and in their order. It holds the
	// stores that two rows may aim at one element, and what those compute from it.
	Serial []*Node

	States  []*State
	Choices []*Choice
	Records []*ir.Var // variables that only Go changes: a group that would do so bails out
	Bounded []*ir.Var // counts that are compared with a limit: the group that reaches it bails out
	Matched []*ir.Buffer
	Strides []*ir.Var // inputs that alone decide how far apart the rows' elements are

	// Stops says that a call may end early, where the rows meet an element that is fixed or moves at another pace.
	Stops bool
	// Conflicts counts the loads that move by a multiple of [conflicting] bytes from row to row.
	Conflicts int
}

// Kind says how a variable gets from one row to the next.
type Kind uint8

// The kinds.
const (
	Stepped Kind = iota // each row adds Step
	Reduced             // rows combine values into it with Op, and none reads it
	Passed              // each row's End is known without the one before
	Chosen              // it belongs to a Choice
)

// State is a variable from before the loop that vector code changes.
type State struct {
	Var        *ir.Var
	Kind       Kind
	Op         ir.Op
	Step       *Node
	Start, End *Node // Start is the Prior of one that is Passed
}

// Ordered reports whether the result depends on the order of the rows.
func (s *State) Ordered() bool {
	return s.Kind == Reduced && s.Var.Type.IsFloat() && (s.Op == ir.Add || s.Op == ir.Mul)
}

// Choice is a set of variables that end with the values of one row: the one with the
// best key, or without a key the last to set them.
type Choice struct {
	Set     *Node
	States  []*State
	Key     *State
	Largest bool
	Latest  bool // of equal keys, the later row's wins
}

// Walk calls visit for each node of the list, and of the scopes in it.
func Walk(list []*Node, visit func(*Node)) {
	for _, n := range list {
		visit(n)
		if n.Inner != nil {
			Walk(n.Inner.Body, visit)
		}
	}
}
