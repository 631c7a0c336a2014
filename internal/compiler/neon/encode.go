package neon

import (
	"fmt"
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

const double = 1 << 22 // the bit that makes a float instruction's lanes 64 bits wide

func floats3(bits uint32, name string, others byType) byType {
	others[ir.F32], others[ir.F64] = three(bits, name, "4s"), three(bits|double, name, "2d")
	return others
}

func floats2(bits uint32, name string) byType {
	return byType{ir.F32: two(bits, name, "4s", "4s"), ir.F64: two(bits|double, name, "2d", "2d")}
}

// plain holds the operations that are one instruction of one or two vectors. Lt
// and Le take their operands the other way round.
var plain = map[ssa.Op]byType{
	ssa.Add: floats3(0x4E20D400, "fadd", byType{ir.I32: three(0x4EA08400, "add", "4s")}),
	ssa.Sub: floats3(0x4EA0D400, "fsub", byType{ir.I32: three(0x6EA08400, "sub", "4s")}),
	ssa.Mul: floats3(0x6E20DC00, "fmul", byType{ir.I32: three(0x4EA09C00, "mul", "4s")}),
	ssa.Div: floats3(0x6E20FC00, "fdiv", byType{}),
	ssa.Min: floats3(0x4EA0F400, "fmin", byType{ir.I32: three(0x4EA06C00, "smin", "4s"), ir.U32: three(0x6EA06C00, "umin", "4s")}),
	ssa.Max: floats3(0x4E20F400, "fmax", byType{ir.I32: three(0x4EA06400, "smax", "4s"), ir.U32: three(0x6EA06400, "umax", "4s")}),
	ssa.Eq:  floats3(0x4E20E400, "fcmeq", byType{ir.I32: three(0x6EA08C00, "cmeq", "4s")}),
	ssa.Lt:  floats3(0x6EA0E400, "fcmgt", byType{ir.I32: three(0x4EA03400, "cmgt", "4s"), ir.U32: three(0x6EA03400, "cmhi", "4s")}),
	ssa.Le:  floats3(0x6E20E400, "fcmge", byType{}),

	ssa.Sqrt:  floats2(0x6EA1F800, "fsqrt"),
	ssa.Floor: floats2(0x4E219800, "frintm"),
	ssa.Ceil:  floats2(0x4EA18800, "frintp"),
	ssa.Trunc: floats2(0x4EA19800, "frintz"),

	ssa.And:    {ir.Opaque: three(0x4E201C00, "and", "16b")},
	ssa.Or:     {ir.Opaque: three(0x4EA01C00, "orr", "16b")},
	ssa.Xor:    {ir.Opaque: three(0x6E201C00, "eor", "16b")},
	ssa.AndNot: {ir.Opaque: three(0x4E601C00, "bic", "16b")},
	ssa.Not:    {ir.Opaque: two(0x6E205800, "not", "16b", "16b")},
	ssa.Join:   {ir.Opaque: three(0x4EC03800, "zip1", "2d")},
	ssa.Even:   {ir.Opaque: three(0x4E801800, "uzp1", "4s")},
	ssa.Odd:    {ir.Opaque: three(0x4E805800, "uzp2", "4s")},
	ssa.High:   {ir.Opaque: {0x4E180400, "dup vD.2d, vN.d[1]"}},
	ssa.Widen:  {ir.Opaque: two(0x0F20A400, "sxtl", "2d", "2s")},
}

// conversions is keyed by the types from and to. The conversions to integers
// truncate and saturate, and give 0 for NaN.
var conversions = map[[2]ir.Type][]form{
	{ir.I32, ir.F32}: {two(0x4E21D800, "scvtf", "4s", "4s")},
	{ir.U32, ir.F32}: {two(0x6E21D800, "ucvtf", "4s", "4s")},
	{ir.F32, ir.I32}: {two(0x4EA1B800, "fcvtzs", "4s", "4s")},
	{ir.F32, ir.U32}: {two(0x6EA1B800, "fcvtzu", "4s", "4s")},
	{ir.F32, ir.F64}: {two(0x0E617800, "fcvtl", "2d", "2s")},
	{ir.F64, ir.F32}: {two(0x0E616800, "fcvtn", "2s", "2d")},
	{ir.I32, ir.F64}: {plain[ssa.Widen][ir.Opaque], two(0x4E61D800, "scvtf", "2d", "2d")},
	{ir.U32, ir.F64}: {two(0x2F20A400, "uxtl", "2d", "2s"), two(0x6E61D800, "ucvtf", "2d", "2d")},
	{ir.F64, ir.I32}: {two(0x4EE1B800, "fcvtzs", "2d", "2d"), two(0x0EA14800, "sqxtn", "2s", "2d")},
	{ir.F64, ir.U32}: {two(0x6EE1B800, "fcvtzu", "2d", "2d"), two(0x2EA14800, "uqxtn", "2s", "2d")},
}

// named holds the instructions that the printer puts together itself.
var named = map[string]form{
	"bsl":       three(0x6E601C00, "bsl", "16b"),
	"bit":       three(0x6EA01C00, "bit", "16b"),
	"bif":       three(0x6EE01C00, "bif", "16b"),
	"umaxp":     three(0x6EA0A400, "umaxp", "4s"),
	"ext":       {0x6E004000, "ext vD.16b, vN.16b, vM.16b, #8"},
	"rev64":     two(0x4EA00800, "rev64", "4s", "4s"),
	"zero":      {0x6F00E400, "movi vD.2d, #0"},
	"dup32":     {0x4E040C00, "dup vD.4s, wN"},
	"dup64":     {0x4E080C00, "dup vD.2d, xN"},
	"set high":  {0x4E181C00, "mov vD.d[1], xN"},
	"get low":   {0x9E660000, "fmov xD, dN"},
	"get int":   {0x4E042C00, "smov xD, vN.s[0]"},
	"ld1r32":    {0x4D40C800, "ld1r {vD.4s}, [xN]"},
	"ld1r64":    {0x4D40CC00, "ld1r {vD.2d}, [xN]"},
	"ldr bytes": {0xBD400000, "ldr sD, [xN]"},
	"str bytes": {0xBD000000, "str sD, [xN]"},
	"widen8":    two(0x2F08A400, "uxtl", "8h", "8b"),
	"widen16":   two(0x2F10A400, "uxtl", "4s", "4h"),
	"narrow32":  two(0x0E612800, "xtn", "4h", "4s"),
	"narrow16":  two(0x0E212800, "xtn", "8b", "8h"),
}

// shift returns shl, sshr, ushr or sri of 32-bit lanes by n, from 1 to 31.
func shift(name string, n int64) form {
	field := 64 - n
	if name == "shl" {
		field = 32 + n
	}
	bits := map[string]uint32{"shl": 0x4F005400, "sshr": 0x4F000400, "ushr": 0x6F000400, "sri": 0x6F004400}[name]
	return form{bits | uint32(field)<<16, fmt.Sprintf("%s vD.4s, vN.4s, #%d", name, n)}
}

// sp is the number of the stack pointer as the base of an access.
const sp = 31

// access returns ldr or str of a vector, at a multiple of 16 bytes past base.
func access(name string, base int, offset int64) form {
	bits := map[string]uint32{"ldr": 0x3DC00000, "str": 0x3D800000}[name]
	from := fmt.Sprint("x", base)
	if base == sp {
		from = "sp"
	}
	return form{bits | uint32(offset/16)<<10 | uint32(base)<<5, fmt.Sprintf("%s qD, [%s, #%d]", name, from, offset)}
}

// getLane returns the instruction that reads a 32-bit lane into a general register.
func getLane(lane int) form {
	return form{0x0E043C00 | uint32(lane)<<19, fmt.Sprintf("umov wD, vN.s[%d]", lane)}
}

// loadLane returns the instruction that loads 1, 4 or 8 bytes into a vector, at
// a multiple of 4 bytes and of their own size.
func loadLane(size, offset int) form {
	bits := map[int]uint32{1: 0x0D400000, 4: 0x0D408000, 8: 0x0D408400}[size]
	letter := map[int]string{1: "b", 4: "s", 8: "d"}[size]
	return form{bits | uint32(offset/8)<<30 | uint32(offset%8)<<10, fmt.Sprintf("ld1 {vD.%s}[%d], [xN]", letter, offset/size)}
}
