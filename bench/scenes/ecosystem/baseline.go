package ecosystem

import (
	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

// animal is one animal of the plain Go baseline.
type animal struct {
	p            position
	v            velocity
	energy       energy
	self         identity
	name         name
	handle       link
	mother, prey link
	hunters      int32
	eaten        bool
}

// link is a generational handle. Slot 0 is never used, so the zero link is none.
type link struct{ slot, generation uint32 }

type slot struct {
	row        int32 // in its species' slice
	generation uint32
}

// farm is the scene in plain Go: a dense slice for each species, behind handles.
// It keeps no lists of holders, and so could not walk a herd.
type farm struct {
	side          int32
	seed, now     uint32
	sheep, wolves []animal
	slots         []slot
	free          []uint32
	grass         []float32
	grazers       []int32
	quarry        []int32 // rows of sheep
}

func baseline(w *core.World, setup scenes.Setup) func() int { return copyFarm(w, setup).step }

func copyFarm(w *core.World, setup scenes.Setup) *farm {
	f := &farm{side: sideFor(setup.N), seed: setup.Seed, now: scenes.Now(w), slots: []slot{{generation: 1}}}
	for s := range w.Query(core.Read(turf)).Spans() {
		f.grass = append(f.grass, blades.Read(s)...)
	}
	f.grazers, f.quarry = make([]int32, len(f.grass)), make([]int32, len(f.grass))
	animals, links := w.Query(core.Read(pos, fuel, who, called, herd), core.Optional(hunt)), map[core.Entity]link{}
	for _, e := range animals.AppendEntities(nil) {
		links[e] = f.newHandle()
	}
	for s := range animals.Spans() {
		for row, e := range s.Entities() {
			a := animal{
				p: pos.At(s, row), energy: fuel.At(s, row), self: who.At(s, row), name: called.At(s, row),
				handle: links[e], mother: links[herd.At(s, row).Mother],
			}
			if s.Has(hunt) {
				a.prey = links[hunt.At(s, row).Prey]
				f.wolves = f.add(f.wolves, a)
			} else {
				f.sheep = f.add(f.sheep, a)
			}
		}
	}
	return f
}

func (f *farm) newHandle() link {
	if last := len(f.free) - 1; last >= 0 {
		i := f.free[last]
		f.free = f.free[:last]
		return link{i, f.slots[i].generation}
	}
	f.slots = append(f.slots, slot{})
	return link{slot: uint32(len(f.slots) - 1)}
}

func (f *farm) add(all []animal, a animal) []animal {
	f.slots[a.handle.slot].row = int32(len(all))
	return append(all, a)
}

// find returns nil if the animal has died.
func (f *farm) find(all []animal, l link) *animal {
	if s := f.slots[l.slot]; s.generation == l.generation {
		return &all[s.row]
	}
	return nil
}

func (f *farm) step() int {
	entities := len(f.sheep) + len(f.wolves) + len(f.grass)
	f.now++
	f.aim(f.sheep)
	f.aim(f.wolves)
	for _, all := range [...][]animal{f.sheep, f.wolves} {
		for i := range all {
			walk(&all[i].p, all[i].v, all[i].self, f.side, f.seed, f.now)
		}
	}
	f.graze()
	f.hunt()
	f.sheep, f.wolves = f.live(f.sheep), f.live(f.wolves)
	return entities
}

func (f *farm) aim(all []animal) {
	for i := range all {
		a := &all[i]
		goal, slack := f.find(f.sheep, a.prey), float32(0)
		if goal != nil {
			goal.hunters++
		} else {
			goal, slack = f.find(all, a.mother), leash
		}
		if a.v = (velocity{}); goal != nil {
			a.v = allSpecies[a.self.Species].toward(goal.p.X-a.p.X, goal.p.Y-a.p.Y, slack)
		}
	}
}

func (f *farm) graze() {
	clear(f.grazers)
	for i := range f.sheep {
		patch := f.sheep[i].p.Patch
		if f.grazers[patch]++; f.grazers[patch] == 1 || f.sheep[i].self.ID > f.sheep[f.quarry[patch]].self.ID {
			f.quarry[patch] = int32(i)
		}
	}
	for i := range f.sheep {
		a := &f.sheep[i]
		eat(&a.energy, a.p, f.grass, f.grazers)
	}
	grow(f.grass, f.grazers)
}

func (f *farm) hunt() {
	for i := range f.wolves {
		a := &f.wolves[i]
		if quarry := f.find(f.sheep, a.prey); quarry == nil {
			if patch := sniff(a.p.X, a.p.Y, f.side, f.seed, f.now, a.self.ID); f.grazers[patch] > 0 {
				a.prey = f.sheep[f.quarry[patch]].handle
			}
		} else if caught(quarry.p.X-a.p.X, quarry.p.Y-a.p.Y) {
			a.energy += meal / energy(quarry.hunters)
			quarry.eaten = true
		}
	}
}

// live goes backward, so that it meets neither the newborn nor a row that has moved.
func (f *farm) live(all []animal) []animal {
	for i := len(all) - 1; i >= 0; i-- {
		a := &all[i]
		a.hunters = 0
		born := burn(&a.energy, a.self, f.seed, f.now)
		if a.eaten || a.energy <= 0 {
			f.slots[a.handle.slot].generation++
			f.free = append(f.free, a.handle.slot)
			*a, all = all[len(all)-1], all[:len(all)-1]
			f.slots[a.handle.slot].row = int32(i)
		} else if born {
			child := bear(&a.energy, a.self, f.seed, f.now)
			all = f.add(all, animal{
				p: a.p, energy: a.energy, self: child, name: nameFor(child.ID),
				handle: f.newHandle(), mother: a.handle,
			})
		}
	}
	return all
}
