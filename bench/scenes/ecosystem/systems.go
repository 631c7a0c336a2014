package ecosystem

import (
	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

func systems(w *core.World, setup scenes.Setup) []core.System {
	side, seed, where, grain := sideFor(setup.N), setup.Seed, pos.In(w), core.Grain(1024)
	// Each step counts the sheep in each patch afresh, and notes the one that a wolf would choose, and its ID.
	grazers, quarry, quarryID := make([]int32, side*side), make([]core.Entity, side*side), make([]uint32, side*side)
	flock, ground := w.Query(core.Read(who), eatAllAccess, onlySheep), w.Query(core.Write(turf))
	var grass []float32
	feed := func(s core.Span) { eatAll(s, grass, grazers) }
	return []core.System{
		scenes.Pass("follow", w.Query(followAllAccess), func(s core.Span) { followAll(s, where) }),
		scenes.Pass("chase", w.Query(chaseAllAccess, grain), func(s core.Span) { chaseAll(s, where) }),
		scenes.Pass("walk", w.Query(walkAllAccess), func(s core.Span) { walkAll(s, side, seed, scenes.Now(w)) }),
		{Name: "graze", Run: func(*core.World, *core.Commands) (err error) {
			clear(grazers)
			for s := range flock.Spans() {
				entities, id := s.Entities(), ids.Read(s)
				for i, patch := range patches.Read(s) {
					if grazers[patch]++; grazers[patch] == 1 || id[i] > quarryID[patch] {
						quarry[patch], quarryID[patch] = entities[i], id[i]
					}
				}
			}
			for s := range ground.Spans() { // one table, whose rows never move
				grass = blades.Mut(s)
				err = flock.Parallel(feed)
				growAll(grass, grazers)
			}
			return err
		}},
		// A wolf looks for prey, or catches the prey that it has reached. That death clears the links of all its hunters.
		scenes.Pass("hunt", w.Query(core.Write(fuel), core.Read(pos, who, hunt), grain), func(s core.Span) {
			e, id, cmd, now := energies.Mut(s), ids.Read(s), s.Commands(), scenes.Now(w)
			for i, target := range prey.Read(s) {
				p := pos.At(s, i)
				if at, ok := where.Get(target); !ok {
					if patch := sniff(p.X, p.Y, side, seed, now, id[i]); grazers[patch] > 0 {
						cmd.Put(s.Entities()[i], hunt.Of(hunts{quarry[patch]}))
					}
				} else if caught(at.X-p.X, at.Y-p.Y) {
					e[i] += meal / energy(hunt.Count(w, target))
					cmd.Despawn(target)
				}
			}
		}),
		// The young of an animal that starves lead herds of their own.
		scenes.Pass("live", w.Query(core.Write(fuel), core.Read(pos, who), grain), func(s core.Span) {
			e, cmd, entities, now := energies.Mut(s), s.Commands(), s.Entities(), scenes.Now(w)
			for i, eventful := range burnAll(s, seed, now) {
				if eventful && e[i] <= 0 {
					cmd.Despawn(entities[i])
				} else if eventful {
					young := bear(&e[i], who.At(s, i), seed, now)
					child := cmd.Spawn(pos.Of(pos.At(s, i)), fuel.Of(e[i]), who.Of(young), called.Of(nameFor(young.ID)), herd.Of(follows{entities[i]}))
					if young.Species == wolf {
						cmd.Put(child, hunt.Default())
					}
				}
			}
		}),
	}
}

// follow turns an animal back to its mother, if it has strayed.
//
//stoa:kernel followAll v=vel p=pos self=who f=herd
func follow(v *velocity, p position, self identity, f follows, where core.Lookup[position]) {
	*v = velocity{}
	if mother, ok := where.Get(f.Mother); ok {
		*v = allSpecies[self.Species].toward(mother.X-p.X, mother.Y-p.Y, leash)
	}
}

//stoa:kernel chaseAll v=vel p=pos h=hunt
func chase(v *velocity, p position, h hunts, where core.Lookup[position]) {
	if quarry, ok := where.Get(h.Prey); ok {
		*v = allSpecies[wolf].toward(quarry.X-p.X, quarry.Y-p.Y, 0)
	}
}
