package ssa

// Op is an operation. Operands are listed after each.
type Op uint8

// A level's Fuse may give a test or a guarded load one operand more, and a test a meaning for its Scale.

// An address is a pointer and an index, and means pointer + index*Scale + Imm. A
// pointer is always an Arg or the Frame, and is never computed with, since the
// stack may move while a loop yields.

// Operations that give a 64-bit integer or a pointer, in a general register. Their
// Type is None, except where it is mentioned.
const (
	Arg      Op = iota // parameter Imm, extended from Type; a bool is 0 or 1, and None a pointer
	Frame              // the address of Func.Scratch bytes, aligned to a vector
	SConst             // Imm
	SAddImm            // a; adds Imm
	SAdd               // a, b
	SSub               // a, b
	SMul               // a, b
	SDiv               // a, b; Type is I64 or U64; any result if b is 0, and never a trap
	SMulHigh           // a, b; the high half of the product; Type is I64 or U64
	SAnd               // a, b
	SOr                // a, b
	SXor               // a, b
	SMin               // a, b; signed
	SMax               // a, b; signed
	SLess              // a, b; -1 if a < b, else 0; Type is I64 or U64
	SEq                // a, b; likewise
	SShl               // a; by Imm
	SShr               // a; by Imm; Type is I64 or U64
	SExtend            // a; its low bits, extended from Type
	SSelect            // c, a, b; a if c is not 0, else b
	SIfAny             // mask, a, b; a if any lane is set, else b
	SLowest            // a; the number of its lowest set bit, and it has one
	SHighest           // a; likewise its highest
	SLoad              // address, [ok]; extended from the integer Type; reads nothing if ok is 0
	ToScalar           // v; lane 0, extended from Type: I32, U32 or I64
	MBits              // mask; bit k is lane k; the builder gives it the mask's Type

	// Operations that give one vector register. Type is that of the lanes, which have
	// 32 or 64 bits. Only memory holds smaller integers, and they extend to 32-bit lanes.

	Const    // the 64 bits of Imm, repeated
	Table    // the 32-bit lanes in Words
	SplatArg // the float parameter Imm in each lane
	Splat    // a; its low 32 bits, or all 64, in each lane of Type

	Load       // address; consecutive elements of Type
	MaskedLoad // address, mask; reads no other lane, and gives anything there
	Broadcast  // address, [ok]; one element in each lane; reads nothing if ok is 0
	Gather     // pointer, indices, mask; as MaskedLoad; the indices are I32, and 64-bit lanes take their low half

	Add          // a, b
	Sub          // a, b
	Mul          // a, b
	Div          // a, b; of integers too, as in Go, with any result where b is 0, and never a trap
	MulHigh      // a, b; the high half of the product of integers
	MulWide      // a, b; the product of the low 32 bits of I64 or U64 lanes
	FMA          // a, b, c
	Min          // a, b; as in Go
	Max          // a, b
	And          // a, b; these five have no Type
	Or           // a, b
	Xor          // a, b
	AndNot       // a, b; a &^ b
	Not          // a
	Shl          // a; by Imm, which is less than the width
	Shr          // a; likewise
	ShlBy        // a, counts; as in Go, for unsigned counts of the same width
	ShrBy        // a, counts
	Rotate       // a; left by Imm
	OnesCount    // a
	LeadingZeros // a
	Sqrt         // a
	Floor        // a
	Ceil         // a
	Trunc        // a
	RoundEven    // a
	Select       // mask, a, b; a where set; the builder gives it the mask's Type
	Convert      // a, whose type is Imm; as ir.Convert, but never narrows an integer; 32-bit lanes beside 64-bit ones are in the low half
	Chop         // a, whose float type is Imm; Convert to I32, with any result where it does not fit
	High         // a; its high half in the low half
	Join         // a, b; their low halves
	Even         // a, b; the even lanes of a and then of b; Type is I32 or I64
	Odd          // a, b
	Permute      // a, order; 32-bit lane k is lane order[k] of a
	Swap         // a; 32-bit lane k is lane k^Imm of a, for a power of two

	// Only legalising makes these.

	Lesser  // a, b; a if a < b, else b
	Greater // a, b; a if a > b, else b
	Shuffle // a, order; in each 16 bytes, byte k is byte order[k] of a
	ShiftBy // a, counts; left, or right if the count is negative, by at most the width
	Fetch   // pointer, indices; a Gather of all lanes, at U32 indices

	Blend    // a, b; 32-bit lane k is that of a if bit k of Imm is set, and else that of b
	Permute2 // a, b, order; 32-bit lane k is lane order[k] of a followed by b
	Ternary  // a, b, c; each bit is bit 4a+2b+c of Imm
	Merged   // old, mask, operands; where set, operation Imm&255 with the Imm Imm>>8, and elsewhere old
	Zeroed   // mask, operands; likewise, and elsewhere 0

	// Operations that give a mask, which has a bit for each lane of a vector. Type is
	// that of the lanes compared, or else I32 or I64 for their width. A level without mask
	// registers keeps a mask in a vector, with all bits of a lane set or none.

	MConst    // all lanes if Imm is -1, and none if it is 0
	MSplat    // a, a scalar that is -1 or 0
	Eq        // a, b
	Lt        // a, b
	Le        // a, b; floats only
	Unordered // a, b; whether either is NaN; only legalising makes it
	Compare   // a, b, [mask]; by the level's predicate Imm, where the mask is set; only legalising makes it
	MAnd      // a, b; the builder gives these and the rest their Type
	MOr       // a, b
	MXor      // a, b
	MAndNot   // a, b; a &^ b
	MNot      // a
	MLow      // a; the low half of its 32-bit lanes, for 64-bit lanes
	MHigh     // a; likewise the high half
	MJoin     // a, b; the reverse

	// Operations that give nothing. To bail out is to leave a row loop, with its
	// variables as they were at the top, and go on after it. Before the first, it is to
	// return at once, with no rows done and each result equal to its argument.

	Store       // address, v; the low bits of each lane, as elements of Type
	MaskedStore // address, v, mask; touches no other lane
	StoreLane   // address, v; lane 0 as one element of Type, which has 32 or 64 bits
	SStore      // address, a; the low bits of a as one element of the integer Type
	Check       // mask; bails out if any lane is set
	Bound       // a, b; bails out unless a < b, unsigned
	Result      // a; sets result Imm, of Type, from a scalar, or a float from lane 0 of a vector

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
