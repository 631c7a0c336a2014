package proc

import (
	"errors"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/alloctest"
	"github.com/stoa-ecs/stoa/internal/proc/proctest"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("error %v does not say %q", err, part)
		}
	}
}

func TestRandomJobsRunEachBlockOnce(t *testing.T) {
	for workers := 1; workers <= 3; workers++ {
		r := newRig(t, workers, time.Minute)
		memories := []*columns.Mapped{r.memory, newMemory(t)}
		rng := rand.New(rand.NewPCG(7, uint64(workers)))
		for range 500 {
			r.memory = memories[rng.IntN(2)]
			switch rng.IntN(100) {
			case 0:
				r.signal(rng.IntN(workers), syscall.SIGCONT) // interrupts a system call
			case 1, 2:
				r.Forget(r.memory)
			case 3, 4, 5:
				r.awaitSleep()
			case 6:
				if _, err := r.memory.Alloc(1 << 20); err != nil {
					t.Fatal(err)
				}
			}
			r.count(rng.IntN(1 << rng.IntN(10)))
		}
	}
}

func TestManifestMayOutgrowTheControlFile(t *testing.T) {
	r := newRig(t, 2, time.Minute)
	r.count(10)
	job, cells := r.newJob(script{Blocks: 10})
	job.Manifest = append(job.Manifest, make([]byte, 3<<20)...)
	if _, err := r.Run(job); err != nil || cells[9].Load() != 1 {
		t.Fatal(err, cells[9].Load())
	}
}

func TestRunAllocatesNothing(t *testing.T) {
	r := newRig(t, 2, time.Minute)
	job, _ := r.newJob(script{Blocks: 10})
	got := alloctest.PerRun(50, func() {
		time.Sleep(2 * spinTime)
		if _, err := r.Run(job); err != nil {
			t.Fatal(err)
		}
	})
	if got != 0 {
		t.Errorf("%v allocations", got)
	}
}

func TestLowestFailingBlockIsReported(t *testing.T) {
	r := newRig(t, 2, time.Minute)
	for act, cause := range map[int64]string{panics: "panic: boom", goexit: "Goexit", nest: ErrNested.Error()} {
		job, _ := r.newJob(script{Blocks: 100, Act: act, From: 37})
		out, err := r.Run(job)
		wantError(t, err, cause, "counter).RunBlock")
		if fault, ok := errors.AsType[*BlockError](err); !ok || fault.Block != 37 || out != (Outcome{true, 37}) {
			t.Errorf("%+v, %v; want block 37", out, err)
		}
		r.count(100)
	}
}

func TestNoWorkerWritesAfterAFailure(t *testing.T) {
	for act, c := range map[int64]struct {
		timeout time.Duration
		cause   string
	}{die: {time.Minute, "killed"}, hang: {300 * time.Millisecond, "timed out"}} {
		r := newRig(t, 3, c.timeout)
		job, cells := r.newJob(script{Blocks: 3, Act: act})
		out, err := r.Run(job)
		for !out.Started && r.timeout < time.Minute { // a loaded machine has stalled all workers before their first block
			r.timeout *= 2
			out, err = r.Run(job)
		}
		wantError(t, err, c.cause)
		sum := func() int64 { return cells[0].Load() + cells[1].Load() + cells[2].Load() }
		before := sum()
		time.Sleep(20 * time.Millisecond)
		if !out.Started || sum() != before {
			t.Errorf("%+v, and %d writes after Run", out, sum()-before)
		}
		r.timeout = time.Minute // a loaded machine can stall a healthy worker
		r.count(100)
	}
}

func TestRefusalsStartNothing(t *testing.T) {
	r := newRig(t, 2, time.Minute)
	for cause, spoil := range map[string]func(*Job){
		"lacks kernel other": func(j *Job) { j.Kernel = "other" },
		"schema":             func(j *Job) { j.Schema = "v0" },
		"not today":          func(j *Job) { columns.View[script](j.Manifest)[0].Act = refuse },
		"not in one mapping": func(j *Job) { columns.View[script](j.Manifest)[0].Offset = 1 << 40 },
		"-1 blocks":          func(j *Job) { j.Blocks = -1 },
	} {
		job, cells := r.newJob(script{Blocks: 8})
		spoil(job)
		out, err := r.Run(job)
		wantError(t, err, cause)
		if out.Started || cells[0].Load() != 0 {
			t.Errorf("%s: %+v", cause, out)
		}
		r.count(8)
	}
}

func TestIdleWorkerThatDiesIsReplaced(t *testing.T) {
	for workers := 1; workers <= 2; workers++ {
		r := newRig(t, workers, time.Minute)
		for _, noticed := range []bool{true, false} {
			r.count(10)
			r.awaitSleep()
			victim := r.workers[0]
			if noticed {
				r.signal(0, syscall.SIGKILL)
				<-victim.exited
			} else { // it dies after the job has been dealt
				r.signal(0, syscall.SIGSTOP)
				proctest.Eventually(t, "the worker stops", func() bool { return proctest.State(r.pid(0)) == "T" })
				r.killAfter(20*time.Millisecond, victim)
			}
			r.count(10)
			<-victim.exited
			r.count(10)
			if r.workers[0] == victim || r.workers[0] == nil {
				t.Error("the worker was not replaced")
			}
		}
	}
}

// Whenever a worker dies, the outcome tells the truth about the memory.
func TestDeathAtAnyMoment(t *testing.T) {
	r := newRig(t, 2, time.Minute)
	rng := rand.New(rand.NewPCG(1, 1))
	deaths := 60
	if testing.Short() {
		deaths = 10
	}
	for range deaths {
		r.count(2)
		victim := r.workers[rng.IntN(2)]
		r.killAfter(time.Duration(rng.IntN(2000))*time.Microsecond, victim)
		for !victim.hasExited() {
			job, cells := r.newJob(script{Blocks: 1 << rng.IntN(12)})
			out, err := r.Run(job)
			ran := 0
			for block := range cells {
				n := cells[block].Load()
				if ran += int(n); n > 1 {
					t.Fatalf("block %d ran %d times", block, n)
				}
			}
			if err == nil && ran != job.Blocks || !out.Started && ran > 0 || out.Completed > ran {
				t.Fatalf("%d of %d blocks ran: %+v, %v", ran, job.Blocks, out, err)
			}
		}
	}
}

func TestStoppedWorkersTimeOut(t *testing.T) {
	r := newRig(t, 1, 200*time.Millisecond)
	r.awaitSleep()
	r.signal(0, syscall.SIGSTOP)
	proctest.Eventually(t, "the worker stops", func() bool { return proctest.State(r.pid(0)) == "T" })
	job, _ := r.newJob(script{Blocks: 4})
	out, err := r.Run(job)
	wantError(t, err, "none took a block")
	if out.Started {
		t.Error("the job counts as started")
	}
	r.timeout = time.Minute // a loaded machine can stall a healthy worker
	r.count(4)
}

func TestPoolWorksWithTheWorkersThatAreLeft(t *testing.T) {
	r := newRig(t, 2, time.Minute)
	t.Setenv(actVariable, "exit early")
	r.dismiss(0)
	r.count(10)
	r.dismiss(1)
	job, _ := r.newJob(script{Blocks: 4})
	out, err := r.Run(job)
	wantError(t, err, "no worker process is left", "exit status 3")
	if out.Started {
		t.Error("the job counts as started")
	}
	t.Setenv(actVariable, "")
	r.retryAt = time.Now()
	r.count(10)
}

func TestDamagedReportsAreErrors(t *testing.T) {
	values := []int64{-1 << 63, -2, -1, 0, 3, 4, 5, 1 << 20, noFault}
	p := &Pool{control: control{new(header), make([]lane, 1)}}
	l := &p.lanes[0]
	fields := []*atomic.Int64{&l.completed, &l.faultBlock, &l.faultSize}
	rng := rand.New(rand.NewPCG(8, 9))
	for range 3000 {
		for _, field := range fields {
			field.Store(values[rng.IntN(len(values))])
		}
		out, err := p.outcome(&Job{Blocks: 4}, nil)
		sound := l.completed.Load() == 4 && l.faultBlock.Load() == noFault
		if (err == nil) != sound || out.Completed < 0 || out.Completed > 4 {
			t.Fatalf("completed %d, fault in %d: %+v, %v", l.completed.Load(), l.faultBlock.Load(), out, err)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	r := newRig(b, 2, time.Minute)
	job, _ := r.newJob(script{Blocks: 4})
	for b.Loop() {
		if _, err := r.Run(job); err != nil {
			b.Fatal(err)
		}
	}
}
