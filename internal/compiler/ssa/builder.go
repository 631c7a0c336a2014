package ssa

import (
	"math"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// Builder appends values to a function. It simplifies each, and returns an
// earlier value instead where one in scope is the same.
type Builder struct {
	f      *Func
	list   *[]*Value
	known  map[key]*Value
	scoped []key
}

type key struct {
	op   Op
	typ  ir.Type
	imm  int64
	args [4]*Value
}

// NewBuilder returns a builder that appends to the body of f.
func NewBuilder(f *Func) *Builder { return &Builder{f: f, list: &f.Body, known: map[key]*Value{}} }

func (b *Builder) value(op Op, t ir.Type, imm int64, args ...*Value) *Value {
	b.f.values++
	return &Value{ID: b.f.values, Op: op, Type: t, Imm: imm, Args: args}
}

// Op appends an operation with no immediate.
func (b *Builder) Op(op Op, t ir.Type, args ...*Value) *Value { return b.Imm(op, t, 0, args...) }

// Do appends an operation that has no type, such as one on bits or on scalars.
func (b *Builder) Do(op Op, args ...*Value) *Value { return b.Imm(op, ir.Opaque, 0, args...) }

// Imm appends any operation. It returns nil for a check that cannot fail.
func (b *Builder) Imm(op Op, t ir.Type, imm int64, args ...*Value) *Value {
	if op.Commutes() && !ordered(args[0], args[1]) {
		args = []*Value{args[1], args[0]}
	}
	if op == Check && args[0].Is(0) || op == Fits && !args[0].MayOutgrowInt32() {
		return nil
	}
	if v := b.simplify(op, t, imm, args); v != nil {
		return v
	}
	k := key{op: op, typ: t, imm: imm}
	copy(k.args[:], args)
	if v := b.known[k]; v != nil {
		return v
	}
	v := b.value(op, t, imm, args...)
	v.Uniform = uniform(v)
	b.known[k], b.scoped = v, append(b.scoped, k)
	*b.list = append(*b.list, v)
	return v
}

// ordered puts constants last, and other operands in the order of their making.
func ordered(a, b *Value) bool {
	ca, cb := a.Op == Const || a.Op == SConst, b.Op == Const || b.Op == SConst
	if ca != cb {
		return cb
	}
	return a.ID <= b.ID
}

// MayOutgrowInt32 reports false for a scalar that is known to fit an int32.
func (v *Value) MayOutgrowInt32() bool {
	return v.Op != ToScalar && v.Op != SExtend && (v.Op != SConst || v.Imm != int64(int32(v.Imm)))
}

func uniform(v *Value) bool {
	switch v.Op {
	case Const, SplatArg, Splat, Broadcast:
		return true
	case Iota, Load, Gather, RotateOrder:
		return false
	case Join, Even, Odd:
		return v.Args[0] == v.Args[1] && v.Args[0].Uniform
	}
	for _, a := range v.Args {
		if !a.Uniform {
			return false
		}
	}
	return true
}

// Int returns a scalar constant.
func (b *Builder) Int(n int64) *Value { return b.Imm(SConst, ir.Opaque, n) }

// Bits returns a vector with these 64 bits repeated.
func (b *Builder) Bits(bits int64) *Value { return b.Imm(Const, ir.Opaque, bits) }

// Word returns a vector with the low half of n in each 32-bit lane.
func (b *Builder) Word(n int64) *Value { return b.Bits(n<<32 | n&math.MaxUint32) }

// Float returns a vector with f in each lane of type t.
func (b *Builder) Float(t ir.Type, f float64) *Value {
	if f != f { // the host's conversion must not decide which NaN it is
		if t == ir.F32 {
			return b.Word(0x7FC00000)
		}
		return b.Bits(0x7FF8 << 48)
	}
	if t == ir.F32 {
		return b.Word(int64(math.Float32bits(float32(f))))
	}
	return b.Bits(int64(math.Float64bits(f)))
}

// Sign returns a vector with the sign bit of each lane of type t.
func (b *Builder) Sign(t ir.Type) *Value {
	if t == ir.F64 {
		return b.Bits(math.MinInt64)
	}
	return b.Word(math.MinInt32)
}

// FloatOf returns the value in each lane of v, if v is a constant.
func FloatOf(t ir.Type, v *Value) (f float64, ok bool) {
	if t == ir.F32 {
		return float64(math.Float32frombits(uint32(v.Imm))), v.Op == Const
	}
	return math.Float64frombits(uint64(v.Imm)), v.Op == Const
}

// NewPhi returns a variable for a region that is about to be opened. Its second
// operand is itself until the caller sets it.
func (b *Builder) NewPhi(first *Value) *Value {
	v := b.value(Phi, ir.Opaque, 0, first, nil)
	if v.Args[1] = v; first.Scalar() {
		v.Type = ir.Int
	}
	return v
}

// Region appends a When or a Loop, with the values that body appends in it.
func (b *Builder) Region(op Op, r *Region, body func()) {
	v := b.value(op, ir.Opaque, 0)
	v.Region = r
	outer, mark := b.list, len(b.scoped)
	b.list = &r.Body
	body()
	for _, k := range b.scoped[mark:] {
		delete(b.known, k)
	}
	b.list, b.scoped = outer, b.scoped[:mark]
	*b.list = append(*b.list, v)
}

// Rule returns what replaces v, whose operands have been replaced already, or nil to keep it.
type Rule func(b *Builder, v *Value) *Value

// Rewrite builds f anew, applying rule to each operation.
func Rewrite(f *Func, rule Rule) {
	old := f.Body
	f.Body = nil
	b := NewBuilder(f)
	now := map[*Value]*Value{}
	renew := func(values []*Value) (out []*Value) {
		for _, v := range values {
			out = append(out, now[v])
		}
		return out
	}
	var list func(values []*Value)
	list = func(values []*Value) {
		for _, v := range values {
			if v.Region == nil {
				v.Args = renew(v.Args)
				if now[v] = rule(b, v); now[v] == nil {
					now[v] = b.Imm(v.Op, v.Type, v.Imm, v.Args...)
				}
				continue
			}
			r := &Region{}
			for _, phi := range v.Region.Phis {
				// A variable that never changes is its first value.
				if now[phi] = now[phi.Args[0]]; phi.Args[1] != phi && phi.Args[1] != phi.Args[0] {
					now[phi] = b.NewPhi(now[phi])
					r.Phis = append(r.Phis, now[phi])
				}
			}
			r.Cond = renew(v.Region.Cond)
			b.Region(v.Op, r, func() { list(v.Region.Body) })
			for _, phi := range v.Region.Phis {
				if now[phi] != now[phi.Args[0]] {
					now[phi].Args[1] = now[phi.Args[1]]
				}
			}
		}
	}
	list(old)
}
