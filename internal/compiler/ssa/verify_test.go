package ssa

import (
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// rowLoop returns a function whose row loop holds what body appends. The value
// that body returns, if any, is returned after the loop.
func rowLoop(body func(b *Builder, row, pointer *Value) *Value) *Func {
	f := &Func{}
	b := NewBuilder(f)
	row, end, pointer := b.NewPhi(b.Imm(Arg, ir.Int, 0)), b.Imm(Arg, ir.Int, 1), b.Imm(Arg, ir.Opaque, 2)
	result := row
	b.Region(Loop, &Region{Phis: []*Value{row}, Cond: []*Value{row, end}}, func() {
		if v := body(b, row, pointer); v != nil {
			result = v
		}
		row.Args[1] = b.Imm(SAddImm, ir.Opaque, 8, row)
	})
	b.Do(Return, result)
	return f
}

func TestVerify(t *testing.T) {
	for want, body := range map[string]func(b *Builder, row, pointer *Value) *Value{
		"not in scope":   func(b *Builder, row, _ *Value) *Value { return b.Do(SMul, row, row) },
		"wrong operands": func(b *Builder, row, _ *Value) *Value { b.Op(Sqrt, ir.F32, row); return nil },
		"bails out after a store": func(b *Builder, row, pointer *Value) *Value {
			b.Op(Store, ir.F32, pointer, row, b.Bits(0))
			return b.Do(Fits, row)
		},
	} {
		if err := Verify(rowLoop(body)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestPassesLeaveOnlyTheRowsWorkInTheLoop(t *testing.T) {
	f := rowLoop(func(b *Builder, row, pointer *Value) *Value {
		x := b.Op(Load, ir.F32, pointer, row)
		b.Op(Sqrt, ir.F32, x) // dead
		k := b.Op(Mul, ir.F32, b.Imm(SplatArg, ir.F32, 3), b.Float(ir.F32, 3))
		sum := b.Op(Add, ir.F32, b.Op(Mul, ir.F32, x, k), b.Op(Mul, ir.F32, k, x))
		b.Op(Store, ir.F32, pointer, row, b.Op(Div, ir.F32, sum, b.Float(ir.F32, 4)))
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
