package strict

import (
	"go/types"
	"slices"
)

// A capture is a variable of a function on the way to a loop, which the loop's vector code
// uses because a function literal does. Each helper on the rest of the way gets a pointer to it.
type capture struct {
	variable *types.Var
	typ      types.Type
}

// Declares reports whether v is a variable of the function itself.
func (f *Func) Declares(v *types.Var) bool { return f.decl.Pos() <= v.Pos() && v.Pos() < f.decl.End() }

// capturesFor returns what a call on the way to some loops hands on, and the arguments to put before its own.
func (f *Func) capturesFor(loops []Loop) (captures []capture, arguments string) {
	for _, l := range loops {
		for _, v := range l.Captured {
			_, received := f.captured[v]
			if (received || f.Declares(v)) && !slices.ContainsFunc(captures, func(c capture) bool { return c.variable == v }) {
				value := f.Var(v)
				captures, arguments = append(captures, capture{v, value.Type}), arguments+"&"+value.Text+", "
			}
		}
	}
	return captures, arguments
}

// takeCaptures gives a helper its captures, and returns the parameters to put before its own.
func (f *Func) takeCaptures(captures []capture) (parameters string) {
	for _, c := range captures {
		name := f.Local(c.variable.Name())
		parameters += name + " *" + f.Type(c.typ) + ", "
		f.captured[c.variable] = Value{"(*" + name + ")", c.typ, true}
	}
	return parameters
}
