// Package boids is birds that flock in a square sky whose edges wrap, and a few hawks that chase them.
//
// It shows a pair kernel that reads its neighbour's components, in a space over two tables.
package boids

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

import (
	"math"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

const (
	sight, elbowRoom, birdsPerHawk = 5, 1.3, 20_000
	slowest, fastest, swoop        = 0.25, 0.5, 0.6 // in a step

	// How hard a bird shies from each within elbowRoom, makes for those in sight, and takes their velocity.
	separation, cohesion, alignment = 0.04, 0.012, 0.2
)

type (
	position struct{ X, Y float32 }
	velocity struct{ X, Y float32 }
	feared   bool
	id       uint32
	view     struct{ X, Y, NearX, NearY, VX, VY, Birds float32 } // sums over what is in sight
)

var (
	pos, vel, sees = core.Define[position](), core.Define[velocity](), core.Define[view]()
	fear, identity = core.Define[feared](), core.Define[id]()
	hawk, ids      = core.Define[struct{}](core.Name("boids.hawk")), core.FieldOf[id](identity, "")
)

// Scene has one bird for each two square units, so 80,000 have a sky of 400 by 400.
var Scene = scenes.Scene{
	Name: "boids", Size: 80_000, Steps: 300, Splits: true, Migrate: migrate,
	Components: []core.Def{pos, vel, sees, fear, identity, hawk},
	Populate:   populate, Systems: systems, Baseline: baseline, Report: report, Draw: draw,
}

func skyFor(setup scenes.Setup) float32 { return max(kmath.Sqrt(2*float32(setup.N)), 2*sight) }

func populate(w *core.World, setup scenes.Setup) (err error) {
	for i, end := setup.Ranks().Share(setup.N); i < end && err == nil; i++ {
		dice, sky, isHawk := scenes.Dice{Seed: setup.Seed, ID: uint32(i)}, skyFor(setup), i%birdsPerHawk == 1
		sin, cos := kmath.Sincos(dice.Uniform(0, 2*math.Pi))
		p, v := position{dice.Uniform(0, sky), dice.Uniform(0, sky)}, velocity{slowest * cos, slowest * sin}
		values := []core.Value{pos.Of(p), vel.Of(v), sees.Default(), identity.Of(id(i)), fear.Of(feared(isHawk))}
		if isHawk {
			values = append(values, hawk.Default())
		}
		_, err = w.Spawn(values...)
	}
	return err
}

//stoa:pair lookAround s=sees other: v=vel isHawk=fear
func look(s *view, d space.Vec2[float32], v velocity, isHawk feared) {
	s.X, s.Y, s.VX, s.VY, s.Birds = s.X+d.X, s.Y+d.Y, s.VX+v.X, s.VY+v.Y, s.Birds+1
	if bool(isHawk) || d.Len2() < elbowRoom*elbowRoom {
		s.NearX, s.NearY = s.NearX+d.X, s.NearY+d.Y
	}
}

//stoa:kernel flockAll p=pos v=vel s=sees
func flock(p *position, v *velocity, s *view, sky float32) {
	share := 1 / (s.Birds + 1)
	v.X += s.X*share*cohesion - s.NearX*separation + ((s.VX+v.X)*share-v.X)*alignment
	v.Y += s.Y*share*cohesion - s.NearY*separation + ((s.VY+v.Y)*share-v.Y)*alignment
	fly(p, v, slowest, fastest, sky)
	*s = view{}
}

//stoa:kernel chaseAll p=pos v=vel s=sees
func chase(p *position, v *velocity, s *view, sky float32) {
	v.X, v.Y = v.X+s.X/(s.Birds+1)/sight, v.Y+s.Y/(s.Birds+1)/sight
	fly(p, v, swoop, swoop, sky)
	*s = view{}
}

func fly(p *position, v *velocity, least, most, sky float32) {
	speed := max(kmath.Sqrt(v.X*v.X+v.Y*v.Y), 1e-9)
	scale := min(max(speed, least), most) / speed
	v.X, v.Y = v.X*scale, v.Y*scale
	p.X, p.Y = wrap(p.X+v.X, sky), wrap(p.Y+v.Y, sky)
}

func wrap(x, sky float32) float32 {
	if x < 0 {
		return x + sky
	} else if x >= sky {
		return x - sky
	}
	return x
}

func air(setup scenes.Setup) space.Options[float32] {
	x, y, sky := core.FieldOf[float32](pos, "X"), core.FieldOf[float32](pos, "Y"), skyFor(setup)
	return space.Options[float32]{Radius: sight, Axes: []space.Axis[float32]{{Field: x, Period: sky}, {Field: y, Period: sky}}}
}

func systems(w *core.World, setup scenes.Setup) []core.System {
	sky := skyFor(setup)
	return []core.System{
		scenes.Pairs("look", w, setup, ids, air(setup), lookAround),
		scenes.Pass("flock", w.Query(flockAllAccess, core.Without(hawk)), func(s core.Span) { flockAll(s, sky) }),
		scenes.Pass("chase", w.Query(chaseAllAccess, core.With(hawk)), func(s core.Span) { chaseAll(s, sky) }),
	}
}
