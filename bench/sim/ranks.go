package main

import (
	"fmt"
	"io"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/arrowio"
	"github.com/stoa-ecs/stoa/core/cluster"
)

// split reports whether other ranks have parts of the world.
func (o *options) split() bool { return o.setup.Ranks().Size() > 1 }

// checkSplit refuses what needs the whole world in one process.
func (o *options) checkSplit() error {
	if !o.split() {
		return nil
	}
	if !o.scene.Splits {
		return fmt.Errorf("the scene %s runs on one rank only; try lj, lj32 or boids", o.scene.Name)
	}
	for _, flag := range []string{"png", "record"} {
		if o.given[flag] {
			return fmt.Errorf("-%s needs the whole world on one rank; use -save, and then -load without mpirun", flag)
		}
	}
	return nil
}

// sumOverRanks returns the sum of each rank's number.
func (o *options) sumOverRanks(n int64) int64 {
	all := []int64{n}
	o.setup.Ranks().Sum(all)
	return all[0]
}

// writeSave writes a snapshot, or a checkpoint if there are several ranks or one is there already.
func (o *options) writeSave(w *core.World) (err error) {
	if o.split() || isCheckpoint(o.save) {
		err = o.setup.Ranks().Checkpoint(w, o.save)
	} else {
		err = replaceFile(o.save, w.Save)
	}
	if err != nil {
		return fmt.Errorf("-save %s: %w", o.save, err)
	}
	return nil
}

// writeExport writes a file, or with several ranks a directory with a file from each.
func (o *options) writeExport(w *core.World) error {
	write := func(f io.Writer) error { return arrowio.Write(f, o.everything(w)) }
	if o.split() {
		return o.setup.Ranks().WriteParts(o.export, ".arrow", write)
	}
	return replaceFile(o.export, write)
}

// printTraffic prints what rank 0 has sent in some steps.
func printTraffic(out io.Writer, before, after cluster.Traffic, steps int) {
	each := func(a, b int64) float64 { return float64(b-a) / float64(steps) }
	fmt.Fprintf(out, "traffic %.0f bytes in %.1f messages, and %.1f reductions, from rank 0 in a step\n",
		each(before.Bytes, after.Bytes), each(before.Messages, after.Messages), each(before.Reductions, after.Reductions))
}
