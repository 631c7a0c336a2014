package space_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space"
)

func ExampleSpace_Search() {
	type Position struct{ X, Y float32 }
	pos := core.Define[Position]()
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	for _, x := range []float32{1, 4, 6, 9.5} {
		must(w.Spawn(pos.Of(Position{X: x})))
	}
	ring := must(space.New(w.Query(), space.Options[float32]{
		Radius: 2,
		Axes:   []space.Axis[float32]{{Field: core.FieldOf[float32](pos, "X"), Period: 10}, {Field: core.FieldOf[float32](pos, "Y")}},
	}))

	var hit, closest []space.Neighbour[float32]
	check(ring.Search(func(index space.Index[float32]) (err error) {
		if hit, err = index.Within(hit[:0], space.Vec3[float32]{X: 0}, 3); err != nil {
			return err
		}
		closest, err = index.Nearest(closest[:0], space.Vec3[float32]{X: 5.5}, 2)
		return err
	}))
	for _, n := range append(hit, closest...) {
		fmt.Println(n.Entity, n.Offset.X)
	}
	// Output:
	// 0v1 1
	// 3v1 -0.5
	// 2v1 0.5
	// 1v1 -1.5
}
