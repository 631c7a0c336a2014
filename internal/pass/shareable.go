package pass

import (
	"reflect"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// CompileShared is Compile for a shared kernel, which also refuses what another process could not run.
func CompileShared(op string, clauses []Clause, disabled *schema.Component, params reflect.Type) (Selection, *fault.Report) {
	s, err := Compile(op, clauses, disabled)
	if err != nil {
		err.Kind = fault.ErrIneligible
		return s, err
	}
	if s.masked {
		return s, fault.New(fault.ErrIneligible, op, "it has a Masked term, and another process cannot see the mask").Advise("drop the term, or use Query.Parallel")
	}
	const access = With | Read
	accesses := false
	for _, d := range s.Demands {
		accesses = accesses || d.Role&access == access
		if err := d.checkShareable(op); err != nil {
			return s, err
		}
	}
	if !accesses {
		return s, fault.New(fault.ErrIneligible, op, "it has no Read or Write term").Advise("name the components that it works on")
	}
	if path, t := findPointer(params, "params"); t != nil {
		return s, fault.New(fault.ErrIneligible, op, "the parameters hold pointers: %s has type %s", path, t).
			Advise("use only bools, numbers, arrays and structs")
	}
	return s, nil
}

func (d Demand) checkShareable(op string) *fault.Report {
	if d.Role&Watch != 0 {
		return fault.New(fault.ErrIneligible, op, "it has a change filter").Of(d.Component).Advise("use Changed and Added in a Query")
	}
	for i, f := range d.Fields {
		if d.Role&Read != 0 && f.Kind.Managed() {
			return fault.New(fault.ErrIneligible, op, "a %s is a string, slice or reference, which only this process can follow", f.Type).
				In(d.Component, i).Advise("move the field to a component of its own")
		}
	}
	return nil
}

// findPointer returns the path and type of the first part of t that holds a pointer, or a nil type.
func findPointer(t reflect.Type, path string) (string, reflect.Type) {
	switch kind := t.Kind(); {
	case t.Size() == 0, kind <= reflect.Complex128:
		return "", nil
	case kind == reflect.Array:
		return findPointer(t.Elem(), path+"[]")
	case kind == reflect.Struct:
		for f := range t.Fields() {
			if path, t := findPointer(f.Type, path+"."+f.Name); t != nil {
				return path, t
			}
		}
		return "", nil
	}
	return path, t
}
