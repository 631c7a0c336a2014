//go:build linux || darwin

package proc

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stoa-ecs/stoa/internal/workers"
)

// Run runs every block of job in the workers, after replacing those that have died. Whatever it returns, no
// worker still writes to the job's memory. The error for a block that panicked is a *BlockError.
func (p *Pool) Run(job *Job) (Outcome, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.file == nil:
		return Outcome{}, ErrClosed
	case job.Blocks < 0 || job.Blocks > workers.MaxBlocks:
		return Outcome{}, fmt.Errorf("a job cannot have %d blocks", job.Blocks)
	}
	if err := p.post(job); err != nil {
		return Outcome{}, err
	}
	for id, w := range p.live {
		if w.hasExited() {
			p.dismiss(id)
		}
	}
	live, err := p.enlist(job)
	if err != nil {
		return Outcome{}, err
	}
	p.deal(job.Blocks, live)
	if err = p.wait(job); err != nil {
		p.abort()
	}
	return p.outcome(job, err)
}

// post describes job in the control file.
func (p *Pool) post(job *Job) error {
	if len(job.Manifest) > len(p.manifest.Bytes()) {
		larger, err := p.file.Alloc(2 * len(job.Manifest))
		if err != nil {
			return err
		}
		p.file.Free(p.manifest)
		p.manifest = larger
	}
	copy(p.manifest.Bytes(), job.Manifest)
	p.serial++
	if p.memories[job.Memory] == 0 {
		p.memories[job.Memory] = p.serial
	}
	p.job = jobHeader{
		serial: p.serial, memory: p.memories[job.Memory],
		memorySize: job.Memory.Size(), controlSize: p.file.Size(),
		manifestOffset: p.manifest.Offset(), manifestSize: int64(len(job.Manifest)),
	}
	p.lowestFault.Store(noFault)
	for i := range p.lanes {
		l := &p.lanes[i]
		l.taken.Store(0)
		l.begun.Store(0)
		l.completed.Store(0)
		l.faultBlock.Store(noFault)
	}
	return nil
}

// enlist fills the empty places, sends the job's memory file to the workers that lack it, and counts them.
func (p *Pool) enlist(job *Job) (live int, err error) {
	p.fill()
	for _, w := range p.live {
		if err := w.kernels.check(job.Kernel, job.Schema); err != nil {
			return 0, err
		}
		w.attach(p.memories[job.Memory], job.Memory.File())
		w.since = time.Time{}
		live++
	}
	if live == 0 {
		return 0, fmt.Errorf("no worker process is left: %w", p.startErr)
	}
	return live, nil
}

// deal shares out the blocks, which starts the job. It wakes no worker until every share is dealt: one that
// woke sooner could find its share stolen and the thief's not yet there, and sleep through the job.
func (p *Pool) deal(blocks, live int) {
	turn := 0
	for _, w := range p.live {
		w.lane.share.Deal(blocks, turn, live)
		turn++
	}
	p.wake(blocks)
}

// wake wakes the first n workers.
func (p *Pool) wake(n int) {
	for _, w := range p.live {
		if n > 0 {
			w.wake()
			n--
		}
	}
}

// wait returns when the job has finished, or with the reason why it cannot.
func (p *Pool) wait(job *Job) error {
	if p.crowded && standAside(p.finished) || !p.crowded && spin(p.finished) {
		return nil
	}
	defer p.parentAsleep.Store(false)
	spares := len(p.workers) // so that workers that keep dying cannot hold up the job for ever
	var lastProgress time.Time
	for {
		p.parentAsleep.Store(true)
		if p.finished() {
			return nil
		}
		if err := p.await(p.timeout / 8); err != nil {
			return err
		}
		if err := p.listen(job, &spares); err != nil || p.finished() {
			return err
		}
		if err := p.checkTime(&lastProgress); err != nil {
			return err
		}
	}
}

// await waits until a worker's socket is readable or closed, a signal comes, or limit passes.
func (p *Pool) await(limit time.Duration) error {
	for id, w := range p.workers {
		p.polls[id] = unix.PollFd{Fd: -1, Events: unix.POLLIN}
		if w != nil {
			p.polls[id].Fd = int32(w.socket.Fd())
		}
	}
	_, err := unix.Poll(p.polls, int(min(max(limit, time.Millisecond), time.Second).Milliseconds()))
	if err != nil && err != unix.EINTR {
		return fmt.Errorf("waiting for workers: %w", os.NewSyscallError("poll", err))
	}
	return nil
}

// listen reads the sockets that are ready. A worker that has died with no block in hand is replaced.
func (p *Pool) listen(job *Job, spares *int) error {
	lost := false
	for id, w := range p.live {
		if p.polls[id].Revents == 0 {
			continue
		}
		if _, err := w.socket.Read(w.buffer[:]); err == nil {
			continue
		}
		end, busy := p.dismiss(id)
		*spares--
		if busy || *spares < 0 {
			return fmt.Errorf("%s died during the job", end)
		}
		lost = true
	}
	if !lost || !p.pending() {
		return nil
	}
	if _, err := p.enlist(job); err != nil {
		return err
	}
	p.wake(len(p.workers))
	return nil
}

// checkTime fails the job if a worker has held one block for the timeout, or none has taken a block for as long.
func (p *Pool) checkTime(lastProgress *time.Time) error {
	now := time.Now()
	for id, w := range p.live {
		switch taken := w.lane.taken.Load(); {
		case w.since.IsZero() || taken != w.taken:
			w.taken, w.since, *lastProgress = taken, now, now
		case !w.lane.busy.Load():
			w.since = now
		case now.Sub(w.since) >= p.timeout:
			end, _ := p.dismiss(id)
			return fmt.Errorf("%s timed out: a block took longer than %v", end, p.timeout)
		}
	}
	if now.Sub(*lastProgress) < p.timeout {
		return nil
	}
	for id := range p.live {
		p.dismiss(id)
	}
	return fmt.Errorf("the worker processes timed out: none took a block for %v", p.timeout)
}

// abort withdraws the blocks that are left, and kills the workers that hold one.
func (p *Pool) abort() {
	for i := range p.lanes {
		p.lanes[i].share.Cancel()
	}
	for id, w := range p.live {
		if w.lane.busy.Load() {
			p.dismiss(id)
		}
	}
}

// outcome reads what the workers reported, which may be garbage if a kernel wrote out of bounds.
func (p *Pool) outcome(job *Job, err error) (Outcome, error) {
	var out Outcome
	blocks := int64(job.Blocks)
	var faulty *lane
	var completed, lowest int64 = 0, noFault
	for i := range p.lanes {
		l := &p.lanes[i]
		out.Started = out.Started || l.begun.Load() != 0 || l.completed.Load() != 0
		completed += min(max(l.completed.Load(), 0), blocks+1)
		if block := l.faultBlock.Load(); block < lowest {
			faulty, lowest = l, block
		}
	}
	out.Completed = int(min(completed, blocks))
	switch {
	case err != nil:
		return out, err
	case faulty == nil && completed == blocks:
		return out, nil
	case faulty != nil && lowest == refused:
		return out, fmt.Errorf("a worker process could not prepare the job: %s", faulty.fault())
	case faulty != nil && lowest >= 0 && lowest < blocks:
		return out, &BlockError{Block: int(lowest), Text: faulty.fault()}
	}
	return Outcome{Started: true}, errors.New("the worker processes' report of the job is damaged")
}

func (l *lane) fault() string {
	return string(l.faultText[:min(max(l.faultSize.Load(), 0), int64(len(l.faultText)))])
}
