package p

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space"
)

type Body struct {
	Mass float32
	Name string
}

var (
	Bodies = core.Define[Body]()
	calls  int
)

type offset = space.Vec2[float32]

//stoa:pair NoOffset b=Bodies
func noOffset(b *Body) { b.Mass++ }

//stoa:pair WritesOther other: b=Bodies
func writesOther(d offset, b *Body) { b.Mass++ }

//stoa:pair BothSides b=Bodies other: b=Bodies
func bothSides(d offset, b Body) float32 { return b.Mass }

//stoa:pair NoMarker a=Bodies b=Bodies
func noMarker(a *Body, d offset, b Body) { a.Mass += b.Mass }

//stoa:pair WhoseHandle
func whoseHandle(d offset, e core.Entity) uint64 { return uint64(e) }

//stoa:pair NoHandle other: e=core.Entity
func noHandle(d offset, e uint64) uint64 { return e }

//stoa:pair Flag
func flag(d offset) bool { return d.X > 0 }

//stoa:pair Histogram
func histogram(d offset, bins []int) { bins[int(d.Len2())]++ }

//stoa:pair Global
func global(d offset) { calls++ }

//stoa:pair Named other: b=Bodies
func named(d offset, b Body) int { return len(b.Name) }

//stoa:pair Adds other: e=core.Entity
func adds(d offset, e core.Entity, to core.Adder[float32]) { to.Add(e, 1) }

//stoa:pair Prints
func prints(d offset) { fmt.Println(d.X) }

// stoa:pair Spaced
func spaced(d offset) {}

//stoa:pair Unbound b=Bodies
func unbound(b *Body, d offset, you Body) { b.Mass += you.Mass * missing }

var Tag = core.Define[struct{}]()

//stoa:pair Tagged other: t=Tag
func tagged(d offset, t struct{}) int { return 1 }

type Chase struct {
	Prey core.Entity
	Seen int
}

var Chases = core.DefineRelation[Chase]()

//stoa:pair Links c=Chases other: e=core.Entity
func links(c *Chase, d offset, e core.Entity) { c.Prey, c.Seen = e, c.Seen+1 }

//stoa:pair Joined a=Bodies other:b=Bodies
func joined(a *Body, d offset, b Body) { a.Mass += b.Mass }
