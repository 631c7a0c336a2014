package proc

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stoa-ecs/stoa/internal/proc/proctest"
)

func TestHandshakeRefusals(t *testing.T) {
	proctest.Begin(t)
	for act, cause := range map[string]string{
		"exit early":   "ServeKernels",
		"other schema": `kernel count has the schema "v2" there and "v1" here`,
		"other build":  "another build",
	} {
		t.Setenv(actVariable, act)
		_, err := Start(2, time.Minute, testCatalog)
		wantError(t, err, cause)
	}
}

func TestHandshakeTimesOutAmongSignals(t *testing.T) {
	r := newRig(t, 1, time.Minute)
	r.dismiss(0)
	t.Setenv(actVariable, "stall")
	w, err := r.launch(0)
	if err != nil {
		t.Fatal(err)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread := syscall.Gettid()
	go func() {
		for ; !w.hasExited(); time.Sleep(time.Millisecond) {
			syscall.Tgkill(os.Getpid(), thread, syscall.SIGWINCH)
		}
	}()
	wantError(t, w.greet(r.hello, 20*time.Millisecond), "ServeKernels", "timeout", "killed")
}

func FuzzHello(f *testing.F) {
	f.Add(`{"Build":"b","Kernels":{"count":"v1"}}`)
	f.Add(`{"Build":"b","Kernels":{"count":"v2"}}`)
	f.Add(`{"Build":"b","Kernels":null}`)
	f.Add(`{"Build":"b"`)
	f.Fuzz(func(t *testing.T, text string) {
		kernels, err := hello{"b", testCatalog}.accept(strings.NewReader(text))
		if schema, ok := kernels["count"]; err == nil && ok && schema != "v1" {
			t.Errorf("accepted schema %q", schema)
		}
	})
}

func TestStartNeedsServe(t *testing.T) {
	defer served.Store(served.Swap(false))
	if _, err := Start(1, time.Minute, nil); !errors.Is(err, ErrNotServed) {
		t.Errorf("got %v", err)
	}
}

func TestStrayWorkerVariableIsRefused(t *testing.T) {
	proctest.Begin(t)
	for role, cause := range map[string]string{"yes": "names no worker", "0/1": "no socket"} {
		cmd := exec.Command("/proc/self/exe")
		cmd.Env = append(os.Environ(), workerVariable+"="+role)
		if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), cause) {
			t.Errorf("%s: %v, %s", role, err, out)
		}
	}
}

func TestCloseEndsTheWorkers(t *testing.T) {
	r := newRig(t, 2, time.Minute)
	r.count(4)
	pids := []int{r.pid(0), r.pid(1)}
	if err := errors.Join(r.Close(), r.Close()); err != nil {
		t.Fatal(err)
	}
	for _, pid := range pids {
		if state := proctest.State(pid); state != "" {
			t.Errorf("worker %d is in state %s", pid, state)
		}
	}
	r.Forget(r.memory)
	job, _ := r.newJob(script{Blocks: 1})
	if _, err := r.Run(job); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestForgetUnmapsTheMemory(t *testing.T) {
	r := newRig(t, 1, time.Minute)
	before := proctest.MemoryFiles(r.pid(0))
	r.count(4)
	if proctest.MemoryFiles(r.pid(0)) <= before {
		t.Fatal("the worker has not mapped the memory")
	}
	r.Forget(r.memory)
	proctest.Eventually(t, "the worker lets go", func() bool { return proctest.MemoryFiles(r.pid(0)) == before })
}

func TestIdleWorkersUseNoCPU(t *testing.T) {
	r := newRig(t, 1, time.Minute)
	r.count(4)
	r.awaitSleep()
	proctest.Eventually(t, "the worker's CPU time stands still", func() bool {
		before := proctest.CPUTicks(r.pid(0))
		time.Sleep(200 * time.Millisecond)
		return proctest.CPUTicks(r.pid(0)) == before
	})
}

func TestWorkersExitWithTheirParent(t *testing.T) {
	proctest.Begin(t)
	parent := exec.Command("/proc/self/exe")
	parent.Env = append(os.Environ(), actVariable+"=parent")
	out, err := parent.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(out).ReadString('\n')
	workers := proctest.Children(parent.Process.Pid)
	parent.Process.Kill()
	parent.Wait()
	if line != "hanging\n" || len(workers) != 2 {
		t.Fatalf("the parent said %q and had the workers %v", line, workers)
	}
	for _, pid := range workers {
		proctest.Eventually(t, "the workers exit", func() bool { return proctest.Ended(pid) })
	}
}

func TestWorkersOutliveBroadcastSignals(t *testing.T) {
	r := newRig(t, 1, time.Minute)
	worker := r.workers[0]
	for _, sig := range []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGTSTP, syscall.SIGTTOU} {
		r.signal(0, sig)
		time.Sleep(10 * time.Millisecond)
		r.count(4)
		if r.workers[0] != worker {
			t.Fatalf("the worker did not survive the signal %q", sig)
		}
	}
}

func TestWorkersOutliveTheThreadThatStartedThem(t *testing.T) {
	r := newRig(t, 1, time.Minute)
	r.dismiss(0)
	started := make(chan struct{})
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with the goroutine
		r.fill()
		close(started)
	}()
	<-started
	worker := r.workers[0]
	time.Sleep(50 * time.Millisecond)
	r.count(4)
	if r.workers[0] != worker {
		t.Error("the worker died with the thread")
	}
}
