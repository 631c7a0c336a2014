package workers

import (
	"math"
	"sync/atomic"
)

// MaxBlocks is the most blocks that one job can have.
const MaxBlocks = math.MaxInt32

// Share is the run of a job's blocks that one worker has not started yet. Its owner takes them from the
// front and thieves from the back, so the owner keeps the same blocks from job to job. It is one word with
// no pointer, so it also works in memory that processes share.
type Share struct {
	bounds atomic.Uint64 // the first block in the low half, and the end in the high half
}

// Deal gives s the i-th of n nearly equal runs of blocks. Earlier runs are the longer ones, so with fewer
// blocks than runs it is the first runs that have one.
func (s *Share) Deal(blocks, i, n int) {
	start := func(i int) uint64 { return uint64(blocks/n*i + min(i, blocks%n)) }
	s.bounds.Store(start(i+1)<<32 | start(i))
}

func remaining(bounds uint64) int { return int(max(0, int64(bounds>>32)-int64(uint32(bounds)))) }

// Empty reports whether no block is left.
func (s *Share) Empty() bool { return remaining(s.bounds.Load()) == 0 }

// Take claims the first block if the caller owns s, and otherwise the last.
func (s *Share) Take(owner bool) (block int, ok bool) {
	for {
		b := s.bounds.Load()
		switch {
		case remaining(b) == 0:
			return 0, false
		case owner && s.bounds.CompareAndSwap(b, b+1):
			return int(uint32(b)), true
		case !owner && s.bounds.CompareAndSwap(b, b-1<<32):
			return int(b>>32) - 1, true
		}
	}
}

// Cancel claims every block that is left, and returns how many there were.
func (s *Share) Cancel() int { return remaining(s.bounds.Swap(0)) }
