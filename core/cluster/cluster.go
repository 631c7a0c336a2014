package cluster

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/stoa-ecs/stoa/core/internal/exact"
)

// Cluster is this process's place among the ranks. The zero value is a single rank.
type Cluster struct {
	rank, others int
	link         link
	traffic      Traffic
	call         call
	sweeping     bool // runs are under way, on other goroutines

	checkpoints map[string]manifest // by directory, what this job last read or wrote there

	ordered          []int64   // scratch of max
	total            exact.Sum // scratch of Total
	sizes            []byte    // scratch of deliver
	sizesTo, sizesOf [][]byte
}

// Traffic counts what one rank has sent. Before each reduction and each round of messages, it also sends
// 64 bytes to the next rank, which checks that both make the same call. Those are not counted.
type Traffic struct {
	Messages, Bytes int64 // to single ranks
	Reductions      int64 // over all ranks
}

// Rank returns this process's number, from 0 up to [Cluster.Size].
func (c *Cluster) Rank() int { return c.rank }

// Size returns the number of ranks.
func (c *Cluster) Size() int { return c.others + 1 }

// Traffic returns the totals so far.
func (c *Cluster) Traffic() Traffic { return c.traffic }

// Share returns this rank's part of the numbers from 0 up to n, such as the ids of the entities that it is to spawn.
func (c *Cluster) Share(n int) (lo, hi int) {
	each, left := n/c.Size(), n%c.Size()
	return c.rank*each + min(c.rank, left), (c.rank+1)*each + min(c.rank+1, left)
}

// Abort ends all ranks with an error's message. With one rank, it does nothing.
func (c *Cluster) Abort(err error) {
	if c.others > 0 {
		c.link.abort(fmt.Errorf("rank %d of %d: %w", c.rank, c.Size(), err))
	}
}

// fail returns the error of a collective call, unless other ranks would be left waiting.
func (c *Cluster) fail(err error) error {
	if err != nil {
		c.Abort(err)
	}
	return err
}

// Max replaces each value with the greatest on any rank, as the built-in max finds it. It is collective.
func (c *Cluster) Max(values []float64) {
	c.begin("Max", 0)
	c.max(values)
}

// Sum replaces each value with its sum over all ranks. It is collective.
func (c *Cluster) Sum(values []int64) {
	c.begin("Sum", 0)
	c.sum(values)
}

// max compares integers, since with floats MPI leaves it to the order of the ranks which zero wins, and whether a NaN does.
func (c *Cluster) max(values []float64) {
	if c.others == 0 {
		return
	}
	flip := func(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) } // negative floats descend
	c.ordered = resize(c.ordered, len(values))
	for i, x := range values {
		if math.IsNaN(x) {
			x = math.NaN() // which has no sign, and so is above +Inf
		}
		c.ordered[i] = flip(int64(math.Float64bits(x)))
	}
	c.keepStep(maxOp, len(values))
	c.traffic.Reductions++
	c.link.max(c.ordered)
	for i, n := range c.ordered {
		values[i] = math.Float64frombits(uint64(flip(n)))
	}
}

func (c *Cluster) sum(values []int64) {
	if c.others > 0 {
		c.keepStep(sumOp, len(values))
		c.traffic.Reductions++
		c.link.sum(values)
	}
}

// exchange sends send[r] to each rank r, and fills receive[r] with what that rank sends, which must be just as long.
// An empty slice is no message.
func (c *Cluster) exchange(send, receive [][]byte) {
	if c.others == 0 {
		copy(receive[0], send[0])
		return
	}
	for rank, message := range send {
		if rank != c.rank && len(message) > 0 {
			c.traffic.Messages++
			c.traffic.Bytes += int64(len(message))
		}
	}
	c.keepStep(exchangeOp, 0)
	c.link.exchange(send, receive)
}

// deliver is exchange for messages whose receivers do not know their lengths. It makes those in receive parts of
// memory, which it enlarges if need be and returns.
func (c *Cluster) deliver(send, receive [][]byte, memory []byte) []byte {
	if c.sizes == nil {
		c.sizes = make([]byte, 16*c.Size())
		for at := 0; at < len(c.sizes); at += 16 {
			c.sizesTo, c.sizesOf = append(c.sizesTo, c.sizes[at:][:8]), append(c.sizesOf, c.sizes[at+8:][:8])
		}
	}
	for rank, message := range send {
		binary.NativeEndian.PutUint64(c.sizesTo[rank], uint64(len(message)))
	}
	c.exchange(c.sizesTo, c.sizesOf)
	total := 0
	for _, size := range c.sizesOf {
		total += int(binary.NativeEndian.Uint64(size))
	}
	memory = resize(memory, total)
	rest := memory
	for rank, size := range c.sizesOf {
		n := binary.NativeEndian.Uint64(size)
		receive[rank], rest = rest[:n:n], rest[n:]
	}
	c.exchange(send, receive)
	return memory
}

// publish gives every rank each rank's message.
func (c *Cluster) publish(message []byte) (all [][]byte) {
	send := make([][]byte, c.Size())
	for rank := range send {
		send[rank] = message
	}
	all = make([][]byte, c.Size())
	c.deliver(send, all, nil)
	return all
}

// broadcast returns the message of rank 0. Each rank that has it passes it on, so that none sends it to all.
func (c *Cluster) broadcast(message []byte) []byte {
	length := c.fromFirst(int64(len(message)))
	if c.rank > 0 {
		message = make([]byte, length)
	}
	for have := 1; have < c.Size(); have *= 2 {
		send, receive := make([][]byte, c.Size()), make([][]byte, c.Size())
		if c.rank < have && c.rank+have < c.Size() {
			send[c.rank+have] = message
		} else if have <= c.rank && c.rank < 2*have {
			receive[c.rank-have] = message
		}
		c.exchange(send, receive)
	}
	return message
}

// fromFirst returns the number of rank 0.
func (c *Cluster) fromFirst(n int64) int64 {
	if c.rank > 0 {
		n = 0
	}
	all := []int64{n}
	c.sum(all)
	return all[0]
}

// barrier returns when all ranks have called it.
func (c *Cluster) barrier() { c.fromFirst(0) }

// same reports whether all ranks have the same data.
func (c *Cluster) same(data []byte) bool {
	hash := sha256.Sum256(data)
	a, b := float64(binary.LittleEndian.Uint64(hash[:])>>11), float64(binary.LittleEndian.Uint64(hash[8:])>>11)
	ends := []float64{a, -a, b, -b}
	c.max(ends)
	return ends[0] == -ends[1] && ends[2] == -ends[3]
}

// Exact is a sum of floats that is not rounded until it is read, and so does not depend on their order, nor on which
// rank has which. The zero value is 0.
type Exact struct{ sum exact.Sum }

// Add adds a term.
func (e *Exact) Add(x float64) { exact.Add(&e.sum, x) }

// Total returns the sum of what each rank has added to its e, rounded once. It is collective.
func (c *Cluster) Total(e *Exact) float64 {
	c.begin("Total", 0)
	c.total = e.sum
	c.sum(c.total.Words())
	return c.total.Float64()
}
