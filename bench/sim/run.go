package main

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"runtime/pprof"
	"time"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels"
)

// baselineTime is about the longest that the baseline runs. Being slower, it would
// otherwise take most of the run.
const baselineTime = 400 * time.Millisecond

// run writes its report to out, and shows progress on terminal unless it is nil.
func run(o options, out, terminal io.Writer) error {
	fmt.Fprintf(out, "scene %s\nentities %d\nsteps %d\ncpu %v\nworkers %d\n", o.scene.Name, o.n, o.steps, kernels.Active(), o.workers)
	elapsed, hash, err := simulate(o, terminal)
	if err != nil {
		return err
	}
	if o.steps > 0 {
		stoa, plain := float64(elapsed)/float64(o.steps)/float64(o.n), timeBaseline(o)
		fmt.Fprintf(out, "stoa %.3f ns per entity and step\n", stoa)
		fmt.Fprintf(out, "baseline %.3f ns per entity and step (plain Go over structs, one thread)\n", plain)
		fmt.Fprintf(out, "ratio %.1fx\n", plain/stoa)
	}
	if o.png != "" {
		fmt.Fprintf(out, "picture %s\n", o.png)
	}
	_, err = fmt.Fprintf(out, "hash %016x\n", hash)
	return err
}

// simulate runs the scene in a world, and writes the files that o names.
func simulate(o options, terminal io.Writer) (elapsed time.Duration, hash uint64, err error) {
	w, err := core.NewWorld(core.Options{Workers: o.workers})
	if err != nil {
		return 0, 0, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	if err := o.scene.Populate(w, o.n, o.seed); err != nil {
		return 0, 0, fmt.Errorf("-n %d: %w", o.n, err)
	}
	if err := errors.Join(writable("-png", o.png), writable("-cpuprofile", o.cpuProfile)); err != nil {
		return 0, 0, err
	}

	var profile, picture bytes.Buffer
	if o.cpuProfile != "" {
		if err := pprof.StartCPUProfile(&profile); err != nil {
			return 0, 0, fmt.Errorf("-cpuprofile: %w", err)
		}
	}
	elapsed, err = timeSteps(o.scene.Prepare(w), o.steps, terminal)
	if o.cpuProfile != "" {
		pprof.StopCPUProfile()
		err = errors.Join(err, os.WriteFile(o.cpuProfile, profile.Bytes(), 0o666))
	}
	if err == nil && o.png != "" {
		if err = png.Encode(&picture, o.scene.Draw(w)); err == nil {
			err = os.WriteFile(o.png, picture.Bytes(), 0o666)
		}
	}
	if err != nil {
		return 0, 0, err
	}
	return elapsed, o.scene.Hash(w), nil
}

// writable finds a bad path before a long run, and keeps what the file holds.
func writable(flag, path string) error {
	if path == "" {
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return f.Close()
}

func timeSteps(step func() error, steps int, terminal io.Writer) (time.Duration, error) {
	const eraseLine = "\r\x1b[K"
	if terminal != nil {
		defer fmt.Fprint(terminal, eraseLine)
	}
	start := time.Now()
	var nextUpdate time.Duration
	for i := range steps {
		if terminal != nil && time.Since(start) >= nextUpdate {
			fmt.Fprintf(terminal, "%sstep %d of %d", eraseLine, i+1, steps)
			nextUpdate = time.Since(start) + 100*time.Millisecond
		}
		if err := step(); err != nil {
			return 0, fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return time.Since(start), nil
}

// timeBaseline returns ns per entity and step. It reads the clock at doubling
// intervals, so that the reading adds nothing to a short step.
func timeBaseline(o options) float64 {
	step := o.scene.Baseline(o.n, o.seed)
	start, done := time.Now(), 0
	for done == 0 || done < o.steps && time.Since(start) < baselineTime/2 {
		for end := min(2*done+1, o.steps); done < end; done++ {
			step()
		}
	}
	return float64(time.Since(start)) / float64(done) / float64(o.n)
}
