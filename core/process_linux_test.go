package core_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/proc/proctest"
)

var onSharedStorage = core.Options{Storage: core.SharedStorage}

// startWorkers returns an executor and its workers' ids. The test fails if it leaves anything behind.
func startWorkers(t *testing.T, opts core.ProcessOptions) (*core.ProcessExecutor, []int) {
	t.Helper()
	proctest.Begin(t)
	others := proctest.Children(os.Getpid())
	x, err := core.NewProcessExecutor(opts)
	noKernelError(t, err)
	t.Cleanup(func() { noKernelError(t, x.Close()) })
	pids := slices.DeleteFunc(proctest.Children(os.Getpid()), func(pid int) bool { return slices.Contains(others, pid) })
	if len(pids) != opts.Workers {
		t.Fatalf("started the processes %v, want %d", pids, opts.Workers)
	}
	return x, pids
}

// runOnWorkers adds 1 to every tally, and checks that the executor did it.
func runOnWorkers(t *testing.T, w *core.World) {
	t.Helper()
	if d, err := tallyKernel.Run(w, tallyParams{Add: 1}); err != nil || d.Mode != core.DispatchExecutor {
		t.Errorf("%+v, %v", d, err)
	}
}

func TestKernelModelOnProcesses(t *testing.T) {
	x, _ := startWorkers(t, core.ProcessOptions{Workers: 3})
	testKernelModel(t, onSharedStorage, x, core.DispatchExecutor)
	testKernelAllocatesNothing(t, tallyWorld(t, onSharedStorage, x, 1000))
}

type processWitness struct {
	Pid    int64
	Shared bool
}

var (
	processWitnesses = core.Define[processWitness]()
	witnessKernel    = core.DefineSharedKernel("witness", func(s core.Span, _ struct{}) {
		if err := processWitnesses.SetAt(s, 0, processWitness{int64(os.Getpid()), s.Shared()}); err != nil {
			panic(err)
		}
	}, core.Write(processWitnesses), core.Grain(1))
)

func TestKernelsRunInTheWorkers(t *testing.T) {
	x, pids := startWorkers(t, core.ProcessOptions{Workers: 2})
	w := tallyWorld(t, onSharedStorage, x, 100)
	s, err := w.SpawnBatch(20, processWitnesses.Default())
	noKernelError(t, err)
	runOnWorkers(t, w)
	_, err = witnessKernel.Run(w, struct{}{})
	noKernelError(t, err)
	for row := range s.Len() {
		if got := processWitnesses.At(s, row); !got.Shared || !slices.Contains(pids, int(got.Pid)) {
			t.Errorf("row %d saw %+v, want one of %v", row, got, pids)
		}
	}
}

var relinkKernel = core.DefineSharedKernel("relink", func(s core.Span, _ struct{}) {
	if err := rLikes.SetAt(s, 0, edgeTo{}); !errors.Is(err, core.ErrLocked) {
		panic(err)
	}
}, core.Write(rLikes), core.Grain(1))

func TestWritingALinkIsLockedInEveryMode(t *testing.T) {
	x, _ := startWorkers(t, core.ProcessOptions{Workers: 1})
	for mode, x := range map[core.DispatchMode]core.Executor{core.DispatchThreads: nil, core.DispatchExecutor: x} {
		w := tallyWorld(t, onSharedStorage, x, 0)
		must(w.SpawnBatch(8, rLikes.Default()))
		if d, err := relinkKernel.Run(w, struct{}{}); err != nil || d.Mode != mode {
			t.Errorf("%+v, %v", d, err)
		}
	}
}

func TestWorkersFollowGrowth(t *testing.T) {
	x, _ := startWorkers(t, core.ProcessOptions{Workers: 2})
	w := tallyWorld(t, onSharedStorage, x, 100)
	runOnWorkers(t, w)

	var limit syscall.Rlimit
	noKernelError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	noKernelError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2 << 20, Max: limit.Max}))
	_, err := w.SpawnBatch(70_000, tallies.Default())
	noKernelError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	wantKernelError(t, err, core.ErrMemoryLimit, "memory file")
	runOnWorkers(t, w)
	wantSums(t, w, 2)

	_, err = w.SpawnBatch(70_000, tallies.Of(tally{Sum: 2})) // more than the first mapping holds
	noKernelError(t, err)
	runOnWorkers(t, w)
	wantSums(t, w, 3)
}

func TestOneExecutorServesManyWorlds(t *testing.T) {
	x, pids := startWorkers(t, core.ProcessOptions{Workers: 2})
	before := proctest.MemoryFiles(pids[0])
	var worlds []*core.World
	var running sync.WaitGroup
	for i := range 3 {
		w := tallyWorld(t, onSharedStorage, x, 100*(i+1))
		worlds = append(worlds, w)
		running.Go(func() {
			for range 20 {
				runOnWorkers(t, w)
			}
		})
	}
	running.Wait()
	for _, w := range worlds {
		wantSums(t, w, 20)
		noKernelError(t, w.Close())
	}
	proctest.Eventually(t, "the workers unmap the closed worlds", func() bool { return proctest.MemoryFiles(pids[0]) == before })
}

func TestWorkersKilledWhileIdleAreReplaced(t *testing.T) {
	x, pids := startWorkers(t, core.ProcessOptions{Workers: 2})
	w := tallyWorld(t, onSharedStorage, x, 1000)
	runOnWorkers(t, w)
	for _, pid := range pids {
		proctest.Eventually(t, "the worker is idle", func() bool { return proctest.State(pid) == "S" })
		noKernelError(t, syscall.Kill(pid, syscall.SIGKILL))
	}
	runOnWorkers(t, w)
	wantSums(t, w, 2)
}

func TestWorkerFaultsPoison(t *testing.T) {
	x, _ := startWorkers(t, core.ProcessOptions{Workers: 2, Timeout: time.Second})
	testKernelFaults(t, onSharedStorage, x, 50*tallyGrain)
	careless := executorFunc(func(job *core.Job) error {
		if x.Execute(job) != nil {
			runScattered(job)
		}
		return nil
	})
	for act, cause := range map[tallyAct]string{tallyGoexit: "Goexit", tallyKill: "killed", tallyHang: "timed out"} {
		w := tallyWorld(t, onSharedStorage, careless, 0)
		s, err := w.SpawnBatch(100, tallies.Default())
		noKernelError(t, err)
		sums := tallySum.Read(s)
		_, err = tallyKernel.Run(w, tallyParams{Act: act})
		wantKernelError(t, err, core.ErrPoisoned, cause)
		wantKernelError(t, w.Err(), core.ErrPoisoned, cause)
		before := slices.Clone(sums)
		if time.Sleep(20 * time.Millisecond); !slices.Equal(sums, before) {
			t.Errorf("%s: a worker wrote after Run had returned", cause)
		}
		runOnWorkers(t, tallyWorld(t, onSharedStorage, x, 100))
	}
}

func TestWorldCarriesOnAfterAKilledWorker(t *testing.T) {
	x, _ := startWorkers(t, core.ProcessOptions{Workers: 2})
	w, unharmed := tallyWorld(t, onSharedStorage, x, 1000), tallyWorld(t, core.Options{}, nil, 1000)
	var checkpoint core.Checkpoint
	var file bytes.Buffer
	noKernelError(t, errors.Join(w.Checkpoint(&checkpoint), w.Save(&file)))
	_, err := tallyKernel.Run(unharmed, tallyParams{Add: 1})
	noKernelError(t, err)
	want, err := unharmed.Hash()
	noKernelError(t, err)

	for name, heal := range map[string]func() error{
		"Restore": func() error { return w.Restore(&checkpoint) },
		"Load":    func() error { return w.Load(&file) },
		"Reset": func() error {
			reset := w.Reset()
			_, err := w.SpawnBatch(1000, tallies.Default())
			return errors.Join(reset, err)
		},
	} {
		_, err := tallyKernel.Run(w, tallyParams{Add: 5, Act: tallyKill, From: 500})
		wantKernelError(t, err, core.ErrPoisoned, "killed")
		noKernelError(t, heal())
		runOnWorkers(t, w)
		wantSums(t, w, 1)
		if got, err := w.Hash(); err != nil || got != want {
			t.Errorf("after %s the hash is %x, %v; want %x", name, got, err, want)
		}
	}
}

func TestProcessFallbacks(t *testing.T) {
	x, _ := startWorkers(t, core.ProcessOptions{Workers: 1})
	wantFallback(t, tallyWorld(t, core.Options{}, x, 100), tallyKernel, core.ErrInvalid, "local storage")
	for _, name := range []string{"late", "tally"} { // the worker has another kernel of the second name
		late := core.DefineSharedKernel(name, runTally, tallyTerms)
		wantFallback(t, tallyWorld(t, onSharedStorage, x, 100), late, core.ErrSchema, `lacks kernel "`+name)
	}
	noKernelError(t, x.Close())
	wantFallback(t, tallyWorld(t, onSharedStorage, x, 100), tallyKernel, core.ErrClosed)
	wantFallback(t, tallyWorld(t, onSharedStorage, (*core.ProcessExecutor)(nil), 100), tallyKernel, core.ErrInvalid)
}

func TestWorkersRefuseAJobThatHasBegun(t *testing.T) {
	x, _ := startWorkers(t, core.ProcessOptions{Workers: 1})
	mixed := executorFunc(func(job *core.Job) error { return errors.Join(job.Run(0), x.Execute(job)) })
	_, err := tallyKernel.Run(tallyWorld(t, onSharedStorage, mixed, 100), tallyParams{})
	wantKernelError(t, err, core.ErrPoisoned, "have been run already")
}

func TestBadProcessOptions(t *testing.T) {
	for opts, field := range map[core.ProcessOptions]string{{Workers: -1}: "Workers", {Workers: 1025}: "Workers", {Timeout: -1}: "Timeout"} {
		_, err := core.NewProcessExecutor(opts)
		wantKernelError(t, err, core.ErrInvalid, field)
	}
}

func TestForgottenServeKernelsIsNamed(t *testing.T) {
	proctest.Begin(t)
	program := exec.Command("/proc/self/exe")
	program.Env = append(os.Environ(), forgetfulVariable+"=1", "GORACE=atexit_sleep_ms=0")
	if out, err := program.Output(); err != nil || !strings.Contains(string(out), "did not call core.ServeKernels") {
		t.Errorf("%q, %v", out, err)
	}
}

func TestDroppedExecutorEndsItsWorkers(t *testing.T) {
	proctest.Begin(t)
	before := proctest.Measure()
	_, err := core.NewProcessExecutor(core.ProcessOptions{Workers: 1})
	noKernelError(t, err)
	proctest.Eventually(t, "the worker ends", func() bool {
		runtime.GC()
		return proctest.Measure().Within(before)
	})
}
