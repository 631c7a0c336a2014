package battle

import (
	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

// link is a generational handle. Slot 0 is never used, so the zero link is none.
type link struct{ slot, generation uint32 }

type slot struct {
	row        int32
	generation uint32
}

// soldier is one unit of the plain Go baseline.
type soldier struct {
	unit
	hp             health
	p              pose
	v              velocity
	handle, target link
}

type turret struct {
	m    mount
	p    pose
	hull link
}

// army is the scene in plain Go: dense slices behind handles. A stun is only the unit's
// counter, and a turret is in its hull's row, so that the two go together.
type army struct {
	setup    scenes.Setup
	now      uint32
	depot    depot
	soldiers []soldier
	turrets  []turret
	slots    []slot
	free     []uint32
	line     []link
	hits     []hit
}

type hit struct {
	target *soldier
	power  health
}

func baseline(w *core.World, setup scenes.Setup) func() int { return copyArmy(w, setup).step }

func copyArmy(w *core.World, setup scenes.Setup) *army {
	a := &army{setup: setup, now: scenes.Now(w), slots: []slot{{generation: 1}}, line: make([]link, setup.N)}
	if d, err := theDepot.Get(w); err == nil {
		a.depot = *d
	}
	links := map[core.Entity]link{}
	for s := range w.Query(core.Read(units, life, poses, vel)).Spans() {
		for row, e := range s.Entities() {
			links[e] = a.add(soldier{unit: units.At(s, row), hp: life.At(s, row), p: poses.At(s, row), v: vel.At(s, row)})
		}
	}
	for i := range a.soldiers {
		a.soldiers[i].target = links[a.soldiers[i].Target]
	}
	for s := range w.Query(core.Read(rider, mounts, poses)).Spans() {
		for row := range s.Len() {
			t := &a.turrets[a.slots[links[rider.At(s, row).Hull].slot].row]
			t.m, t.p = mounts.At(s, row), poses.At(s, row)
		}
	}
	return a
}

func (a *army) add(s soldier) link {
	if last := len(a.free) - 1; last >= 0 {
		s.handle.slot, a.free = a.free[last], a.free[:last]
	} else {
		s.handle.slot, a.slots = uint32(len(a.slots)), append(a.slots, slot{})
	}
	s.handle.generation = a.slots[s.handle.slot].generation
	a.slots[s.handle.slot].row = int32(len(a.soldiers))
	a.soldiers, a.turrets = append(a.soldiers, s), append(a.turrets, turret{m: kinds[s.Kind].turret, hull: s.handle})
	return s.handle
}

// find returns nil if the unit has fallen.
func (a *army) find(l link) *soldier {
	if s := a.slots[l.slot]; s.generation == l.generation {
		return &a.soldiers[s.row]
	}
	return nil
}

func (a *army) step() int {
	entities := 2 * (len(a.soldiers) + len(kinds))
	a.now++
	a.muster()
	a.fight()
	a.marchOrFall()
	for i := range a.turrets {
		t := &a.turrets[i]
		if hull := a.find(t.hull); hull != nil {
			t.p = t.m.swivel(hull.p)
		}
	}
	return entities
}

func (a *army) muster() {
	clear(a.line)
	for i := range a.soldiers {
		a.line[a.soldiers[i].Post] = a.soldiers[i].handle
	}
	for post, holder := range a.line {
		if holder != (link{}) {
			continue
		}
		if u, at := recruit(uint32(post), a.setup, a.now); a.depot.buy(u) {
			a.line[post] = a.add(soldier{unit: u, hp: kinds[u.Kind].health, p: at})
		}
	}
}

func (a *army) fight() {
	a.hits = a.hits[:0]
	for i := range a.soldiers {
		s := &a.soldiers[i]
		if daze(&s.unit, a.setup.Seed, a.now); s.Daze > 0 {
			continue
		}
		var at pose
		foe := a.find(s.target)
		if foe != nil {
			at = foe.p
		}
		switch s.act(s.p, at, foe != nil, s.hp, &s.v) {
		case choose:
			s.target = a.line[foeOf(s.Post, uint32(len(a.line)), a.setup.Seed, a.now)]
		case shoot:
			a.hits = append(a.hits, hit{foe, kinds[s.Kind].power})
		}
	}
	for _, h := range a.hits {
		h.target.hp -= h.power
	}
}

// marchOrFall goes backward, so that it meets no row that has moved.
func (a *army) marchOrFall() {
	for i := len(a.soldiers) - 1; i >= 0; i-- {
		s := &a.soldiers[i]
		if !hasFallen(s.hp) {
			if s.Daze == 0 {
				march(&s.p, s.v)
			}
			continue
		}
		a.depot.refund(s.unit)
		gone, last := s.handle.slot, len(a.soldiers)-1
		*s, a.turrets[i] = a.soldiers[last], a.turrets[last]
		a.slots[s.handle.slot].row = int32(i)
		a.soldiers, a.turrets = a.soldiers[:last], a.turrets[:last]
		a.slots[gone].generation++
		a.free = append(a.free, gone)
	}
}
