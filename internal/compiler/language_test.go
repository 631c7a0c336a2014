package compiler_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

// TestLanguage compiles the kernels in testdata/language, each of which must get vector
// code, and runs their generated tests. Those compare it with Go's reading of the source.
func TestLanguage(t *testing.T) {
	t.Parallel()
	m := toolchain.NewModule(t, nil)
	if err := os.CopyFS(m.Dir, os.DirFS("testdata/language")); err != nil {
		t.Fatal(err)
	}
	explained, err := compiler.Explain(m.Dir)
	if err != nil {
		t.Fatal(err)
	}
	kernels := regexp.MustCompile(`(?m)^\S.*\n(?: .*\n)*`).FindAllString(explained, -1)
	if len(kernels) == 0 {
		t.Fatalf("no kernel is explained:\n%s", explained)
	}
	vectorised := regexp.MustCompile(`(?m)^    the loop .* is vectorised$`)
	for _, kernel := range kernels {
		if !vectorised.MatchString(kernel) {
			t.Errorf("no outermost loop is vectorised:\n%s", kernel)
		}
	}
	if err := compiler.Generate(m.Dir); err != nil {
		t.Fatal(err)
	}
	for _, a := range architectures {
		t.Run(a.level, func(t *testing.T) {
			m := toolchain.Module{T: t, Dir: m.Dir}
			if out := m.Run(a.goCommand(t, "test", "-short", "-v", ".")...); strings.Contains(out, "--- SKIP") {
				t.Errorf("a generated test compared nothing:\n%s", out)
			}
		})
	}
}
