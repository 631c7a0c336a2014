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

// A lap is what some steps took.
type lap struct {
	steps    int
	elapsed  time.Duration
	entities float64 // summed over the steps
}

// each returns ns per entity and step.
func (l lap) each() float64 { return float64(l.elapsed) / l.entities }

func (l lap) since(start lap) lap {
	return lap{l.steps - start.steps, l.elapsed - start.elapsed, l.entities - start.entities}
}

// timing is what a run took.
type timing struct {
	lap

	// The work in a step changes as a scene develops, so the baseline is set against Stoa over
	// the same steps. It starts from the state halfway through.
	baseline func() int
	part     string // says what the baseline has, if not the whole world
	middle   lap
	laps     []lap // Stoa's from there, each twice as long as the one before
}

// timeSteps advances w, under the CPU profiler if o asks for it. Recording is not timed.
func timeSteps(w *core.World, o options, terminal io.Writer) (t timing, err error) {
	recording, err := o.startRecording(w)
	if err != nil {
		return t, err
	}
	defer func() { err = errors.Join(err, recording.close()) }()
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
	for t.steps < o.steps {
		if terminal != nil && t.elapsed >= nextUpdate {
			fmt.Fprintf(terminal, "%sstep %d of %d", eraseLine, t.steps+1, o.steps)
			nextUpdate = t.elapsed + 100*time.Millisecond
		}
		if t.steps == o.steps/2 && o.setup.Ranks().Rank() == 0 {
			t.baseline, t.middle = o.scene.Baseline(w, o.setup), t.lap
		}
		t.entities += float64(w.Len())
		start := time.Now()
		if err := w.Step(1); err != nil {
			return t, fmt.Errorf("step %d: %w", t.steps+1, err)
		}
		t.elapsed += time.Since(start)
		t.steps++
		if err := recording.frame(); err != nil {
			return t, err
		}
		if o.every > 0 && t.steps%o.every == 0 && t.steps < o.steps {
			if err := o.writeSave(w); err != nil {
				return t, err
			}
		}
		if l := t.since(t.middle); t.baseline != nil && (l.steps == 1<<len(t.laps) || t.steps == o.steps) {
			t.laps = append(t.laps, l)
		}
	}
	return t, nil
}

// scale makes the times those for an entity of the whole world, of which this rank had a part.
func (t *timing) scale(whole float64) {
	for i := range t.laps {
		t.laps[i].entities *= whole / t.entities
	}
	t.entities, t.part = whole, " on rank 0's part,"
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
	stoa, plain := t.timeBaseline()
	fmt.Fprintf(out, "stoa %.3f ns per entity and step\n", t.each())
	fmt.Fprintf(out, "baseline %.3f ns per entity and step (plain Go over structs, one thread,%s in steps %d to %d, where Stoa took %.3f)\n",
		plain.each(), t.part, t.middle.steps+1, t.middle.steps+plain.steps, stoa.each())
	fmt.Fprintf(out, "ratio %.1fx\n", plain.each()/stoa.each())
}

// timeBaseline runs the baseline for as many of Stoa's laps as there is time for, and returns the last on both sides.
func (t timing) timeBaseline() (stoa, plain lap) {
	start := time.Now()
	for _, stoa = range t.laps {
		for ; plain.steps < stoa.steps; plain.steps++ {
			plain.entities += float64(t.baseline())
		}
		if plain.elapsed = time.Since(start); plain.elapsed >= baselineTime/2 {
			break
		}
	}
	return stoa, plain
}
