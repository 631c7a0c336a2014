package scenes

import (
	"errors"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestAWorldKnowsItsSceneAndStep(t *testing.T) {
	w, err := core.NewWorld(core.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	if _, _, err := Identify(w); !errors.Is(err, core.ErrMissing) {
		t.Errorf("an empty world gives %v, want ErrMissing", err)
	}
	var last uint32
	count := Scene{
		Name: "count",
		Populate: func(w *core.World, _ Setup) error {
			_, err := w.Spawn()
			return err
		},
		Systems: func(w *core.World, _ Setup) []core.System {
			return []core.System{Pass("note", w.Query(), func(core.Span) { last = Now(w) })}
		},
	}
	want := Setup{N: 7, Seed: 1 << 31}
	if err := errors.Join(count.Start(w, want), w.Step(3)); err != nil || last != 3 {
		t.Errorf("error %v, and the last step was %d, want 3", err, last)
	}
	if name, got, err := Identify(w); name != "count" || got != want || err != nil {
		t.Errorf("got %q, %v and error %v", name, got, err)
	}
}
