package cluster_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/cluster"
)

type square struct {
	Text string
	N    []int
}

func squareOf(_ int, n int) (square, error) {
	switch n {
	case -1:
		return square{Text: "half done"}, errors.New("too cold")
	case -2:
		panic("too hot")
	case -3:
		runtime.Goexit()
	}
	return square{strings.Repeat("x", n), []int{n * n}}, nil
}

// describe returns a sweep's results, and the first line of each failure.
func describe(results []square, err error) string {
	var out strings.Builder
	for _, r := range results {
		fmt.Fprint(&out, len(r.Text), r.N, " ")
	}
	if all, ok := err.(interface{ Unwrap() []error }); ok {
		for _, failure := range all.Unwrap() {
			first, _, _ := strings.Cut(failure.(*cluster.RunError).Error(), "\n")
			fmt.Fprint(&out, "; ", first)
		}
	} else if err != nil {
		out.WriteString(err.Error())
	}
	return out.String()
}

// The longest result is more than MPI sends without waiting for its receiver.
var mixedRuns = []int{3, -1, 0, -2, 1 << 17, -3, 2}

const mixedResults = "3 [9] 0 [] 0 [0] 0 [] 131072 [17179869184] 0 [] 2 [4] ; run 1: too cold; run 3: panic: too hot; run 5: runtime.Goexit was called"

func TestSweepGivesTheResultsInOrder(t *testing.T) {
	for _, ranks := range []int{1, 2, 3, 9} {
		got := onRanks(t, ranks, func(c *cluster.Cluster) string {
			return describe(cluster.Sweep(c, mixedRuns, cluster.SweepOptions{}, squareOf)) + describe(cluster.Sweep(c, nil, cluster.SweepOptions{}, squareOf))
		})
		if got != mixedResults {
			t.Errorf("%d ranks give %s, want %s", ranks, got, mixedResults)
		}
	}
}

// The first runs end only when every slot of every rank has one, and run 0 only when all the others have ended.
func TestFreeSlotsTakeTheRuns(t *testing.T) {
	const ranks, atOnce, runs = 3, 2, 20
	var started, others sync.WaitGroup
	started.Add(ranks * atOnce)
	others.Add(runs - 1)
	onRanks(t, ranks, func(c *cluster.Cluster) int {
		return len(must(cluster.Sweep(c, make([]int, runs), cluster.SweepOptions{AtOnce: atOnce}, func(i, _ int) (struct{}, error) {
			if i < ranks*atOnce {
				started.Done()
				started.Wait()
			}
			if i == 0 {
				others.Wait()
			} else {
				others.Done()
			}
			return struct{}{}, nil
		})))
	})
}

func TestSweepResumesFromAnyCut(t *testing.T) {
	opts, params := cluster.SweepOptions{File: filepath.Join(t.TempDir(), "runs"), AtOnce: 1}, []int{1, 2, 3}
	var made atomic.Int32
	sweep := func(ranks int, params []int) (string, int) {
		made.Store(0)
		return onRanks(t, ranks, func(c *cluster.Cluster) string {
			return describe(cluster.Sweep(c, params, opts, func(i, n int) (square, error) {
				made.Add(1)
				return squareOf(i, n)
			}))
		}), int(made.Load())
	}
	want, _ := sweep(2, params)
	whole := must(os.ReadFile(opts.File))
	for cut := len(whole); cut >= 0; cut -= 23 {
		check(os.WriteFile(opts.File, whole[:cut], 0o666))
		left := len(params) - max(bytes.Count(whole[:cut], []byte("\n"))-1, 0)
		for _, runs := range []int{left, 0} {
			if got, made := sweep(1, params); got != want || made != runs {
				t.Fatalf("cut at %d: %d runs give %s, want %d and %s", cut, made, got, runs, want)
			}
		}
	}
	for _, runs := range []int{2, 1} { // the one that fails is made again
		if got, made := sweep(3, []int{1, 2, 3, -1, 4}); made != runs || !strings.Contains(got, "[16] ; run 3") {
			t.Errorf("a longer list: %d runs give %s, want %d", made, got, runs)
		}
	}
}

func TestSweepLeavesAFileThatIsNotItsOwn(t *testing.T) {
	one, opts := new(cluster.Cluster), cluster.SweepOptions{File: filepath.Join(t.TempDir(), "runs"), AtOnce: 1}
	must(cluster.Sweep(one, []int{1, 2}, opts, squareOf))
	good := must(os.ReadFile(opts.File))
	for text, c := range map[string]struct {
		file   []byte
		params []int
	}{
		"run 1 was made with other parameters": {good, []int{1, 5}},
		"line 2 is damaged":                    {bytes.Replace(good, []byte(`"run":0`), []byte(`"run":1`), 1), []int{1, 2}},
		"not a file of results":                {[]byte("my thesis"), []int{1, 2}},
	} {
		check(os.WriteFile(opts.File, c.file, 0o666))
		_, err := cluster.Sweep(one, c.params, opts, squareOf)
		if wantError(t, err, text, opts.File); !bytes.Equal(must(os.ReadFile(opts.File)), c.file) {
			t.Errorf("%s: the file has changed", text)
		}
	}
	check(os.WriteFile(opts.File, bytes.ReplaceAll(good, []byte("\n"), []byte("\r\n")), 0o666))
	if got := must(cluster.Sweep(one, []int{1, 2}, opts, func(int, int) (square, error) { panic("made again") })); got[1].Text != "xx" {
		t.Errorf("with other line ends, the file gives %v", got)
	}
	_, err := cluster.Sweep(one, []int{1, 2}, opts, func(int, int) (string, error) { return "", nil })
	wantError(t, err, "another type of result")
}

func refusal[P, R any]() error {
	_, err := cluster.Sweep(new(cluster.Cluster), make([]P, 1), cluster.SweepOptions{}, func(int, P) (r R, err error) { return r, nil })
	return err
}

func TestSweepRefusesWhatWouldBeLost(t *testing.T) {
	type secret struct{ Shown, hidden int }
	type tree struct {
		Kids []*tree
		When time.Time
	}
	wantError(t, refusal[int, map[string][]secret](), "R[][].hidden is not exported")
	wantError(t, refusal[int, struct{ V any }](), "R.V is a interface")
	wantError(t, refusal[struct{ Rate *float64 }, int](), "P.Rate is a *float64")
	_, hidden := cluster.Sweep(new(cluster.Cluster), []any{1, nil, []any{new(1.5)}}, cluster.SweepOptions{}, func(int, any) (int, error) { return 0, nil })
	wantError(t, hidden, "P[] is a *float64")
	if err := errors.Join(refusal[secret, *tree](), refusal[time.Time, tree]()); err != nil {
		t.Errorf("%v, for %v", err, secret{hidden: 1})
	}
	err := cluster.RunAsGoroutines(2, func(c *cluster.Cluster) error {
		_, err := cluster.Sweep(c, []int{c.Rank()}, cluster.SweepOptions{}, squareOf)
		return err
	})
	if wantError(t, err, "different lists"); !errors.Is(err, core.ErrInvalid) {
		t.Errorf("got %v, want ErrInvalid", err)
	}
}

func FuzzResults(f *testing.F) {
	f.Add([]byte(`{"stoa":"sweep","version":1}` + "\n" + `{"run":0,"key":"0","gob":"AQ==","crc":1}` + "\n{"))
	f.Fuzz(func(t *testing.T, text []byte) {
		whole, err := cluster.ReadResults(text)
		if want := int64(bytes.LastIndexByte(text, '\n') + 1); err == nil && whole != want {
			t.Errorf("%d bytes are kept, want %d", whole, want)
		}
	})
}

func TestSharesCoverTheRange(t *testing.T) {
	seen := make([]int, 11)
	onRanks(t, 4, func(c *cluster.Cluster) bool {
		lo, hi := c.Share(len(seen))
		for i := lo; i < hi; i++ {
			seen[i] += c.Rank() + 1
		}
		return true
	})
	if want := []int{1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4}; !slices.Equal(seen, want) {
		t.Errorf("the shares are %v, want %v", seen, want)
	}
}
