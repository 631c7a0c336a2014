package compiler_test

import (
	"flag"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler"
	"github.com/stoa-ecs/stoa/internal/compiler/randprog"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

var (
	programs  = flag.Int("programs", 200, "how many random programs to run")
	firstSeed = flag.Int("seed", 0, "the seed of the first random program")
)

// An architecture is where a level's code runs: here, or in an emulator.
type architecture struct{ level, goarch, emulator string }

var architectures = []architecture{{"avx2", "amd64", "qemu-x86_64-static"}, {"neon", "arm64", "qemu-aarch64-static"}}

// goCommand returns the words of a go run or go test for a.
func (a architecture) goCommand(t *testing.T, verb string, args ...string) []string {
	words := []string{"go", verb}
	if a.goarch != runtime.GOARCH {
		words = []string{"GOOS=linux", "GOARCH=" + a.goarch, "go", verb, "-exec", toolchain.Need(t, a.emulator)}
	}
	return append(words, args...)
}

// TestRandomPrograms compiles random kernels, and runs them on every level beside
// references that the Go compiler evaluates.
func TestRandomPrograms(t *testing.T) {
	const batch = 100
	for seed, end := *firstSeed, *firstSeed+*programs; seed < end; seed += batch {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			m := toolchain.NewModule(t, randprog.Files(seed, min(batch, end-seed)))
			if err := compiler.Generate(m.Dir); err != nil {
				t.Fatal(err)
			}
			for _, a := range architectures {
				t.Run(a.level, func(t *testing.T) {
					m.T = t
					out := m.Run(a.goCommand(t, "run", ".")...)
					if t.Log(out); !strings.Contains(out, a.level) {
						toolchain.Missing(t, "a processor with "+a.level)
					}
				})
			}
		})
	}
}
