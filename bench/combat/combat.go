// Package combat holds row kernels that look up and hurt other entities. The first is shown in docs/kernels.md.
package combat

import "github.com/stoa-ecs/stoa/core"

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

// Position is a place on the field.
type Position struct{ X, Y float32 }

// Unit is a fighter.
type Unit struct {
	Target      core.Entity
	X, Y, Range float32
	Power       int16
	State, Wait uint8
}

// The components, and the field that takes damage.
var (
	Units, Pos = core.Define[Unit](), core.Define[Position]()
	Health     = core.Define[int16](core.Name("combat.Health"))
	HP         = core.FieldOf[int16](Health, "")
)

func (u *Unit) inRange(p Position) bool {
	dx, dy := p.X-u.X, p.Y-u.Y
	return dx*dx+dy*dy < u.Range*u.Range
}

//stoa:kernel Attack u=Units
func attack(u *Unit, where core.Lookup[Position], damage core.Adder[int16]) {
	if p, ok := where.Get(u.Target); !ok {
		u.Target = 0
	} else if u.inRange(p) {
		damage.Add(u.Target, -u.Power)
	}
}

// The states of a unit.
const (
	idle uint8 = iota
	chasing
	aiming
	reloading
	fleeing
)

//stoa:kernel Think u=Units
func think(u *Unit, self core.Entity, where core.Lookup[Position], health core.FieldLookup[int16], damage core.Adder[int16]) {
	p, ok := where.Get(u.Target)
	if !ok {
		u.State = idle
		return
	}
	switch u.State {
	case idle:
		u.State = chasing
	case chasing:
		u.X += (p.X - u.X) / 8
		u.Y += (p.Y - u.Y) / 8
		if u.inRange(p) {
			u.State, u.Wait = aiming, 2
		}
	case aiming:
		if u.Wait--; u.Wait == 0 {
			damage.Add(u.Target, -u.Power)
			damage.Add(self, 1)
			u.State, u.Wait = reloading, 3
		}
	case reloading:
		if hp, _ := health.Get(u.Target); hp > 100*u.Power {
			u.State, u.Wait = fleeing, 4
		} else if u.Wait--; u.Wait == 0 {
			u.State = chasing
		}
	case fleeing:
		u.X -= (p.X - u.X) / 4
		if u.Wait--; u.Wait == 0 {
			u.State = idle
		}
	}
}

// Mount is a relation to the entity that carries its holder, at an offset.
type Mount struct {
	On     core.Entity
	Offset Position
}

// Mounted is the relation.
var Mounted = core.DefineRelation[Mount]()

// carry reads the component that it writes, which a sequential pass and TopDown allow.
//
//stoa:kernel Carry p=Pos m=Mounted
func carry(p *Position, m Mount, where core.Lookup[Position], load core.Adder[int16]) {
	if below, ok := where.Get(m.On); ok {
		p.X, p.Y = below.X+m.Offset.X, below.Y+m.Offset.Y
		load.Add(m.On, 1)
	}
}
