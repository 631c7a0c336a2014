package compiler_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stoa-ecs/stoa/internal/compiler"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var directive = regexp.MustCompile(`// ?stoa: ?(kernel|pair)`)

// loadImports returns a program whose root can be replaced by any source that
// imports no more than these packages.
func loadImports(t testing.TB) *load.Program {
	m := toolchain.NewModule(t, map[string]string{"p.go": `package p
import (
	_ "fmt"
	_ "math"
	_ "math/bits"
	_ "math/rand/v2"
	_ "time"
	_ "github.com/stoa-ecs/stoa/core"
	_ "github.com/stoa-ecs/stoa/core/space"
	_ "github.com/stoa-ecs/stoa/kernels/kernelrt"
	_ "github.com/stoa-ecs/stoa/kernels/kmath"
)`})
	prog, err := load.Load(m.Dir)
	if err != nil {
		t.Fatal(err)
	}
	return prog
}

// sources returns the files that match the pattern.
func sources(t testing.TB, pattern string) (files []load.File) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, load.File{Name: filepath.Base(path), Text: text})
	}
	if len(files) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return files
}

// TestRefusals compares what is said of each kernel in testdata/refusals with the
// golden file beside it.
func TestRefusals(t *testing.T) {
	prog := loadImports(t)
	for _, file := range sources(t, "testdata/refusals/*.go") {
		t.Run(file.Name, func(t *testing.T) {
			if err := prog.Replace(file); err != nil {
				t.Fatal(err)
			}
			files, err := compiler.Compile(prog)
			if err == nil || files != nil {
				t.Fatalf("got %d files and the error %v", len(files), err)
			}
			got := strings.ReplaceAll(err.Error(), prog.Root.Dir+string(filepath.Separator), "") + "\n"
			for _, line := range unmentioned(file, got) {
				t.Errorf("nothing is said of the kernel at line %d", line)
			}
			golden := filepath.Join("testdata/refusals", strings.TrimSuffix(file.Name, "go")+"golden")
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(sources(t, golden)[0].Text), got); diff != "" {
				t.Errorf("-golden +got; run with -update to accept:\n%s", diff)
			}
		})
	}
}

// unmentioned returns the lines of the directives for which no message has a position
// that is at or after the directive, and before the next one.
func unmentioned(file load.File, messages string) (lines []int) {
	mentioned := map[string]bool{}
	for _, match := range regexp.MustCompile(regexp.QuoteMeta(file.Name)+`:(\d+):`).FindAllStringSubmatch(messages, -1) {
		mentioned[match[1]] = true
	}
	pending := false
	for i, text := range strings.Split(string(file.Text), "\n") {
		if directive.MatchString(text) {
			lines, pending = append(lines, i+1), true
		}
		if pending && mentioned[strconv.Itoa(i+1)] {
			lines, pending = lines[:len(lines)-1], false
		}
	}
	return lines
}
