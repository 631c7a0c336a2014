package ecosystem

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
)

// At this size the passes that record commands are shared among the workers, and
// in this time there are births and kills.
func TestOneHash(t *testing.T) {
	scenetest.OneHash(t, Scene, scenes.Setup{N: 4500, Seed: 1}, 12, 0x60df94825de8afce)
}

// census describes each animal by its ID, and names others by theirs.
func census(f *farm) map[uint32]string {
	idOf := func(a *animal) int64 {
		if a == nil {
			return -1
		}
		return int64(a.self.ID)
	}
	all := map[uint32]string{}
	for _, kind := range [][]animal{f.sheep, f.wolves} {
		for _, a := range kind {
			all[a.self.ID] = fmt.Sprint(a.name, a.self, a.p, a.energy, idOf(f.find(kind, a.mother)), idOf(f.find(f.sheep, a.prey)))
		}
	}
	return all
}

// The baseline is also the model of what commands and relations must do.
func TestBaselineIsTheSameSimulation(t *testing.T) {
	const steps = 80
	setup := scenes.Setup{N: 1000, Seed: 1}
	w := scenetest.Start(t, Scene, setup, core.Options{})
	plain := copyFarm(w, setup)
	first := census(plain)
	for range steps {
		before := w.Len()
		scenetest.Must(t, w.Step(1))
		if got := plain.step(); got != before {
			t.Fatalf("step %d: the baseline began with %d entities, want %d", plain.now, got, before)
		}
	}
	stoa := copyFarm(w, setup)
	last := census(stoa)
	if !maps.Equal(last, census(plain)) || !slices.Equal(stoa.grass, plain.grass) {
		t.Error("the animals or the grass differ from the baseline's")
	}
	survivors := 0
	for id := range first {
		if last[id] != "" {
			survivors++
		}
	}
	hunting := slices.ContainsFunc(stoa.wolves, func(a animal) bool { return a.prey != link{} })
	if survivors == len(first) || survivors == len(last) || !hunting {
		t.Errorf("%d of %d animals are among the first %d, and hunting is %t: want deaths, births and a hunt", survivors, len(last), len(first), hunting)
	}
}

func TestBothSpeciesLast(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes many steps")
	}
	w := scenetest.Start(t, Scene, scenes.Setup{N: 5000, Seed: 1}, core.Options{})
	scenetest.Must(t, w.Step(Scene.Steps))
	if flock, pack := w.Query(onlySheep).Count(), w.Query(onlyWolves).Count(); flock < 100 || pack < 100 {
		t.Errorf("%d sheep and %d wolves", flock, pack)
	}
}

func TestReportLeavesTheWorldAsItWas(t *testing.T) {
	setup := scenes.Setup{N: 400, Seed: 1}
	w, untouched := scenetest.Start(t, Scene, setup, core.Options{}), scenetest.Start(t, Scene, setup, core.Options{})
	text, err := report(w, setup)
	scenetest.Must(t, err)
	if want := "sheep 380\nwolves 20\nherd 10 sheep in the largest, led by Bela\nforecast "; !strings.HasPrefix(text, want) {
		t.Errorf("the report is %q, want it to start %q", text, want)
	}
	if got, want := scenetest.HashAfter(t, w, 10), scenetest.HashAfter(t, untouched, 10); got != want {
		t.Errorf("hash %#x after a forecast, and %#x without", got, want)
	}
}

func TestForecastIsAFutureWithoutWolves(t *testing.T) {
	setup := scenes.Setup{N: 400, Seed: 1}
	w := scenetest.Start(t, Scene, setup, core.Options{})
	plain := copyFarm(w, setup)
	plain.wolves = nil
	for range forecastSteps {
		plain.step()
	}
	if got, err := sheepWithoutWolves(w, forecastSteps); got != len(plain.sheep) || err != nil {
		t.Errorf("%d sheep and error %v, want %d", got, err, len(plain.sheep))
	}
}

func TestPictureShowsTheSheep(t *testing.T) {
	setup := scenes.Setup{N: 10, Seed: 1} // 4 patches a side
	w := scenetest.Start(t, Scene, setup, core.Options{})
	scenetest.Must(t, w.Query(onlySheep).Put(pos.Of(place(1, 3, 4))))
	light := scenetest.Light(t, Scene, setup, w)
	if on, off := light(0.25, 0.25), light(0.75, 0.75); on < 2*off || off < 0.05 {
		t.Errorf("light on the sheep is %v, and on the grass %v", on, off)
	}
}
