package ecosystem

import (
	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

// meadow is what the systems share. Each step fills the slices afresh.
type meadow struct {
	w       *core.World
	side    int32
	seed    uint32
	grazers []int32  // the number of sheep in each patch
	quarry  []target // the one of them that a wolf would choose, if there are any

	sheep, ground *core.Query

	grass []float32       // the ground's column, while the sheep eat
	eat   func(core.Span) // made once, since Go allocates a closure that other threads run
}

type target struct {
	entity core.Entity
	id     uint32
}

func systems(w *core.World, setup scenes.Setup) []core.System {
	side := sideFor(setup.N)
	m := &meadow{
		w: w, side: side, seed: setup.Seed, grazers: make([]int32, side*side), quarry: make([]target, side*side),
		sheep: w.Query(core.Read(who), eatAllAccess, onlySheep), ground: w.Query(core.Write(turf)),
	}
	m.eat = func(s core.Span) { eatAll(s, m.grass, m.grazers) }
	grain := core.Grain(1024)
	return []core.System{
		scenes.Pass("follow", w.Query(followAllAccess), func(s core.Span) { followAll(s, pos.In(w)) }),
		scenes.Pass("chase", w.Query(chaseAllAccess, grain), func(s core.Span) { chaseAll(s, pos.In(w)) }),
		scenes.Pass("walk", w.Query(walkAllAccess), func(s core.Span) { walkAll(s, side, setup.Seed, scenes.Now(w)) }),
		{Name: "graze", Run: m.graze},
		scenes.Pass("hunt", w.Query(core.Write(fuel), core.Read(pos, who, hunt), grain), m.hunt),
		scenes.Pass("live", w.Query(core.Write(fuel), core.Read(pos, who), grain), m.live),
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

// graze counts the sheep in each patch, and feeds them.
func (m *meadow) graze(*core.World, *core.Commands) error {
	clear(m.grazers)
	for s := range m.sheep.Spans() {
		entities, id := s.Entities(), ids.Read(s)
		for i, patch := range patches.Read(s) {
			if m.grazers[patch]++; m.grazers[patch] == 1 || id[i] > m.quarry[patch].id {
				m.quarry[patch] = target{entities[i], id[i]}
			}
		}
	}
	for ground := range m.ground.Spans() { // one table, whose rows never move
		m.grass = blades.Mut(ground)
		if err := m.sheep.Parallel(m.eat); err != nil {
			return err
		}
		growAll(m.grass, m.grazers)
	}
	return nil
}

// hunt has each wolf look for prey, or catch the prey that it has reached. The
// sheep's death clears the links of all its hunters.
func (m *meadow) hunt(s core.Span) {
	e, cmd, where, now := energies.Mut(s), s.Commands(), pos.In(m.w), scenes.Now(m.w)
	for i, quarry := range prey.Read(s) {
		p := pos.At(s, i)
		if at, ok := where.Get(quarry); !ok {
			if patch := sniff(p.X, p.Y, m.side, m.seed, now, ids.Read(s)[i]); m.grazers[patch] > 0 {
				cmd.Put(s.Entities()[i], hunt.Of(hunts{m.quarry[patch].entity}))
			}
		} else if caught(at.X-p.X, at.Y-p.Y) {
			e[i] += meal / energy(hunt.Count(m.w, quarry))
			cmd.Despawn(quarry)
		}
	}
}

// live records deaths by hunger, and births. The young of an animal that dies
// lead herds of their own.
func (m *meadow) live(s core.Span) {
	e, cmd, entities, now := energies.Mut(s), s.Commands(), s.Entities(), scenes.Now(m.w)
	for i, eventful := range burnAll(s, m.seed, now) {
		if eventful && e[i] <= 0 {
			cmd.Despawn(entities[i])
		} else if eventful {
			young := bear(&e[i], who.At(s, i), m.seed, now)
			child := cmd.Spawn(pos.Of(pos.At(s, i)), fuel.Of(e[i]), who.Of(young), called.Of(nameFor(young.ID)), herd.Of(follows{entities[i]}))
			if young.Species == wolf {
				cmd.Put(child, hunt.Default())
			}
		}
	}
}
