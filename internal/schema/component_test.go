package schema

import (
	"slices"
	"sync"
	"testing"
)

func TestRegisterFromManyGoroutines(t *testing.T) {
	var running sync.WaitGroup
	for range 8 {
		running.Go(func() {
			for i := range 50 {
				c := &Component{Name: "twin", Resource: i%2 == 0}
				Register(c)
				found := WithName("twin")
				if ByID(c.ID) != c || slices.Contains(found, c) == c.Resource || slices.Contains(ResourcesWithName("twin"), c) != c.Resource {
					t.Errorf("id %d is not found as it was registered", c.ID)
				}
			}
		})
	}
	running.Wait()
}

func TestRequireIsTransitiveAndSorted(t *testing.T) {
	a, b, c, top := &Component{Name: "a"}, &Component{Name: "b"}, &Component{Name: "c"}, &Component{}
	c.Require(b)
	a.Require(b)
	top.Require(c, a, c)
	if !slices.Equal(top.Requires, []*Component{a, b, c}) {
		t.Errorf("got %v", top.Requires)
	}
}
