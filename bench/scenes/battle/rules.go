package battle

import (
	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

// The rules for one unit, which the systems and the baseline share. No outcome depends
// on who goes first, so the two agree exactly.

type kind struct {
	speed, reach  float32
	health, power health
	reload        uint8
	cost          int32
	turret        mount
}

var kinds = [...]kind{
	{speed: 0.9, reach: 5, health: 60, power: 4, reload: 2, cost: 10, turret: mount{X: 0.1, Cos: 1}},
	{speed: 0.5, reach: 9, health: 140, power: 9, reload: 4, cost: 20, turret: mount{X: 0.2, Cos: 1}},
	{speed: 0.3, reach: 20, health: 90, power: 22, reload: 9, cost: 30, turret: mount{X: -0.3, Sin: 1}},
}

type state uint8

const (
	idle state = iota
	closing
	firing
	fleeing
)

// An order is what a unit needs done that involves another.
type order uint8

const (
	none order = iota
	choose
	shoot
)

const (
	files   = 100 // posts side by side, across the front
	spacing = 2.5 // between one such row of posts and the next
	camp    = 40  // how far behind the front a unit starts, at most
	shaken  = 12  // the health at which it flees

	stunChance, stunSteps = 0.028, 4

	// Each rule that rolls dice starts at a draw of its own.
	recruitDraws, foeDraws, stunDraws = 0, 8, 16
)

// act takes one step of a unit's state machine, and sets its velocity.
func (u *unit) act(me, foe pose, alive bool, hp health, v *velocity) order {
	k := &kinds[u.Kind]
	dx, dy := foe.X-me.X, foe.Y-me.Y
	distance := kmath.Sqrt(float32(dx*dx) + float32(dy*dy))
	pace := k.speed / max(distance, 0.01)
	*v = velocity{}
	if u.Reload > 0 {
		u.Reload--
	}
	if !alive {
		u.State = idle
		return choose
	}
	switch u.State {
	case idle:
		u.State = closing
	case closing:
		if distance <= k.reach {
			u.State = firing
		} else {
			*v = velocity{float32(dx * pace), float32(dy * pace)}
		}
	case firing:
		switch {
		case hp <= shaken && distance < k.reach/2:
			u.State = fleeing
		case distance > k.reach:
			u.State = closing
		case u.Reload == 0:
			u.Reload = k.reload
			return shoot
		}
	case fleeing:
		*v = velocity{float32(-dx * pace), float32(-dy * pace)}
		if distance > k.reach {
			u.State = closing
		}
	}
	return none
}

// foeOf returns a post of the other army, near one's own.
func foeOf(post, posts, seed, now uint32) uint32 {
	dice := scenes.Dice{Seed: seed, Step: now, ID: post, Draw: foeDraws}
	foe := post + dice.Bits()%(2*files)*2 - (2*files - 1)
	if foe >= posts { // past either end of the line
		return min(post^1, posts-1)
	}
	return foe
}

// daze counts a stun down, or starts one by chance. It reports whether one has begun or ended.
//
//stoa:kernel dazeAll u=units
func daze(u *unit, seed, now uint32) bool {
	if u.Daze > 0 {
		u.Daze--
		return u.Daze == 0
	}
	dice := scenes.Dice{Seed: seed, Step: now, ID: u.Post, Draw: stunDraws}
	if dice.Uniform(0, 1) < stunChance {
		u.Daze = stunSteps
	}
	return u.Daze > 0
}

//stoa:kernel marchAll p=poses v=vel
func march(p *pose, v velocity) {
	if speed := kmath.Sqrt(float32(v.X*v.X) + float32(v.Y*v.Y)); speed > 0 {
		*p = pose{p.X + v.X, p.Y + v.Y, v.X / speed, v.Y / speed}
	}
}

// then returns q, which is relative to p, as it is in the world.
func (p pose) then(q pose) pose {
	return pose{
		p.X + float32(q.X*p.Cos) - float32(q.Y*p.Sin), p.Y + float32(q.X*p.Sin) + float32(q.Y*p.Cos),
		float32(p.Cos*q.Cos) - float32(p.Sin*q.Sin), float32(p.Sin*q.Cos) + float32(p.Cos*q.Sin),
	}
}

// swivel turns a turret a little, and returns its pose on a hull.
func (m *mount) swivel(hull pose) pose {
	*m = mount(pose(*m).then(pose{Cos: 0.96, Sin: 0.28}))
	return hull.then(pose(*m))
}

// recruit returns a new unit for a post, and where it starts.
func recruit(post uint32, setup scenes.Setup, now uint32) (unit, pose) {
	dice := scenes.Dice{Seed: setup.Seed, Step: now, ID: post, Draw: recruitDraws}
	side := float32(post%2*2) - 1
	at := pose{X: side * dice.Uniform(2, camp), Y: float32(float32(post/files)*spacing) + dice.Uniform(0, spacing), Cos: -side}
	return unit{Post: post, Kind: uint8(dice.Bits() % uint32(len(kinds)))}, at
}

// buy pays for a unit, if its army can.
func (d *depot) buy(u unit) bool {
	funds, cost := &d.Funds[u.Post%2], kinds[u.Kind].cost
	if *funds < cost {
		return false
	}
	*funds -= cost
	return true
}

// refund gives an army the price of a fallen unit back.
func (d *depot) refund(u unit) { d.Funds[u.Post%2] += kinds[u.Kind].cost }
