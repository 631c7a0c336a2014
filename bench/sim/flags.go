package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/stoa-ecs/stoa/bench/scenes"
)

const maxWorkers = 1024

type options struct {
	scene             scenes.Scene
	n, steps, workers int
	seed              uint32
	png, cpuProfile   string
}

// parseFlags writes only the answer to -help, for which it returns flag.ErrHelp.
func parseFlags(args []string, help io.Writer) (options, error) {
	const unset = -1
	o := options{scene: allScenes[0], n: unset, steps: unset, seed: 1}
	var names, sizes, steps []string
	for _, s := range allScenes {
		names = append(names, s.Name)
		sizes = append(sizes, fmt.Sprintf("%d for %s", s.Size, s.Name))
		steps = append(steps, fmt.Sprintf("%d for %s", s.Steps, s.Name))
	}
	list := func(s []string) string { return strings.Join(s, ", ") }

	f := flag.NewFlagSet("sim", flag.ContinueOnError)
	f.SetOutput(io.Discard)
	f.Func("scene", "the scene's `name`: "+list(names)+" (default "+names[0]+")", func(name string) error {
		i := slices.Index(names, name)
		if i < 0 {
			return errors.New("want one of " + list(names))
		}
		o.scene = allScenes[i]
		return nil
	})
	f.Func("n", "the `number` of entities (default "+list(sizes)+")", between(&o.n, 1, math.MaxInt32))
	f.Func("steps", "the `number` of steps (default "+list(steps)+")", between(&o.steps, 0, math.MaxInt32))
	f.Func("workers", "the `number` of threads; 0, the default, is one for each CPU", between(&o.workers, 0, maxWorkers))
	f.Func("seed", "the `number` that decides the first state (default 1)", between(&o.seed, 0, math.MaxUint32))
	f.StringVar(&o.png, "png", "", "write a picture of the final state to `file`")
	f.StringVar(&o.cpuProfile, "cpuprofile", "", "write a CPU profile of the steps to `file`")

	if err := f.Parse(args); err != nil {
		if errors.Is(err, flag.ErrHelp) {
			f.SetOutput(help)
			f.Usage()
		}
		return o, err
	}
	if f.NArg() > 0 {
		return o, fmt.Errorf("unexpected argument %q: everything is given as a flag", f.Arg(0))
	}
	if o.n == unset {
		o.n = o.scene.Size
	}
	if o.steps == unset {
		o.steps = o.scene.Steps
	}
	if o.workers == 0 {
		o.workers = runtime.GOMAXPROCS(0)
	}
	return o, nil
}

// between returns a parser of decimal numbers from lo to hi.
func between[T int | uint32](dst *T, lo, hi int64) func(string) error {
	return func(text string) error {
		v, err := strconv.ParseInt(text, 10, 64)
		if err != nil || v < lo || v > hi {
			return fmt.Errorf("want a whole number from %d to %d", lo, hi)
		}
		*dst = T(v)
		return nil
	}
}
