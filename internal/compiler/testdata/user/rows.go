package main

import (
	"example.com/m/vec"
	ecs "github.com/stoa-ecs/stoa/core"
)

type body struct {
	vec.Vec[float32]
	spin struct {
		rate  metres
		turns int32
	}
	name [4]byte
	id   uint32
	hit  bool
}

type awake struct{}

var core, tag = ecs.Define[body](), ecs.Define[awake]()

//stoa:kernel Fall b=core m=vec.Weight t=tag
func fall(s float32, b *body, e ecs.Entity, m vec.Mass, t awake, ground []float32) {
	b.id = e.Slot() + 1000*e.Generation()
	s *= float32(m)
	if b.Y -= s; b.Y >= ground[int(b.X)] {
		return
	}
	b.Turn()
	b.hit = true
	b.spin.turns += int32(b.spin.rate)
}

var weight = vec.Weight

//stoa:kernel Twice a=vec.Weight b=weight
func twice(a, b *vec.Mass) {
	*a = 1
	*b += 2
}
