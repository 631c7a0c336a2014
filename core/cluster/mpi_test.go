//go:build mpi

package cluster_test

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/bench/crowd"
	"github.com/stoa-ecs/stoa/bench/mpitest"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/cluster"
	"github.com/stoa-ecs/stoa/core/space"
)

// The tests start their own binary under mpirun, with the name of one of these and its argument.
var programs = map[string]func(c *cluster.Cluster, arg string) error{
	"town": func(c *cluster.Cluster, _ string) error { return say(c, runTown(c, 3, 300, 17, "")) },
	"sweep": func(c *cluster.Cluster, _ string) error {
		return say(c, describe(cluster.Sweep(c, mixedRuns, cluster.SweepOptions{}, squareOf)))
	},
	"stuck sweep": func(c *cluster.Cluster, file string) error {
		_, err := cluster.Sweep(c, []int{1, 2, 3}, cluster.SweepOptions{File: file, AtOnce: 1}, func(i, n int) (square, error) {
			if i == 2 {
				for strings.Count(string(must(os.ReadFile(file))), "\n") < 3 {
					runtime.Gosched()
				}
				fmt.Println(os.Getpid())
				select {}
			}
			return squareOf(i, n)
		})
		return err
	},
	"cores": func(c *cluster.Cluster, _ string) error { return say(c, runtime.GOMAXPROCS(0)) },
	"fail": func(c *cluster.Cluster, how string) error {
		if c.Rank() != 1 {
			runTown(c, 0, 10, 1, "")
		} else if how == "error" {
			return errors.New("out of cheese")
		} else if how == "panic" {
			panic("out of cheese")
		} else if how == "sum" {
			c.Sum([]int64{1})
		}
		return nil
	},
	"allocations": allocations,
}

func say(c *cluster.Cluster, what any) error {
	if c.Rank() == c.Size()-1 {
		fmt.Print(what)
	}
	return nil
}

// allocations counts those of warm steps, in which all entities circle through the ranks. They have no names, since a string
// that arrives is a new one.
func allocations(c *cluster.Cluster, _ string) error {
	w := must(core.NewWorld(core.Options{Workers: 1}))
	lo, hi := c.Share(400)
	for id := lo; id < hi; id++ {
		at := crowd.Position{X: float64(id/10) / 2, Y: float64(id%10) / 2}
		must(w.Spawn(crowd.Pos.Of(at), crowd.People.Of(crowd.Person{ID: uint32(id)}), diaries.Of(diary{1})))
	}
	split := must(cluster.NewSplit(c, w, idOf, boxOf(20, 0)))
	all, x := w.Query(core.Write(crowd.Pos)), core.FieldOf[float64](crowd.Pos, "X")
	streets := must(space.New(all, split.Options()))
	lap := func() {
		for range 160 {
			for s := range all.Spans() {
				for i := range x.Mut(s) {
					x.Mut(s)[i] += 0.125
				}
			}
			check(split.Migrate())
			must(crowd.Infect(streets, 0, 0))
		}
	}
	lap()
	// The runtime allocates now and then by itself, but not in each of three laps.
	count := []float64{min(testing.AllocsPerRun(1, lap), testing.AllocsPerRun(1, lap), testing.AllocsPerRun(1, lap))}
	c.Max(count)
	return say(c, count[0])
}

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || programs[os.Args[1]] == nil {
		os.Exit(m.Run())
	}
	check(cluster.Run(func(c *cluster.Cluster) error { return programs[os.Args[1]](c, os.Args[len(os.Args)-1]) }))
}

// launch returns what a program prints, and on an error all that mpirun says.
func launch(t *testing.T, over mpitest.Transport, ranks int, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := mpitest.Command(t, over, ranks, append([]string{must(os.Executable())}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, &stderr)
	}
	return string(out), err
}

func TestUnderMPI(t *testing.T) {
	town := fmt.Sprint(runTown(new(cluster.Cluster), 3, 300, 17, ""))
	for _, c := range []struct {
		program string
		over    mpitest.Transport
		ranks   int
		want    string
	}{
		{"town", mpitest.SharedMemory, 4, town},
		{"town", mpitest.Loopback, 3, town},
		{"sweep", mpitest.SharedMemory, 3, mixedResults},
		{"sweep", mpitest.Loopback, 2, mixedResults},
		{"allocations", mpitest.SharedMemory, 2, "0"},
		{"cores", mpitest.SharedMemory, 2, fmt.Sprint(min(max(runtime.NumCPU()/2, 1), runtime.GOMAXPROCS(0)))},
	} {
		if got, err := launch(t, c.over, c.ranks, c.program); got != c.want || err != nil {
			t.Errorf("%s on %d ranks over %s: got %q and the error %v, want %q", c.program, c.ranks, c.over, got, err, c.want)
		}
	}
}

func TestNoRankIsLeftWaiting(t *testing.T) {
	for how, text := range map[string]string{"error": "rank 1 of 3: out of cheese", "panic": "rank 1 of 3: panic: out of cheese", "return": "at the end of Run", "sum": "at Sum"} {
		_, err := launch(t, mpitest.SharedMemory, 3, "fail", how)
		wantError(t, err, "exit status 1", text)
	}
}

func TestDifferentBuildsAreRefused(t *testing.T) {
	other := filepath.Join(t.TempDir(), "other")
	check(os.WriteFile(other, append(must(os.ReadFile(must(os.Executable()))), 0), 0o777))
	_, err := launch(t, mpitest.SharedMemory, 1, "town", ":", "-np", "1", other, "town")
	wantError(t, err, "different builds")
}

// The launcher of another MPI sets a variable that Open MPI does not heed.
func TestAForeignLauncherIsRefused(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), "cores")
	cmd.Env = append(os.Environ(), "PMI_RANK=1", "OMPI_MCA_ess_singleton_isolated=1", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self", "OMPI_MCA_oob_tcp_if_include=lo")
	out, err := cmd.CombinedOutput()
	wantError(t, fmt.Errorf("%w: %s", err, out), "exit status", "this is rank 1, but Open MPI finds no other")
}

func TestAKilledSweepResumes(t *testing.T) {
	file := filepath.Join(t.TempDir(), "runs")
	cmd := mpitest.Command(t, mpitest.SharedMemory, 2, must(os.Executable()), "stuck sweep", file)
	out := bufio.NewReader(must(cmd.StdoutPipe()))
	check(cmd.Start())
	var pid int
	must(fmt.Fscanln(out, &pid))
	check(must(os.FindProcess(pid)).Kill())
	if cmd.Wait() == nil {
		t.Error("mpirun reports success")
	}
	got := describe(cluster.Sweep(new(cluster.Cluster), []int{1, 2, 3}, cluster.SweepOptions{File: file}, func(i, _ int) (square, error) {
		return squareOf(i, 9)
	}))
	if want := "1 [1] 2 [4] 9 [81] "; got != want {
		t.Errorf("got %q, want %q: only the last run made again", got, want)
	}
}
