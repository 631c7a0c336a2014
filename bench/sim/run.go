package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels"
)

// run writes its report to out, and shows progress on terminal unless it is nil.
func run(o options, out, terminal io.Writer) (err error) {
	w, err := core.NewWorld(core.Options{Workers: o.workers, Storage: o.storage, Profile: true})
	if err != nil {
		return fmt.Errorf("-storage %s: %w", storageNames[o.storage], err)
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	ranks := o.setup.Ranks()
	if ranks.Rank() > 0 {
		o.cpuProfile = ""
	}
	if err := o.begin(w); err != nil {
		return err
	}
	fmt.Fprintf(out, "scene %s\nentities %d\nsteps %d\ncpu %v\nworkers %d\nstorage %s\n",
		o.scene.Name, o.sumOverRanks(int64(w.Len())), o.steps, kernels.Active(), o.workers, storageNames[o.storage])
	if o.split() {
		fmt.Fprintf(out, "ranks %d\n", ranks.Size())
	}
	if o.load != "" {
		fmt.Fprintf(out, "loaded %s at step %d\n", o.load, w.FixedTime().Tick)
	}

	var remote tally
	if o.processes > 0 {
		if remote.pool, err = core.NewProcessExecutor(core.ProcessOptions{Workers: o.processes}); err != nil {
			return fmt.Errorf("-processes: %w", err)
		}
		defer func() { err = errors.Join(err, remote.pool.Close()) }()
		if err := w.SetExecutor(&remote); err != nil {
			return err
		}
	}
	sent := ranks.Traffic()
	t, err := timeSteps(w, o, terminal)
	if err != nil {
		return err
	}
	if o.split() && o.steps > 0 {
		printTraffic(out, sent, ranks.Traffic(), o.steps)
		t.scale(float64(o.sumOverRanks(int64(t.entities))))
	}
	if o.save != "" { // first, as it is the dearest to lose
		if err := o.writeSave(w); err != nil {
			return err
		}
		fmt.Fprintf(out, "saved %s at step %d\n", o.save, w.FixedTime().Tick)
	}
	if o.record != "" {
		fmt.Fprintf(out, "recorded %s with %d frames\n", o.record, o.steps+1)
	}
	if o.export != "" {
		if err := o.writeExport(w); err != nil {
			return fmt.Errorf("-export %s: %w", o.export, err)
		}
		fmt.Fprintf(out, "exported %s at step %d\n", o.export, w.FixedTime().Tick)
	}
	if o.steps > 0 && ranks.Rank() == 0 {
		if o.processes > 0 {
			fmt.Fprintf(out, "processes %d %s\n", o.processes, remote)
		}
		t.print(out, w.Inspect().Systems)
	}
	return o.describe(w, out)
}

// begin gives w its first state and its systems.
func (o *options) begin(w *core.World) error {
	if o.load != "" {
		if err := o.resume(w); err != nil {
			return fmt.Errorf("-load %s: %w", o.load, err)
		}
	} else if err := o.checkSplit(); err != nil {
		return err
	} else if err := o.scene.Start(w, o.setup); err != nil {
		return fmt.Errorf("-n %d: %w", o.setup.N, err)
	}
	if o.given["until"] {
		o.steps = o.until - int(min(w.FixedTime().Tick, uint64(o.until)))
	}
	return o.checkWritable()
}

// describe reports on the final state.
func (o *options) describe(w *core.World, out io.Writer) error {
	if o.scene.Report != nil {
		text, err := o.scene.Report(w, o.setup)
		if err != nil {
			return err
		}
		fmt.Fprint(out, text)
	}
	if o.png != "" {
		if err := writePNG(o.png, o.scene.Draw(w, o.setup)); err != nil {
			return fmt.Errorf("-png: %w", err)
		}
		fmt.Fprintf(out, "picture %s\n", o.png)
	}
	hash, err := w.Hash()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "hash %016x\n", uint64(o.sumOverRanks(int64(hash))))
	return err
}

// tally is an executor that notes what the worker processes really did, because a
// world runs the jobs that the executor refuses by itself.
type tally struct {
	pool    *core.ProcessExecutor
	jobs    int
	refusal error
}

func (t *tally) Execute(job *core.Job) error {
	err := t.pool.Execute(job)
	if t.refusal = cmp.Or(t.refusal, err); err == nil {
		t.jobs++
	}
	return err
}

func (t tally) String() string {
	if t.refusal != nil {
		return fmt.Sprintf("ran %d jobs, and left the rest to threads: %v", t.jobs, t.refusal)
	}
	return fmt.Sprintf("ran %d jobs", t.jobs)
}
