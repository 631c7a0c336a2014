package p

import "github.com/stoa-ecs/stoa/core"

type position struct{ X, Y float32 }

//stoa:kernel Set
func setKernel(targets []core.Entity, where core.Lookup[position]) {
	for _, e := range targets {
		where.Set(e, position{})
	}
}

//stoa:kernel Ptr
func ptrKernel(targets []core.Entity, health core.FieldLookup[int16]) {
	for _, e := range targets {
		*health.Ptr(e) = 0
	}
}

//stoa:kernel Gather
func gatherKernel(targets []core.Entity, out []int16, health core.FieldLookup[int16]) {
	for i := range targets {
		health.Gather(targets[i:i+1], out[i:i+1], nil)
	}
}

//stoa:kernel Tag
func tagKernel(targets []core.Entity, found []bool, asleep core.Lookup[struct{}]) {
	for i, e := range targets {
		_, found[i] = asleep.Get(e)
	}
}

var everywhere core.FieldLookup[float32]

//stoa:kernel Global
func globalKernel(targets []core.Entity, x []float32) {
	for i, e := range targets {
		x[i], _ = everywhere.Get(e)
	}
}

type tools struct{ damage core.Adder[int16] }

//stoa:kernel InStruct
func inStructKernel(targets []core.Entity, with tools) {
	for _, e := range targets {
		with.damage.Add(e, -1)
	}
}

//stoa:kernel InSlice
func inSliceKernel(targets []core.Entity, kinds []uint8, damage []core.Adder[int16]) {
	for i, e := range targets {
		damage[kinds[i]].Add(e, -1)
	}
}

var w *core.World

//stoa:kernel MadeInRow
func madeInRowKernel(targets []core.Entity, x []float32, field core.Field[float32]) {
	for i, e := range targets {
		x[i], _ = field.In(w).Get(e)
	}
}

//stoa:kernel ByWorld
func byWorldKernel(targets []core.Entity, x []float32, field core.Field[float32]) {
	for i, e := range targets {
		x[i], _ = field.Get(w, e)
	}
}

//stoa:kernel Alive
func aliveKernel(targets []core.Entity, alive []bool) {
	for i, e := range targets {
		alive[i] = w.Alive(e)
	}
}

//stoa:kernel TakesWorld
func takesWorldKernel(x []float32, world *core.World) {
	n := float32(world.Len())
	for i := range x {
		x[i] /= n
	}
}
