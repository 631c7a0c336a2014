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
}

type target struct {
	entity core.Entity
	id     uint32
}

func systems(w *core.World, setup scenes.Setup) []core.System {
	side := sideFor(setup.N)
	m := &meadow{
		w: w, side: side, seed: setup.Seed, grazers: make([]int32, side*side), quarry: make([]target, side*side),
		sheep: w.Query(core.Read(pos, who), core.Write(fuel), onlySheep), ground: w.Query(core.Write(turf)),
	}
	grain := core.Grain(1024)
	return []core.System{
		scenes.Pass("aim", w.Query(core.Write(vel), core.Read(pos, who, herd), core.Optional(hunt), grain), m.aim),
		scenes.Pass("walk", w.Query(walkAllAccess), func(s core.Span) { walkAll(s, side, setup.Seed, scenes.Now(w)) }),
		{Name: "graze", Run: m.graze},
		scenes.Pass("hunt", w.Query(core.Write(fuel), core.Read(pos, who, hunt), grain), m.hunt),
		scenes.Pass("live", w.Query(core.Write(fuel), core.Read(pos, who), grain), m.live),
	}
}

// offset returns the way from (x, y) to a link's target. A link never dangles, so
// an error is a fault in the program, and the pass returns the panic as one.
func (m *meadow) offset(x, y float32, to core.Entity) (dx, dy float32) {
	p, err := pos.Get(m.w, to)
	if err != nil {
		panic(err)
	}
	return p.X - x, p.Y - y
}

// aim turns each animal toward its prey, or else back to its mother.
func (m *meadow) aim(s core.Span) {
	x, y, vx, vy := posX.Read(s), posY.Read(s), velX.Mut(s), velY.Mut(s)
	kind, quarry := kinds.Read(s), prey.Read(s) // nil for sheep
	for i, goal := range mothers.Read(s) {
		v, slack := velocity{}, float32(leash)
		if quarry != nil && quarry[i] != 0 {
			goal, slack = quarry[i], 0
		}
		if goal != 0 {
			dx, dy := m.offset(x[i], y[i], goal)
			v = speciesOf(kind[i]).toward(dx, dy, slack)
		}
		vx[i], vy[i] = v.X, v.Y
	}
}

// graze shares each patch's grass among the sheep in it.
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
		grass := blades.Mut(ground)
		for s := range m.sheep.Spans() {
			e := energies.Mut(s)
			for i, patch := range patches.Read(s) {
				e[i] += grass[patch] / float32(m.grazers[patch])
			}
		}
		growAll(grass, m.grazers)
	}
	return nil
}

// hunt has each wolf look for prey, or catch the prey that it has reached. The
// sheep's death clears the links of all its hunters.
func (m *meadow) hunt(s core.Span) {
	x, y, e, id := posX.Read(s), posY.Read(s), energies.Mut(s), ids.Read(s)
	cmd, wolves, now := s.Commands(), s.Entities(), scenes.Now(m.w)
	for i, quarry := range prey.Read(s) {
		if quarry == 0 {
			if patch := sniff(x[i], y[i], m.side, m.seed, now, id[i]); m.grazers[patch] > 0 {
				cmd.Put(wolves[i], hunt.Of(hunts{m.quarry[patch].entity}))
			}
		} else if caught(m.offset(x[i], y[i], quarry)) {
			e[i] += meal / float32(hunt.Count(m.w, quarry))
			cmd.Despawn(quarry)
		}
	}
}

// live records deaths by hunger, and births. The young of an animal that dies
// lead herds of their own.
func (m *meadow) live(s core.Span) {
	e, id, kind := energies.Mut(s), ids.Read(s), kinds.Read(s)
	cmd, now := s.Commands(), scenes.Now(m.w)
	for i, self := range s.Entities() {
		if child, born := speciesOf(kind[i]).live(&e[i], m.seed, now, id[i]); born {
			at, share, young := pos.Of(pos.At(s, i)), fuel.Of(energy(e[i])), who.Of(identity{child, kind[i]})
			if named, link := called.Of(nameFor(child)), herd.Of(follows{self}); kind[i] == wolf {
				cmd.Spawn(at, share, young, named, link, hunt.Default())
			} else {
				cmd.Spawn(at, share, young, named, link)
			}
		} else if e[i] <= 0 {
			cmd.Despawn(self)
		}
	}
}
