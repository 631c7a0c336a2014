package resources

import (
	"reflect"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/internal/schema"
)

func define(name string, transient bool) *schema.Component {
	return &schema.Component{Name: name, Type: reflect.TypeFor[int](), Transient: transient}
}

func TestAPlaceKeepsItsNameAndAddress(t *testing.T) {
	var s Set
	def := define("b", false)
	r := s.Ensure(def)
	value := (*int)(r.Value)
	*value, r.Present = 5, true
	s.Ensure(define("a", false))
	r.Remove()
	if again := s.Ensure(def); again != r || (*int)(again.Value) != value || again.Present || *value != 0 {
		t.Errorf("after Remove the place is %+v and holds %d", again, *value)
	}
	if rival := define("b", false); s.Ensure(rival) != nil || s.Find(rival) != nil || s.Named("b") != def {
		t.Error("a second definition took the name")
	}
}

func TestSavedIsSortedAndSkipsTheAbsentAndTransient(t *testing.T) {
	var s Set
	for _, name := range []string{"z", "transient", "absent", "b"} {
		s.Ensure(define(name, name == "transient")).Present = name != "absent"
	}
	var names []string
	for r := range s.Saved() {
		names = append(names, r.Def.Name)
	}
	if want := []string{"b", "z"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}
