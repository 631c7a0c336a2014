// Package crowd holds the pair kernels that docs/neighbours.md shows.
package crowd

//go:generate go run github.com/stoa-ecs/stoa/kernels/kernelgen

import (
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

// The components.
type (
	Position struct{ X, Y float64 }
	Person   struct {
		ID   uint32
		Name string
		Sick bool
	}
	Hunter struct {
		Prey     core.Entity
		Distance float64 // squared
	}
	Rings [4]int16
)

// Their definitions.
var (
	Pos, People    = core.Define[Position](), core.Define[Person]()
	Hunters, Count = core.Define[Hunter](), core.Define[Rings]()
	Sheep          = core.Define[struct{}](core.Name("sheep"))
)

//stoa:pair Infect me=People other: you=People
func infect(me *Person, _ space.Vec2[float64], you Person, step uint32, chance float32) (cases int) {
	if you.Sick && !me.Sick && kmath.Uniform(1, step, me.ID, you.ID) < chance {
		me.Sick = true
		return 1
	}
	return 0
}

//stoa:pair Hunt h=Hunters other: prey=core.Entity
func hunt(h *Hunter, d space.Vec2[float64], prey core.Entity) {
	if h.Prey == 0 || d.Len2() < h.Distance {
		h.Prey, h.Distance = prey, d.Len2()
	}
}

// Census has sums over all pairs.
type Census struct {
	Pairs, Younger int32
	Squares        float64
}

//stoa:pair Survey r=Count me=core.Entity other: you=core.Entity
func survey(r *Rings, me, you core.Entity, d space.Vec2[float64], edges []float64) (c Census) {
	for ring := range r {
		if d.Len2() < edges[ring]*edges[ring] {
			r[ring]++
			break
		}
	}
	if you > me {
		c.Younger = 1
	}
	c.Pairs, c.Squares = 1, d.Len2()
	return c
}
