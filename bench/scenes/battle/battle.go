// Package battle is two armies that fight along a front. Each unit picks a foe, closes
// in, shoots and flees when it is hurt. A turret rides on it, and the fallen are replaced.
//
// It shows templates and clones, lookups and adders in a kernel, a sparse tag under a
// mask, a hook, and transforms from the top down.
package battle

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

import (
	"errors"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

type (
	unit struct {
		Post   uint32 // its place in the line; even ones are of one army and odd ones of the other
		Kind   uint8
		State  state
		Reload uint8 // steps until it can shoot again
		Daze   uint8 // steps for which it is still stunned
		Target core.Entity
	}
	health   int16
	pose     struct{ X, Y, Cos, Sin float32 } // where it is, and the way that it faces
	velocity struct{ X, Y float32 }
	mount    pose // of a turret, on its hull
	rides    struct{ Hull core.Entity }

	// depot has a disabled unit of each kind to copy, and each army's money.
	depot struct {
		Templates [len(kinds)]core.Entity
		Funds     [2]int32
	}
)

var (
	units, life   = core.Define[unit](), core.Define[health]()
	poses, vel    = core.Define[pose](), core.Define[velocity]()
	mounts, rider = core.Define[mount](), core.DefineRelation[rides](core.Cascade())
	stunned       = core.Define[struct{}](core.Name("stunned"), core.Sparse())
	theDepot      = core.DefineResource[depot]()

	posts, dazes = core.FieldOf[uint32](units, "Post"), core.FieldOf[uint8](units, "Daze")
	hitPoints    = core.FieldOf[health](life, "")
)

// Scene has n units, each with a turret.
var Scene = scenes.Scene{
	Name: "battle", Size: 50_000, Steps: 300,
	Components: []core.Def{units, life, poses, vel, mounts, rider, stunned},
	Populate:   populate, Systems: systems, Baseline: baseline, Report: report, Draw: draw,
}

func populate(w *core.World, setup scenes.Setup) error {
	var d depot
	for i, k := range kinds {
		hull, err := w.Spawn(units.Default(), life.Of(k.health), poses.Default(), vel.Default(), core.Disabled.Default())
		_, err2 := w.Spawn(rider.Of(rides{hull}), mounts.Of(k.turret), poses.Default(), core.Disabled.Default())
		if d.Templates[i] = hull; err != nil || err2 != nil {
			return errors.Join(err, err2)
		}
	}
	for post := range uint32(setup.N) {
		u, at := recruit(post, setup, 0)
		if _, err := w.Clone(d.Templates[u.Kind], units.Of(u), poses.Of(at)); err != nil {
			return err
		}
	}
	return theDepot.Set(w, d)
}

func systems(w *core.World, setup scenes.Setup) []core.System {
	line := make([]core.Entity, setup.N) // the unit at each post
	everyone := w.Query(core.Read(units))
	muster := func(*core.World, *core.Commands) error {
		clear(line)
		for s := range everyone.Spans() {
			entities := s.Entities()
			for i, post := range posts.Read(s) {
				line[post] = entities[i]
			}
		}
		d, err := theDepot.Get(w)
		for post := 0; post < len(line) && err == nil; post++ {
			if line[post] != 0 {
				continue
			}
			if u, at := recruit(uint32(post), setup, scenes.Now(w)); d.buy(u) {
				line[post], err = w.Clone(d.Templates[u.Kind], units.Of(u), poses.Of(at))
			}
		}
		return err
	}
	units.OnRemove(w, func(_ core.Entity, u unit) {
		if d, err := theDepot.Get(w); err == nil {
			d.refund(u)
		}
	})
	awake, turrets := core.And(core.Without(stunned), core.Masked()), w.Query(placeAllAccess)
	placeTurrets := func(s core.Span) { placeAll(s, poses.In(w)) }
	return []core.System{
		{Name: "muster", Run: muster},
		scenes.Pass("stun", w.Query(dazeAllAccess), func(s core.Span) {
			flips := dazeAll(s, setup.Seed, scenes.Now(w))
			cmd, entities, daze := s.Commands(), s.Entities(), dazes.Read(s)
			for i, flip := range flips {
				if flip && daze[i] > 0 {
					cmd.Put(entities[i], stunned.Default())
				} else if flip {
					cmd.Remove(entities[i], stunned)
				}
			}
		}),
		scenes.Pass("fight", w.Query(fightAllAccess, awake), func(s core.Span) {
			fightAll(s, line, poses.In(w), core.AddTo(s, hitPoints), setup.Seed, scenes.Now(w))
		}),
		scenes.Pass("march", w.Query(marchAllAccess, awake), marchAll),
		scenes.Pass("fall", w.Query(fallenAccess), func(s core.Span) { s.Commands().DespawnWhere(fallen(s)) }),
		{Name: "place", Run: func(*core.World, *core.Commands) error { return rider.TopDown(turrets, placeTurrets) }},
	}
}

//stoa:kernel fightAll u=units me=poses hp=life v=vel
func fight(u *unit, me pose, hp health, v *velocity, line []core.Entity, where core.Lookup[pose], damage core.Adder[health], seed, now uint32) {
	foe, alive := where.Get(u.Target)
	switch u.act(me, foe, alive, hp, v) {
	case choose:
		u.Target = line[foeOf(u.Post, uint32(len(line)), seed, now)]
	case shoot:
		damage.Add(u.Target, -kinds[u.Kind].power)
	}
}

//stoa:kernel fallen hp=life
func hasFallen(hp health) bool { return hp <= 0 }

//stoa:kernel placeAll p=poses m=mounts on=rider
func place(p *pose, m *mount, on rides, hulls core.Lookup[pose]) {
	if hull, ok := hulls.Get(on.Hull); ok {
		*p = m.swivel(hull)
	}
}
