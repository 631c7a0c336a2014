// Package worldtest lets package kerneltest test a kernel that takes lookups and adders. Generated tests use it.
package worldtest

import (
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kerneltest/internal/worlds"
)

// Entities is the number of entities in the world of a call.
const Entities = 47

// A Param stands for a parameter that is a lookup or an adder.
type Param struct {
	typ, standIn reflect.Type
	put          func(w *core.World, e core.Entity, standIn reflect.Value, i int)
	take         func(w *core.World, e core.Entity, standIn reflect.Value, i int)
	bind         func(w *core.World, s core.Span) any
}

var definitions atomic.Int64

func define[T any]() *core.Component[T] {
	return core.Define[T](core.Name(fmt.Sprint("worldtest.", definitions.Add(1))), core.AllowNaN())
}

var fillers = [...]*core.Component[uint8]{define[uint8](), define[uint8]()}

func newParam[T, P any](c *core.Component[T], bind func(*core.World, core.Span) P) Param {
	return Param{
		typ: reflect.TypeFor[P](), standIn: reflect.TypeFor[*[Entities]T](),
		put: func(w *core.World, e core.Entity, standIn reflect.Value, i int) {
			// A made-up reference is refused, and the entity then lacks the component.
			_ = w.Put(e, c.Of(standIn.Interface().(*[Entities]T)[i]))
		},
		take: func(*core.World, core.Entity, reflect.Value, int) {},
		bind: func(w *core.World, s core.Span) any { return bind(w, s) },
	}
}

// Lookup stands for a [core.Lookup].
func Lookup[T any]() Param {
	c := define[T]()
	return newParam(c, func(w *core.World, _ core.Span) core.Lookup[T] { return c.In(w) })
}

// FieldLookup stands for a [core.FieldLookup].
func FieldLookup[F any]() Param {
	type holder struct {
		Before uint8
		Field  F
	}
	c := define[holder]()
	field := core.FieldOf[F](c, "Field")
	return newParam(c, func(w *core.World, _ core.Span) core.FieldLookup[F] { return field.In(w) })
}

// Adder stands for a [core.Adder].
func Adder[F core.Number]() Param {
	c := define[F]()
	field := core.FieldOf[F](c, "")
	p := newParam(c, func(_ *core.World, s core.Span) core.Adder[F] { return core.AddTo(s, field) })
	p.take = func(w *core.World, e core.Entity, standIn reflect.Value, i int) {
		standIn.Interface().(*[Entities]F)[i], _ = c.In(w).Get(e)
	}
	return p
}

// Wrap returns kernel with a pointer to an array in place of each of the params, which are in its order. The array
// has a component's value for each of the [Entities].
//
// Each call makes a world with those values, in which the entities are in several tables, and some are dead or lack a
// component. It turns most of the [core.Entity] values in the arguments into handles of that world, and calls the kernel
// inside a pass. The array of an adder then gets the sums.
func Wrap(kernel any, params ...Param) any {
	f := reflect.ValueOf(kernel)
	var in, out []reflect.Type
	at := make([]int, 0, len(params))
	for t := range f.Type().Ins() {
		if len(at) < len(params) && t == params[len(at)].typ {
			t = params[len(at)].standIn
			at = append(at, len(in))
		}
		in = append(in, t)
	}
	for t := range f.Type().Outs() {
		out = append(out, t)
	}
	wrapped := wrapped{f, params, at}
	return reflect.MakeFunc(reflect.FuncOf(in, out, f.Type().IsVariadic()), wrapped.call).Interface()
}

type wrapped struct {
	kernel reflect.Value
	params []Param
	at     []int // the argument of each of params
}

func (k wrapped) call(args []reflect.Value) []reflect.Value {
	w := must(core.NewWorld(core.Options{Workers: 1, MemoryLimit: 1 << 30}))
	defer w.Close()
	worlds.Made.Add(1)
	entities := populate(w)
	r := renamer{entities: entities}
	own := make([]reflect.Value, len(args))
	for i, arg := range args {
		own[i] = reflect.New(arg.Type()).Elem()
		own[i].Set(arg)
		r.rename(own[i], 0)
	}
	for n, p := range k.params {
		for i, e := range entities {
			if (i+n)%7 != 3 {
				p.put(w, e, args[k.at[n]], i)
			}
		}
		defer func() { // after the pass, even if the kernel panics
			for i, e := range entities {
				p.take(w, e, args[k.at[n]], i)
			}
		}()
	}
	for s := range w.Query().Spans() {
		for n, p := range k.params {
			own[k.at[n]] = reflect.ValueOf(p.bind(w, s))
		}
		if k.kernel.Type().IsVariadic() {
			return k.kernel.CallSlice(own)
		}
		return k.kernel.Call(own)
	}
	panic("worldtest: the world has no rows")
}

// populate returns handles of live entities, of dead ones whose slots are free or used again, and the zero handle.
func populate(w *core.World) []core.Entity {
	entities := make([]core.Entity, Entities)
	for i := 1; i < Entities; i++ {
		values := []core.Value{fillers[0].Default(), fillers[1].Default()}
		entities[i] = must(w.Spawn(values[:i%3]...))
		if i%11 == 2 {
			must(0, w.Despawn(entities[i]))
		}
	}
	return entities
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A renamer turns made-up numbers into handles.
type renamer struct {
	entities []core.Entity
	count    uint64
}

// handle returns a handle for the next number. Now and then that is the number itself, which was never issued.
func (r *renamer) handle(number core.Entity) core.Entity {
	if r.count++; r.count%29 == 0 {
		return number
	}
	return r.entities[(uint64(number)+r.count)*0x9e3779b97f4a7c15>>32%Entities]
}

// maxDepth ends the walk through a cycle of pointers.
const maxDepth = 8

func (r *renamer) rename(v reflect.Value, depth int) {
	switch t := v.Type(); {
	case depth > maxDepth:
	case t == reflect.TypeFor[core.Entity]():
		if e := r.handle(core.Entity(v.Uint())); v.CanSet() {
			v.SetUint(uint64(e))
		}
	case t == reflect.TypeFor[[]core.Entity]() && v.CanInterface(): // it may be too long to walk by reflection
		all := v.Interface().([]core.Entity)
		for i, e := range all {
			all[i] = r.handle(e)
		}
	case t.Kind() == reflect.Pointer && !v.IsNil():
		r.rename(v.Elem(), depth+1)
	case t.Kind() == reflect.Struct:
		for i := range v.NumField() {
			r.rename(v.Field(i), depth+1)
		}
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		for i, before := 0, r.count; i < v.Len() && (i == 0 || r.count > before); i++ {
			r.rename(v.Index(i), depth+1)
		}
	}
}
