package front

import (
	"go/ast"
	"go/types"

	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

func (l *lowerer) composite(e *ast.CompositeLit, t types.Type) object {
	switch u := t.Underlying().(type) {
	case *types.Pointer: // an element that is short for &T{...}
		return pointer{l.local("t", u.Elem(), l.composite(e, u.Elem())), ir.Truth(true)}
	case *types.Struct:
		var value object = zero{}
		for i, elt := range e.Elts {
			path := []int{i}
			if kv, ok := elt.(*ast.KeyValueExpr); ok { // the key may be a promoted field
				_, path, _ = types.LookupFieldOrMethod(t, false, l.Package.Types, kv.Key.(*ast.Ident).Name)
				elt = kv.Value
			}
			value = withField(value, t, path, l.expr(elt))
		}
		return value
	case *types.Array:
		values, _ := l.keyed(e)
		return l.array(u, values)
	case *types.Slice:
		values, length := l.keyed(e)
		return l.sliceOf(types.NewArray(u.Elem(), length), values)
	}
	l.refuseType(e, t)
	return nil
}

// withField sets a field in the value of a literal that is being built.
func withField(whole object, t types.Type, path []int, value object) object {
	if len(path) == 0 {
		return value
	}
	fields, ok := whole.(group)
	if !ok {
		fields = zeros(int64(t.Underlying().(*types.Struct).NumFields()))
	}
	fields[path[0]] = withField(fields[path[0]], fieldOf(t, path[0]).Type(), path[1:], value)
	return fields
}

func zeros(n int64) group { return make(group, n).each(func(object) object { return zero{} }) }

type keyedValue struct {
	index int64
	value object
}

func (l *lowerer) keyed(e *ast.CompositeLit) (values []keyedValue, length int64) {
	var next int64
	for _, elt := range e.Elts {
		if kv, ok := elt.(*ast.KeyValueExpr); ok {
			next, elt = l.index(kv.Key).Int, kv.Value
		}
		values = append(values, keyedValue{next, l.expr(elt)})
		next++
		length = max(length, next)
	}
	return values, length
}

func (l *lowerer) array(t *types.Array, values []keyedValue) object {
	if len(values) == 0 {
		return zero{}
	}
	if l.isSmall(t) {
		elements := zeros(t.Len())
		for _, v := range values {
			elements[v.index] = v.value
		}
		return elements
	}
	place := l.local("t", t, zero{})
	for _, v := range values {
		l.store(l.element(place, t.Elem(), integer(v.index)), t.Elem(), v.value)
	}
	return frozen(place)
}

// sliceOf returns a slice of a new local array.
func (l *lowerer) sliceOf(t *types.Array, values []keyedValue) object {
	return slice{l.local("t", t, l.array(t, values)), integer(0), integer(t.Len())}
}
