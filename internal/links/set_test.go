package links

import (
	"testing"

	"github.com/stoa-ecs/stoa/internal/schema"
)

func TestIndexesStayInTheOrderOfNames(t *testing.T) {
	var s Set
	for _, name := range "caebd" {
		c := &schema.Component{Name: string(name)}
		if x := s.Ensure(c); x.Component != c || s.Ensure(c) != x {
			t.Errorf("%c has another's index, or two", name)
		}
	}
	names := ""
	for _, x := range s.Indexes {
		names += x.Name
	}
	if names != "abcde" {
		t.Errorf("the order is %s", names)
	}
}
