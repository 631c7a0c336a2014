//go:build linux || darwin

package proc

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/workers"
)

// header is the start of the control file.
type header struct {
	// The parent writes job between jobs. A worker reads it only while it holds a block, and no job ends
	// while a worker does.
	job jobHeader

	// lowestFault is the lowest block that has failed. Workers skip the blocks above it.
	lowestFault atomic.Int64
	_           [72]byte

	parentAsleep atomic.Bool // whoever clears it owes the parent a byte on the socket
	_            [124]byte
}

type jobHeader struct {
	serial, memory               uint64
	memorySize, controlSize      int64
	manifestOffset, manifestSize int64 // in the control file
}

const (
	noFault = math.MaxInt64
	// refused stands for a block in the fault of a worker that could not prepare the job.
	refused = -1
)

// lane is one worker's part of the control file.
type lane struct {
	share  workers.Share
	sent   atomic.Uint64 // messages that the parent has put on the socket
	asleep atomic.Bool   // whoever else clears it owes the worker a message
	busy   atomic.Bool   // set before the worker takes a block, and cleared when it holds none

	// The parent resets these before each job.
	taken, begun, completed atomic.Int64
	faultBlock              atomic.Int64
	faultSize               atomic.Int64

	faultText [16<<10 - 64]byte
}

// control is a view of the control file's fixed part.
type control struct {
	*header
	lanes []lane
}

var (
	headerSize = len(columns.Bytes(make([]header, 1)))
	laneSize   = len(columns.Bytes(make([]lane, 1)))
)

func controlSize(workers int) int { return headerSize + workers*laneSize }

func viewControl(b []byte) control {
	return control{&columns.View[header](b[:headerSize])[0], columns.View[lane](b[headerSize:])}
}

// pending reports whether any block has not been taken.
func (c control) pending() bool {
	for i := range c.lanes {
		if !c.lanes[i].share.Empty() {
			return true
		}
	}
	return false
}

// finished reports whether the job has ended. A worker is busy before it takes a block, so the shares
// must be read first.
func (c control) finished() bool {
	if c.pending() {
		return false
	}
	for i := range c.lanes {
		if c.lanes[i].busy.Load() {
			return false
		}
	}
	return true
}

// spinTime covers the gap between the jobs of a steady loop, which includes waking the parent.
const spinTime = 200 * time.Microsecond

// spin polls ready for spinTime, and reports whether it came true. It offers the processor between polls,
// because the process that it waits for may need it.
func spin(ready func() bool) bool {
	for start := time.Now(); !ready(); yieldProcessor() {
		if time.Since(start) >= spinTime {
			return false
		}
	}
	return true
}

// maxYields is enough for workers that finish together to hand a processor back and forth.
const maxYields = 32

// standAside offers the processor a few times, and reports whether ready came true. Where a worker wants the
// processor, one offer lasts for its whole share of the job, and no wake-up is needed afterwards. Where none
// does, the offers are soon over, and the caller must sleep so that the system can move a worker there.
func standAside(ready func() bool) bool {
	for range maxYields {
		yieldProcessor()
		if ready() {
			return true
		}
	}
	return false
}
