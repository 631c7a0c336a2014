package boids

import (
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
)

// At this size every pass is shared among the workers.
func TestOneHash(t *testing.T) {
	scenetest.OneHash(t, Scene, scenes.Setup{N: 16_411, Seed: 1}, 2, 0x39b386ca4f2f502b)
}

func TestDefaultSky(t *testing.T) {
	if s := skyFor(Scene.Size); s.size != 400 || s.side != 80 {
		t.Errorf("the sky is %+v, want 400 wide in 80 cells", s)
	}
}

// bruteForce looks from p at every bird, the short way round the sky. It is unsure
// if rounding could put a bird on either side of a limit.
func bruteForce(p position, all []bird, size float32) (v view, sure bool) {
	sure = true
	for _, b := range all {
		dx, dy := shortWay(b.p.X-p.X, size), shortWay(b.p.Y-p.Y, size)
		if dx*dx+dy*dy > 2*sight*sight {
			continue
		}
		distance := math.Hypot(float64(dx), float64(dy))
		sure = sure && math.Abs(distance-sight) > 1e-4 && math.Abs(distance-elbowRoom) > 1e-4
		if distance < sight {
			v.dx, v.dy, v.vx, v.vy, v.birds = v.dx+dx, v.dy+dy, v.vx+b.v.X, v.vy+b.v.Y, v.birds+1
		}
		if distance < elbowRoom {
			v.nearX, v.nearY = v.nearX+dx, v.nearY+dy
		}
	}
	return v, sure
}

func shortWay(d, size float32) float32 {
	if 2*d > size {
		return d - size
	} else if 2*d < -size {
		return d + size
	}
	return d
}

// The sizes give grids of 2, 3, 4 and more cells a side, and the last is indexed in
// several blocks. The steps before the check leave cells empty and others crowded.
func TestNeighboursMatchBruteForce(t *testing.T) {
	for _, c := range []struct{ n, steps, stride int }{{1, 0, 1}, {9, 3, 1}, {60, 0, 1}, {113, 20, 1}, {200, 0, 1}, {700, 60, 1}, {9000, 1, 37}} {
		if testing.Short() && c.n > 200 {
			break
		}
		setup := scenes.Setup{N: c.n, Seed: 3}
		w := scenetest.Start(t, Scene, setup, core.Options{})
		scenetest.Must(t, w.Step(c.steps))
		entities, before := w.Query(core.With(pos)).AppendEntities(nil), copyFlock(w, setup)
		scenetest.Must(t, w.Step(1))
		checked := 0
		for i := 0; i < c.n; i += c.stride {
			sum, sure := bruteForce(before.all[i].p, before.all, before.sky.size)
			if !sure {
				continue
			}
			checked++
			count, _ := seens.Get(w, entities[i])
			got, err := vel.Get(w, entities[i])
			if want := sum.turn(before.all[i].v); err != nil || count != sum.birds || !near(got, want) {
				t.Fatalf("of %d birds, %v sees %d and turns to %v (error %v), want %d and %v", c.n, before.all[i], count, got, err, sum.birds, want)
			}
		}
		if checked*10 < c.n/c.stride*9 {
			t.Errorf("only %d of %d birds were checked", checked, c.n)
		}
	}
}

func near(a, b velocity) bool { return math.Hypot(float64(a.X-b.X), float64(a.Y-b.Y)) < 1e-4 }

// A hair below 0 wraps to the size itself, which must still be in the last cell.
func TestBirdAtTheEdgeStaysInTheGrid(t *testing.T) {
	var p position
	var c cell
	s := skyFor(Scene.Size)
	if fly(&p, velocity{-1e-9, -1e-9}, &c, s); p.X != s.size || int(c) != s.cells()-1 {
		t.Errorf("a bird at %v is in cell %d of %d", p, c, s.cells())
	}
}

func TestBaselineIsTheSameSimulation(t *testing.T) {
	const steps = 3 // flocking is chaotic, and the baseline may round differently
	setup := scenes.Setup{N: 500, Seed: 1}
	w := scenetest.Start(t, Scene, setup, core.Options{})
	want := copyFlock(w, setup)
	for range steps {
		want.step()
	}
	scenetest.Must(t, w.Step(steps))
	for i, got := range copyFlock(w, setup).all {
		if b := want.all[i]; got.cell != b.cell || got.seen != b.seen || !near(got.v, b.v) {
			t.Fatalf("bird %d is %v, but %v in the baseline", i, got, b)
		}
	}
}

func TestPictureShowsTheBirds(t *testing.T) {
	setup := scenes.Setup{N: 1, Seed: 1}
	w := scenetest.Start(t, Scene, setup, core.Options{})
	scenetest.Must(t, w.Query(core.With(pos)).Put(pos.Of(position{2.5, 7.5})))
	light := scenetest.Light(t, Scene, setup, w)
	if on, off := light(0.25, 0.25), light(0.75, 0.75); on < 2*off {
		t.Errorf("light on the bird is %v, and off it %v", on, off)
	}
}
