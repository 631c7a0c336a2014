//go:build go1.27

package compiler_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

// TestGo127 runs kernels with generic methods and promoted keys beside their source.
func TestGo127(t *testing.T) {
	t.Parallel()
	m := toolchain.NewModule(t, nil)
	if err := os.CopyFS(m.Dir, os.DirFS("testdata/go127")); err != nil {
		t.Fatal(err)
	}
	m.Write(map[string]string{"go.mod": strings.Replace(m.Read("go.mod"), "\ngo 1.26.0", "\ngo 1.27.0", 1)})
	if err := compiler.Generate(m.Dir); err != nil {
		t.Fatal(err)
	}
	if got := m.Run("go", "run", "."); got != "true true\n" {
		t.Errorf("whether each kernel agrees with its source: %s", got)
	}
}
