package compiler_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stoa-ecs/stoa/internal/compiler"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

// snapshot returns every file at the top of the module.
func snapshot(t *testing.T, m toolchain.Module) map[string]string {
	entries, err := os.ReadDir(m.Dir)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, e := range entries {
		if !e.IsDir() {
			files[e.Name()] = m.Read(e.Name())
		}
	}
	return files
}

// TestUserModule takes the module in testdata/user from go generate to its tests.
func TestUserModule(t *testing.T) {
	t.Parallel()
	m := toolchain.NewModule(t, nil)
	if err := os.CopyFS(m.Dir, os.DirFS("testdata/user")); err != nil {
		t.Fatal(err)
	}
	m.Write(map[string]string{
		"kernels_gen.go":       load.Header + "\n\npackage main\n\nimport \"example.com/gone\"\n\nfunc Integrate( {",
		"kernels_gen_mips64.s": load.Header + "\n",
	})
	m.Run("go", "generate", ".")
	if _, left := snapshot(t, m)["kernels_gen_mips64.s"]; left {
		t.Error("a generated file that is no longer wanted was left")
	}
	if got, want := m.Run("go", "run", "."), "[2 4 6 8 10 12 14 16 18] 21 ok\n"; got != want {
		t.Errorf("the program prints %q, want %q", got, want)
	}
	t.Run("portable", func(t *testing.T) {
		toolchain.OnlyInCI(t)
		m := toolchain.Module{T: t, Dir: m.Dir}
		m.Run("go", "vet", "-tags", "purego", ".")
		m.Run("GOARCH=386", "go", "build", "-o", os.DevNull, ".")
	})
	for _, a := range architectures {
		t.Run(a.level, func(t *testing.T) {
			m := toolchain.Module{T: t, Dir: m.Dir}
			if a.goarch != runtime.GOARCH {
				toolchain.OnlyInCI(t)
			}
			m.Run("GOARCH="+a.goarch, "go", "vet", ".")
			if out := m.Run(a.goCommand(t, "test", "-vet=off", "-short", "-v", ".")...); strings.Contains(out, "--- SKIP") {
				t.Errorf("a generated test compared nothing:\n%s", out)
			}
		})
	}
}

const scaleKernel = "package p\n\n//stoa:kernel Scale\nfunc scale(x []float32) {\n\tfor i := range x {\n\t\tx[i] *= 2\n\t}\n}\n"

func TestFailureChangesNothing(t *testing.T) {
	t.Parallel()
	m := toolchain.NewModule(t, map[string]string{"p.go": scaleKernel})
	if err := compiler.Generate(m.Dir); err != nil {
		t.Fatal(err)
	}
	good := snapshot(t, m)
	for _, c := range []struct {
		run              func(string) error
		file, text, want string
	}{
		{compiler.Check, "p.go", strings.Replace(scaleKernel, "= 2", "= 3", 1), "out of date"},
		{compiler.Generate, "p.go", strings.Replace(scaleKernel, "x[i] *= 2", "x[i+1] *= x[i]", 1), "p.go:6:"},
		{compiler.Generate, "p.go", scaleKernel + "func (", "p.go:9"},
		{compiler.Generate, "kernels_gen_test.go", "package p\n", "was not written by kernelgen"},
	} {
		m.Write(good)
		m.Write(map[string]string{c.file: c.text})
		before := snapshot(t, m)
		if err := c.run(m.Dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("the error is %v, want %q", err, c.want)
		}
		if diff := cmp.Diff(before, snapshot(t, m)); diff != "" {
			t.Errorf("%s: files changed:\n%s", c.want, diff)
		}
	}
}

func TestOutputIgnoresHostAndLineEnds(t *testing.T) {
	m := toolchain.NewModule(t, map[string]string{"p.go": scaleKernel})
	if err := compiler.Generate(m.Dir); err != nil {
		t.Fatal(err)
	}
	for name, text := range snapshot(t, m) {
		m.Write(map[string]string{name: strings.ReplaceAll(text, "\n", "\r\n")})
	}
	m.Write(map[string]string{"p.go": "\uFEFF" + m.Read("p.go")})
	t.Setenv("GOARCH", "arm64")
	if err := compiler.Check(m.Dir); err != nil {
		t.Error(err)
	}
}

func TestDamagedFilesAreWrittenAgain(t *testing.T) {
	t.Parallel()
	m := toolchain.NewModule(t, map[string]string{"p.go": scaleKernel})
	if err := compiler.Generate(m.Dir); err != nil {
		t.Fatal(err)
	}
	good := snapshot(t, m)
	for damage, apply := range map[string]func(string) string{
		"emptied":     func(string) string { return "" },
		"given a BOM": func(text string) string { return "\uFEFF" + text },
	} {
		for name, text := range good {
			if strings.HasPrefix(name, load.Prefix) {
				m.Write(map[string]string{name: apply(text)})
			}
		}
		err := compiler.Generate(m.Dir)
		if diff := cmp.Diff(good, snapshot(t, m)); err != nil || diff != "" {
			t.Errorf("%s: error %v\n%s", damage, err, diff)
		}
	}
}

// A wrapper names only types that its package may name.
func TestTypesThatAnotherPackageHides(t *testing.T) {
	t.Parallel()
	const kernel = "package p\n\nimport \"example.com/m/lib\"\n\n//stoa:kernel Sum\n" +
		"func sum(x []lib.M, in lib.In) (m lib.M, out lib.Out) {\nfor _, v := range x {\nm += v * lib.M(in.K)\nout.M += v\n}\nreturn\n}\n"
	m := toolchain.NewModule(t, map[string]string{
		"p.go":                      kernel,
		"lib/internal/unit/unit.go": "package unit\n\ntype M float32\n",
		"lib/lib.go": "package lib\n\nimport \"example.com/m/lib/internal/unit\"\n\n" +
			"type (\nM = unit.M\nshort = M\nkind int32\nIn struct{ K kind }\nOut struct{ M short }\nHidden struct{ M unit.M }\n)\n",
	})
	if err := compiler.Generate(m.Dir); err != nil {
		t.Fatal(err)
	}
	m.Run("go", "build", ".")
	m.Write(map[string]string{"p.go": strings.Replace(kernel, "lib.Out", "lib.Hidden", 1)})
	if err := compiler.Generate(m.Dir); err != nil {
		t.Fatal(err)
	}
	m.Run("go", "build", ".")
}

// One set of generated files serves every build.
func TestDeclarationsThatDifferBetweenBuilds(t *testing.T) {
	t.Parallel()
	m := toolchain.NewModule(t, map[string]string{
		"p.go":         "package p\n\nimport _ \"example.com/m/lib\"\n",
		"lib/earth.go": "//go:build !moon\n\npackage lib\n\nconst G = 9.8\n\ntype Real = float32\n",
		"lib/lib.go": "package lib\n\nconst (\nHalf = 0.5\nFall = G * iota\nDrop\n)\n\n" +
			"type Metres Real\n\ntype Body struct {\nX Real\nY float32\n}\n\nfunc Weigh(m float32) float32 { return m * G }\n",
	})
	prog, err := load.Load(m.Dir)
	if err != nil {
		t.Fatal(err)
	}
	for value, cause := range map[string]string{
		"lib.G":                     "lib.G",
		"lib.Drop":                  "lib.G",
		"lib.Weigh(2)":              "G",
		"float32(lib.Metres(x[i]))": "lib.Real",
		"lib.Body{}.X":              "lib.Real",
		"lib.Body{}.Y + lib.Half":   "",
	} {
		text := strings.NewReplacer("= 2", "= "+value, "package p", "package p; import \"example.com/m/lib\"").Replace(scaleKernel)
		if err := prog.Replace(load.File{Name: "p.go", Text: []byte(text)}); err != nil {
			t.Fatal(err)
		}
		_, err := compiler.Compile(prog)
		if (err == nil) != (cause == "") || err != nil && !strings.Contains(err.Error(), "depends on "+cause+", which is in a file with build constraints") {
			t.Errorf("%s: the error is %v", value, err)
		}
	}
}

func TestComponentFromABlankImport(t *testing.T) {
	t.Parallel()
	const kernel = "package p\n\n//stoa:kernel Grow m=defs.Mass\nfunc grow(m *float32) { *m++ }\n"
	m := toolchain.NewModule(t, map[string]string{
		"p.go":         kernel,
		"defs/defs.go": "package defs\n\nimport \"github.com/stoa-ecs/stoa/core\"\n\nvar Mass = core.Define[float32]()\n",
	})
	if err := compiler.Generate(m.Dir); err == nil || !strings.Contains(err.Error(), "this file imports no package defs") {
		t.Errorf("the error is %v", err)
	}
	m.Write(map[string]string{"p.go": strings.Replace(kernel, "\n", "\nimport _ \"example.com/m/defs\"\n", 1)})
	if err := compiler.Generate(m.Dir); err != nil {
		t.Fatal(err)
	}
	m.Run("go", "build", ".")
}

func TestNameThatATestImports(t *testing.T) {
	t.Parallel()
	m := toolchain.NewModule(t, map[string]string{"p_test.go": "package p\n\nimport (\n\"math/rand/v2\"\nsay \"log\"\n)\n"})
	for name, taken := range map[string]bool{"rand": true, "say": true, "log": false} {
		m.Write(map[string]string{"p.go": strings.Replace(scaleKernel, "Scale", name, 1)})
		if err := compiler.Generate(m.Dir); (err != nil) != taken || taken && !strings.Contains(err.Error(), "is taken") {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}

func TestLastKernelTakesItsFilesAlong(t *testing.T) {
	t.Parallel()
	m := toolchain.NewModule(t, map[string]string{"p.go": scaleKernel})
	if err := compiler.Generate(m.Dir); err != nil {
		t.Fatal(err)
	}
	m.Write(map[string]string{"p.go": "package p\n"})
	err := compiler.Generate(m.Dir)
	if left, _ := filepath.Glob(filepath.Join(m.Dir, "*kernels_gen*")); err != nil || len(left) > 0 {
		t.Errorf("%v are left; error %v", left, err)
	}
	if err := compiler.Generate(m.Dir); err == nil || !strings.Contains(err.Error(), "has no kernels") {
		t.Errorf("with nothing to do, the error is %v", err)
	}
}
