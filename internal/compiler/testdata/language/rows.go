package language

import "github.com/stoa-ecs/stoa/core"

type unit struct {
	At     point
	State  uint8
	Health int16
	Steps  int
	Target core.Entity
	Recent [4]int32
}

type rules struct {
	damage [4]int16
	table  []int32
}

var units = core.Define[unit]()

//stoa:kernel Step u=units
func step(e core.Entity, u *unit, r rules, by point) {
	by.x += int32(e.Generation())
	switch u.State & 3 {
	case 0:
		u.At = u.At.plus(by)
		u.Steps++
	case 1:
		if u.Target == e || u.Target.Slot()&1 == 0 {
			return
		}
		u.Health -= r.damage[u.State>>6]
	default:
		u.Target = e
	}
	u.Recent[u.Steps&3] = int32(len(r.table))
}

//stoa:kernel Dead u=units
func dead(u unit) bool {
	u.Health -= int16(u.Recent[u.State&3])
	return u.Health <= 0
}

//stoa:kernel Census u=units
func census(u unit) (wounded int, sum point) {
	if u.Health < 0 {
		return 1, u.At
	}
	return 0, point{}
}

//stoa:kernel Aim u=units
func aim(e core.Entity, u *unit, target core.Entity) {
	if e != target {
		u.Target = target
	}
}
