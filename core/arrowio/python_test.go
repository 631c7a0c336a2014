package arrowio_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/arrowio"
)

// python moves the test to an empty directory, and returns a function that runs STOA_PYTHON there.
func python(t *testing.T) func(args ...string) {
	program := os.Getenv("STOA_PYTHON")
	if program == "" {
		t.Skip("STOA_PYTHON names no Python with pyarrow, pandas and matplotlib")
	}
	t.Chdir(t.TempDir())
	return func(args ...string) {
		t.Helper()
		cmd := exec.Command(program, args...)
		cmd.Env = append(os.Environ(), "MPLBACKEND=Agg")
		out, err := cmd.CombinedOutput()
		if t.Logf("%s", out); err != nil {
			t.Fatal(err)
		}
	}
}

func readFile(t *testing.T, w *core.World, name string, defs ...core.Def) []core.Entity {
	f := must(os.Open(name))
	defer f.Close()
	entities, err := arrowio.Read(w, f, defs...)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return entities
}

func TestPythonInBothDirections(t *testing.T) {
	type unit struct {
		HP    int16
		Speed float32
		Alive bool
		Name  string
		Kind  string
		Goal  [2]float32
		Path  []int32
	}
	def := core.Define[unit](core.Name("unit"))
	units := []unit{
		{-5, 0.1, true, "Åsa", "wolf", [2]float32{1, 2}, []int32{1, 2, 3}},
		{300, 2.5, false, "a name of more than twelve bytes", "sheep", [2]float32{3, 4}, nil},
		{0, -1, true, "", "wolf", [2]float32{5, 6}, []int32{-7}},
	}
	script := must(filepath.Abs("testdata/exchange.py"))
	run := python(t)

	w := newWorld(t)
	q := w.Query(core.Read(def), core.Optional(Pos))
	check(os.WriteFile("empty.arrow", written(q), 0o666))
	for i, u := range units {
		if e := must(w.Spawn(def.Of(u))); i == 0 {
			check(w.Add(e, Pos.Of(Position{8, 9})))
		}
	}
	check(os.WriteFile("units.arrow", written(q), 0o666))
	stream, ends := record(t)
	check(os.WriteFile("whole.arrows", stream, 0o666))
	check(os.WriteFile("killed.arrows", stream[:ends[4]-9], 0o666))
	model := newWorld(t)
	populate(model, 1, 200)
	everything := model.Query(core.Optional(allDefs...))
	check(os.WriteFile("model.arrow", written(everything), 0o666))

	run(script)

	files := must(filepath.Glob("from-*"))
	if len(files) < 9 {
		t.Errorf("Python wrote only %v", files)
	}
	for _, name := range files {
		var got []unit
		for _, e := range readFile(t, w, name, def) {
			got = append(got, must(def.Get(w, e)))
		}
		if fmt.Sprint(got) != fmt.Sprint(units) {
			t.Errorf("%s: got %v, want %v", name, got, units)
		}
	}
	rewritten := must(os.Open("model.arrows"))
	defer rewritten.Close()
	sameRows(t, everything, rewritten)
}

// TestPythonOfTheManual runs the page's first block, then its Go, and then the other blocks.
func TestPythonOfTheManual(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```python\n(.*?)```").FindAllSubmatch(must(os.ReadFile("../../docs/arrow.md")), -1)
	run := python(t)
	run("-c", string(blocks[0][1]))
	throw(newWorld(t))
	var rest []byte
	for _, block := range blocks[1:] {
		rest = append(rest, block[1]...)
	}
	run("-c", string(rest)+`
assert len(run) == 5 * 120 and run["tick"].max() == 120, run
assert (end["pos.X"] - 2 * end["vel.X"]).abs().max() < 1e-3 and end["vel.X"].min() > 1, end
assert len(frames) == 120
assert open("paths.png", "rb").read(4) == b"\x89PNG"
`)
	w := newWorld(t)
	if some := readFile(t, w, "some.arrow", Pos, Vel); len(some) != 2 || w.Has(some[0], Vel) || !w.Has(some[1], Vel) {
		t.Errorf("of the rows %v, only the second should have a velocity", some)
	}
}
