package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"runtime"
	"strconv"
	"strings"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/core"
)

const maxWorkers = 1024

type options struct {
	scene                            scenes.Scene
	setup                            scenes.Setup
	steps, every, workers, processes int
	until                            int
	storage                          core.Storage
	png, cpuProfile, save, load      string
	export, record                   string
	given                            map[string]bool // by the name of the flag
}

var storageNames = map[core.Storage]string{core.LocalStorage: "local", core.SharedStorage: "shared"}

// parseFlags writes only the answer to -help, for which it returns flag.ErrHelp.
func parseFlags(args []string, help io.Writer) (options, error) {
	o := options{scene: allScenes[0], setup: scenes.Setup{Seed: 1}, given: map[string]bool{}}
	f := o.flags()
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
	f.Visit(func(given *flag.Flag) { o.given[given.Name] = true })
	if o.workers == 0 {
		o.workers = runtime.GOMAXPROCS(0)
	}
	if o.given["until"] && o.given["steps"] {
		return o, errors.New("-until conflicts with -steps")
	}
	if o.every > 0 && o.save == "" {
		return o, errors.New("-every needs -save")
	}
	if o.processes > 0 {
		if o.given["storage"] && o.storage != core.SharedStorage {
			return o, errors.New("-processes conflicts with -storage local: worker processes reach only shared storage")
		}
		o.storage = core.SharedStorage
	}
	if err := o.checkFilesDiffer(); err != nil || o.load != "" {
		return o, err // a loaded file decides the scene
	}
	if !o.given["n"] {
		o.setup.N = o.scene.Size
	}
	return o, o.fitScene()
}

func (o *options) flags() *flag.FlagSet {
	sizes := listScenes(func(s scenes.Scene) string { return fmt.Sprintf("%d for %s", s.Size, s.Name) })
	steps := listScenes(func(s scenes.Scene) string { return fmt.Sprintf("%d for %s", s.Steps, s.Name) })

	f := flag.NewFlagSet("sim", flag.ContinueOnError)
	f.SetOutput(io.Discard)
	f.Func("scene", "the scene's `name`: "+sceneNames()+" (default "+o.scene.Name+")", func(name string) (err error) {
		o.scene, err = findScene(name)
		return err
	})
	f.Func("n", "the `number` of particles, bodies, birds, animals or atoms (default "+sizes+")", between(&o.setup.N, 1, math.MaxInt32))
	f.Func("steps", "the `number` of steps (default "+steps+")", between(&o.steps, 0, math.MaxInt32))
	f.Func("until", "instead of -steps, stop at this `number` of steps in all, with those of -load", between(&o.until, 0, math.MaxInt32))
	f.Func("seed", "the `number` that decides all chance (default 1)", between(&o.setup.Seed, 0, math.MaxUint32))
	f.Func("workers", "the `number` of threads; 0, the default, is one for each CPU", between(&o.workers, 0, maxWorkers))
	f.Func("processes", "run shared kernels on this `number` of worker processes; implies -storage shared", between(&o.processes, 0, maxWorkers))
	f.Func("storage", "the `kind` of memory for columns: local (the default) or shared", func(text string) error {
		for storage, name := range storageNames {
			if name == text {
				o.storage = storage
				return nil
			}
		}
		return errors.New("want local or shared")
	})
	f.Func("png", "write a picture of the final state to `file`", fileName(&o.png))
	f.Func("cpuprofile", "write a CPU profile of the steps to `file`", fileName(&o.cpuProfile))
	f.Func("save", "write a snapshot of the final state to `file`", fileName(&o.save))
	f.Func("every", "with -save, also save after each `number` of steps", between(&o.every, 1, math.MaxInt32))
	f.Func("load", "go on from the snapshot in `file`, with its scene, -n and -seed", fileName(&o.load))
	f.Func("export", "write the final state to `file` as an Arrow table, for pandas, Polars or DuckDB", fileName(&o.export))
	f.Func("record", "write the first state and that after each step to `file`, as an Arrow stream", fileName(&o.record))
	return f
}

// fitScene completes and checks what depends on the scene.
func (o *options) fitScene() error {
	if !o.given["steps"] {
		o.steps = o.scene.Steps
	}
	if o.processes > 0 && !o.scene.Shared {
		return fmt.Errorf("-processes: the scene %s has no shared kernel, which is all that a worker process can run; use -workers", o.scene.Name)
	}
	return nil
}

// adopt takes the scene and the setup of a loaded world. Flags may repeat them,
// but not contradict them.
func (o *options) adopt(name string, setup scenes.Setup) (err error) {
	switch {
	case o.given["scene"] && name != o.scene.Name:
		return fmt.Errorf("it holds the scene %q, which conflicts with -scene %s", name, o.scene.Name)
	case o.given["n"] && setup.N != o.setup.N:
		return fmt.Errorf("it was started with -n %d, which conflicts with -n %d", setup.N, o.setup.N)
	case o.given["seed"] && setup.Seed != o.setup.Seed:
		return fmt.Errorf("it was started with -seed %d, which conflicts with -seed %d", setup.Seed, o.setup.Seed)
	}
	if o.scene, err = findScene(name); err != nil {
		return fmt.Errorf("it holds the scene %q: %w", name, err)
	}
	o.setup.N, o.setup.Seed = setup.N, setup.Seed
	return o.fitScene()
}

func findScene(name string) (scenes.Scene, error) {
	for _, s := range allScenes {
		if s.Name == name {
			return s, nil
		}
	}
	return scenes.Scene{}, errors.New("want one of " + sceneNames())
}

func sceneNames() string { return listScenes(func(s scenes.Scene) string { return s.Name }) }

func listScenes(describe func(scenes.Scene) string) string {
	var parts []string
	for _, s := range allScenes {
		parts = append(parts, describe(s))
	}
	return strings.Join(parts, ", ")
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

// fileName refuses an empty name, such as an unset shell variable gives.
func fileName(dst *string) func(string) error {
	return func(text string) error {
		if *dst = text; text == "" {
			return errors.New("want the name of a file")
		}
		return nil
	}
}
