package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"time"

	"github.com/stoa-ecs/stoa/core"
)

// baselineTime is about the longest that the baseline runs. Being slower, it would
// otherwise take most of the run.
const baselineTime = 400 * time.Millisecond

// timing is what a run of some steps took.
type timing struct {
	steps    int
	elapsed  time.Duration
	entities float64 // summed over the steps

	// baseline starts from the state halfway through, because the work in a step
	// changes as a scene develops.
	baseline func() int
}

// timeSteps advances w, under the CPU profiler if o asks for it.
func timeSteps(w *core.World, o options, terminal io.Writer) (t timing, err error) {
	if o.cpuProfile != "" {
		var profile bytes.Buffer
		if err := pprof.StartCPUProfile(&profile); err != nil {
			return t, fmt.Errorf("-cpuprofile: %w", err)
		}
		defer func() {
			pprof.StopCPUProfile()
			err = errors.Join(err, os.WriteFile(o.cpuProfile, profile.Bytes(), 0o666))
		}()
	}
	const eraseLine = "\r\x1b[K"
	if terminal != nil {
		defer fmt.Fprint(terminal, eraseLine)
	}
	var nextUpdate time.Duration
	for ; t.steps < o.steps; t.steps++ {
		if terminal != nil && t.elapsed >= nextUpdate {
			fmt.Fprintf(terminal, "%sstep %d of %d", eraseLine, t.steps+1, o.steps)
			nextUpdate = t.elapsed + 100*time.Millisecond
		}
		if t.steps == o.steps/2 {
			t.baseline = o.scene.Baseline(w, o.setup)
		}
		t.entities += float64(w.Len())
		start := time.Now()
		if err := w.Step(1); err != nil {
			return t, fmt.Errorf("step %d: %w", t.steps+1, err)
		}
		t.elapsed += time.Since(start)
	}
	return t, nil
}

// print needs at least one step to have run.
func (t timing) print(out io.Writer, systems []core.SystemStats) {
	width := 0
	for _, s := range systems {
		width = max(width, len(s.Name))
	}
	for _, s := range systems {
		fmt.Fprintf(out, "system %-*s %10.3f ns per entity and step, %4.1f%%\n",
			width, s.Name, float64(s.Total)/t.entities, 100*float64(s.Total)/float64(t.elapsed))
	}
	stoa, plain := float64(t.elapsed)/t.entities, t.timeBaseline()
	fmt.Fprintf(out, "stoa %.3f ns per entity and step\n", stoa)
	fmt.Fprintf(out, "baseline %.3f ns per entity and step (plain Go over structs, one thread, from the middle of the run)\n", plain)
	fmt.Fprintf(out, "ratio %.1fx\n", plain/stoa)
}

// timeBaseline returns ns per entity and step. It reads the clock at doubling
// intervals, so that the reading adds nothing to a short step.
func (t timing) timeBaseline() float64 {
	start, done, entities := time.Now(), 0, 0.0
	for done == 0 || done < t.steps && time.Since(start) < baselineTime/2 {
		for end := min(2*done+1, t.steps); done < end; done++ {
			entities += float64(t.baseline())
		}
	}
	return float64(time.Since(start)) / entities
}
