package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
)

func TestARunGoesOnInANewProcess(t *testing.T) {
	for _, s := range allScenes {
		t.Run(s.Name, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "state")
			n := map[string]string{"particles": "2000", "nbody": "40", "boids": "130", "ecosystem": "400", "battle": "400", "lj": "108", "lj32": "108"}[s.Name]
			report, err := simProcess(t, "-scene", s.Name, "-n", n, "-seed", "7", "-steps", "100", "-save", file)
			halfway := hashIn(t, report, err)
			report, err = sim(t, nil, "-scene", s.Name, "-n", n, "-seed", "7", "-steps", "200")
			want := hashIn(t, report, err)
			report, err = simProcess(t, "-load", file, "-steps", "100", "-save", file)
			if got := hashIn(t, report, err); got != want || got == halfway || !strings.Contains(report, "saved "+file+" at step 200\n") {
				t.Errorf("want hash %s after %s, at step 200:\n%s", want, halfway, report)
			}
		})
	}
}

func TestBadLoadsNameTheCause(t *testing.T) {
	t.Chdir(t.TempDir())
	_, err := sim(t, nil, "-scene", "boids", "-steps", "0", "-save", "good")
	scenetest.Must(t, err)
	good, err := os.ReadFile("good")
	scenetest.Must(t, err)
	flipped := bytes.Clone(good)
	flipped[len(good)/2] ^= 1
	w, err := core.NewWorld(core.Options{})
	scenetest.Must(t, err)
	var bare bytes.Buffer
	scenetest.Must(t, errors.Join(w.Save(&bare), w.Close()))
	for name, data := range map[string][]byte{"cut": good[:len(good)/2], "flipped": flipped, "empty": nil, "text": []byte("not a snapshot of anything"), "bare": bare.Bytes()} {
		scenetest.Must(t, os.WriteFile(name, data, 0o666))
	}

	for file, want := range map[string]error{"cut": core.ErrCorrupt, "flipped": core.ErrCorrupt, "empty": core.ErrCorrupt, "text": core.ErrCorrupt, "absent": os.ErrNotExist} {
		if _, err := sim(t, nil, "-load", file); !errors.Is(err, want) || !strings.HasPrefix(err.Error(), "-load "+file+": ") {
			t.Errorf("%s: error %v, want %v", file, err, want)
		}
	}
	for args, want := range map[string]string{
		"-load bare":                  "not from a scene",
		"-load good -scene nbody":     `holds the scene "boids", which conflicts with -scene nbody`,
		"-load good -n 5":             "started with -n 1000, which conflicts with -n 5",
		"-load good -seed 2":          "started with -seed 1, which conflicts with -seed 2",
		"-load good -processes 2":     "the scene boids has no shared kernel",
		"-load good -save .":          "-save .: it is not a regular file",
		"-load good -save absent/new": "cannot create a file in absent",
	} {
		report, err := sim(t, nil, strings.Fields(args)...)
		if errors.Is(err, errors.ErrUnsupported) && strings.Contains(args, "-processes") {
			continue
		}
		if err == nil || !strings.Contains(err.Error(), want) || report != "" {
			t.Errorf("%s: error %v and report %q, want only %q", args, err, report, want)
		}
	}
}

func TestReplaceFileIsAllOrNothing(t *testing.T) {
	dir := t.TempDir()
	path, full := filepath.Join(dir, "state"), errors.New("the disk is full")
	scenetest.Must(t, os.WriteFile(path, []byte("old"), 0o600))
	before, err := os.Stat(path)
	scenetest.Must(t, err)
	for _, c := range []struct {
		fault error
		want  string
	}{{full, "old"}, {nil, "new"}} {
		err := replaceFile(path, func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			return errors.Join(err, c.fault)
		})
		data, _ := os.ReadFile(path)
		files, _ := os.ReadDir(dir)
		after, _ := os.Stat(path)
		if !errors.Is(err, c.fault) || string(data) != c.want || len(files) != 1 || after.Mode() != before.Mode() {
			t.Errorf("after %v: error %v, contents %q, mode %v and files %v", c.fault, err, data, after.Mode(), files)
		}
	}
}
