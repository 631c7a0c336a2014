// Package tabletest gives tests the definitions and the memory that tables need, without a world.
package tabletest

import (
	"reflect"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// Define registers a component of type T. It panics if T cannot be stored.
func Define[T any](name string) *schema.Component {
	t := reflect.TypeFor[T]()
	fields, err := schema.Flatten(t)
	if err != nil {
		panic(err)
	}
	c := &schema.Component{Name: name, Type: t, Size: t.Size(), Fields: fields, Default: reflect.New(t).UnsafePointer()}
	for i, f := range fields {
		if f.Kind.Managed() {
			c.Managed = append(c.Managed, i)
		}
	}
	c.SetChecks(true, nil)
	schema.Register(c)
	return c
}

// DefineSparse registers a sparse tag.
func DefineSparse(name string) *schema.Component {
	c := &schema.Component{Name: name, Type: reflect.TypeFor[struct{}](), Sparse: true}
	schema.Register(c)
	return c
}

// NewMemory returns an allocator on the Go heap, with an account of its own whose limit is 1 GiB.
func NewMemory() budget.Allocator {
	return budget.Allocator{Source: columns.NewHeap(), Account: new(budget.NewAccount(1<<30, noOverhead{}))}
}

// noOverhead is the owner of an account that holds only what has been charged to it.
type noOverhead struct{}

func (noOverhead) Survey() (overhead, scratch int64) { return 0, 0 }
func (noOverhead) Reclaim()                          {}
func (noOverhead) Trim()                             {}
func (noOverhead) Mapped() int64                     { return 0 }
