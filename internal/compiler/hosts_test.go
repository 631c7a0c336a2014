package compiler_test

import (
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

func TestConstantsIgnoreTheSizeOfTheHostsInt(t *testing.T) {
	m := toolchain.NewModule(t, map[string]string{
		"lib/lib.go": "package lib\n\nconst Bits = 32 << (^uint(0) >> 63)\n",
		"p.go": "package p\n\nimport (\n\"math\"\n\"example.com/m/lib\"\n)\n\n//stoa:kernel Least\nfunc least(x []float32) (at int) {\n" +
			"at = math.MaxInt\nfor i := range x {\nx[i] = lib.Bits + math.MinInt + lib.Bits*x[i]\nat = min(at, i)\n}\nreturn\n}\n",
	})
	if err := compiler.Generate(m.Dir); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOARCH", "386")
	if err := compiler.Check(m.Dir); err != nil {
		t.Error(err)
	}
}

func TestPlusBuildLinesAreConstraints(t *testing.T) {
	t.Parallel()
	const line = "// +build !moon\n\n"
	for _, files := range []map[string]string{
		{"p.go": line + scaleKernel},
		{"p.go": strings.Replace(scaleKernel, "= 2", "= g", 1), "g.go": line + "package p\n\nconst g = 9.8\n"},
	} {
		err := compiler.Generate(toolchain.NewModule(t, files).Dir)
		if err == nil || !strings.Contains(err.Error(), "build constraints") {
			t.Errorf("the error is %v, for %q", err, files)
		}
	}
}
