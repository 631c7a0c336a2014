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
func (r *rig) startWorkers(opts core.ProcessOptions) (*core.ProcessExecutor, []int) {
	r.Helper()
	proctest.Begin(r.T)
	others := proctest.Children(os.Getpid())
	x := must(core.NewProcessExecutor(opts))
	r.Cleanup(func() { r.ok(x.Close()) })
	pids := slices.DeleteFunc(proctest.Children(os.Getpid()), func(pid int) bool { return slices.Contains(others, pid) })
	if len(pids) != opts.Workers {
		r.Fatalf("started the processes %v, want %d", pids, opts.Workers)
	}
	return x, pids
}

// runOnWorkers adds 1 to every tally, and checks that the executor did it.
func (r *rig) runOnWorkers(w *core.World) {
	r.Helper()
	if d, err := tallyKernel.Run(w, tallyParams{Add: 1}); err != nil || d.Mode != core.DispatchExecutor {
		r.Errorf("got %+v and the error %v, want a run on the executor", d, err)
	}
}

func TestKernelModelOnProcesses(t *testing.T) {
	r := newRig(t)
	x, _ := r.startWorkers(core.ProcessOptions{Workers: 3})
	r.testKernelModel(onSharedStorage, x, core.DispatchExecutor)
	r.testKernelAllocatesNothing(r.tallyWorld(onSharedStorage, x, 1000))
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
	r := newRig(t)
	x, pids := r.startWorkers(core.ProcessOptions{Workers: 2})
	w := r.tallyWorld(onSharedStorage, x, 100)
	s := must(w.SpawnBatch(20, processWitnesses.Default()))
	r.runOnWorkers(w)
	must(witnessKernel.Run(w, struct{}{}))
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
	r := newRig(t)
	x, _ := r.startWorkers(core.ProcessOptions{Workers: 1})
	for mode, x := range map[core.DispatchMode]core.Executor{core.DispatchThreads: nil, core.DispatchExecutor: x} {
		w := r.tallyWorld(onSharedStorage, x, 0)
		must(w.SpawnBatch(8, rLikes.Default()))
		equal(r, must(relinkKernel.Run(w, struct{}{})).Mode, mode)
	}
}

func TestWorkersFollowGrowth(t *testing.T) {
	r := newRig(t)
	x, _ := r.startWorkers(core.ProcessOptions{Workers: 2})
	w := r.tallyWorld(onSharedStorage, x, 100)
	r.runOnWorkers(w)

	var limit syscall.Rlimit
	r.ok(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	r.ok(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2 << 20, Max: limit.Max}))
	_, err := w.SpawnBatch(70_000, tallies.Default())
	r.ok(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	r.is(err, core.ErrMemoryLimit, "memory file")
	r.runOnWorkers(w)
	r.wantSums(w, 2)

	_, err = w.SpawnBatch(70_000, tallies.Of(tally{Sum: 2})) // more than the first mapping holds
	r.ok(err)
	r.runOnWorkers(w)
	r.wantSums(w, 3)
}

func TestOneExecutorServesManyWorlds(t *testing.T) {
	r := newRig(t)
	x, pids := r.startWorkers(core.ProcessOptions{Workers: 2})
	before := proctest.MemoryFiles(pids[0])
	var worlds []*core.World
	var running sync.WaitGroup
	for i := range 3 {
		w := r.tallyWorld(onSharedStorage, x, 100*(i+1))
		worlds = append(worlds, w)
		running.Go(func() {
			for range 20 {
				r.runOnWorkers(w)
			}
		})
	}
	running.Wait()
	for _, w := range worlds {
		r.wantSums(w, 20)
		r.ok(w.Close())
	}
	proctest.Eventually(t, "the workers unmap the closed worlds", func() bool { return proctest.MemoryFiles(pids[0]) == before })
}

func TestWorkersKilledWhileIdleAreReplaced(t *testing.T) {
	r := newRig(t)
	x, pids := r.startWorkers(core.ProcessOptions{Workers: 2})
	w := r.tallyWorld(onSharedStorage, x, 1000)
	r.runOnWorkers(w)
	for _, pid := range pids {
		proctest.Eventually(t, "the worker is idle", func() bool { return proctest.State(pid) == "S" })
		r.ok(syscall.Kill(pid, syscall.SIGKILL))
	}
	r.runOnWorkers(w)
	r.wantSums(w, 2)
}

func TestWorkerFaultsPoison(t *testing.T) {
	r := newRig(t)
	// A loaded machine can stall healthy workers, so only the kernel that hangs gets a short timeout.
	patient, _ := r.startWorkers(core.ProcessOptions{Workers: 2})
	hasty, _ := r.startWorkers(core.ProcessOptions{Workers: 2, Timeout: 300 * time.Millisecond})
	r.testKernelFaults(onSharedStorage, patient, 50*tallyGrain)
	for act, cause := range map[tallyAct]string{tallyGoexit: "Goexit", tallyKill: "killed", tallyHang: "timed out"} {
		x := patient
		if act == tallyHang {
			x = hasty
		}
		careless := executorFunc(func(job *core.Job) error {
			err := x.Execute(job)
			for err != nil && strings.Contains(err.Error(), "none took a block") {
				err = x.Execute(job)
			}
			if err != nil {
				runScattered(job)
			}
			return nil
		})
		w := r.tallyWorld(onSharedStorage, careless, 0)
		s := must(w.SpawnBatch(100, tallies.Default()))
		sums := tallySum.Read(s)
		r.is(errOf(tallyKernel.Run(w, tallyParams{Act: act})), core.ErrPoisoned, cause)
		r.is(w.Err(), core.ErrPoisoned, cause)
		before := slices.Clone(sums)
		time.Sleep(20 * time.Millisecond)
		equal(r, sums, before, cause, "after Run has returned")
		r.runOnWorkers(r.tallyWorld(onSharedStorage, patient, 100))
	}
}

func TestWorldCarriesOnAfterAKilledWorker(t *testing.T) {
	r := newRig(t)
	x, _ := r.startWorkers(core.ProcessOptions{Workers: 2})
	w, unharmed := r.tallyWorld(onSharedStorage, x, 1000), r.tallyWorld(core.Options{}, nil, 1000)
	var checkpoint core.Checkpoint
	var file bytes.Buffer
	r.ok(errors.Join(w.Checkpoint(&checkpoint), w.Save(&file)))
	must(tallyKernel.Run(unharmed, tallyParams{Add: 1}))
	want := must(unharmed.Hash())

	for name, heal := range map[string]func() error{
		"Restore": func() error { return w.Restore(&checkpoint) },
		"Load":    func() error { return w.Load(&file) },
		"Reset": func() error {
			reset := w.Reset()
			_, err := w.SpawnBatch(1000, tallies.Default())
			return errors.Join(reset, err)
		},
	} {
		r.is(errOf(tallyKernel.Run(w, tallyParams{Add: 5, Act: tallyKill, From: 500})), core.ErrPoisoned, "killed")
		r.ok(heal())
		r.runOnWorkers(w)
		r.wantSums(w, 1)
		equal(r, must(w.Hash()), want, name)
	}
}

func TestProcessFallbacks(t *testing.T) {
	r := newRig(t)
	x, _ := r.startWorkers(core.ProcessOptions{Workers: 1})
	r.wantFallback(r.tallyWorld(core.Options{}, x, 100), tallyKernel, core.ErrInvalid, "local storage")
	for _, name := range []string{"late", "tally"} { // the worker has another kernel of the second name
		late := core.DefineSharedKernel(name, runTally, tallyTerms)
		r.wantFallback(r.tallyWorld(onSharedStorage, x, 100), late, core.ErrSchema, `lacks kernel "`+name)
	}
	r.ok(x.Close())
	r.wantFallback(r.tallyWorld(onSharedStorage, x, 100), tallyKernel, core.ErrClosed)
	r.wantFallback(r.tallyWorld(onSharedStorage, (*core.ProcessExecutor)(nil), 100), tallyKernel, core.ErrInvalid)
}

func TestWorkersRefuseAJobThatHasBegun(t *testing.T) {
	r := newRig(t)
	x, _ := r.startWorkers(core.ProcessOptions{Workers: 1})
	mixed := executorFunc(func(job *core.Job) error { return errors.Join(job.Run(0), x.Execute(job)) })
	r.is(errOf(tallyKernel.Run(r.tallyWorld(onSharedStorage, mixed, 100), tallyParams{})), core.ErrPoisoned, "have been run already")
}

func TestBadProcessOptions(t *testing.T) {
	r := newRig(t)
	for opts, field := range map[core.ProcessOptions]string{{Workers: -1}: "Workers", {Workers: 1025}: "Workers", {Timeout: -1}: "Timeout"} {
		r.is(errOf(core.NewProcessExecutor(opts)), core.ErrInvalid, field)
	}
}

func TestForgottenServeKernelsIsNamed(t *testing.T) {
	proctest.Begin(t)
	program := exec.Command("/proc/self/exe")
	program.Env = append(os.Environ(), forgetfulVariable+"=1", "GORACE=atexit_sleep_ms=0")
	newRig(t).contains(string(must(program.Output())), "did not call core.ServeKernels")
}

func TestDroppedExecutorEndsItsWorkers(t *testing.T) {
	proctest.Begin(t)
	before := proctest.Measure()
	must(core.NewProcessExecutor(core.ProcessOptions{Workers: 1}))
	proctest.Eventually(t, "the worker ends", func() bool {
		runtime.GC()
		return proctest.Measure().Within(before)
	})
}
