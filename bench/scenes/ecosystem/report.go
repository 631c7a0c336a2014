package ecosystem

import (
	"errors"
	"fmt"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

const forecastSteps = 30

func report(w *core.World, _ scenes.Setup) (string, error) {
	text := fmt.Sprintf("sheep %d\nwolves %d\n", w.Query(onlySheep).Count(), w.Query(onlyWolves).Count())
	if leader, size := largestHerd(w); size > 0 {
		text += fmt.Sprintf("herd %d sheep in the largest, led by %s\n", size, leader)
	}
	spared, err := sheepWithoutWolves(w, forecastSteps)
	return text + fmt.Sprintf("forecast %d sheep in %d steps, if the wolves were gone\n", spared, forecastSteps), err
}

// largestHerd walks the hierarchy below each sheep that follows no other.
func largestHerd(w *core.World) (leader name, size int) {
	for s := range w.Query(core.Read(herd, called), onlySheep).Spans() {
		for row, mother := range mothers.Read(s) {
			if mother != 0 {
				continue
			}
			members := 1
			for range herd.Descendants(w, s.Entities()[row]) {
				members++
			}
			if members > size {
				leader, size = called.At(s, row), members
			}
		}
	}
	return leader, size
}

// sheepWithoutWolves tries another future, and then rolls the world back.
func sheepWithoutWolves(w *core.World, steps int) (count int, err error) {
	var present core.Checkpoint
	if err := w.Checkpoint(&present); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, w.Restore(&present)) }()
	if err := w.Query(onlyWolves).Despawn(); err != nil {
		return 0, err
	}
	if err := w.Step(steps); err != nil {
		return 0, err
	}
	return w.Query(onlySheep).Count(), nil
}
