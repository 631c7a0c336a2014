package p

import "github.com/stoa-ecs/stoa/core"

type Chase struct {
	Prey core.Entity
	Seen int32
}

var Chases = core.DefineRelation[Chase]()

//stoa:kernel Retarget c=Chases
func retarget(c *Chase, prey core.Entity) { c.Prey, c.Seen = prey, c.Seen+1 }

//stoa:kernel Forget c=Chases
func forget(c *Chase) { *c = Chase{} }
