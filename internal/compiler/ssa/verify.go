package ssa

import (
	"fmt"
	"strings"
)

// Verify checks what every pass must keep true: operands are in scope and of the
// right kind, and nothing bails out once a row has been stored.
func Verify(f *Func) error {
	c := checker{visible: map[*Value]bool{}, defined: map[*Value]bool{}}
	c.list(f.Body, 0)
	return c.err
}

type checker struct {
	visible, defined map[*Value]bool
	stored           bool
	err              error
}

func (c *checker) require(ok bool, v *Value, what string) {
	if !ok && c.err == nil {
		c.err = fmt.Errorf("v%d (%v): %s", v.ID, v.Op, what)
	}
}

// kinds returns s or v for each operand.
func (c *checker) kinds(user *Value, operands []*Value) (kinds string) {
	for _, a := range operands {
		if c.require(c.visible[a], user, "an operand is not in scope"); a != nil && a.Scalar() {
			kinds += "s"
		} else {
			kinds += "v"
		}
	}
	return kinds
}

func (c *checker) define(v *Value) {
	c.require(!c.defined[v], v, "defined twice")
	c.defined[v], c.visible[v] = true, v.HasResult()
}

func (c *checker) list(values []*Value, depth int) {
	for _, v := range values {
		if v.Region != nil {
			c.region(v, depth)
			continue
		}
		required, optional, _ := strings.Cut(signatures[v.Op].operands, " ")
		rest, ok := strings.CutPrefix(c.kinds(v, v.Args), required)
		c.require(v.Op < Phi, v, "not an operation of a body")
		c.require(ok && strings.HasPrefix(optional, rest), v, "wrong operands")
		c.require(!v.Bails() || depth > 0 && !c.stored, v, "bails out after a store, or outside the row loop")
		c.require(v.Op != Store || depth <= 1, v, "a store in an inner region")
		c.stored = c.stored || v.Op == Store
		c.define(v)
	}
}

func (c *checker) region(v *Value, depth int) {
	r := v.Region
	for _, phi := range r.Phis {
		c.kinds(phi, phi.Args[:1])
	}
	for _, phi := range r.Phis {
		c.define(phi)
	}
	cond := c.kinds(v, r.Cond)
	c.require(cond == "v" || cond == "ss", v, "wrong condition")
	c.list(r.Body, depth+1)
	for _, phi := range r.Phis {
		kinds := c.kinds(phi, []*Value{phi, phi.Args[0], phi.Args[1]})
		c.require(kinds == "sss" || kinds == "vvv", phi, "mixes scalars and vectors")
	}
	for _, w := range r.Body {
		if c.visible[w] = false; w.Region != nil {
			for _, phi := range w.Region.Phis {
				c.visible[phi] = false
			}
		}
	}
}
