//go:build mpi

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stoa-ecs/stoa/bench/mpitest"
	"github.com/stoa-ecs/stoa/bench/scenes/lj"
	"github.com/stoa-ecs/stoa/bench/scenes/scenetest"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/arrowio"
)

// A rank writes its process id to a file, whose name is this variable followed by the rank.
const pidFiles = "STOA_TEST_PID_FILES"

func init() {
	if prefix, rank := os.Getenv(pidFiles), os.Getenv("OMPI_COMM_WORLD_RANK"); prefix != "" && rank != "" {
		if err := os.WriteFile(prefix+rank, fmt.Append(nil, os.Getpid()), 0o666); err != nil {
			panic(err)
		}
	}
}

// simRanks runs sim under mpirun.
func simRanks(t *testing.T, over mpitest.Transport, ranks int, args string) (output string, err error) {
	self, err := os.Executable()
	scenetest.Must(t, err)
	cmd := mpitest.Command(t, over, ranks, append([]string{self}, strings.Fields(args)...)...)
	cmd.Env = append(os.Environ(), asSim+"=1")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// results returns the lines of a report that no split may change.
func results(t *testing.T, report string, err error) string {
	t.Helper()
	lines := regexp.MustCompile(`(?m)^(entities|potential|energy|neighbours|digest) .*`).FindAllString(report, -1)
	if err != nil || strings.Count(report, "digest ") != 1 {
		t.Fatalf("error %v and report:\n%s", err, report)
	}
	return strings.Join(lines, ", ")
}

func alone(t *testing.T, args string) string {
	report, err := sim(t, nil, strings.Fields(args)...)
	return results(t, report, err)
}

func TestOneDigestOnAnyRanks(t *testing.T) {
	type launch struct {
		over  mpitest.Transport
		ranks int
	}
	const memory, tcp = mpitest.SharedMemory, mpitest.Loopback
	for args, launches := range map[string][]launch{
		"-scene lj -n 4000 -steps 80":    {{memory, 1}, {memory, 2}, {memory, 3}, {memory, 4}, {memory, 8}, {tcp, 2}, {tcp, 3}, {tcp, 8}},
		"-scene lj32 -n 2000 -steps 80":  {{memory, 3}},
		"-scene boids -n 3000 -steps 60": {{memory, 2}, {tcp, 4}},
	} {
		want := alone(t, args)
		for _, l := range launches {
			report, err := simRanks(t, l.over, l.ranks, args)
			if got := results(t, report, err); got != want {
				t.Errorf("%s on %+v: got %s, want %s", args, l, got, want)
			}
		}
	}
}

func TestAKilledRunResumesOnOtherRanks(t *testing.T) {
	t.Chdir(t.TempDir())
	self, err := os.Executable()
	scenetest.Must(t, err)
	cmd := mpitest.Command(t, mpitest.SharedMemory, 3, self, "-scene", "lj", "-n", "2000", "-steps", "1000000", "-every", "5", "-save", "state")
	cmd.Env = append(os.Environ(), asSim+"=1", pidFiles+"=pid")
	scenetest.Must(t, cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for !isCheckpoint("state") {
		select {
		case err := <-ended:
			t.Fatalf("the run ended with no checkpoint, and the error %v", err)
		case <-time.After(time.Millisecond):
		}
	}
	text, err := os.ReadFile("pid1")
	scenetest.Must(t, err)
	pid, err := strconv.Atoi(string(text))
	scenetest.Must(t, err)
	rank, err := os.FindProcess(pid)
	scenetest.Must(t, err)
	scenetest.Must(t, rank.Kill())
	if <-ended == nil {
		t.Error("mpirun reports success")
	}

	report, err := simRanks(t, mpitest.Loopback, 2, "-load state -steps 20 -export last")
	got := results(t, report, err)
	step, err := strconv.Atoi(regexp.MustCompile(`exported last at step (\d+)`).FindStringSubmatch(report)[1])
	scenetest.Must(t, err)
	if want := alone(t, fmt.Sprint("-scene lj -n 2000 -steps ", step)); got != want || step < 25 {
		t.Errorf("at step %d: got %s, want %s", step, got, want)
	}
	checkParts(t, "last", 2, 2048)
}

// checkParts reads an export as one data set, in which each id must come once.
func checkParts(t *testing.T, dir string, ranks, atoms int) {
	w, err := core.NewWorld(core.Options{})
	scenetest.Must(t, err)
	defer w.Close()
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, name := range files {
		data, err := os.ReadFile(name)
		scenetest.Must(t, err)
		_, err = arrowio.Read(w, bytes.NewReader(data), lj.Scene.Components...)
		scenetest.Must(t, err)
	}
	def, err := w.FindDef("id")
	scenetest.Must(t, err)
	ids := map[uint32]bool{}
	for s := range w.Query(core.Read(def)).Spans() {
		for _, id := range core.FieldOf[uint32](def, "").Read(s) {
			ids[id] = true
		}
	}
	if len(files) != ranks || w.Len() != atoms || len(ids) != atoms {
		t.Errorf("%d files have %d rows with %d ids, want %d with %d of each", len(files), w.Len(), len(ids), ranks, atoms)
	}
}

func TestWhatCannotBeSplitIsRefused(t *testing.T) {
	for args, want := range map[string]string{"-scene nbody": "one rank only", "-scene boids -n 1": "too fine"} {
		if report, err := simRanks(t, mpitest.SharedMemory, 5, args); err == nil || !strings.Contains(report, want) {
			t.Errorf("%s: error %v and output:\n%s\nwant %q", args, err, report, want)
		}
	}
}
