package ssa

import (
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// rowLoop returns a function whose row loop holds what body appends. The value
// that body returns, if any, is returned after the loop.
func rowLoop(body func(b *Builder, row, pointer *Value) *Value) *Func {
	f := &Func{Lanes: 8}
	b := NewBuilder(f)
	row, end, pointer := b.NewPhi(b.Imm(Arg, ir.I64, 0)), b.Imm(Arg, ir.I64, 1), b.Imm(Arg, ir.None, 2)
	result := row
	b.Region(Loop, &Region{Phis: []*Value{row}, Cond: []*Value{row, end}, Rows: true}, func() {
		if v := body(b, row, pointer); v != nil {
			result = v
		}
		row.Args[1] = b.Imm(SAddImm, ir.None, 8, row)
	})
	b.Op(Result, ir.I64, result)
	return f
}

func TestVerify(t *testing.T) {
	for want, body := range map[string]func(b *Builder, row, pointer *Value) *Value{
		"not in scope":   func(b *Builder, row, _ *Value) *Value { return b.Do(SMul, row, row) },
		"wrong operands": func(b *Builder, row, _ *Value) *Value { b.Op(Sqrt, ir.F32, row); return nil },
		"bails out after a store": func(b *Builder, row, pointer *Value) *Value {
			b.Access(Store, ir.F32, Address{pointer, row, 4, 0, 1}, b.Bits(0))
			b.Do(Bound, row, b.Int(9))
			return nil
		},
	} {
		if err := Verify(rowLoop(body)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestPassesLeaveOnlyTheRowsWorkInTheLoop(t *testing.T) {
	f := rowLoop(func(b *Builder, row, pointer *Value) *Value {
		x := b.Access(Load, ir.F32, Address{pointer, row, 4, 0, 1})
		b.Op(Sqrt, ir.F32, x) // dead
		k := b.Op(Mul, ir.F32, b.Imm(SplatArg, ir.F32, 3), b.Float(ir.F32, 3))
		sum := b.Op(Add, ir.F32, b.Op(Mul, ir.F32, x, k), b.Op(Mul, ir.F32, k, x))
		b.Access(Store, ir.F32, Address{pointer, row, 4, 0, 1}, b.Op(Div, ir.F32, sum, b.Float(ir.F32, 4)))
		return nil
	})
	DropDead(f)
	Hoist(f)
	var ops []string
	for _, v := range f.Body[len(f.Body)-2].Region.Body {
		ops = append(ops, v.Op.String())
	}
	if got, want := strings.Join(ops, " "), "Load Mul Add Mul Store SAddImm"; got != want || Verify(f) != nil {
		t.Errorf("the loop is %s, want %s; error %v\n%v", got, want, Verify(f), f)
	}
}
