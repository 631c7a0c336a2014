//go:build linux || darwin

package proc

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stoa-ecs/stoa/columns"
)

// retryTime is how long a pool does without a worker that failed to start before it tries again.
const retryTime = time.Second

// Pool is a set of worker processes. Its methods are safe from any goroutine, and take turns.
type Pool struct {
	mu sync.Mutex
	control
	file     *columns.Mapped // the control file; nil once closed
	manifest columns.Slab
	lifeline [2]*os.File // the read end, for workers, and the write end, which only this process holds
	hello    hello
	timeout  time.Duration
	crowded  bool // whether the workers leave no processor for the parent

	workers  []*process // nil where there is none
	polls    []unix.PollFd
	startErr error // why a worker is missing
	retryAt  time.Time

	memories map[*columns.Mapped]uint64
	serial   uint64 // the latest number given to a job or a memory file
}

// Start starts from 1 to MaxWorkers workers. It refuses one that has a kernel of catalog with another
// schema. A block that takes longer than timeout fails its job.
func Start(workers int, timeout time.Duration, catalog Catalog) (*Pool, error) {
	switch {
	case workerRole != "":
		return nil, ErrNested
	case !served.Load():
		return nil, ErrNotServed
	}
	h, err := newHello(catalog)
	if err != nil {
		return nil, err
	}
	file, err := columns.NewMapped()
	if err != nil {
		return nil, err
	}
	p := &Pool{
		file: file, hello: h, timeout: timeout, crowded: workers >= runtime.NumCPU(),
		workers: make([]*process, workers), polls: make([]unix.PollFd, workers),
		memories: map[*columns.Mapped]uint64{},
	}
	if err := p.open(); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Pool) open() error {
	// The first slab of a new file is zero, and lies at offset 0, where the workers look for it.
	fixed, err := p.file.Alloc(controlSize(len(p.workers)))
	if err != nil {
		return err
	}
	p.control = viewControl(fixed.Bytes())
	if p.lifeline[0], p.lifeline[1], err = os.Pipe(); err != nil {
		return err
	}
	p.fill()
	return p.startErr
}

// fill starts a worker in each empty place, all at once. What goes wrong is left in startErr.
func (p *Pool) fill() {
	var launched []int
	var failure error
	for id, w := range p.workers {
		if w != nil {
			continue
		}
		if p.startErr != nil && time.Now().Before(p.retryAt) {
			return
		}
		if p.workers[id], failure = p.launch(id); failure != nil {
			break
		}
		launched = append(launched, id)
	}
	for _, id := range launched {
		if err := p.workers[id].greet(p.hello, handshakeTime); err != nil {
			p.workers[id], failure = nil, cmp.Or(failure, err)
		}
	}
	p.startErr = failure
	if failure != nil {
		p.retryAt = time.Now().Add(retryTime)
	}
}

// live yields the workers that there are.
func (p *Pool) live(yield func(id int, w *process) bool) {
	for id, w := range p.workers {
		if w != nil && !yield(id, w) {
			return
		}
	}
}

// dismiss stops worker id and empties its place. It describes the worker's end, and reports whether the
// worker may have held a block.
func (p *Pool) dismiss(id int) (end string, busy bool) {
	end = p.workers[id].stop()
	p.workers[id] = nil
	return end, p.lanes[id].busy.Swap(false)
}

// Forget makes the workers unmap and close a memory file that a job has used.
func (p *Pool) Forget(memory *columns.Mapped) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.live {
		w.detach(p.memories[memory])
	}
	delete(p.memories, memory)
}

// Close ends the workers and waits for them. It is idempotent.
func (p *Pool) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.file == nil {
		return nil
	}
	for id := range p.live {
		p.dismiss(id)
	}
	errs := []error{p.file.Close()}
	for _, end := range p.lifeline {
		if end != nil {
			errs = append(errs, end.Close())
		}
	}
	p.file, p.control, p.memories = nil, control{}, nil
	return errors.Join(errs...)
}
