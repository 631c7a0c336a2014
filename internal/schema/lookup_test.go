package schema

import (
	"slices"
	"testing"
)

func TestLookupDoesNotSearchTheRegistry(t *testing.T) {
	name := t.Name()
	components, resources := WithName(name), ResourcesWithName(name) // of earlier runs of this test
	first, second, resource := &Component{Name: name}, &Component{Name: name}, &Component{Name: name, Resource: true}
	for _, c := range []*Component{first, resource, {Name: name + "2"}, second} {
		Register(c)
	}
	defer registry.all.Store(registry.all.Swap(&[]*Component{nil}))
	if got := WithName(name); !slices.Equal(got, append(components, first, second)) {
		t.Errorf("the components are %v", got)
	}
	if got := ResourcesWithName(name); !slices.Equal(got, append(resources, resource)) {
		t.Errorf("the resources are %v", got)
	}
}
