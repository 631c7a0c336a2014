package boids

import (
	"fmt"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space"
)

//stoa:pair countPairs
func one(space.Vec2[float32]) int64 { return 1 }

func report(w *core.World, setup scenes.Setup) (string, error) {
	sky, err := scenes.Whole(w, setup, ids, air(setup))
	if err != nil {
		return "", err
	}
	pairs, err := countPairs(sky)
	return fmt.Sprintf("neighbours %.1f on average\ndigest %016x\n", float64(pairs)/float64(setup.N), scenes.Digest(w, setup, ids, pos, vel)), err
}
