package ir

// Type is the type of a variable, an expression or an element in memory. Vector
// code exists only for 64-bit platforms, so int is I64, and uint and uintptr are U64.
type Type uint8

// The types. None is that of an operation with no result, or one on bare bits.
const (
	None Type = iota
	Bool
	I8
	I16
	I32
	I64
	U8
	U16
	U32
	U64
	F32
	F64
)

var typeNames = [...]string{
	"none", "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float32", "float64",
}

// String returns the type's name in Go.
func (t Type) String() string { return typeNames[t] }

// Size returns the bytes that t takes in memory.
func (t Type) Size() int { return [...]int{0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8}[t] }

// Bits returns the bits that t takes in memory.
func (t Type) Bits() int { return 8 * t.Size() }

// IsFloat reports whether t is F32 or F64.
func (t Type) IsFloat() bool { return t >= F32 }

// IsInteger reports whether t is a signed or an unsigned integer.
func (t Type) IsInteger() bool { return I8 <= t && t <= U64 }

// IsSigned reports whether t is a signed integer.
func (t Type) IsSigned() bool { return I8 <= t && t <= I64 }

// Signed returns the signed integer type of t's size.
func (t Type) Signed() Type { return [...]Type{1: I8, 2: I16, 4: I32, 8: I64}[t.Size()] }

// Unsigned returns the unsigned integer type of t's size.
func (t Type) Unsigned() Type { return t.Signed() + U8 - I8 }

// Wrap returns n as the integer type t holds it, extended to 64 bits by t's sign.
func (t Type) Wrap(n int64) int64 {
	spare := 64 - t.Bits()
	if t.IsSigned() {
		return n << spare >> spare
	}
	return int64(uint64(n) << spare >> spare)
}
