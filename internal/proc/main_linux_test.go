package proc

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/proc/proctest"
)

// actVariable makes a process that a test starts misbehave in the way that its value names.
const actVariable = "STOA_TEST_ACT"

var testCatalog = Catalog{"count": "v1"}

func TestMain(m *testing.M) {
	catalog := testCatalog
	switch os.Getenv(actVariable) {
	case "exit early":
		os.Exit(3)
	case "stall":
		time.Sleep(time.Hour)
	case "other schema":
		catalog = Catalog{"count": "v2"}
	case "other build":
		build = func() (string, error) { return "other", nil }
	}
	Serve(func() Catalog { return catalog }, func(m *Memory) Runner { return &counter{memory: m} })
	if os.Getenv(actVariable) == "parent" {
		hangAsParent()
	}
	os.Exit(m.Run())
}

// What a counter does in the blocks from script.From on, after it has counted them.
const (
	behave = iota
	die
	hang
	panics
	goexit
	nest
	refuse
)

type script struct{ Offset, Blocks, Act, From int64 }

// counter adds 1 to an int64 for each block.
type counter struct {
	memory *Memory
	script script
	cells  []atomic.Int64
}

func (c *counter) Prepare(b []byte) error {
	if c.script = columns.View[script](b)[0]; c.script.Act == refuse {
		return errors.New("not today")
	}
	cells, err := c.memory.Bytes(c.script.Offset, 8*c.script.Blocks)
	c.cells = columns.View[atomic.Int64](cells)
	return err
}

func (c *counter) RunBlock(block int) {
	c.cells[block].Add(1)
	if int64(block) < c.script.From {
		return
	}
	switch c.script.Act {
	case die:
		if int64(block) == c.script.From {
			syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
		fallthrough
	case hang:
		for {
			c.cells[block].Add(1)
		}
	case panics:
		panic("boom")
	case goexit:
		runtime.Goexit()
	case nest:
		_, err := Start(1, time.Second, nil)
		panic(err)
	}
}

func newJob(memory *columns.Mapped, p script) (*Job, []atomic.Int64, error) {
	slab, err := memory.Alloc(int(8 * p.Blocks))
	clear(slab.Bytes())
	p.Offset = slab.Offset()
	job := &Job{Kernel: "count", Schema: "v1", Memory: memory, Manifest: columns.Bytes([]script{p}), Blocks: int(p.Blocks)}
	return job, columns.View[atomic.Int64](slab.Bytes()), err
}

// hangAsParent leaves one worker idle and one in a block, and then prints a line.
func hangAsParent() {
	must := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	p, err := Start(2, time.Minute, testCatalog)
	must(err)
	memory, err := columns.NewMapped()
	must(err)
	job, cells, err := newJob(memory, script{Blocks: 1, Act: hang})
	must(err)
	go func() {
		for cells[0].Load() == 0 {
			time.Sleep(time.Millisecond)
		}
		fmt.Println("hanging")
	}()
	_, err = p.Run(job)
	panic(err)
}

// rig is a pool and a memory file, both closed when the test ends.
type rig struct {
	*Pool
	t      testing.TB
	memory *columns.Mapped
}

func newRig(t testing.TB, workers int, timeout time.Duration) *rig {
	t.Helper()
	proctest.Begin(t)
	p, err := Start(workers, timeout, testCatalog)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	return &rig{Pool: p, t: t, memory: newMemory(t)}
}

func newMemory(t testing.TB) *columns.Mapped {
	t.Helper()
	memory, err := columns.NewMapped()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { memory.Close() })
	return memory
}

func (r *rig) newJob(p script) (*Job, []atomic.Int64) {
	r.t.Helper()
	job, cells, err := newJob(r.memory, p)
	if err != nil {
		r.t.Fatal(err)
	}
	return job, cells
}

// count runs a well-behaved job, and checks that each block ran once.
func (r *rig) count(blocks int) {
	r.t.Helper()
	job, cells := r.newJob(script{Blocks: int64(blocks)})
	if out, err := r.Run(job); err != nil || out != (Outcome{Started: blocks > 0, Completed: blocks}) {
		r.t.Fatalf("%d blocks: %+v, %v", blocks, out, err)
	}
	for block := range cells {
		if n := cells[block].Load(); n != 1 {
			r.t.Fatalf("block %d of %d ran %d times", block, blocks, n)
		}
	}
}

func (r *rig) pid(id int) int { return r.workers[id].cmd.Process.Pid }

func (r *rig) signal(id int, sig os.Signal) {
	r.t.Helper()
	if err := r.workers[id].cmd.Process.Signal(sig); err != nil {
		r.t.Fatal(err)
	}
}

// killAfter kills a worker later. The test's end waits for the call, which holds the worker's descriptor open.
func (r *rig) killAfter(delay time.Duration, victim *process) {
	done := make(chan struct{})
	time.AfterFunc(delay, func() {
		defer close(done)
		victim.kill()
	})
	r.t.Cleanup(func() { <-done })
}

func (r *rig) awaitSleep() {
	r.t.Helper()
	for id := range r.lanes {
		proctest.Eventually(r.t, "the workers sleep", r.lanes[id].asleep.Load)
	}
}
