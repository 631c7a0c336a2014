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
//
// Built with -tags mpi, it splits the scenes lj, lj32 and boids among the ranks of mpirun. The hash
// then depends on their number too, and the digest does not. -save and -export write directories.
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
	"github.com/stoa-ecs/stoa/core/cluster"
)

// allScenes lists what -scene accepts. The first is the default.
var allScenes = []scenes.Scene{particles.Scene, nbody.Scene, boids.Scene, ecosystem.Scene, battle.Scene, lj.Scene, lj.Scene32}

func main() {
	core.ServeKernels()
	status := 0
	err := cluster.Run(func(c *cluster.Cluster) error {
		var out, problems, terminal io.Writer = os.Stdout, os.Stderr, nil
		if c.Rank() > 0 {
			out, problems = io.Discard, io.Discard
		} else if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			terminal = os.Stderr
		}
		opts, err := parseFlags(os.Args[1:], out)
		if err == nil {
			opts.setup.Cluster = c
			return run(opts, out, terminal)
		}
		if !errors.Is(err, flag.ErrHelp) {
			fmt.Fprintf(problems, "sim: %v\nRun it with -help for the flags.\n", err)
			status = 2
		}
		return nil
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, "sim:", err)
		status = 1
	}
	if status != 0 {
		os.Exit(status)
	}
}
