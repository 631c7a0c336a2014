package front

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// This file finds the slices from before the loop that were cut from one, and gives them
// one buffer. As separate buffers, they would leave the loop to Go whenever they overlap.

// A family is the variable, or the field of one, that some views were cut from.
type family struct {
	root *types.Var
	path string
}

// A lineage says where a slice or a pointer comes from. Generated code tests the family
// at run time, but relies on the start.
type lineage struct {
	family
	anchor     *types.Var // if not nil, a variable that is never assigned
	start, end int64      // in the anchor
}

// The ends that are no constant.
const (
	anchorsEnd = math.MaxInt64
	unknownEnd = -1
)

// lineageOf returns that of e, which has no root if it is unknown.
func (f *frame) lineageOf(e ast.Expr) lineage {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v := f.variable(e); v != nil {
			return f.lineageOfVar(v)
		}
	case *ast.SelectorExpr:
		return f.lineageOf(e.X).field(e.Sel.Name)
	case *ast.UnaryExpr:
		if element, ok := ast.Unparen(e.X).(*ast.IndexExpr); ok && e.Op == token.AND {
			return lineage{family: f.lineageOf(element.X).family}
		}
	case *ast.SliceExpr:
		if !e.Slice3 { // which hides that two slices are in one array
			return f.cut(f.lineageOf(e.X), e)
		}
	}
	return lineage{}
}

func (f *frame) lineageOfVar(v *types.Var) (from lineage) {
	if len(f.assigned[v]) == f.recut[v] {
		if home, first := f.firstValue(v); home != nil {
			from = home.lineageOf(first)
		}
	}
	if from.root == nil {
		from = lineage{family: family{root: v}}
	}
	if len(f.assigned[v]) > 0 || isGlobal(v) {
		from.anchor = nil
	} else if from.anchor == nil {
		from.anchor, from.start, from.end = v, 0, anchorsEnd
	}
	return from
}

func (from lineage) field(name string) lineage {
	return lineage{family: family{from.root, from.path + "." + name}}
}

func (f *frame) cut(from lineage, e *ast.SliceExpr) lineage {
	if e.High != nil {
		from.end = unknownEnd
		if high, ok := f.smallConstant(e.High); ok {
			from.end = from.start + high
		}
	}
	if e.Low != nil {
		low, ok := f.smallConstant(e.Low)
		if from.start += low; !ok {
			from.anchor = nil
		}
	}
	return from
}

// overlaps reports whether two views share elements whenever they are long enough for vector code.
func (from lineage) overlaps(other lineage) bool {
	if from.start > other.start {
		from, other = other, from
	}
	reaches := from.end > other.start || from.end == unknownEnd && other.start-from.start < ir.Partials
	return from.anchor != nil && from.anchor == other.anchor && reaches
}

// A view is the place of a slice in the buffer of its family.
type view struct {
	cover  *outside
	start  int64
	offset *outside // if the start is known only at run time
}

// sliceOutside returns the value of a slice from outside the loop.
func (l *lowerer) sliceOutside(o *outside) slice {
	v, joined := l.views[o]
	switch {
	case !joined:
		return slice{memory{owner: o}, integer(0), l.lengthOf(o)}
	case v.offset != nil:
		return slice{memory{owner: v.cover}, ir.Read(l.input(v.offset)), l.lengthOf(o)}
	}
	return slice{memory{owner: v.cover}, integer(v.start), l.lengthOf(o)}
}

// reach notes that the loop uses the elements of a slice, or what a pointer points to.
func (l *lowerer) reach(o *outside) {
	if o.lineage.root != nil && isReference(o.origin.Type) && !slices.Contains(l.reached, o) {
		l.reached = append(l.reached, o)
	}
}

// relate looks for families of which the loop uses several members, and writes one. It
// reports whether it has joined any, so that the loop must be lowered again.
func (l *lowerer) relate() (again bool) {
	if l.views != nil {
		return false
	}
	l.views = map[*outside]view{}
	isPointer := func(o *outside) bool { return is[*types.Pointer](o.origin.Type) }
	isWritten := func(o *outside) bool { return o.changed || isPointer(o) && o.field(pointedTo).changed }
	for i, first := range l.reached {
		members := slices.DeleteFunc(slices.Clone(l.reached), func(o *outside) bool {
			return o.lineage.family != first.lineage.family || !types.Identical(elemOf(o.origin.Type), elemOf(first.origin.Type))
		})
		if len(members) < 2 || members[0] != l.reached[i] || !slices.ContainsFunc(members, isWritten) {
			continue
		}
		aliases := ir.Aliases{Joined: l.join && !slices.ContainsFunc(members, isPointer)}
		for j, o := range members {
			aliases.Names = append(aliases.Names, o.name)
			for _, other := range members[:j] {
				aliases.Certain = aliases.Certain || (isWritten(o) || isWritten(other)) && o.lineage.overlaps(other.lineage)
			}
		}
		if l.aliases = append(l.aliases, aliases); aliases.Joined {
			l.joinViews(members)
			again = true
		}
	}
	return again
}

func (l *lowerer) joinViews(members []*outside) {
	first := slices.MinFunc(members, func(a, b *outside) int { return cmp.Compare(a.lineage.start, b.lineage.start) })
	fixed := !slices.ContainsFunc(members, func(o *outside) bool {
		return o.lineage.anchor == nil || o.lineage.anchor != first.lineage.anchor
	})
	cover := &outside{name: first.name, changed: true, origin: &ir.Origin{Type: types.NewSlice(elemOf(first.origin.Type)), Hidden: ir.Cover}}
	for _, o := range members {
		cover.origin.Views = append(cover.origin.Views, o.origin)
		v := view{cover: cover, start: o.lineage.start - first.lineage.start}
		if !fixed {
			origin := &ir.Origin{Type: intType, Hidden: ir.Offset, Views: []*ir.Origin{cover.origin, o.origin}}
			v.offset = &outside{name: "the start of " + o.name, origin: origin}
		}
		l.views[o] = v
	}
	clear(l.shapes) // they refer to the separate buffers
}
