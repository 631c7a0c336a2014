package ssa

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// Verify checks what every pass must keep true: operands are in scope and of the
// right kind, and nothing bails out once a buffer has been stored to.
func Verify(f *Func) error {
	c := checker{f: f, visible: make([]*Value, f.values+1), defined: make([]bool, f.values+1)}
	c.list(f.Body)
	return c.err
}

type checker struct {
	f       *Func
	visible []*Value // by ID
	defined []bool
	loops   int
	stored  bool // a buffer has been
	past    bool // a row loop has ended, and no other has begun
	err     error
}

func (c *checker) require(ok bool, v *Value, what string) {
	if !ok && c.err == nil {
		c.err = fmt.Errorf("%v: %s", v, what)
	}
}

// letters returns kinds of operands as they are to be compared.
func (c *checker) letters(kinds string) string {
	if c.f.MasksAreVectors {
		return strings.ReplaceAll(kinds, "m", "v")
	}
	return kinds
}

// kinds returns a letter for each operand, as in a signature.
func (c *checker) kinds(user *Value, operands []*Value) string {
	var kinds []byte
	for _, a := range operands {
		switch {
		case a == nil || a.ID >= len(c.visible) || c.visible[a.ID] != a:
			c.require(false, user, "an operand is not in scope")
		case a.Op == Frame || a.Op == Arg && a.Type == ir.None:
			kinds = append(kinds, 'p')
		default:
			kinds = append(kinds, "svm"[a.Class()])
		}
	}
	return c.letters(string(kinds))
}

func (c *checker) define(v *Value) {
	c.require(!c.defined[v.ID], v, "defined twice")
	if c.defined[v.ID] = true; v.HasResult() {
		c.visible[v.ID] = v
	}
}

func storesToBuffer(v *Value) bool { return v.Op.Stores() && v.Args[0].Op != Frame }

func (c *checker) list(values []*Value) {
	for _, v := range values {
		if v.Region != nil {
			c.region(v)
		} else {
			c.operation(v)
		}
		if c.err != nil {
			return
		}
	}
}

func (c *checker) operation(v *Value) {
	required, optional, _ := strings.Cut(c.letters(signatures[v.Op].operands), " ")
	if v.Op == Result && v.Type.IsFloat() {
		required = "v"
	}
	rest, ok := strings.CutPrefix(c.kinds(v, v.Args), required)
	c.require(v.Op < Phi, v, "not an operation of a body")
	c.require(ok && strings.HasPrefix(optional, rest), v, "wrong operands")
	if c.err != nil {
		return
	}
	c.require(!v.Bails() || !c.stored && !c.past, v, "bails out after a store, or after a row loop")
	c.require(v.Op != Table || c.f.Lanes == 0 || len(v.Words) == c.f.Lanes, v, "wrong number of lanes")
	if v.Op.Accesses() {
		c.require(slices.Contains([]int64{1, 2, 4, 8}, v.Scale) && v.Type != ir.None, v, "wrong scale or type")
		c.require(v.Memory != 0 || !v.Op.Stores() && v.Args[0].Op != Frame, v, "memory that is written has no number")
	}
	small := v.Type != ir.None && v.Type.Size() < 4
	c.require(!small || v.Op.Accesses() || !v.HasResult() || v.Class() == Scalar, v, "lanes of fewer than 32 bits")
	c.widths(v)
	c.stored = c.stored || storesToBuffer(v)
	c.define(v)
}

// widths checks that the masks which v reads have lanes as wide as it expects.
func (c *checker) widths(v *Value) {
	want := laneType(v.Type)
	switch v.Op {
	case Check, SIfAny:
		return
	case MLow, MHigh:
		want = ir.I32
	case MJoin:
		want = ir.I64
	}
	for _, a := range v.Args {
		c.require(c.f.MasksAreVectors || a.Class() != Mask || laneType(a.Type) == want, v, "a mask has lanes of the wrong width")
	}
}

func (c *checker) region(v *Value) {
	r := v.Region
	for _, phi := range r.Phis {
		c.kinds(phi, phi.Args[:1])
	}
	for _, phi := range r.Phis {
		c.define(phi)
	}
	cond := c.kinds(v, r.Cond)
	c.require(cond == c.letters("m") || cond == "ss", v, "wrong condition")
	switch {
	case r.Rows:
		c.require(v.Op == Loop && c.loops == 0, v, "a misplaced row loop")
		c.stored, c.past = false, false
	case v.Op == Loop && v.contains(storesToBuffer):
		c.stored = true // by an earlier pass
	}
	outer := c.loops
	if v.Op == Loop {
		c.loops++
	}
	c.list(r.Body)
	c.loops, c.past = outer, c.past || r.Rows
	for _, phi := range r.Phis {
		kinds := c.kinds(phi, []*Value{phi, phi.Args[0], phi.Args[1]})
		c.require(kinds == "sss" || kinds == "vvv" || kinds == "mmm", phi, "mixes classes")
		if c.err == nil {
			c.widths(phi)
		}
	}
	for _, w := range r.Body {
		if c.visible[w.ID] = nil; w.Region != nil {
			for _, phi := range w.Region.Phis {
				c.visible[phi.ID] = nil
			}
		}
	}
}
