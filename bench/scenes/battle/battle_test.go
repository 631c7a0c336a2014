package battle

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
)

// At this size the passes are shared among the workers, and in this time units fall.
func TestOneHash(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes many units")
	}
	scenetest.OneHash(t, Scene, scenes.Setup{N: 17_001, Seed: 1}, 40, 0x43113283a2819c0)
}

// roll describes each unit by its post, and names its target by that one's.
func roll(a *army) map[uint32]string {
	all := map[uint32]string{}
	for i, s := range a.soldiers {
		target := int64(-1)
		if foe := a.find(s.target); foe != nil {
			target = int64(foe.Post)
		}
		s.Target = 0
		all[s.Post] = fmt.Sprint(s.unit, s.hp, s.p, s.v, target, a.turrets[i].m, a.turrets[i].p)
	}
	return all
}

// The baseline is also the model of what lookups, adders, hooks and clones must do.
func TestBaselineIsTheSameSimulation(t *testing.T) {
	setup := scenes.Setup{N: 601, Seed: 1}
	w := scenetest.Start(t, Scene, setup, core.Options{})
	plain := copyArmy(w, setup)
	for range 120 {
		before := w.Len()
		scenetest.Must(t, w.Step(1))
		if got := plain.step(); got != before {
			t.Fatalf("step %d: the baseline began with %d entities, want %d", plain.now, got, before)
		}
	}
	stoa := copyArmy(w, setup)
	if diff := cmp.Diff(roll(plain), roll(stoa)); diff != "" || plain.depot != stoa.depot {
		t.Errorf("the depot is %v, want %v; the units differ from the baseline's by:\n%s", stoa.depot, plain.depot, diff)
	}
	replaced := 0
	for _, s := range plain.soldiers {
		replaced += min(int(s.handle.generation), 1)
	}
	if dazed := w.Query(core.With(stunned)).Count(); replaced < setup.N/10 || dazed < setup.N/20 || dazed > setup.N/6 {
		t.Errorf("%d of %d units are replacements and %d are stunned, want at least a tenth and about a tenth", replaced, setup.N, dazed)
	}
}

func TestRollsBackToTheSameHash(t *testing.T) {
	setup := scenes.Setup{N: 500, Seed: 2}
	w := scenetest.Start(t, Scene, setup, core.Options{})
	scenetest.Must(t, w.Step(50))
	var then core.Checkpoint
	var file bytes.Buffer
	scenetest.Must(t, w.Checkpoint(&then))
	scenetest.Must(t, w.Save(&file))
	want := scenetest.HashAfter(t, w, 30)
	scenetest.Must(t, w.Restore(&then))
	if got := scenetest.HashAfter(t, w, 30); got != want {
		t.Errorf("hash %#x after a rollback, want %#x", got, want)
	}
	other := scenetest.Start(t, Scene, setup, core.Options{})
	scenetest.Must(t, other.Load(&file))
	if got := scenetest.HashAfter(t, other, 30); got != want {
		t.Errorf("hash %#x after a load, want %#x", got, want)
	}
}

// A kernel's lookups take another way when there are more tables than a vector has lanes.
func TestEmptyTablesChangeNoLookup(t *testing.T) {
	var tags []core.Value
	for i := range 6 {
		tags = append(tags, core.Define[struct{}](core.Name(fmt.Sprint("tag", i))).Default())
	}
	var hashes [2]uint64
	for shrunk := range hashes {
		scene := Scene
		scene.Populate = func(w *core.World, setup scenes.Setup) error {
			for set := range 1 << len(tags) {
				values := []core.Value{poses.Default()}
				for i, tag := range tags {
					if set>>i&1 != 0 {
						values = append(values, tag)
					}
				}
				_, err := w.Spawn(values...)
				scenetest.Must(t, err)
			}
			scenetest.Must(t, w.Query().Despawn())
			if shrunk == 1 {
				scenetest.Must(t, w.Shrink())
			}
			return populate(w, setup)
		}
		hashes[shrunk] = scenetest.HashAfter(t, scenetest.Start(t, scene, scenes.Setup{N: 500, Seed: 2}, core.Options{}), 40)
	}
	if hashes[0] != hashes[1] {
		t.Errorf("hash %#x with 64 empty tables, and %#x without", hashes[0], hashes[1])
	}
}

func TestPictureShowsBothCamps(t *testing.T) {
	setup := scenes.Setup{N: 5000, Seed: 1}
	light := scenetest.Light(t, Scene, setup, scenetest.Start(t, Scene, setup, core.Options{}))
	if left, right, edge := light(0.3, 0.5), light(0.7, 0.5), light(0, 0.5); min(left, right) < 2*edge {
		t.Errorf("light on the camps is %v and %v, and behind them %v", left, right, edge)
	}
}
