package main

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes"
	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/arrowio"
)

func newWorld(t *testing.T) *core.World {
	w, err := core.NewWorld(core.Options{Workers: 1})
	scenetest.Must(t, err)
	t.Cleanup(func() { scenetest.Must(t, w.Close()) })
	return w
}

func TestExportAndRecord(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, s := range allScenes {
		t.Run(s.Name, func(t *testing.T) {
			const steps = 5
			w, o := newWorld(t), options{scene: s}
			scenetest.Must(t, s.Start(w, scenes.Setup{N: 300, Seed: 1}))
			q := o.everything(w)
			var stream, file bytes.Buffer
			recorder, err := arrowio.NewRecorder(&stream, q)
			scenetest.Must(t, err)
			scenetest.Must(t, recorder.Record())
			for range steps {
				scenetest.Must(t, w.Step(1))
				scenetest.Must(t, recorder.Record())
			}
			scenetest.Must(t, recorder.Close())
			scenetest.Must(t, arrowio.Write(&file, q))
			for _, e := range q.AppendEntities(nil) {
				defs, err := w.Components(e)
				scenetest.Must(t, err)
				for _, def := range defs {
					if !core.Describe(def).Mirror && !slices.Contains(s.Components, def) {
						t.Fatalf("the scene's Components lack %s", def.Name())
					}
				}
			}

			report, err := sim(t, nil, "-scene", s.Name, "-n", "300", "-export", "last", "-record", "run")
			if err != nil || !strings.Contains(report, "\nrecorded run with 6 frames\nexported last at step 5\n") {
				t.Fatalf("error %v and report:\n%s", err, report)
			}
			for name, want := range map[string][]byte{"run": stream.Bytes(), "last": file.Bytes()} {
				if got, err := os.ReadFile(name); err != nil || !bytes.Equal(got, want) {
					t.Errorf("%s has %d bytes, which are not the %d of the same run made here (error %v)", name, len(got), len(want), err)
				}
			}
			if read, err := arrowio.Read(newWorld(t), &file, s.Components...); err != nil || len(read) != q.Count() {
				t.Errorf("read back %d of %d entities, with error %v", len(read), q.Count(), err)
			}
		})
	}
}

func TestBadArrowPathsAreFoundBeforeTheRun(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, flag := range []string{"-export", "-record"} {
		if report, err := sim(t, nil, flag, "absent/file"); err == nil || !strings.HasPrefix(err.Error(), flag) || report != "" {
			t.Errorf("%s: error %v and report %q", flag, err, report)
		}
	}
}
