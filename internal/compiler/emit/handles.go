package emit

import (
	"fmt"
	"go/types"

	"github.com/stoa-ecs/stoa/internal/compiler/declare"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/strict"
)

// This file gets what vector code needs of lookups and adders.

// handlePart evaluates a View, a Window or a Log, unless core says that Go has to run the rows.
func (in *inputs) handlePart(o *ir.Origin) strict.Value {
	of := in.value(o.Of).Text
	var name string
	if o.Hidden == ir.Window {
		name = in.f.Local("window")
		in.run("%s := %s.Window(%d)", name, of, o.Field)
		in.require(name + ".Memory != nil")
	} else {
		var ok string
		name, ok = in.f.Local("view"), in.f.Local("ok")
		in.run("%s, %s := %s.ForKernel()\n_ = %[1]s", name, ok, of)
		in.require(ok)
	}
	return strict.Value{Text: name, Type: o.Type, Addressable: true}
}

// within reports whether a region is a field of something hidden.
func (r *region) within(which ir.Hidden) bool {
	return r.origin.Of != nil && r.origin.Of.Hidden == which
}

// avoid deals with two regions if one is a lookup's, and reports whether it was. A window spans memory that is not its
// own, so the view is told what the loop writes, and finds the rows that are in it.
func (in *inputs) avoid(a, b *region) bool {
	if b.within(ir.View) || b.within(ir.Window) {
		a, b = b, a
	}
	if a.within(ir.Window) && a.origin.Field == ir.WindowMemory && b.written && b.kind != named && !b.within(ir.Log) {
		window, written := a.origin.Of, in.memory(b)
		in.require(fmt.Sprintf("%s.Avoid(%s, %s(%s(%s)), uintptr(len(%[5]s))*%s(%[5]s[0]))",
			in.value(window.Of).Text, in.value(window).Text, in.use("unsafe", "Pointer"), in.use("unsafe", "SliceData"), written, in.use("unsafe", "Sizeof")))
	}
	return a.within(ir.View) || a.within(ir.Window)
}

// testable returns a function over slices as the harness can call it, which makes up no lookups or adders.
func (g *generator) testable(k *kernel, function string) string {
	const path = testerPath + "/worldtest"
	g.Import(path, "worldtest")
	args := []string{function}
	for _, p := range k.shared() {
		for _, name := range []string{"Lookup", "FieldLookup", "Adder"} {
			if declare.IsCore(p.Type, name) {
				t := types.Unalias(p.Type).(*types.Named).TypeArgs().At(0)
				args = append(args, fmt.Sprintf("%s[%s]()", g.use(path, name), g.Type(t)))
			}
		}
	}
	if len(args) == 1 {
		return function
	}
	return g.use(path, "Wrap") + "(" + list(args) + ")"
}
