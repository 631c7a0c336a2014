package compiler_test

import (
	_ "embed"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler"
	"github.com/stoa-ecs/stoa/internal/compiler/declare"
	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/plan"
	"github.com/stoa-ecs/stoa/internal/compiler/randprog"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

var (
	programs  = flag.Int("programs", 40, "how many random programs to run")
	firstSeed = flag.Int("seed", 0, "the seed of the first random program")
	keep      = flag.String("keep", "", "a directory to copy the random programs and their generated files to")
)

// An architecture is where a level's code runs: here, or in an emulator.
type architecture struct{ level, goarch, emulator string }

var architectures = []architecture{{"avx2", "amd64", "qemu-x86_64-static"}, {"neon", "arm64", "qemu-aarch64-static"}}

// goCommand returns the words of a go run or go test for a.
func (a architecture) goCommand(t *testing.T, verb string, args ...string) []string {
	words := []string{"go", verb}
	if a.goarch != runtime.GOARCH {
		toolchain.OnlyInCI(t)
		words = []string{"GOOS=linux", "GOARCH=" + a.goarch, "go", verb, "-exec", toolchain.Need(t, a.emulator)}
	}
	return append(words, args...)
}

//go:embed testdata/regressions/regressions.go
var regressions string

// TestRandomPrograms compiles random kernels, and runs them on every level beside
// references that the Go compiler evaluates.
func TestRandomPrograms(t *testing.T) {
	const batch = 100
	for seed, end := *firstSeed, *firstSeed+*programs; seed < end; seed += batch {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			all := map[string]randprog.Program{}
			for n := seed; n < min(seed+batch, end); n++ {
				all[fmt.Sprintf("seed%d.go", n)] = randprog.New(n)
			}
			if seed == *firstSeed {
				all["regressions.go"] = randprog.Program{Text: regressions}
			}
			runPrograms(t, all)
		})
	}
}

// rowsDone matches where generated code counts the rows that assembly has run.
var rowsDone = regexp.MustCompile(`(?m)^\s*row\w* \+= (done\w*)$`)

// runPrograms compiles programs, by file name, and has the driver run them on each architecture.
func runPrograms(t *testing.T, all map[string]randprog.Program) {
	files, err := randprog.Driver()
	if err != nil {
		t.Fatal(err)
	}
	for name, p := range all {
		files[name] = p.Text
	}
	m := toolchain.NewModule(t, files)
	if *keep != "" {
		defer func() {
			if err := os.CopyFS(filepath.Join(*keep, t.Name()), os.DirFS(m.Dir)); err != nil {
				t.Error(err)
			}
		}()
	}
	sift(t, m, all)
	if err := compiler.Generate(m.Dir); err != nil {
		t.Fatal(err)
	}
	const generated = load.Prefix + ".go"
	m.Write(map[string]string{generated: rowsDone.ReplaceAllString(m.Read(generated), "$0; vectorRows += $1")})
	for _, a := range architectures {
		t.Run(a.level, func(t *testing.T) {
			m.T = t
			args := []string{"."}
			if a.goarch == "amd64" { // Go fuses nothing there, so optimising would only take time
				args = []string{"-gcflags=-N -l", "."}
			}
			out := m.Run(a.goCommand(t, "run", args...)...)
			if t.Log(out); !strings.Contains(out, a.level) {
				toolchain.Missing(t, "a processor with "+a.level)
			}
		})
	}
}

// sift leaves out the programs in which the compiler finds a dependence that changes their
// meaning. It may overlook that the rows are independent only in a few.
func sift(t *testing.T, m toolchain.Module, all map[string]randprog.Program) {
	prog, err := load.Load(m.Dir)
	if err != nil {
		t.Fatal(err)
	}
	kernels, refusals := declare.Kernels(prog)
	if len(refusals) > 0 {
		t.Fatal(refusals)
	}
	refused, overlooked := 0, 0
	for _, k := range kernels {
		p := all[filepath.Base(k.Pos.Filename)]
		loops, refusals := planKernel(t, prog, k)
		switch why := dependence(loops, p.Depth); {
		case p.Text == regressions && (len(refusals) > 0 || why != nil):
			t.Fatalf("%s: %v %v", k.Name, refusals, why)
		case p.Dependent && len(refusals) > 0:
			refused++
		case len(refusals) > 0 || !p.Dependent && why != nil:
			overlooked++
			t.Logf("%s has independent rows, but: %v %v", k.Name, refusals, why)
		case loops != nil:
			continue
		}
		if err := os.Rename(k.Pos.Filename, k.Pos.Filename+".out"); err != nil {
			t.Fatal(err)
		}
	}
	t.Logf("of %d programs, %d were refused for a dependence, and %d taken to have one", len(all), refused, overlooked)
	if overlooked > 1+len(all)/20 {
		t.Error("too many independent loops were overlooked")
	}
}

// planKernel names the program if the compiler crashes on it.
func planKernel(t *testing.T, prog *load.Program, k *ir.Kernel) ([]*plan.Loop, []*diag.Refusal) {
	defer func() {
		if p := recover(); p != nil {
			t.Errorf("%s: %v\n%s", k.Name, p, debug.Stack())
		}
	}()
	return plan.Kernel(prog, k, compiler.Planning)
}

// dependence says why none of the outer loops of the last nest, down to some depth, is its row loop.
func dependence(loops []*plan.Loop, depth int) []string {
	if len(loops) == 0 {
		return nil
	}
	l := loops[len(loops)-1]
	switch {
	case l.Graph != nil:
		return nil
	case depth > 1:
		return dependence(l.Inner, depth-1)
	}
	return l.Why
}
