package ir

import "go/ast"

// Guard bounds the error of a float32 [Sum] to which one row can add more than once, so
// that a run of rows has no fixed number of roundings. The rows also add each term to
// Wide, a float64, and its magnitude to Size. Wide is the result if Sum has strayed from it.
type Guard struct {
	Sum, Wide, Size *Var
	Terms           []Term
}

// Term is the operand of an addition or a subtraction that goes into a sum.
type Term struct {
	*Source
	Operand int // 0 for the left one, 1 for the right
}

// Source is the syntax of an operation.
type Source struct {
	Calls []*ast.CallExpr // that lead to it from the function that holds the loop, outermost first
	Node  ast.Node        // a binary expression, an assignment with an operator, or ++ or --; of a Store, an operand
}
