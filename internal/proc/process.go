//go:build linux || darwin

package proc

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// process is the parent's handle on one worker.
type process struct {
	cmd      *exec.Cmd
	exited   chan struct{} // closed once the worker has been waited for
	socket   socket
	lane     *lane
	kernels  Catalog
	attached map[uint64]bool // ids of the memory files that it was sent
	buffer   [64]byte        // for the socket

	// What the timeout last saw of the worker's progress in the current job.
	taken int64
	since time.Time
}

// launch starts worker id. It serves no job until greet has accepted it.
func (p *Pool) launch(id int) (*process, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	ours, theirs, err := socketPair(max(p.timeout, time.Second))
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd := &exec.Cmd{
		Path:       path,
		Args:       os.Args, // packages may read them as they initialise
		Env:        append(os.Environ(), fmt.Sprintf("%s=%d/%d", workerVariable, id, len(p.lanes))),
		Stdout:     os.Stdout,
		Stderr:     os.Stderr,
		ExtraFiles: []*os.File{theirs, p.file.File(), p.lifeline[0]},
		// In a group of its own, a worker misses the terminal's interrupt, so the parent can finish its job.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	l := &p.lanes[id]
	l.sent.Store(0)
	l.asleep.Store(false)
	if err := cmd.Start(); err != nil {
		ours.Close()
		return nil, fmt.Errorf("starting a worker process: %w", err)
	}
	w := &process{cmd: cmd, exited: make(chan struct{}), socket: ours, lane: l, attached: map[uint64]bool{}}
	go func() {
		_ = cmd.Wait() // stop reads the outcome from ProcessState
		close(w.exited)
	}()
	return w, nil
}

// greet completes the handshake within a limit, or stops the worker. A timeout on the socket would not do, because
// every signal starts that anew.
func (w *process) greet(ours hello, limit time.Duration) (err error) {
	shutdown := make(chan error)
	timer := time.AfterFunc(limit, func() { shutdown <- unix.Shutdown(int(w.socket.Fd()), unix.SHUT_RDWR) })
	w.kernels, err = ours.accept(w.socket)
	if !timer.Stop() {
		err = noHandshake(cmp.Or(<-shutdown, os.ErrDeadlineExceeded))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", w.stop(), err)
	}
	return nil
}

func (w *process) hasExited() bool {
	select {
	case <-w.exited:
		return true
	default:
		return false
	}
}

// stop kills the worker if it still runs, waits for it, and describes its end.
func (w *process) stop() string {
	w.kill()
	<-w.exited
	w.socket.Close()
	return fmt.Sprintf("worker process %d (%v)", w.cmd.Process.Pid, w.cmd.ProcessState)
}

func (w *process) kill() { _ = w.cmd.Process.Kill() } // fails only if it has ended already

// send kills a worker that cannot be reached, so that the pool has only one kind of loss to handle.
func (w *process) send(m message, file *os.File) {
	if w.socket.send(m.encode(w.buffer[:0]), file) != nil {
		w.kill()
		<-w.exited
		return
	}
	w.lane.sent.Add(1)
}

// wake makes sure that the worker looks at the shares.
func (w *process) wake() {
	if w.lane.asleep.Load() && w.lane.asleep.CompareAndSwap(true, false) {
		w.send(wakeUp, nil)
	}
}

// attach sends the worker a memory file, unless it has it.
func (w *process) attach(id uint64, file *os.File) {
	if !w.attached[id] {
		w.attached[id] = true
		w.send(about(attach, id), file)
	}
}

// detach makes the worker close a memory file, if it has it.
func (w *process) detach(id uint64) {
	if w.attached[id] {
		delete(w.attached, id)
		w.send(about(detach, id), nil)
	}
}
