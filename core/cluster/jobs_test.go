package cluster_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/cluster"
)

// atEachRename makes a case for each rename of a job. In it, pause is called once, just before that rename. Until it returns, the
// files are as a kill would leave them.
func atEachRename(t *testing.T, atLeast int, run func(pauseFor func(pause func()))) {
	for step := 0; ; step++ {
		paused := false
		run(func(pause func()) {
			left := step
			cluster.BeforeRename(t, func() {
				if left--; left == -1 {
					paused = true
					pause()
				}
			})
		})
		if cluster.BeforeRename(t, func() {}); !paused {
			if step < atLeast {
				t.Errorf("the job has %d renames, want at least %d", step, atLeast)
			}
			return
		}
	}
}

func wantContested(t *testing.T, err error, path string) {
	t.Helper()
	if wantError(t, err, "another job is writing to", filepath.Base(path)); !errors.Is(err, core.ErrInvalid) {
		t.Errorf("got %v, want ErrInvalid", err)
	}
}

func writeSet(dir, letter string, ranks int) error {
	return cluster.RunAsGoroutines(ranks, func(c *cluster.Cluster) error {
		return c.WriteParts(dir, ".txt", func(out io.Writer) error {
			_, err := io.WriteString(out, letter)
			return err
		})
	})
}

func readSet(dir string) (set string) {
	for _, name := range must(filepath.Glob(filepath.Join(dir, "*.txt"))) {
		set += string(must(os.ReadFile(name)))
	}
	if !utf8.ValidString(set) {
		return "unreadable"
	}
	return set
}

func TestPartsAreNeverAMix(t *testing.T) {
	for _, ranks := range [][2]int{{0, 2}, {3, 3}, {2, 4}, {3, 1}} {
		before, after := strings.Repeat("a", ranks[0]), strings.Repeat("b", ranks[1])
		atEachRename(t, 1+max(ranks[0], ranks[1]), func(pauseFor func(func())) {
			dir, overtaken := t.TempDir(), false
			if before != "" {
				check(writeSet(dir, "a", ranks[0]))
			}
			pauseFor(func() {
				if got := readSet(dir); got != before && got != after && got != "unreadable" {
					t.Errorf("on the way from %q to %q, the parts read as %q", before, after, got)
				}
				check(writeSet(dir, "c", 2))
				overtaken = true
			})
			err, want := writeSet(dir, "b", ranks[1]), after
			if overtaken {
				wantContested(t, err, dir)
				want = "cc"
			} else {
				check(err)
			}
			if got := readSet(dir); got != want || len(names(dir)) != len(want) {
				t.Errorf("the directory has %v, which read as %q, want %q", names(dir), got, want)
			}
		})
	}
}

// saveTide makes a checkpoint with one entity from each rank.
func saveTide(c *cluster.Cluster, dir, text string) error {
	w := must(core.NewWorld(core.Options{Workers: 1}))
	defer w.Close()
	must(w.Spawn(pebbles.Of(pebble{X: float64(text[0])})))
	check(tide.Set(w, text))
	return c.Checkpoint(w, dir)
}

// resumeTide returns a letter for each entity, and then the resource.
func resumeTide(c *cluster.Cluster, dir string) (text string) {
	w := must(core.NewWorld(core.Options{Workers: 1}))
	defer w.Close()
	if !must(c.Resume(w, dir)) {
		return ""
	}
	for _, e := range w.Query().AppendEntities(nil) {
		text += string(rune(must(pebbles.Get(w, e)).X))
	}
	return text + " " + *must(tide.Get(w))
}

func TestTwoJobsLeaveOneWholeCheckpoint(t *testing.T) {
	atEachRename(t, 3, func(pauseFor func(func())) {
		dir, found := t.TempDir(), ""
		save := func(ranks int, text string) error {
			return cluster.RunAsGoroutines(ranks, func(c *cluster.Cluster) error { return saveTide(c, dir, text) })
		}
		check(save(2, "a"))
		pauseFor(func() {
			found = resumeTide(new(cluster.Cluster), dir)
			check(save(2, "c"))
		})
		err, want := save(3, "b"), "cc c"
		switch found {
		case "":
			want = "bbb b"
			check(err)
		case "aa a":
			wantContested(t, err, dir)
		case "bbb b":
			check(err)
		default:
			t.Errorf("a kill leaves %q", found)
		}
		if got := resumeTide(new(cluster.Cluster), dir); got != want || len(names(dir)) != 2 {
			t.Errorf("the directory has %v with %q, want one generation with %q", names(dir), got, want)
		}
	})
}

func TestTheFirstJobToSaveGoesOn(t *testing.T) {
	dir, first := t.TempDir(), new(cluster.Cluster)
	for _, text := range []string{"a", "b"} { // with no checkpoint yet, and with one
		second := new(cluster.Cluster)
		resumeTide(second, dir)
		check(saveTide(first, dir, text))
		wantContested(t, saveTide(second, dir, "x"), dir)
		if got := resumeTide(new(cluster.Cluster), dir); got != text+" "+text {
			t.Errorf("the checkpoint has %q, want %q", got, text)
		}
	}
	check(os.RemoveAll(dir))
	check(saveTide(first, dir, "c"))
}

// A sweepJob makes the runs 0 to 3, each when it is told to.
type sweepJob struct {
	asks, proceed chan bool
	err           error
}

// startSweep returns when the job has read the file.
func startSweep(file string) *sweepJob {
	j := &sweepJob{asks: make(chan bool), proceed: make(chan bool)}
	go func() {
		defer close(j.asks)
		_, j.err = cluster.Sweep(new(cluster.Cluster), make([]int, 4), cluster.SweepOptions{File: file, AtOnce: 1}, func(i, _ int) (int, error) {
			j.asks <- true
			<-j.proceed
			return i, nil
		})
	}()
	<-j.asks
	return j
}

// store lets a run end, and returns when its result is in the file.
func (j *sweepJob) store(file string) {
	lines := func() int { return max(strings.Count(string(must(os.ReadFile(file))), "\n"), 1) }
	want := lines() + 1
	j.proceed <- true
	<-j.asks
	for lines() < want {
		runtime.Gosched()
	}
}

func (j *sweepJob) finish() error {
	close(j.proceed)
	for range j.asks {
	}
	return j.err
}

func TestOfTwoSweepsTheFirstToStoreGoesOn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows replaces no open file, so the second job gets the system's error")
	}
	for stored := range 3 {
		for winner := range 2 {
			file := filepath.Join(t.TempDir(), "runs")
			jobs := []*sweepJob{startSweep(file)}
			for range stored {
				jobs[0].store(file)
			}
			jobs = append(jobs, startSweep(file))
			check(jobs[winner].finish())
			whole := string(must(os.ReadFile(file)))
			wantContested(t, jobs[1-winner].finish(), file)
			if got := string(must(os.ReadFile(file))); got != whole || strings.Count(got, "\n") != 5 || len(names(filepath.Dir(file))) != 1 {
				t.Errorf("job %d wins after %d runs: the directory has %v, and the file:\n%s", winner, stored, names(filepath.Dir(file)), got)
			}
			got, err := cluster.Sweep(new(cluster.Cluster), make([]int, 4), cluster.SweepOptions{File: file}, func(int, int) (int, error) { panic("made again") })
			if fmt.Sprint(got, err) != "[0 1 2 3] <nil>" {
				t.Errorf("the file gives %v and the error %v", got, err)
			}
		}
	}
}

func TestASweepKeepsItsFilesLinkAndMode(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "runs"), filepath.Join(dir, "link")
	check(os.WriteFile(file, nil, 0o600))
	if err := os.Symlink("runs", link); err != nil {
		t.Skip(err)
	}
	mode := must(os.Stat(file)).Mode()
	check(startSweep(link).finish())
	if info := must(os.Stat(file)); info.Size() == 0 || info.Mode() != mode || !slices.Equal(names(dir), []string{"link", "runs"}) {
		t.Errorf("the file has %d bytes and the mode %v, want %v, in a directory with %v", info.Size(), info.Mode(), mode, names(dir))
	}
}
