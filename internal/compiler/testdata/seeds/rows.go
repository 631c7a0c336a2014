package p

import (
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

type (
	vec  struct{ X, Y float32 }
	unit struct {
		vec
		Goal  vec
		Other core.Entity
		Tags  [2]uint8
		Next  []float32
		Alive bool
	}
	heat float64
	tag  struct{}
)

var U, H, T = core.Define[unit](), core.Define[heat](), core.Define[tag]()

func (v *vec) add(w vec) { v.X, v.Y = v.X+w.X, v.Y+w.Y }

func (h *heat) cool() { *h *= 0.5 }

func id(e core.Entity) uint32 { return e.Slot() ^ (e).Generation() }

func far(u unit, _ *tag) bool { return u.Goal != u.vec }

//stoa:kernel K u=U h=H t=T
func k(e core.Entity, u *unit, h *heat, t tag, by vec, table []float32) {
	me, copied := e, *u
	by.X++
	if u.Alive = far(copied, &t); !u.Alive {
		u.Goal = vec{Y: kmath.Abs(u.X)}
		return
	}
	u.add(by)
	(&u.Goal).add(copied.vec)
	h.cool()
	for _, v := range table {
		*h += heat(v) * heat(id(me))
	}
}
