package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"
)

// Each text is what the release reported of its file.
func TestFilesOfTheFirstRelease(t *testing.T) {
	load := func(t *testing.T, file string, args ...string) (report, hash string) {
		t.Helper()
		var out strings.Builder
		o, err := parseFlags(append([]string{"-load", file}, args...), io.Discard)
		if err == nil {
			err = run(o, &out, nil)
		}
		return out.String(), hashIn(t, out.String(), err)
	}
	for scene, texts := range map[string][]string{
		"particles": {"entities 60\n"},
		"nbody":     {"entities 40\n", "energy -0.276281\nmomentum 0.000911 -0.005349 0.000970\n"},
		"boids":     {"entities 130\n", "neighbours 40.3 on average"}, // in the next step, as it counted before the birds moved
		"ecosystem": {"entities 736\n", "sheep 274\nwolves 62\nherd 30 sheep in the largest, led by Dora\nforecast 301 sheep"},
	} {
		t.Run(scene, func(t *testing.T) {
			old, saved := "../scenes/testdata/"+scene, filepath.Join(t.TempDir(), "state")
			report, _ := load(t, old+".stoa", "-steps", "0", "-save", saved)
			for _, want := range append(texts, "scene "+scene+"\n", ".stoa at step 30\n") {
				if !strings.Contains(report, want) {
					t.Errorf("the report lacks %q:\n%s", want, report)
				}
			}
			_, got := load(t, old+".stoa", "-steps", "1")
			if _, again := load(t, saved, "-steps", "1"); again != got {
				t.Errorf("hash %s after saving anew, want %s", again, got)
			}
			if scene == "particles" { // the others' futures differ in rounding or in row order
				if _, want := load(t, old+"-next.stoa", "-steps", "0"); got != want {
					t.Errorf("hash %s after a step, but the release's next state has %s", got, want)
				}
			}
		})
	}
}
