package ir

// Op is an operation. None has a side effect or can panic: the statements before
// it have ruled out a zero divisor and a negative shift count.
type Op uint8

// The operations. Operands have one type unless said, and results are Go's.
const (
	Const Op = iota
	Ref      // Var
	Len      // of Buffer, an I64

	Add
	Sub
	Mul
	Div
	Rem
	MulHigh // the high half of the product of two U32 or two U64
	Min
	Max
	MathMin // of floats, as in package math: -Inf wins over NaN
	MathMax // likewise, +Inf
	And     // on bools too, where both operands are evaluated
	Or
	Xor
	AndNot
	Eq
	Ne
	Lt
	Le
	Copysign // a NaN has no sign
	Shl      // the count has any integer type, and may pass the width
	Shr

	Neg
	Not     // logical or bitwise
	Convert // between numbers; a float saturates, and NaN gives 0
	Sqrt
	Abs // of a float
	Floor
	Ceil
	Trunc
	RoundEven
	ToBits       // F32 to U32 or F64 to U64; every NaN gives the positive quiet one
	RawBits      // likewise, where it does not matter what a NaN gives
	FromBits     // the reverse
	OnesCount    // of a U32 or U64, in the same type
	LeadingZeros // likewise

	FMA    // a*b + c, rounded once
	Select // cond, a, b

	NumOps
)

// Expr is an immutable expression.
type Expr struct {
	Op     Op
	Type   Type
	Args   []*Expr
	Int    int64   // an integer constant, wrapped to Type, or a bool as 0 or 1
	Float  float64 // a float constant, exact in Type
	Var    *Var
	Buffer *Buffer
	Source *Source // of a float32 Add or Sub, if the portable code can single it out
}

// Integer returns the constant n, wrapped to t.
func Integer(t Type, n int64) *Expr { return &Expr{Type: t, Int: t.Wrap(n)} }

// Truth returns a bool constant.
func Truth(b bool) *Expr {
	if b {
		return Integer(Bool, 1)
	}
	return Integer(Bool, 0)
}

// Read returns the value of v.
func Read(v *Var) *Expr { return &Expr{Op: Ref, Type: v.Type, Var: v} }

// Apply returns op of args with the result type t. It folds integer and bool constants.
func Apply(op Op, t Type, args ...*Expr) *Expr {
	e := &Expr{Op: op, Type: t, Args: args}
	for _, a := range args {
		if a.Op != Const {
			return e
		}
	}
	if n, ok := Fold(op, t, args[0].Type, args[0].Int, args[len(args)-1].Int); ok {
		return Integer(t, n)
	}
	return e
}

// Fold returns op of the constants a and b, where a has the type from and the result
// the type to. It reports false for floats, and for operations that it does not know.
func Fold(op Op, to, from Type, a, b int64) (n int64, ok bool) {
	if to.IsFloat() || from.IsFloat() {
		return 0, false
	}
	less := a < b
	if from == U64 {
		less = uint64(a) < uint64(b)
	}
	choose := func(cond bool, x, y int64) int64 {
		if cond {
			return x
		}
		return y
	}
	switch op {
	case Add:
		n = a + b
	case Sub:
		n = a - b
	case Mul:
		n = a * b
	case Div, Rem:
		if b == 0 {
			return 0, false
		}
		n = choose(from == U64, int64(uint64(a)/uint64(b)), a/b)
		n = choose(op == Rem, a-n*b, n)
	case Min:
		n = choose(less, a, b)
	case Max:
		n = choose(less, b, a)
	case And:
		n = a & b
	case Or:
		n = a | b
	case Xor:
		n = a ^ b
	case AndNot:
		n = a &^ b
	case Eq:
		n = choose(a == b, 1, 0)
	case Ne:
		n = choose(a != b, 1, 0)
	case Lt:
		n = choose(less, 1, 0)
	case Le:
		n = choose(less || a == b, 1, 0)
	case Shl:
		n = a << uint64(b)
	case Shr:
		n = choose(from == U64, int64(uint64(a)>>uint64(b)), a>>uint64(b))
	case Neg:
		n = -a
	case Not:
		n = choose(to == Bool, 1-a, ^a)
	case Convert:
		n = a
	default:
		return 0, false
	}
	return to.Wrap(n), true
}

// Walk calls visit for e and everything in it.
func (e *Expr) Walk(visit func(*Expr)) {
	visit(e)
	for _, a := range e.Args {
		a.Walk(visit)
	}
}
