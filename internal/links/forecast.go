package links

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Queued is a link that a command is to make.
type Queued struct {
	Index          *Index
	Holder, Target uint64
}

// Forecast stands in for a world while commands are rehearsed, to find the cycle that one of them would close, or
// the invalid default that one would add. Entities and targets that it is given are alive, except for Despawn.
// The zero value is ready, and reuses its memory.
type Forecast struct {
	set      *Set
	targeted []uint64 // a bit for each slot
	alive    overlay[uint64, bool]
	present  overlay[fact, bool]
	targets  overlay[fact, uint64]
	newest   overlay[fact, int] // by target: its newest entry in queued, plus 1
	gained   overlay[fact, int] // by target: the holders that have come, less those that have gone
	queued   []entry
	doomed   []uint64
}

// fact is about one component of one entity.
type fact struct {
	entity uint64
	id     uint32
}

type entry struct {
	holder uint64
	before int // the entry before this one with the same target, plus 1
}

// Needed reports whether any of the links could close a cycle, which takes a holder that is itself a target.
func (f *Forecast) Needed(s *Set, links []Queued) bool {
	if words := len(s.graph.Entities.Records)/64 + 1; len(f.targeted) < words {
		f.targeted = make([]uint64, 2*words)
	}
	needed := false
	for _, l := range links {
		holder, target := slots.Slot(l.Holder), slots.Slot(l.Target)
		if int(holder/64) < len(f.targeted) && f.targeted[holder/64]>>(holder%64)&1 != 0 || l.Index.Count(l.Holder) > 0 {
			needed = true
			break
		}
		f.targeted[target/64] |= 1 << (target % 64)
	}
	for _, l := range links {
		f.targeted[slots.Slot(l.Target)/64] = 0
	}
	return needed
}

// Start begins a forecast from the present state of a world.
func (f *Forecast) Start(s *Set) {
	f.alive.reset()
	f.present.reset()
	f.targets.reset()
	f.newest.reset()
	f.gained.reset()
	f.set, f.queued = s, f.queued[:0]
}

// Alive reports whether an entity lives by now.
func (f *Forecast) Alive(e uint64) bool {
	if alive, ok := f.alive.values[e]; ok {
		return alive
	}
	return f.set.graph.Entities.Find(e) != nil
}

func (f *Forecast) has(e uint64, id uint32) bool {
	if has, ok := f.present.values[fact{e, id}]; ok {
		return has
	}
	rec := f.set.graph.Entities.Find(e)
	return rec != nil && f.set.graph.Tables[rec.Owner].Has(int(rec.Index), id)
}

// parent is Index.Parent as the commands so far leave it.
func (f *Forecast) parent(x *Index, e uint64) uint64 {
	target, ok := f.targets.values[fact{e, x.ID}]
	if !ok {
		target = x.Parent(e)
	}
	if target == e || !f.Alive(target) {
		return 0
	}
	return target
}

// Spawn plays the birth of a pending entity. Put follows with its values.
func (f *Forecast) Spawn(e uint64) { f.alive.set(e, true) }

// Put plays a put. It refuses one that would add a component whose default is invalid, or close a cycle.
func (f *Forecast) Put(e uint64, values []schema.Value) *fault.Report {
	for _, v := range values {
		if f.has(e, v.ID) {
			continue
		}
		for _, required := range schema.ByID(v.ID).Requires {
			given := slices.ContainsFunc(values, func(v schema.Value) bool { return v.ID == required.ID })
			if !given && !f.has(e, required.ID) && !required.Valid(required.Default) {
				return fault.BadDefault("", e, required)
			}
			f.present.set(fact{e, required.ID}, true)
		}
		f.present.set(fact{e, v.ID}, true)
	}
	for _, v := range values {
		if c := schema.ByID(v.ID); c.Relation != nil && !f.link(f.set.Ensure(c), e, *c.Target(v.Data)) {
			return fault.Cycle("", e, c, *c.Target(v.Data))
		}
	}
	return nil
}

func (f *Forecast) link(x *Index, holder, target uint64) bool {
	if target != 0 && target == f.parent(x, holder) {
		return true
	}
	leaf := x.Count(holder)+f.gained.values[fact{holder, x.ID}] == 0
	if target != 0 && target != holder && !leaf && !x.Relation.AllowCycles && f.closesCycle(x, holder, target) {
		return false
	}
	f.leave(x, holder)
	if target != 0 && target != holder {
		f.gain(x, target, 1)
	}
	f.targets.set(fact{holder, x.ID}, target)
	f.queued = append(f.queued, entry{holder, f.newest.values[fact{target, x.ID}]})
	f.newest.set(fact{target, x.ID}, len(f.queued))
	return true
}

// leave counts a holder out of its target's list. A stored link to itself stays counted, which only costs a walk.
func (f *Forecast) leave(x *Index, holder uint64) {
	if target := f.parent(x, holder); target != 0 {
		f.gain(x, target, -1)
	}
}

func (f *Forecast) gain(x *Index, target uint64, holders int) {
	key := fact{target, x.ID}
	f.gained.set(key, f.gained.values[key]+holders)
}

// Remove plays a removal, given the key of its edge.
func (f *Forecast) Remove(e uint64, key []schema.Value) {
	for _, v := range key {
		gone := fact{e, v.ID &^ table.Removed}
		if x := f.set.Find(schema.ByID(gone.id)); x != nil {
			f.leave(x, e)
		}
		f.present.set(gone, false)
		f.targets.set(gone, 0)
	}
}

// Despawn plays a death, with its cascades.
func (f *Forecast) Despawn(e uint64) {
	f.doomed = append(f.doomed[:0], e)
	for i := 0; i < len(f.doomed); i++ {
		e := f.doomed[i]
		if !f.Alive(e) {
			continue
		}
		for _, x := range f.set.Indexes {
			f.leave(x, e)
			if x.Relation.Cascade {
				f.eachHolder(x, e, func(holder, target uint64) bool {
					if f.parent(x, holder) == target {
						f.doomed = append(f.doomed, holder)
					}
					return true
				})
			}
		}
		f.alive.set(e, false)
	}
}
