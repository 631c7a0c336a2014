package neon

import (
	"fmt"
	"maps"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// A form is an instruction with its registers left open. Go's assembler lacks
// most vector instructions, so all are written as words, each with its text in
// GNU syntax, and a test has GNU as assemble every one.
type form struct {
	bits uint32 // with registers 0
	text string // with D, N and M for the registers' numbers
}

// encode returns the word and the text of f for these registers.
func (f form) encode(d, n, m int) (word uint32, text string) {
	text = strings.NewReplacer("D", fmt.Sprint(d), "N", fmt.Sprint(n), "M", fmt.Sprint(m)).Replace(f.text)
	return f.bits | uint32(m<<16|n<<5|d), text
}

func three(bits uint32, name, lanes string) form {
	return form{bits, fmt.Sprintf("%s vD.%s, vN.%[2]s, vM.%[2]s", name, lanes)}
}

func two(bits uint32, name, to, from string) form {
	return form{bits, fmt.Sprintf("%s vD.%s, vN.%s", name, to, from)}
}

type byType = map[ir.Type]form

const double = 1 << 22 // the bit that makes an instruction's lanes 64 bits wide

func floats3(bits uint32, name string, others byType) byType {
	others[ir.F32], others[ir.F64] = three(bits, name, "4s"), three(bits|double, name, "2d")
	return others
}

// integers returns an instruction of two vectors for lanes of 32 and of 64 bits.
func integers(bits uint32, name string, narrow, wide ir.Type) byType {
	return byType{narrow: three(bits, name, "4s"), wide: three(bits|double, name, "2d")}
}

// both returns the forms of a and of b.
func both(a, b byType) byType {
	maps.Copy(a, b)
	return a
}

func floats2(bits uint32, name string) byType {
	return byType{ir.F32: two(bits, name, "4s", "4s"), ir.F64: two(bits|double, name, "2d", "2d")}
}

// plain holds the operations that are one instruction of one or two vectors. Lt
// and Le take their operands the other way round.
var plain = map[ssa.Op]byType{
	ssa.Add: floats3(0x4E20D400, "fadd", integers(0x4EA08400, "add", ir.I32, ir.I64)),
	ssa.Sub: floats3(0x4EA0D400, "fsub", integers(0x6EA08400, "sub", ir.I32, ir.I64)),
	ssa.Mul: floats3(0x6E20DC00, "fmul", byType{ir.I32: three(0x4EA09C00, "mul", "4s")}),
	ssa.Div: floats3(0x6E20FC00, "fdiv", byType{}),
	ssa.Min: floats3(0x4EA0F400, "fmin", byType{ir.I32: three(0x4EA06C00, "smin", "4s"), ir.U32: three(0x6EA06C00, "umin", "4s")}),
	ssa.Max: floats3(0x4E20F400, "fmax", byType{ir.I32: three(0x4EA06400, "smax", "4s"), ir.U32: three(0x6EA06400, "umax", "4s")}),
	ssa.Eq:  floats3(0x4E20E400, "fcmeq", integers(0x6EA08C00, "cmeq", ir.I32, ir.I64)),
	ssa.Lt:  floats3(0x6EA0E400, "fcmgt", both(integers(0x4EA03400, "cmgt", ir.I32, ir.I64), integers(0x6EA03400, "cmhi", ir.U32, ir.U64))),
	ssa.Le:  floats3(0x6E20E400, "fcmge", byType{}),

	ssa.ShiftBy:      both(integers(0x4EA04400, "sshl", ir.I32, ir.I64), integers(0x6EA04400, "ushl", ir.U32, ir.U64)),
	ssa.LeadingZeros: {ir.U32: two(0x6EA04800, "clz", "4s", "4s")},

	ssa.RoundEven: floats2(0x4E218800, "frintn"),
	ssa.Sqrt:      floats2(0x6EA1F800, "fsqrt"),
	ssa.Floor:     floats2(0x4E219800, "frintm"),
	ssa.Ceil:      floats2(0x4EA18800, "frintp"),
	ssa.Trunc:     floats2(0x4EA19800, "frintz"),

	ssa.And:     {ir.None: three(0x4E201C00, "and", "16b")},
	ssa.Or:      {ir.None: three(0x4EA01C00, "orr", "16b")},
	ssa.Xor:     {ir.None: three(0x6E201C00, "eor", "16b")},
	ssa.AndNot:  {ir.None: three(0x4E601C00, "bic", "16b")},
	ssa.Not:     {ir.None: two(0x6E205800, "not", "16b", "16b")},
	ssa.Join:    {ir.None: three(0x4EC03800, "zip1", "2d")},
	ssa.Even:    integers(0x4E801800, "uzp1", ir.I32, ir.I64),
	ssa.Odd:     integers(0x4E805800, "uzp2", ir.I32, ir.I64),
	ssa.High:    {ir.None: {0x4E180400, "dup vD.2d, vN.d[1]"}},
	ssa.Shuffle: {ir.None: {0x4E000000, "tbl vD.16b, {vN.16b}, vM.16b"}},
}

// fused adds a product to its first register.
var fused = floats3(0x4E20CC00, "fmla", byType{})

// products holds the instructions that
// multiply the low and the high halves of two vectors of 32-bit lanes.
var products = map[ir.Type][]form{
	ir.I32: {{0x0EA0C000, "smull vD.2d, vN.2s, vM.2s"}, {0x4EA0C000, "smull2 vD.2d, vN.4s, vM.4s"}},
	ir.U32: {{0x2EA0C000, "umull vD.2d, vN.2s, vM.2s"}, {0x6EA0C000, "umull2 vD.2d, vN.4s, vM.4s"}},
}

// counting holds the steps of OnesCount. The last is for 64-bit lanes.
var counting = []form{
	two(0x4E205800, "cnt", "16b", "16b"), two(0x6E202800, "uaddlp", "8h", "16b"),
	two(0x6E602800, "uaddlp", "4s", "8h"), two(0x6EA02800, "uaddlp", "2d", "4s"),
}

// Between lanes of one size and of twice that.
var (
	sxtl8, uxtl8   = two(0x0F08A400, "sxtl", "8h", "8b"), two(0x2F08A400, "uxtl", "8h", "8b")
	sxtl16, uxtl16 = two(0x0F10A400, "sxtl", "4s", "4h"), two(0x2F10A400, "uxtl", "4s", "4h")
	sxtl32, uxtl32 = two(0x0F20A400, "sxtl", "2d", "2s"), two(0x2F20A400, "uxtl", "2d", "2s")

	xtn16, xtn32, xtn64 = two(0x0E212800, "xtn", "8b", "8h"), two(0x0E612800, "xtn", "4h", "4s"), two(0x0EA12800, "xtn", "2s", "2d")
)

// conversions is keyed by the types from and to. The conversions to integers
// truncate and saturate, and give 0 for NaN.
var conversions = map[[2]ir.Type][]form{
	{ir.I32, ir.F32}: {two(0x4E21D800, "scvtf", "4s", "4s")},
	{ir.U32, ir.F32}: {two(0x6E21D800, "ucvtf", "4s", "4s")},
	{ir.F32, ir.I32}: {two(0x4EA1B800, "fcvtzs", "4s", "4s")},
	{ir.F32, ir.U32}: {two(0x6EA1B800, "fcvtzu", "4s", "4s")},
	{ir.F32, ir.F64}: {two(0x0E617800, "fcvtl", "2d", "2s")},
	{ir.F64, ir.F32}: {two(0x0E616800, "fcvtn", "2s", "2d")},
	{ir.I32, ir.F64}: {sxtl32, two(0x4E61D800, "scvtf", "2d", "2d")},
	{ir.U32, ir.F64}: {uxtl32, two(0x6E61D800, "ucvtf", "2d", "2d")},
	{ir.F64, ir.I32}: {two(0x4EE1B800, "fcvtzs", "2d", "2d"), two(0x0EA14800, "sqxtn", "2s", "2d")},
	{ir.F64, ir.U32}: {two(0x6EE1B800, "fcvtzu", "2d", "2d"), two(0x2EA14800, "uqxtn", "2s", "2d")},
	{ir.I64, ir.F64}: {two(0x4E61D800, "scvtf", "2d", "2d")},
	{ir.U64, ir.F64}: {two(0x6E61D800, "ucvtf", "2d", "2d")},
	{ir.F64, ir.I64}: {two(0x4EE1B800, "fcvtzs", "2d", "2d")},
	{ir.F64, ir.U64}: {two(0x6EE1B800, "fcvtzu", "2d", "2d")},
	{ir.I32, ir.I64}: {sxtl32},
	{ir.U32, ir.U64}: {uxtl32},

	// Loads and stores of small integers use these, and MulWide the last.
	{ir.I8, ir.I32}: {sxtl8, sxtl16}, {ir.U8, ir.I32}: {uxtl8, uxtl16},
	{ir.I16, ir.I32}: {sxtl16}, {ir.U16, ir.I32}: {uxtl16},
	{ir.I32, ir.I8}: {xtn32, xtn16}, {ir.I32, ir.I16}: {xtn32}, {ir.I64, ir.I32}: {xtn64},
}

// named holds the instructions that the printer puts together itself.
var named = map[string]form{
	"bsl":      three(0x6E601C00, "bsl", "16b"),
	"bit":      three(0x6EA01C00, "bit", "16b"),
	"bif":      three(0x6EE01C00, "bif", "16b"),
	"umaxp":    three(0x6EA0A400, "umaxp", "4s"),
	"swap1":    two(0x4EA00800, "rev64", "4s", "4s"),
	"swap2":    {0x6E004000, "ext vD.16b, vN.16b, vM.16b, #8"},
	"usra31":   {0x6F611400, "usra vD.2d, vN.2d, #31"},
	"zero":     {0x6F00E400, "movi vD.2d, #0"},
	"dup32":    {0x4E040C00, "dup vD.4s, wN"},
	"dup64":    {0x4E080C00, "dup vD.2d, xN"},
	"set high": {0x4E181C00, "mov vD.d[1], xN"},
	"get low":  {0x9E660000, "fmov xD, dN"},
	"get int":  {0x4E042C00, "smov xD, vN.s[0]"},
	"ld1r32":   {0x4D40C800, "ld1r {vD.4s}, [xN]"},
	"ld1r64":   {0x4D40CC00, "ld1r {vD.2d}, [xN]"},
}

var shifts = map[string]uint32{"shl": 0x4F005400, "sshr": 0x4F000400, "ushr": 0x6F000400, "sri": 0x6F004400}

// shift returns one of shifts for lanes of type t, by n, which is from 1 to below their width.
func shift(name string, t ir.Type, n int64) form {
	width, lanes := int64(t.Bits()), "4s"
	if width == 64 {
		lanes = "2d"
	}
	field := 2*width - n
	if name == "shl" {
		field = width + n
	}
	return form{shifts[name] | uint32(field)<<16, fmt.Sprintf("%s vD.%s, vN.%[2]s, #%d", name, lanes, n)}
}

// sp is the number of the stack pointer as the base of an access.
const sp = 31

// scaled reports whether an access of size bytes can have offset as a multiple of that.
func scaled(size int, offset int64) bool {
	return offset >= 0 && offset%int64(size) == 0 && offset/int64(size) < 1<<12
}

// reaches reports whether one instruction can access size bytes at offset from a register.
func reaches(size int, offset int64) bool {
	return scaled(size, offset) || -256 <= offset && offset < 256
}

var (
	stores  = map[int]uint32{4: 0xBC000000, 8: 0xFC000000, 16: 0x3C800000}
	letters = map[int]string{1: "b", 2: "h", 4: "s", 8: "d", 16: "q"}
)

// access returns ld or st of the first 4, 8 or 16 bytes of a vector, at an offset from
// base that it reaches.
func access(name string, size, base int, offset int64) form {
	bits := stores[size] | uint32(base)<<5
	if name == "ld" {
		bits |= 1 << 22
	}
	if scaled(size, offset) {
		name, bits = name+"r", bits|1<<24|uint32(offset/int64(size))<<10
	} else {
		name, bits = name+"ur", bits|uint32(offset&0x1FF)<<12
	}
	from := fmt.Sprint("x", base)
	if base == sp {
		from = "sp"
	}
	return form{bits, fmt.Sprintf("%s %sD, [%s, #%d]", name, letters[size], from, offset)}
}

// getLane returns the instruction that reads a 32-bit lane into a general register.
func getLane(lane int) form {
	return form{0x0E043C00 | uint32(lane)<<19, fmt.Sprintf("umov wD, vN.s[%d]", lane)}
}

var laneLoads = map[int]uint32{1: 0x0D400000, 2: 0x0D404000, 4: 0x0D408000, 8: 0x0D408400}

// loadLane returns the instruction that loads 1, 2, 4 or 8 bytes into a vector, at
// a multiple of their size.
func loadLane(size, offset int) form {
	bits := laneLoads[size] | uint32(offset/8)<<30 | uint32(offset%8)<<10
	return form{bits, fmt.Sprintf("ld1 {vD.%s}[%d], [xN]", letters[size], offset/size)}
}
