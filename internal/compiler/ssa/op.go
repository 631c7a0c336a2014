package ssa

// Op is an operation. Operands are listed after each.
type Op uint8

// Operations that give a 64-bit integer or a pointer, in a general register.
const (
	Arg      Op = iota // parameter Imm: an int, a bool as 0 or 1, or a pointer
	Length             // of the slice in parameter Imm
	SConst             // Imm
	SAddImm            // a; adds Imm
	SAdd               // a, b
	SSub               // a, b
	SMul               // a, b
	SAnd               // a, b
	SOr                // a, b
	SXor               // a, b
	SMin               // a, b
	SMax               // a, b
	SLess              // a, b; -1 if a < b, else 0
	SEq                // a, b; likewise
	SShl               // a; by Imm
	SShr               // a; by Imm, signed
	SExtend            // a; its low half, signed
	SIfAny             // mask, a, b; a if any lane is set, else b
	ToScalar           // v; lane 0 as an int32

	// Operations that give one vector register. Type is that of the lanes. A mask
	// has all bits of a lane set or none.

	Const    // Imm, repeated
	Iota     // the numbers of the 32-bit lanes
	SplatArg // parameter Imm in each lane
	Splat    // a; its low half in each lane

	// Load reads consecutive elements, starting Imm bytes after element index. Bools
	// become 32-bit lanes of 0 or 1. With a limit, an index that is not below it
	// bails out; with a mask too, it gives garbage instead if no lane is set.
	Load      // pointer, index, [limit, [mask]]
	Broadcast // likewise, one element in each lane
	Gather    // pointer, indices, mask; 64-bit lanes take the low half of the indices

	Add     // a, b
	Sub     // a, b
	Mul     // a, b
	Div     // a, b
	Min     // a, b; as in Go
	Max     // a, b
	And     // a, b
	Or      // a, b
	Xor     // a, b
	AndNot  // a, b; a &^ b
	Eq      // a, b
	Lt      // a, b
	Le      // a, b; floats only
	Not     // a
	Shl     // a; by Imm
	Shr     // a; by Imm
	Rotate  // a; left by Imm
	Sqrt    // a
	Floor   // a
	Ceil    // a
	Trunc   // a
	Select  // mask, a, b; a where set
	Convert // a, whose type is Imm; 32-bit lanes beside 64-bit ones are in the low half
	Chop    // a; Convert to I32, for values that are known to fit
	High    // a; its high half in the low half
	Join    // a, b; their low halves
	Even    // a, b; their even 32-bit lanes
	Odd     // a, b
	Widen   // mask; the 32-bit lanes of its low half, as 64-bit lanes
	Swap    // a; 32-bit lane k moves to lane k^Imm

	// Operations that only a level's own rewriting makes.

	Lesser      // a, b; a if a < b, else b
	Greater     // a, b; a if a > b, else b
	Unordered   // a, b; whether either is NaN
	RotateOrder // the bytes that make Shuffle rotate by Imm
	Shuffle     // a, order

	// Operations that give nothing. To bail out is to leave the row loop, with
	// its variables as they were at the top. The wrapper then runs those rows in Go.

	Store  // pointer, index, v; Imm as for Load
	Check  // mask; bails out if any lane is set
	Fits   // a; bails out unless it is an int32
	Return // a

	Phi  // first, next; a variable of a region
	When // a region that runs once if its condition holds
	Loop // a region that runs while its condition holds

	// Operations that only the register allocator makes.

	Move       // a; either side may be in memory, but not both
	Label      // number Imm
	JumpIf     // a condition, as in Region; to label Imm
	JumpUnless // likewise
	Yield      // counts Imm instructions, and now and then lets the runtime preempt

	NumOps
)

// A signature is the name of an op and the kinds of its operands: s for scalar and
// v for vector. Those after a space are optional.
type signature struct{ name, operands string }

var signatures = [NumOps]signature{
	Arg: {"Arg", ""}, Length: {"Length", ""}, SConst: {"SConst", ""}, SAddImm: {"SAddImm", "s"},
	SAdd: {"SAdd", "ss"}, SSub: {"SSub", "ss"}, SMul: {"SMul", "ss"}, SAnd: {"SAnd", "ss"}, SOr: {"SOr", "ss"},
	SXor: {"SXor", "ss"}, SMin: {"SMin", "ss"}, SMax: {"SMax", "ss"}, SLess: {"SLess", "ss"}, SEq: {"SEq", "ss"},
	SShl: {"SShl", "s"}, SShr: {"SShr", "s"}, SExtend: {"SExtend", "s"}, SIfAny: {"SIfAny", "vss"}, ToScalar: {"ToScalar", "v"},

	Const: {"Const", ""}, Iota: {"Iota", ""}, SplatArg: {"SplatArg", ""}, Splat: {"Splat", "s"},
	Load: {"Load", "ss sv"}, Broadcast: {"Broadcast", "ss sv"}, Gather: {"Gather", "svv"},
	Add: {"Add", "vv"}, Sub: {"Sub", "vv"}, Mul: {"Mul", "vv"}, Div: {"Div", "vv"}, Min: {"Min", "vv"}, Max: {"Max", "vv"},
	And: {"And", "vv"}, Or: {"Or", "vv"}, Xor: {"Xor", "vv"}, AndNot: {"AndNot", "vv"},
	Eq: {"Eq", "vv"}, Lt: {"Lt", "vv"}, Le: {"Le", "vv"}, Not: {"Not", "v"},
	Shl: {"Shl", "v"}, Shr: {"Shr", "v"}, Rotate: {"Rotate", "v"},
	Sqrt: {"Sqrt", "v"}, Floor: {"Floor", "v"}, Ceil: {"Ceil", "v"}, Trunc: {"Trunc", "v"},
	Select: {"Select", "vvv"}, Convert: {"Convert", "v"}, Chop: {"Chop", "v"}, High: {"High", "v"},
	Join: {"Join", "vv"}, Even: {"Even", "vv"}, Odd: {"Odd", "vv"}, Widen: {"Widen", "v"}, Swap: {"Swap", "v"},

	Lesser: {"Lesser", "vv"}, Greater: {"Greater", "vv"}, Unordered: {"Unordered", "vv"},
	RotateOrder: {"RotateOrder", ""}, Shuffle: {"Shuffle", "vv"},

	Store: {"Store", "ssv"}, Check: {"Check", "v"}, Fits: {"Fits", "s"}, Return: {"Return", "s"},
	Phi: {name: "Phi"}, When: {name: "When"}, Loop: {name: "Loop"},
	Move: {name: "Move"}, Label: {name: "Label"}, JumpIf: {name: "JumpIf"}, JumpUnless: {name: "JumpUnless"}, Yield: {name: "Yield"},
}

func (op Op) String() string { return signatures[op].name }

// Commutes reports whether the two operands may change places. Which NaN comes
// out of a sum or a product is not promised.
func (op Op) Commutes() bool {
	switch op {
	case Add, Mul, Min, Max, And, Or, Xor, Eq, Unordered, SAdd, SMul, SAnd, SOr, SXor, SMin, SMax, SEq:
		return true
	}
	return false
}
