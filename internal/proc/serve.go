//go:build linux || darwin

package proc

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// workerVariable marks a worker in its environment. It holds the worker's number and the pool's size.
const workerVariable = "STOA_KERNEL_WORKER"

// The descriptors that a worker inherits, in the order of exec.Cmd.ExtraFiles.
const (
	socketFD = 3 + iota
	controlFD
	lifelineFD
)

var (
	served     atomic.Bool
	workerRole = os.Getenv(workerVariable)
)

// Serve returns at once unless this process is a worker. A worker offers the kernels of catalog, gets a
// Runner from open for each memory file, and exits when its parent closes the pool or dies.
func Serve(catalog func() Catalog, open func(*Memory) Runner) {
	if workerRole == "" {
		_, _ = build() // Start reports the error
		served.Store(true)
		return
	}
	leaveSignalsToParent() // again, for the handlers that packages have installed since
	s := &server{socket: socket{os.NewFile(socketFD, "socket to the parent")}, file: Memory{fd: controlFD}, open: open, memories: map[uint64]*attachment{}}
	if err := s.greet(catalog()); err != nil {
		fmt.Fprintf(os.Stderr, "stoa: %s is set, but this process cannot serve kernels: %v\n", workerVariable, err)
		os.Exit(2)
	}
	// A worker that joins in the middle of a job must keep off it until the parent has sent its memory.
	s.lanes[s.id].asleep.Store(true)
	s.receive()
	s.lanes[s.id].asleep.Store(false)
	go s.loop()
	// This goroutine runs no kernel, so it sees the parent's death even while a block hangs.
	_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline"))
	exitOrphaned()
}

// exitOrphaned ends a worker whose parent is gone. Status 0 would make a race build linger for a second.
func exitOrphaned() { os.Exit(1) }

// server is the state of a worker process.
type server struct {
	control
	id       int
	socket   socket
	received uint64 // messages
	file     Memory // the control file
	open     func(*Memory) Runner
	memories map[uint64]*attachment

	serial uint64 // of the job that runner is prepared for
	runner Runner
}

type attachment struct {
	memory Memory
	runner Runner
}

func (s *server) greet(kernels Catalog) error {
	var count int
	if _, err := fmt.Sscanf(workerRole, "%d/%d", &s.id, &count); err != nil || s.id < 0 || s.id >= count || count > MaxWorkers {
		return fmt.Errorf("%q names no worker", workerRole)
	}
	if _, err := unix.Getsockname(socketFD); err != nil {
		return fmt.Errorf("it has no socket to a parent: %w", err)
	}
	// A program that a kernel starts is no worker.
	os.Unsetenv(workerVariable)
	for _, fd := range []int{socketFD, controlFD, lifelineFD} {
		unix.CloseOnExec(fd)
	}

	var st unix.Stat_t
	if err := unix.Fstat(controlFD, &st); err != nil {
		return os.NewSyscallError("fstat", err)
	}
	if err := s.file.extend(st.Size); err != nil {
		return err
	}
	fixed, err := s.file.Bytes(0, int64(controlSize(count)))
	if err != nil {
		return err
	}
	s.control = viewControl(fixed)

	h, err := newHello(kernels)
	if err != nil {
		return err
	}
	return json.NewEncoder(s.socket).Encode(h)
}

func (s *server) loop() {
	defer func() { go s.loop() }() // a block called runtime.Goexit
	own := &s.lanes[s.id]
	called := func() bool { return s.pending() || s.received < own.sent.Load() }
	for {
		if own.busy.Load() || s.pending() {
			s.drain(own)
		}
		for s.received < own.sent.Load() {
			s.receive()
		}
		if spin(called) {
			continue
		}
		own.asleep.Store(true)
		if !called() {
			s.receive()
		}
		own.asleep.Store(false)
	}
}

// receive waits for one message and acts on it.
func (s *server) receive() {
	m, fd, err := s.socket.receive()
	if err != nil {
		exitOrphaned()
	}
	s.received++
	switch a := s.memories[m.memory()]; {
	case m.kind() == attach && fd < 0:
		fmt.Fprintln(os.Stderr, "stoa: a worker process has no descriptor left for a world's memory")
		os.Exit(2)
	case m.kind() == attach:
		a = &attachment{memory: Memory{fd: fd}}
		a.runner = s.open(&a.memory)
		s.memories[m.memory()] = a
	case m.kind() == detach && a != nil:
		if s.runner == a.runner {
			s.runner = nil
		}
		a.memory.close()
		delete(s.memories, m.memory())
	}
}

// drain runs blocks until none is left, and wakes the parent if that ends the job.
func (s *server) drain(own *lane) {
	own.busy.Store(true)
	for block, ok := s.take(); ok; block, ok = s.take() {
		own.taken.Add(1)
		s.run(own, block)
	}
	own.busy.Store(false)
	if s.finished() && s.parentAsleep.CompareAndSwap(true, false) {
		if _, err := s.socket.Write([]byte{0}); err != nil {
			exitOrphaned()
		}
	}
}

// take claims a block, of this worker's own share if it can.
func (s *server) take() (block int, ok bool) {
	for i := 0; i < len(s.lanes) && !ok; i++ {
		block, ok = s.lanes[(s.id+i)%len(s.lanes)].share.Take(i == 0)
	}
	return block, ok
}

func (s *server) run(own *lane, block int) {
	if int64(block) > s.lowestFault.Load() {
		return
	}
	if err := s.prepare(own); err != nil {
		s.fail(own, refused, err.Error())
		return
	}
	returned := false
	defer func() {
		if returned {
			return
		}
		cause := "runtime.Goexit was called"
		if r := recover(); r != nil {
			cause = fmt.Sprint("panic: ", r)
		}
		s.fail(own, block, cause+"\n\n"+string(debug.Stack()))
	}()
	own.begun.Add(1)
	s.runner.RunBlock(block)
	returned = true
	own.completed.Add(1)
}

// prepare readies s.runner for the current job, unless it is ready.
func (s *server) prepare(own *lane) error {
	job := &s.job
	if s.serial == job.serial {
		return nil
	}
	for s.received < own.sent.Load() {
		s.receive()
	}
	a := s.memories[job.memory]
	if a == nil {
		return fmt.Errorf("memory file %d was never sent", job.memory)
	}
	if err := a.memory.extend(job.memorySize); err != nil {
		return err
	}
	if err := s.file.extend(job.controlSize); err != nil {
		return err
	}
	manifest, err := s.file.Bytes(job.manifestOffset, job.manifestSize)
	if err != nil {
		return err
	}
	if err := a.runner.Prepare(manifest); err != nil {
		return err
	}
	s.serial, s.runner = job.serial, a.runner
	return nil
}

// fail records a fault that is lower than any that this worker has had in the job.
func (s *server) fail(own *lane, block int, text string) {
	own.faultSize.Store(int64(copy(own.faultText[:], text)))
	own.faultBlock.Store(int64(block))
	for lowest := s.lowestFault.Load(); int64(block) < lowest; lowest = s.lowestFault.Load() {
		s.lowestFault.CompareAndSwap(lowest, int64(block))
	}
}
