package ecosystem

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
)

func TestMigratedAnimalsLiveAsInTheRelease(t *testing.T) {
	setup := scenes.Setup{N: 200, Seed: 7}
	after := func(path string, steps int) *farm {
		data, err := os.ReadFile(path)
		scenetest.Must(t, err)
		w := scenetest.Start(t, Scene, setup, core.Options{})
		scenetest.Must(t, w.Load(bytes.NewReader(data)))
		scenetest.Must(t, migrate(w))
		scenetest.Must(t, w.Step(steps))
		return copyFarm(w, setup)
	}
	got, want := after("../testdata/ecosystem.stoa", 1), after("../testdata/ecosystem-next.stoa", 0)
	if len(got.sheep) == 0 || len(got.wolves) == 0 || !maps.Equal(census(got), census(want)) || !slices.Equal(got.grass, want.grass) {
		t.Errorf("the %d sheep, %d wolves or the grass differ from the release's", len(got.sheep), len(got.wolves))
	}
}
