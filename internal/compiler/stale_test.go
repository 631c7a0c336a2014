package compiler_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stoa-ecs/stoa/internal/compiler"
	"github.com/stoa-ecs/stoa/internal/compiler/manifest"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

// An app is testdata/stale, with its kernels generated. Its library is a module in lib.
type app struct{ toolchain.Module }

const replaceLib = "\nrequire example.com/Lib v0.0.0\n\nreplace example.com/Lib => ./lib\n"

func newApp(t *testing.T) app {
	t.Parallel()
	a := app{toolchain.NewModule(t, map[string]string{"lib/go.mod": "module example.com/Lib\n\ngo 1.26\n"})}
	a.must(os.CopyFS(a.Dir, os.DirFS("testdata/stale/app")))
	a.must(os.CopyFS(a.path("lib"), os.DirFS("testdata/stale/lib")))
	a.Write(map[string]string{"go.mod": a.Read("go.mod") + replaceLib})
	a.must(compiler.Generate(a.Dir))
	return a
}

func (a app) path(name string) string { return filepath.Join(a.Dir, name) }

func (a app) must(err error) {
	a.T.Helper()
	if err != nil {
		a.T.Fatal(err)
	}
}

// edit changes a file, dates that from now, and returns what undoes it.
func (a app) edit(name, old, new string, when time.Duration) (undo func()) {
	a.T.Helper()
	text := a.Read(name)
	if !strings.Contains(text, old) {
		a.T.Fatalf("%s has no %q", name, old)
	}
	a.Write(map[string]string{name: strings.Replace(text, old, new, 1)})
	a.must(os.Chtimes(a.path(name), time.Time{}, time.Now().Add(when)))
	return func() { a.Write(map[string]string{name: text}) }
}

// expect runs a command, which must name these stale kernels, or succeed if there are none.
func (a app) expect(what, stale string, command ...string) {
	a.T.Helper()
	out, err := a.Try(command...)
	stopped := err != nil && !strings.Contains(out, "ran [") && strings.Contains(out, " "+stale+" is out of date; run go generate")
	if stale == "" && err != nil || stale != "" && !stopped {
		a.T.Errorf("%s: want the stale kernel %q, got the error %v and:\n%s", what, stale, err, out)
	}
}

// An edit that is dated back counts as one that the binary was built after.
const beforeBuild, afterBuild = -time.Hour, time.Hour

func TestEditsThatMakeKernelsStale(t *testing.T) {
	a := newApp(t)
	a.Run("go", "build", "-o", "app.exe", ".")
	exe := a.path("app.exe")
	if out := a.Run(exe); out != "ran [14]\n" {
		t.Errorf("the program prints %q", out)
	}
	for _, text := range []string{"a private remark", "x[i]*gain"} {
		if strings.Contains(a.Read("app.exe"), text) {
			t.Errorf("the binary holds %q", text)
		}
	}
	for _, c := range []struct{ file, old, new, stale string }{
		{"main.go", "1000", "999", "Scale"},
		{"main.go", "gain  = 2", "gain = 3", "Scale"},
		{"main.go", "k float32", "j, k float32", "Scale"},
		{"main.go", "return n.k", "return -n.k", "Scale"},
		{"main.go", "m/one/unit", "m/two/unit", "Scale"},
		{"main.go", "//stoa:kernel Shift", "", "Shift"},
		{"main.go", "func main", "func (outer) Get() float32 { return 0 }\nfunc main", "Scale"},
		{"main.go", "func main", "func min(a, b float32) float32 { return b }\nfunc main", "Scale"},
		{"one/unit/unit.go", "= 1", "= 2", "Scale"},
		{"lib/lib.go", "2 *", "3 *", "Shift"},
		{"lib/lib.go", "return deep", "return -deep", "Shift"},
		{"lib/deep/deep.go", "4", "5", "Shift"},

		{"main.go", "a private remark", "another\n\n", ""},
		{"main.go", "x[i]*gain, 1000)", "(x[i] * gain),\n1000,\n)", ""},
		{"main.go", "spare = 5", "spare = 6", ""},
		{"main.go", "return spare", "return 0", ""},
		{"main.go", `"ran"`, `"walked"`, ""},
		{"two/unit/unit.go", "10", "11", ""},
	} {
		undo := a.edit(c.file, c.old, c.new, beforeBuild)
		a.expect(c.new, c.stale, exe)
		undo()
		undo = a.edit(c.file, c.old, c.new, afterBuild)
		a.expect(c.new+", after the build", "", exe)
		undo()
	}

	undo := a.edit("main.go", "func scale(", "func scale((", afterBuild)
	a.expect("a file that does not parse", "", exe)
	undo()
	a.edit("main.go", "1000", "999", beforeBuild)
	a.expect("a worker", "", "STOA_KERNEL_WORKER=0/1", exe)
	a.must(compiler.Generate(a.Dir))
	a.expect("a binary from before go generate", "", exe)
	a.must(os.Rename(a.path("lib"), a.path("gone")))
	a.must(os.Remove(a.path("main.go")))
	a.expect("no source", "", exe)
}

// The go command keeps binaries and test results, which may be older than the edit.
func TestStaleKernelsAndTheBuildCache(t *testing.T) {
	a := newApp(t)
	test := []string{"go", "test", "-vet=off", "-run=None", "."}
	a.expect("go test", "", test...)
	a.edit("lib/deep/deep.go", "4", "5", afterBuild)
	a.expect("go test", "Shift", test...)
	a.expect("go run", "Shift", "go", "run", ".")
	a.expect("go run again", "Shift", "go", "run", ".")
}

func TestStaleKernelsInOtherLayouts(t *testing.T) {
	var trimming sync.Mutex // builds that overlap would each compile the standard library
	for name, arrange := range map[string]func(a app) (work, file string){
		"replaced": func(app) (string, string) { return "off", "lib/deep/deep.go" },
		"workspace": func(a app) (string, string) {
			a.edit("go.mod", replaceLib, "", 0)
			a.Write(map[string]string{"go.work": "go 1.26.0\n\nuse (\n\t. // the app\n\t\"./lib\"\n)\n"})
			return "", "lib/deep/deep.go"
		},
		"vendored": func(a app) (string, string) {
			a.Run("go", "mod", "vendor")
			return "off", "vendor/example.com/Lib/deep/deep.go"
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t)
			work, file := arrange(a)
			try := func(a app, flag string) {
				a.Run("GOWORK="+work, "go", "build", flag, "-o", "app.exe", ".")
				a.expect(flag, "", "GOWORK="+work, a.path("app.exe"))
				defer a.edit(file, "4", "5", beforeBuild)()
				a.expect(flag, "Shift", "GOWORK="+work, a.path("app.exe"))
			}
			try(a, "-trimpath=false")
			t.Run("trimpath", func(t *testing.T) {
				toolchain.OnlyInCI(t)
				trimming.Lock()
				defer trimming.Unlock()
				try(app{toolchain.Module{T: t, Dir: a.Dir}}, "-trimpath")
			})
		})
	}
}

// publish puts lib in a module proxy within the app's directory.
func (a app) publish(version string) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range []string{"go.mod", "lib.go", "deep/deep.go"} {
		f, err := w.Create("example.com/Lib@" + version + "/" + name)
		a.must(err)
		_, err = f.Write([]byte(a.Read("lib/" + name)))
		a.must(err)
	}
	a.must(w.Close())
	at := "proxy/example.com/!lib/@v/" + version
	a.Write(map[string]string{at + ".zip": archive.String(), at + ".mod": a.Read("lib/go.mod"), at + ".info": `{"Version":"` + version + `"}`})
}

func TestNewVersionOfAHelper(t *testing.T) {
	a := newApp(t)
	a.publish("v1.0.0")
	a.edit("lib/deep/deep.go", "4", "5", 0)
	a.publish("v1.0.1")
	a.edit("go.mod", replaceLib, "\nrequire example.com/Lib v1.0.0\n", 0)
	// The other modules come from the real cache, which this test must not add to.
	downloads := filepath.Join(strings.TrimSpace(a.Run("go", "env", "GOMODCACHE")), "cache", "download")
	run := []string{
		"GOMODCACHE=" + t.TempDir(), "GOSUMDB=off", "GOPROXY=" + fileURL(a.path("proxy")) + "," + fileURL(downloads),
		"go", "run", "-mod=mod", "-modcacherw", ".",
	}
	a.expect("the version that was generated from", "", run...)
	a.edit("go.mod", "Lib v1.0.0", "Lib v1.0.1", 0)
	a.expect("the next version", "Shift", run...)
}

func fileURL(path string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/") }

func TestFilesFromAnotherKernelgen(t *testing.T) {
	a := newApp(t)
	regenerate := func(what string, flags ...string) {
		out, err := a.Try(append(append([]string{"go", "run"}, flags...), ".")...)
		if err == nil || !strings.Contains(out, "run go generate there to regenerate") {
			t.Errorf("%s: the error is %v, and the output:\n%s", what, err, out)
		}
	}
	a.edit(manifest.Name, "CheckSource(", "CheckSource(-", 0)
	regenerate("another version")
	a.must(os.Remove(a.path(manifest.Name)))
	regenerate("no records")
	regenerate("no records and no assembly", "-tags=purego")
}

func TestNameThatOnlyAnotherPlatformDeclares(t *testing.T) {
	a := newApp(t)
	a.Write(map[string]string{"lib/lib_plan9.go": "package lib\n\ntype float32 = float64\n"})
	a.must(compiler.Generate(a.Dir))
	a.expect("go run", "", "go", "run", ".")
}
