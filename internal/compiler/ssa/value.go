// Package ssa is a kernel's row loop in vector form: each value is one machine
// register and is assigned once, and branches have become masks. It is the same
// for every level but for the number of lanes.
package ssa

import (
	"fmt"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// Func is the assembly function of one loop. Its parameters are numbered as the
// signature lists them, with 0 for the most rows and two numbers for a buffer with its length. Result 0
// is the rows done. Body ends with the Results.
type Func struct {
	*ir.Signature
	Body    []*Value
	Scratch int64 // bytes at Frame

	// The level that compiles the function sets these.
	Lanes           int  // 32-bit lanes in a vector
	MasksAreVectors bool // either may be an operand where the other is listed

	values, memories int
}

// Class is a kind of register.
type Class uint8

// The classes.
const (
	Scalar Class = iota
	Vector
	Mask
	NumClasses
)

// Value is an instruction and its result.
type Value struct {
	ID      int
	Op      Op
	Type    ir.Type
	Args    []*Value
	Imm     int64
	Scale   int64   // of an address: 1, 2, 4 or 8
	Words   []int32 // of a Table
	Uniform bool    // all lanes are known to be equal, if they have 64 bits; see [Value.UniformAs]
	Region  *Region // of a When or a Loop

	// Memory is 0 for a load from memory that the function never writes. Otherwise
	// loads and stores with the same number keep their order, and no load is shared.
	Memory int

	class     Class // of a Phi
	sameWords bool  // it is Uniform even in lanes of 32 bits
}

// Region is a list of values that runs conditionally. Only its Phis are visible
// after it. They take their first operands before the condition is first tested,
// and their second ones at the end of each pass.
type Region struct {
	Phis []*Value
	Cond []*Value // a mask that must have a lane set, or scalars a, b with a < b
	Body []*Value

	// Rows says that this is a row loop, which is in no other loop. The first one runs
	// nearly all the rows, and any after it are taken to make few passes. Its counter and
	// its end are far from overflow.
	Rows bool

	// Brief says that a loop makes at most a pass for each lane, so it need not yield.
	Brief bool
}

// Class returns the kind of register that v lives in, if it has a result.
func (v *Value) Class() Class {
	switch {
	case v.Op == Phi:
		return v.class
	case v.Op < Const:
		return Scalar
	case v.Op < MConst:
		return Vector
	}
	return Mask
}

// HasResult reports whether v can be an operand.
func (v *Value) HasResult() bool { return v.Op < Store || v.Op == Phi }

// Bails reports whether v may bail out.
func (v *Value) Bails() bool { return v.Op == Check || v.Op == Bound }

// contains reports whether v, or a value in its region, passes the test.
func (v *Value) contains(test func(*Value) bool) (found bool) {
	Walk([]*Value{v}, func(w *Value) { found = found || test(w) })
	return found
}

// Is reports whether v is the vector constant with these bits.
func (v *Value) Is(bits int64) bool { return v.Op == Const && v.Imm == bits }

// Walk calls visit for each value of list and of its regions, a region's Phis included.
func Walk(list []*Value, visit func(*Value)) {
	for _, v := range list {
		visit(v)
		if v.Region != nil {
			Walk(v.Region.Phis, visit)
			Walk(v.Region.Body, visit)
		}
	}
}

// Operands returns what v itself reads.
func (v *Value) Operands() []*Value {
	if v.Region != nil {
		return v.Region.Cond
	}
	return v.Args
}

func (v *Value) String() string {
	s := fmt.Sprintf("v%d = %v", v.ID, v.Op)
	if v.Type != ir.None {
		s += "." + v.Type.String()
	}
	for _, a := range v.Operands() {
		if a == nil {
			s += " nil"
			continue
		}
		s += fmt.Sprintf(" v%d", a.ID)
	}
	if v.Imm != 0 {
		s += fmt.Sprintf(" [%#x]", uint64(v.Imm))
	}
	if v.Op.Accesses() {
		s += fmt.Sprintf(" scale %d memory %d", v.Scale, v.Memory)
	}
	if v.Op == Table {
		s += fmt.Sprint(" ", v.Words)
	}
	return s
}

// String lists the function, for debugging.
func (f *Func) String() string {
	var b strings.Builder
	var list func(values []*Value, indent string)
	list = func(values []*Value, indent string) {
		for _, v := range values {
			fmt.Fprintf(&b, "%s%v\n", indent, v)
			if v.Region != nil {
				list(v.Region.Phis, indent+"\t")
				list(v.Region.Body, indent+"\t")
			}
		}
	}
	list(f.Body, "")
	return b.String()
}
