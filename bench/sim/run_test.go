package main

import (
	"bytes"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/kernels"
)

// sim runs a small simulation, with args overriding its size.
func sim(t *testing.T, terminal io.Writer, args ...string) (report string, err error) {
	t.Helper()
	o, err := parseFlags(append([]string{"-n", "1000", "-steps", "5"}, args...), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err = run(o, &out, terminal)
	return out.String(), err
}

func TestReport(t *testing.T) {
	var terminal strings.Builder
	report, err := sim(t, &terminal, "-workers", "3")
	want := `^scene particles\nentities 1000\nsteps 5\ncpu ` + kernels.Active().String() +
		`\nworkers 3\nstorage local\nsystem move +[\d.]+ ns per .*%\nsystem die .*\nsystem emit .*` +
		`\nstoa [\d.]+ ns per .*\nbaseline [\d.]+ ns per .*\nratio [\d.]+x\nhash [0-9a-f]{16}\n$`
	if err != nil || !regexp.MustCompile(want).MatchString(report) {
		t.Errorf("error %v and report:\n%s", err, report)
	}
	if !strings.Contains(terminal.String(), "step 1 of 5") {
		t.Errorf("the terminal shows %q", &terminal)
	}
}

// hashIn returns the hash that a run has reported.
func hashIn(t *testing.T, report string, err error) string {
	t.Helper()
	_, hash, found := strings.Cut(report, "\nhash ")
	if scenetest.Must(t, err); !found {
		t.Fatalf("no hash in the report:\n%s", report)
	}
	return hash
}

func TestEverySceneRunsAtTheSmallestSizes(t *testing.T) {
	for _, s := range allScenes {
		for _, n := range []string{"1", "2", "3"} {
			if report, err := sim(t, nil, "-scene", s.Name, "-n", n, "-steps", "70"); err != nil || strings.Contains(report, "NaN") {
				t.Errorf("%s of %s: error %v and report:\n%s", s.Name, n, err, report)
			}
		}
	}
}

func TestProcesses(t *testing.T) {
	report, err := sim(t, nil, "-n", "20000")
	want := hashIn(t, report, err)
	report, err = simProcess(t, "-n", "20000", "-steps", "5", "-processes", "2")
	if got := hashIn(t, report, err); got != want || !strings.Contains(report, "storage shared\nprocesses 2 ran 5 jobs\n") {
		t.Errorf("want hash %s and 5 jobs in the report:\n%s", want, report)
	}
	if report, err = sim(t, nil, "-processes", "1"); err != nil || !strings.Contains(report, "processes 1 ran 5 jobs") {
		t.Errorf("with few entities, error %v and report:\n%s", err, report)
	}
}

// A job that is started again and again ends at the same step.
func TestUntilCountsTheLoadedSteps(t *testing.T) {
	t.Chdir(t.TempDir())
	report, err := sim(t, nil)
	want := hashIn(t, report, err)
	for _, args := range []string{"-n 1000 -until 2", "-load state -until 5", "-load state -until 5", "-load state -until 3"} {
		o, err := parseFlags(strings.Fields(args+" -save state"), io.Discard)
		scenetest.Must(t, err)
		var out strings.Builder
		err = run(o, &out, nil)
		if got := hashIn(t, out.String(), err); o.load != "" && got != want {
			t.Errorf("%s: got the hash %s, want %s, that of step 5", args, got, want)
		}
	}
}

func TestWhatDecidesTheHash(t *testing.T) {
	hash := func(args ...string) string {
		report, err := sim(t, nil, args...)
		return hashIn(t, report, err)
	}
	first := hash()
	for args, same := range map[string]bool{"-workers 8": true, "-storage shared": true, "-seed 2": false, "-steps 0": false, "-n 1": false} {
		if got := hash(strings.Fields(args)...); (got == first) != same {
			t.Errorf("%s: hash %q after %q", args, got, first)
		}
	}
}

func TestFiles(t *testing.T) {
	if testing.Short() {
		t.Skip("drawing is slow under emulation")
	}
	dir := t.TempDir()
	picture, profile := filepath.Join(dir, "a.png"), filepath.Join(dir, "a.prof")
	if _, err := sim(t, nil, "-png", picture, "-cpuprofile", profile); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(picture)
	if _, err := png.Decode(bytes.NewReader(data)); err != nil {
		t.Errorf("the picture: %v", err)
	}
	if data, _ := os.ReadFile(profile); !bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		t.Errorf("the profile starts with %.8q, want gzip", data)
	}
}

func TestBadPathFailsBeforeTheStepsAndKeepsTheOtherFile(t *testing.T) {
	old := filepath.Join(t.TempDir(), "old")
	if err := os.WriteFile(old, []byte("kept"), 0o666); err != nil {
		t.Fatal(err)
	}
	for bad, good := range map[string]string{"-png": "-save", "-cpuprofile": "-png", "-save": "-cpuprofile"} {
		var terminal strings.Builder
		_, err := sim(t, &terminal, bad, filepath.Join(old, "below"), good, old)
		data, _ := os.ReadFile(old)
		if err == nil || !strings.HasPrefix(err.Error(), bad) || terminal.Len() > 0 || string(data) != "kept" {
			t.Errorf("%s: error %v, progress %q, and the other file holds %q", bad, err, &terminal, data)
		}
		fresh := t.TempDir()
		_, err = sim(t, nil, bad, filepath.Join(old, "below"), good, filepath.Join(fresh, "new"))
		if left, _ := os.ReadDir(fresh); err == nil || len(left) > 0 {
			t.Errorf("%s: error %v, and %s left %v", bad, err, good, left)
		}
	}
}
