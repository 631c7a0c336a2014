package ssa

import "strings"

// A signature is the name of an op and the kinds of its operands: p for a pointer, s
// for another scalar, v for a vector and m for a mask. Those after a space are optional.
type signature struct{ name, operands string }

var signatures = [NumOps]signature{
	Arg: {"Arg", ""}, Frame: {"Frame", ""}, SConst: {"SConst", ""}, SAddImm: {"SAddImm", "s"},
	SAdd: {"SAdd", "ss"}, SSub: {"SSub", "ss"}, SMul: {"SMul", "ss"}, SDiv: {"SDiv", "ss"},
	SMulHigh: {"SMulHigh", "ss"}, SAnd: {"SAnd", "ss"}, SOr: {"SOr", "ss"}, SXor: {"SXor", "ss"},
	SMin: {"SMin", "ss"}, SMax: {"SMax", "ss"}, SLess: {"SLess", "ss"}, SEq: {"SEq", "ss"},
	SShl: {"SShl", "s"}, SShr: {"SShr", "s"}, SExtend: {"SExtend", "s"}, SSelect: {"SSelect", "sss"},
	SIfAny: {"SIfAny", "mss m"}, SLowest: {"SLowest", "s"}, SHighest: {"SHighest", "s"}, SLoad: {"SLoad", "ps ss"},
	ToScalar: {"ToScalar", "v"}, MBits: {"MBits", "m"},

	Const: {"Const", ""}, Table: {"Table", ""}, SplatArg: {"SplatArg", ""}, Splat: {"Splat", "s"},
	Load: {"Load", "ps"}, MaskedLoad: {"MaskedLoad", "psm"}, Broadcast: {"Broadcast", "ps ss"}, Gather: {"Gather", "pvm"},
	Add: {"Add", "vv"}, Sub: {"Sub", "vv"}, Mul: {"Mul", "vv"}, Div: {"Div", "vv"},
	MulHigh: {"MulHigh", "vv"}, MulWide: {"MulWide", "vv"}, FMA: {"FMA", "vvv"}, Min: {"Min", "vv"},
	Max: {"Max", "vv"}, And: {"And", "vv"}, Or: {"Or", "vv"}, Xor: {"Xor", "vv"},
	AndNot: {"AndNot", "vv"}, Not: {"Not", "v"}, Shl: {"Shl", "v"}, Shr: {"Shr", "v"},
	ShlBy: {"ShlBy", "vv"}, ShrBy: {"ShrBy", "vv"}, Rotate: {"Rotate", "v"}, OnesCount: {"OnesCount", "v"},
	LeadingZeros: {"LeadingZeros", "v"}, Sqrt: {"Sqrt", "v"}, Floor: {"Floor", "v"}, Ceil: {"Ceil", "v"},
	Trunc: {"Trunc", "v"}, RoundEven: {"RoundEven", "v"}, Select: {"Select", "mvv"}, Convert: {"Convert", "v"},
	Chop: {"Chop", "v"}, High: {"High", "v"}, Join: {"Join", "vv"}, Even: {"Even", "vv"},
	Odd: {"Odd", "vv"}, Permute: {"Permute", "vv"}, Lesser: {"Lesser", "vv"}, Greater: {"Greater", "vv"},
	Shuffle: {"Shuffle", "vv"}, ShiftBy: {"ShiftBy", "vv"}, Swap: {"Swap", "v"},
	Fetch: {"Fetch", "pv"}, Blend: {"Blend", "vv"}, Permute2: {"Permute2", "vvv"}, Ternary: {"Ternary", "vvv"},
	Merged: {"Merged", "vmv v"}, Zeroed: {"Zeroed", "mv v"}, Compare: {"Compare", "vv m"},

	MConst: {"MConst", ""}, MSplat: {"MSplat", "s"}, Eq: {"Eq", "vv"}, Lt: {"Lt", "vv"},
	Le: {"Le", "vv"}, Unordered: {"Unordered", "vv"}, MAnd: {"MAnd", "mm"}, MOr: {"MOr", "mm"},
	MXor: {"MXor", "mm"}, MAndNot: {"MAndNot", "mm"}, MNot: {"MNot", "m"}, MLow: {"MLow", "m"},
	MHigh: {"MHigh", "m"}, MJoin: {"MJoin", "mm"},

	Store: {"Store", "psv"}, MaskedStore: {"MaskedStore", "psvm"}, StoreLane: {"StoreLane", "psv"}, SStore: {"SStore", "pss"},
	Check: {"Check", "m m"}, Bound: {"Bound", "ss"}, Result: {"Result", "s"},

	Phi: {"Phi", ""}, When: {"When", ""}, Loop: {"Loop", ""}, Move: {"Move", ""},
	Label: {"Label", ""}, JumpIf: {"JumpIf", ""}, JumpUnless: {"JumpUnless", ""}, Yield: {"Yield", ""},
}

func (op Op) String() string { return signatures[op].name }

// Commutes reports whether the first two operands may change places. Which NaN
// comes out of a sum or a product is not promised.
func (op Op) Commutes() bool {
	switch op {
	case Add, Mul, MulHigh, MulWide, FMA, Min, Max, And, Or, Xor, Eq, Unordered, MAnd, MOr, MXor,
		SAdd, SMul, SMulHigh, SAnd, SOr, SXor, SMin, SMax, SEq:
		return true
	}
	return false
}

// Accesses reports whether op is a load or a store.
func (op Op) Accesses() bool { return strings.HasPrefix(signatures[op].operands, "p") }

// Stores reports whether op writes to an address.
func (op Op) Stores() bool { return Store <= op && op <= SStore }
