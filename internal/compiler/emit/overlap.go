package emit

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// A region is memory that holds some of a loop's inputs. Different fields of one
// variable, or of what one pointer points to, never overlap, and so share a region.
type region struct {
	origin  *ir.Origin // of the variable, the pointer or the slice
	kind    regionKind
	buffer  *ir.Buffer // of a slice
	vars    []*ir.Var
	written bool
}

type regionKind int

const (
	named    regionKind = iota // a variable that pointers can reach
	pointee                    // what a pointer points to
	located                    // what an addressable expression denotes
	elements                   // those of a slice
)

// regions returns all that two inputs might share. What an origin's expression reads is
// left out: the front end has seen to it that no row writes anything of that type.
func (in *inputs) regions() (all []*region) {
	add := func(r *region, v *ir.Var, written bool) {
		if r == nil {
			return
		}
		i := slices.IndexFunc(all, func(old *region) bool {
			return old.kind == r.kind && old.buffer == r.buffer && sameOrigin(old.origin, r.origin)
		})
		if i < 0 {
			i, all = len(all), append(all, r)
		}
		all[i].vars, all[i].written = append(all[i].vars, v), all[i].written || written
	}
	for _, v := range in.Rows.Inputs {
		isSum := slices.ContainsFunc(in.Sums, func(s ir.Sum) bool { return s.Var == v })
		add(in.holder(v.Origin), v, isSum || slices.Contains(in.Assigns, v))
	}
	for _, b := range slices.Concat(in.Writes, in.Reads) {
		r := in.holder(b.Origin)
		if isSlice(b.Origin.Type) {
			r = &region{origin: b.Origin, kind: elements, buffer: b}
		} else if isPointer(b.Origin.Type) {
			r = in.target(b.Origin)
		}
		add(r, nil, slices.Contains(in.Writes, b))
	}
	return all
}

func sameOrigin(a, b *ir.Origin) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	same := a.Var == b.Var && a.Field == b.Field && a.Param == b.Param && a.Path == b.Path && a.Hidden == b.Hidden
	return same && a.Expr == nil && b.Expr == nil && sameOrigin(a.Of, b.Of)
}

// holder returns the region that holds o, or nil if nothing else can reach it.
func (in *inputs) holder(o *ir.Origin) *region {
	switch {
	case o.Hidden != 0, o.Param != nil:
	case o.Of != nil && isPointer(o.Of.Type):
		return in.target(o.Of)
	case o.Of != nil:
		return in.holder(o.Of)
	case o.Var != nil && in.exposed(o.Var):
		return &region{origin: o, kind: named}
	case o.Expr != nil && o.Scope.Package.Info.Types[o.Expr].Addressable():
		return &region{origin: o, kind: located}
	}
	return nil
}

// target returns the region that a pointer points to, or nil if nothing else can reach it.
func (in *inputs) target(pointer *ir.Origin) *region {
	if pointer.Var != nil && in.ownRow(pointer.Var) {
		return nil
	}
	return &region{origin: pointer, kind: pointee}
}

// ownRow reports whether v points to the copy of a component that a row has to itself,
// and the function only selects from it.
func (in *inputs) ownRow(v *types.Var) bool {
	if !in.f.Declares(v) || !slices.ContainsFunc(in.kernel.Params, func(p *ir.Param) bool { return p.Var == v && p.Component != nil }) {
		return false
	}
	return !in.usedAs(v, func(use ast.Expr, parent ast.Node) bool {
		return isPointer(in.f.TypeOf(use)) || in.takesAddress(use, parent)
	})
}

// exposed reports whether a pointer or a slice may reach the variable.
func (in *inputs) exposed(v *types.Var) bool {
	return !in.f.Declares(v) || in.usedAs(v, in.takesAddress)
}

func (in *inputs) takesAddress(use ast.Expr, parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.UnaryExpr:
		return parent.Op == token.AND
	case *ast.SliceExpr:
		return parent.X == use && !isSlice(in.f.TypeOf(use))
	case *ast.SelectorExpr: // a method
		return isPointer(in.f.Package.Info.Uses[parent.Sel].(*types.Func).Signature().Recv().Type())
	}
	return false
}

// usedAs reports whether some use of v in the function matches. A use takes in the
// fields and array elements that are selected from v.
func (in *inputs) usedAs(v *types.Var, match func(use ast.Expr, parent ast.Node) bool) (found bool) {
	info := in.f.Package.Info
	ast.PreorderStack(in.f.Decl().Body, nil, func(n ast.Node, stack []ast.Node) bool {
		if id, ok := n.(*ast.Ident); !ok || info.Uses[id] != v {
			return !found
		}
		use := n.(ast.Expr)
		for _, parent := range slices.Backward(stack) {
			within := false
			switch parent := parent.(type) {
			case *ast.ParenExpr, *ast.StarExpr:
				within = true
			case *ast.IndexExpr:
				within = parent.X == use && !isSlice(in.f.TypeOf(use))
			case *ast.SelectorExpr:
				within = info.Selections[parent].Kind() == types.FieldVal
			}
			if !within {
				found = found || match(use, parent)
				break
			}
			use = parent.(ast.Expr)
		}
		return false
	})
	return found
}

// mayShare reports whether a test is needed to tell that two regions are apart.
func (in *inputs) mayShare(a, b *region) bool {
	if a.kind > b.kind {
		a, b = b, a
	}
	switch {
	case !a.written && !b.written, b.kind == named:
		return false
	case a.kind == named && b.kind == elements:
		return hasArray(a.origin.Type) // a slice points into nothing else that has a name
	case a.kind == elements:
		return !(checkedOnEntry(a.buffer) && checkedOnEntry(b.buffer) && (a.buffer.Param == nil || a.buffer.Param != b.buffer.Param))
	}
	return true
}

// checkedOnEntry reports whether the wrapper has compared b with all others of which that is true.
func checkedOnEntry(b *ir.Buffer) bool {
	return b.Param != nil || b.Origin.Param != nil || b.Origin.Hidden == ir.Flags
}

func hasArray(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return true
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return hasArray(f.Type()) })
	}
	return false
}

// mayOverlap reports whether v could share memory with another input.
func (in *inputs) mayOverlap(v *ir.Var) bool {
	all := in.regions()
	own := slices.IndexFunc(all, func(r *region) bool { return slices.Contains(r.vars, v) })
	return own >= 0 && slices.ContainsFunc(all, func(r *region) bool { return r != all[own] && in.mayShare(all[own], r) })
}

// requireApart adds the conditions that no written region overlaps another.
func (in *inputs) requireApart() {
	all := in.regions()
	for i, a := range all {
		for _, b := range all[i+1:] {
			if !in.avoid(a, b) && in.mayShare(a, b) {
				in.require(fmt.Sprintf("%s(%s, %s)", in.Runtime("Apart"), in.memory(a), in.memory(b)))
			}
		}
	}
}

// memory returns a region as a slice.
func (in *inputs) memory(r *region) string {
	v := in.value(r.origin)
	switch r.kind {
	case elements:
		return v.Text
	case pointee:
		in.require(v.Text + " != nil")
		return in.Runtime("One") + "(" + v.Text + ")"
	}
	return in.Runtime("One") + "(&" + v.Text + ")"
}
