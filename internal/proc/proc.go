// Package proc runs the blocks of a job in worker processes that map the job's memory.
//
// A worker is this program started again. It inherits three descriptors: a socket, a control file and a
// pipe. Jobs and their progress go through the control file, so a block costs no system call. The socket
// carries the handshake, memory files and wake-ups. The pipe is never written: it closes when the parent
// dies, and the worker then exits.
package proc

import (
	"errors"
	"fmt"

	"github.com/stoa-ecs/stoa/columns"
)

// MaxWorkers is the most workers that a pool can have.
const MaxWorkers = 1024

var (
	// ErrNotServed reports that this process has not called Serve, so its workers would run its main.
	ErrNotServed = errors.New("the program did not call core.ServeKernels")
	// ErrNested reports an attempt to start workers in a worker.
	ErrNested = errors.New("a worker process cannot start workers")
	// ErrMismatch reports a worker whose build or kernels differ from this process's.
	ErrMismatch = errors.New("the worker process differs from this one")
	// ErrClosed reports a job for a closed pool.
	ErrClosed = errors.New("the executor is closed")
)

// Catalog gives the schema of each kernel by its name. Processes that agree on a kernel's schema read its
// manifest and its memory alike.
type Catalog map[string]string

// Job is one run of a kernel.
type Job struct {
	Kernel, Schema string
	Memory         *columns.Mapped
	Manifest       []byte // for Runner.Prepare
	Blocks         int
}

// Outcome says how far a job got.
type Outcome struct {
	Started   bool // whether any block may have written to the job's memory
	Completed int  // blocks that ran to their end
}

// Runner is a worker's side of the jobs on one memory file. It is dropped when the file is forgotten.
type Runner interface {
	// Prepare readies a job, without writing to its memory. The manifest is good until the job ends.
	Prepare(manifest []byte) error
	RunBlock(block int)
}

// BlockError reports the lowest block of a job that panicked or called runtime.Goexit.
type BlockError struct {
	Block int
	Text  string // the panic's value and its stack
}

func (e *BlockError) Error() string {
	return fmt.Sprintf("block %d, in a worker process: %s", e.Block, e.Text)
}
