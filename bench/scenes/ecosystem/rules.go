package ecosystem

import (
	"math"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

// The rules for one animal or patch, which the systems and the baseline share. No
// outcome depends on who goes first, so the two agree exactly.

const (
	regrowth = 0.03 // of a patch's grass, in a step
	ramble   = 0.7  // the length of an animal's random stride
	leash    = 3    // how far it strays from its mother before it turns back
	bite     = 0.9  // how near a wolf must come to its prey
	meal     = 2    // the energy in a sheep, for all of its hunters together
)

// species is what all animals of a kind share.
type species struct {
	speed     float32 // toward its mother or its prey
	upkeep    energy  // the energy that it burns in a step
	thrift    energy  // the energy that it needs to give birth
	fertility float32 // the chance that it then does, in a step
}

const sheep, wolf = 0, 1

var allSpecies = [...]species{
	sheep: {speed: 0.2, upkeep: 0.025, thrift: 1.5, fertility: 0.08},
	wolf:  {speed: 0.8, upkeep: 0.04, thrift: 1.5, fertility: 0.3},
}

// Each rule that rolls dice starts at a draw of its own.
const walkDraws, huntDraws, lifeDraws = 0, 8, 16

// toward returns a velocity along (dx, dy), or none if that is within slack.
func (s *species) toward(dx, dy, slack float32) velocity {
	distance := kmath.Sqrt(float32(dx*dx) + float32(dy*dy))
	if distance <= slack {
		return velocity{}
	}
	share := min(s.speed/distance, 1)
	return velocity{float32(dx * share), float32(dy * share)}
}

func caught(dx, dy float32) bool { return float32(dx*dx)+float32(dy*dy) < bite*bite }

// burn spends a step's energy, and reports whether the animal starves or gives birth.
//
//stoa:kernel burnAll e=fuel self=who
func burn(e *energy, self identity, seed, now uint32) bool {
	s := &allSpecies[self.Species]
	*e -= s.upkeep
	dice := scenes.Dice{Seed: seed, Step: now, ID: self.ID, Draw: lifeDraws}
	return *e <= 0 || *e >= s.thrift && dice.Uniform(0, 1) < s.fertility
}

// bear returns an animal's child. The two share its energy.
func bear(e *energy, self identity, seed, now uint32) identity {
	*e = energy(*e / 2)
	dice := scenes.Dice{Seed: seed, Step: now, ID: self.ID, Draw: lifeDraws + 1}
	return identity{dice.Bits(), self.Species}
}

// sniff returns a random patch beside or under a wolf.
func sniff(x, y float32, side int32, seed, now, id uint32) int32 {
	dice := scenes.Dice{Seed: seed, Step: now, ID: id, Draw: huntDraws}
	return place(x+dice.Uniform(-1.5, 1.5), y+dice.Uniform(-1.5, 1.5), side).Patch
}

// place returns the nearest position inside the fence.
func place(x, y float32, side int32) position {
	x, y = min(max(x, 0), float32(side)), min(max(y, 0), float32(side))
	return position{x, y, min(int32(y), side-1)*side + min(int32(x), side-1)}
}

//stoa:kernel walkAll p=pos v=vel self=who
func walk(p *position, v velocity, self identity, side int32, seed, now uint32) {
	dice := scenes.Dice{Seed: seed, Step: now, ID: self.ID, Draw: walkDraws}
	heading := dice.Uniform(0, 2*math.Pi)
	*p = place(p.X+v.X+float32(ramble*kmath.Cos(heading)), p.Y+v.Y+float32(ramble*kmath.Sin(heading)), side)
}

// eat shares a patch's grass among the sheep in it.
//
//stoa:kernel eatAll e=fuel p=pos
func eat(e *energy, p position, grass []float32, grazers []int32) {
	*e += energy(grass[p.Patch] / float32(grazers[p.Patch]))
}

// grow lets the grass grow, except where sheep have just eaten it.
//
//stoa:kernel growAll
func grow(grass []float32, grazers []int32) {
	for i := range grass {
		if grazers[i] > 0 {
			grass[i] = 0
		} else {
			grass[i] = min(grass[i]+regrowth, 1)
		}
	}
}

var names = func() (all []name) {
	for _, first := range [...]name{"Bel", "Bram", "Clo", "Dor", "Fen", "Hes", "Ju", "Mar", "Net", "Pip", "Ros", "Tan"} {
		for _, last := range [...]name{"a", "ble", "da", "ett", "ka", "lin", "na", "sy", "ter", "wyn"} {
			all = append(all, first+last)
		}
	}
	return all
}()

func nameFor(id uint32) name { return names[id%uint32(len(names))] }
