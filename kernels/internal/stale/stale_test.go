package stale

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/fingerprint"
)

// The tests that build and run programs are in internal/compiler.

func TestParseArguments(t *testing.T) {
	const text = "go 1.26\r\n\r\nuse ./a // one\r\n// use ./no\nuse(\n\t./b\n\n\t// ./no\n\t\"./c // d\"\n)\nuse ()\nreplace x => ./no\nuse `e`"
	if got, want := parseArguments(text, "use"), []string{"./a", "./b", "./c // d", "e"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzParseArguments(f *testing.F) {
	f.Add("./a b//c", "use (\n\"")
	f.Fuzz(func(t *testing.T, dir, rest string) {
		if slices.Contains([]string{"", "(", ")", "()"}, dir) {
			return
		}
		if got := parseArguments("use "+strconv.Quote(dir)+"\n"+rest, "use"); len(got) == 0 || got[0] != dir {
			t.Errorf("got %q, want %q first", got, dir)
		}
	})
}

func TestModuleCachePath(t *testing.T) {
	if got, want := escape("github.com/BurntSushi/toml@v1.0.0-RC"), "github.com/!burnt!sushi/toml@v1.0.0-!r!c"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWorkerVariableIsThatOfPackageProc(t *testing.T) {
	files, _ := filepath.Glob("../../../internal/proc/*.go")
	sets := func(file string) bool {
		text, _ := os.ReadFile(file)
		return strings.Contains(string(text), strconv.Quote(workerVariable))
	}
	if !slices.ContainsFunc(files, sets) {
		t.Errorf("none of %v names %s", files, workerVariable)
	}
}

func BenchmarkFindUnrecorded(b *testing.B) {
	for b.Loop() {
		if err := FindUnrecorded(); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	kmath := fingerprint.Package{Name: "kmath", Decls: []fingerprint.Decl{{Name: "Exp"}}}
	for b.Loop() {
		if len(compare("../../kmath", kmath, nil)) != 1 {
			b.Fatal("Exp was not found")
		}
	}
}
