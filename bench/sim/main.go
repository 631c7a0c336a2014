// Sim runs an example simulation, and reports its speed beside the same
// simulation in plain Go, and a hash of its final state.
//
//	go run ./bench/sim -n 1000000 -png particles.png
//	go run ./bench/sim -scene boids -steps 100 -save boids.stoa
//	go run ./bench/sim -load boids.stoa -steps 100
//	go run ./bench/sim -scene nbody -n 500 -record run.arrows -export last.arrow
//
// The hash depends on the scene, -n, -seed and the steps in all. It never depends
// on the CPU, -workers, -storage or -processes, or on saving and loading on the
// way. Run it with -help for the flags.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/bench/scenes/battle"
	"github.com/stoa-ecs/stoa/bench/scenes/boids"
	"github.com/stoa-ecs/stoa/bench/scenes/ecosystem"
	"github.com/stoa-ecs/stoa/bench/scenes/lj"
	"github.com/stoa-ecs/stoa/bench/scenes/nbody"
	"github.com/stoa-ecs/stoa/bench/scenes/particles"
	"github.com/stoa-ecs/stoa/core"
)

// allScenes lists what -scene accepts. The first is the default.
var allScenes = []scenes.Scene{particles.Scene, nbody.Scene, boids.Scene, ecosystem.Scene, battle.Scene, lj.Scene, lj.Scene32}

func main() {
	core.ServeKernels()
	var terminal io.Writer
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		terminal = os.Stderr
	}
	opts, err := parseFlags(os.Args[1:], os.Stdout)
	if errors.Is(err, flag.ErrHelp) {
		return
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "sim: %v\nRun it with -help for the flags.\n", err)
		os.Exit(2)
	}
	if err := run(opts, os.Stdout, terminal); err != nil {
		fmt.Fprintln(os.Stderr, "sim:", err)
		os.Exit(1)
	}
}
