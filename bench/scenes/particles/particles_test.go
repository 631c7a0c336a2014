package particles

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

// There are enough rows for a parallel pass to use its workers, and the last block
// has a tail.
func TestOneHash(t *testing.T) {
	scenetest.OneHash(t, Scene, scenes.Setup{N: 20_003, Seed: 1}, 10, 0x84f653ec41c1d891)
}

func TestCompiledStepHasTheBitsOfTheHandWritten(t *testing.T) {
	w := scenetest.Start(t, Scene, scenes.Setup{N: 1003, Seed: 1}, core.Options{})
	kerneltest.Levels(t, func(t *testing.T) {
		for s := range w.Query(StepAccess).Spans() {
			got := [...][]float32{PosX.Mut(s), PosY.Mut(s), VelX.Mut(s), VelY.Mut(s)}
			var want [4][]float32
			for i, column := range got {
				for row := range column { // spread them, so that many are beyond the walls
					column[row] = float32(math.Mod(float64(column[row])*7, 110))
				}
				want[i] = slices.Clone(column)
			}
			Step(s)
			StepByHand(want[0], want[1], want[2], want[3])
			for i := range got {
				if !slices.EqualFunc(got[i], want[i], func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }) {
					t.Errorf("column %d differs", i)
				}
			}
		}
	})
}

func TestParticlesDieOnTimeAndAreReplaced(t *testing.T) {
	const n, steps = 5000, 60
	w := scenetest.Start(t, Scene, scenes.Setup{N: n, Seed: 1}, core.Options{})
	lives, ends, died := w.Query(core.Read(Life)), map[core.Entity]uint32{}, 0
	for now := range uint32(steps) {
		for s := range lives.Spans() {
			for row, e := range s.Entities() {
				ends[e] = Life.At(s, row).Dies
			}
		}
		scenetest.Must(t, w.Step(1))
		for e, dies := range ends {
			if w.Alive(e) != (dies > now+1) {
				t.Fatalf("after step %d, %v is alive: %t, and dies at %d", now+1, e, w.Alive(e), dies)
			} else if !w.Alive(e) {
				delete(ends, e)
				died++
			}
		}
	}
	if w.Len() != n || died < n*steps/longestLife/2 {
		t.Errorf("%d particles, after %d have died", w.Len(), died)
	}
}

func TestBaselineIsTheSameSimulation(t *testing.T) {
	const steps = 50
	setup := scenes.Setup{N: 500, Seed: 1}
	w := scenetest.Start(t, Scene, setup, core.Options{})
	plain := copyGalaxy(w, setup)
	for range steps {
		plain.step()
	}
	scenetest.Must(t, w.Step(steps))
	stoa := copyGalaxy(w, setup)
	for i, p := range plain.all {
		off := func(q Particle) float64 {
			return math.Hypot(float64(p.X-q.X), float64(p.Y-q.Y)) + math.Hypot(float64(p.VX-q.VX), float64(p.VY-q.VY))
		}
		twin := slices.MinFunc(stoa.all, func(a, b Particle) int { return cmp.Compare(off(a), off(b)) })
		if life := stoa.lives[slices.Index(stoa.all, twin)]; !(off(twin) < 1e-2) || life.Born != plain.lives[i].Born {
			t.Fatalf("%v %v is in the baseline, and the nearest in the world is %v %v", p, plain.lives[i], twin, life)
		}
	}
}

func TestBaselineBounces(t *testing.T) {
	all := []Particle{{X: wall, VX: 10}, {Y: -wall, VY: -10}, {X: 99, VX: 10}}
	StepPlain(all)
	if all[0].VX > -9 || all[1].VY < 9 || all[2].VX < 9 {
		t.Errorf("%v: want the first two turned back", all)
	}
}

func TestPictureShowsTheBulge(t *testing.T) {
	setup := scenes.Setup{N: 50_000, Seed: 1}
	light := scenetest.Light(t, Scene, setup, scenetest.Start(t, Scene, setup, core.Options{}))
	if middle, corner := light(0.5, 0.5), light(0, 0); middle < 0.5 || corner > 0.05 {
		t.Errorf("the middle has light %v, and the corner %v", middle, corner)
	}
}
