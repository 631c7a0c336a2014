package ir

// Type is the type of a variable, an expression or a slice's elements.
type Type uint8

// The types. Opaque stands for any that a kernel may carry along but not use.
const (
	Opaque Type = iota
	F32
	F64
	I32
	U32
	Bool
	Int
	Entity // only as the element of a slice
)

func (t Type) String() string {
	return [...]string{"opaque", "float32", "float64", "int32", "uint32", "bool", "int", "Entity"}[t]
}

// IsFloat reports whether t is F32 or F64.
func (t Type) IsFloat() bool { return t == F32 || t == F64 }

// IsInteger reports whether t is I32, U32 or Int.
func (t Type) IsInteger() bool { return t == I32 || t == U32 || t == Int }

// Size returns the bytes that t takes on the platforms that have assembly.
func (t Type) Size() int {
	switch t {
	case Bool:
		return 1
	case F32, I32, U32:
		return 4
	}
	return 8
}

// Op is an operation. None has a side effect.
type Op uint8

// The operations. Both operands of a binary one have the same type.
const (
	Const      Op = iota
	Ref           // Var
	Len           // of Slice
	Row           // this row's element of Slice
	Slot          // of this row's entity in Slice
	Generation    // likewise

	Add
	Sub
	Mul
	Div
	Min
	Max
	And // on bools, the second operand counts only if the first is true
	Or
	Xor
	AndNot
	Eq
	Ne
	Lt
	Le
	Copysign

	Neg
	Not // logical or bitwise
	Shl // by Int, which is less than the width
	Shr
	Convert
	Sqrt
	Abs
	Floor
	Ceil
	Trunc
	ToBits
	FromBits
)

// Expr is an immutable expression.
type Expr struct {
	Op    Op
	Type  Type
	Args  []*Expr
	Int   int64   // an integer or bool constant, or a shift count
	Float float64 // a float constant, exact in Type
	Var   *Var
	Slice *Slice
}

// Integer returns the constant n, wrapped to t. A bool is 0 or 1.
func Integer(t Type, n int64) *Expr {
	switch t {
	case I32:
		n = int64(int32(n))
	case U32:
		n = int64(uint32(n))
	}
	return &Expr{Type: t, Int: n}
}

// Truth returns a bool constant.
func Truth(b bool) *Expr {
	if b {
		return Integer(Bool, 1)
	}
	return Integer(Bool, 0)
}

// Read returns the value of v.
func Read(v *Var) *Expr { return &Expr{Op: Ref, Type: v.Type, Var: v} }

// Apply returns op of args with the result type t. Operations on integer and bool
// constants are folded, so that an inlined argument can be a shift count.
func Apply(op Op, t Type, args ...*Expr) *Expr {
	e := &Expr{Op: op, Type: t, Args: args}
	for _, a := range args {
		if a.Op != Const || a.Type.IsFloat() || t.IsFloat() {
			return e
		}
	}
	a, b := args[0].Int, args[len(args)-1].Int
	switch op {
	case Add:
		a += b
	case Sub:
		a -= b
	case Mul:
		a *= b
	case Min:
		a = min(a, b)
	case Max:
		a = max(a, b)
	case And:
		a &= b
	case Or:
		a |= b
	case Xor:
		a ^= b
	case AndNot:
		a &^= b
	case Neg:
		a = -a
	case Not:
		if t == Bool {
			return Truth(a == 0)
		}
		a = ^a
	case Eq, Ne:
		return Truth((a == b) == (op == Eq))
	case Lt, Le:
		return Truth(a < b || a == b && op == Le)
	}
	return Integer(t, a)
}

// Shift returns x shifted by n, which is not negative. Op is Shl or Shr.
func Shift(op Op, x *Expr, n int64) *Expr {
	if width := int64(8 * x.Type.Size()); n >= width {
		if op == Shl || x.Type == U32 {
			return Integer(x.Type, 0)
		}
		n = width - 1
	}
	switch {
	case n == 0:
		return x
	case x.Op != Const:
		return &Expr{Op: op, Type: x.Type, Args: []*Expr{x}, Int: n}
	case op == Shl:
		return Integer(x.Type, x.Int<<n)
	}
	return Integer(x.Type, x.Int>>n)
}

// Walk calls visit for e and everything in it.
func (e *Expr) Walk(visit func(*Expr)) {
	visit(e)
	for _, a := range e.Args {
		a.Walk(visit)
	}
}

// Mentions reports whether e reads a variable of the set.
func (e *Expr) Mentions(set map[*Var]bool) (found bool) {
	e.Walk(func(x *Expr) { found = found || x.Op == Ref && set[x.Var] })
	return found
}
