package cluster

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/stoa-ecs/stoa/core/internal/errs"
)

// MPI does not check that ranks make the same calls: those that differ hang, or take each other's data for their own. So before
// each operation a rank sends a label of it to the next one round the ring, and compares its own with the one that it gets.
// If any two ranks differ then two neighbours do. The one that notices ends all ranks, and no reduction can finish without it.

// A call is the collective call that a rank is in.
type call struct {
	name         string
	state        uint64 // whatever else must be equal
	mine, theirs label
}

// A label has a call's state, the number of values, the operation, and then as much of the call's name as fits.
type label [64]byte

const countAt, opAt, nameAt = 8, 16, 17

const (
	sumOp byte = iota
	maxOp
	exchangeOp
)

func (l *label) name() []byte { return bytes.TrimRight(l[nameAt:], "\x00") }

func (l *label) count() uint64 { return binary.NativeEndian.Uint64(l[countAt:]) }

// begin names the operations that follow. Every collective call starts with it.
func (c *Cluster) begin(name string, state uint64) {
	if c.sweeping {
		panic(errs.Invalid(name, "give the run a new(cluster.Cluster), which is a single rank", "a run of a sweep makes a collective call"))
	}
	if c.others > 0 {
		c.call.name, c.call.state = name, state
	}
}

// keepStep ends all ranks unless the one before this is about to do the same.
func (c *Cluster) keepStep(op byte, count int) {
	mine, theirs := &c.call.mine, &c.call.theirs
	*mine = label{opAt: op}
	binary.NativeEndian.PutUint64(mine[:], c.call.state)
	binary.NativeEndian.PutUint64(mine[countAt:], uint64(count))
	copy(mine[nameAt:], c.call.name)
	if c.link.pass(mine[:], theirs[:]); *mine == *theirs {
		return
	}
	other := string(theirs.name())
	switch {
	case other != string(mine.name()):
	case !bytes.Equal(mine[:countAt], theirs[:countAt]):
		other += " in another space"
	case mine[opAt] == theirs[opAt]:
		other += fmt.Sprintf(" with %d values, not %d", theirs.count(), count)
	default:
		other = "another part of " + other
	}
	c.Abort(errs.Invalid("cluster", "every rank must make the same collective calls in the same order, even with nothing to add",
		"the ranks are out of step: this one is at %s, and rank %d at %s", c.call.name, (c.rank+c.others)%c.Size(), other))
}

// peers are the ranks as a space sees them.
type peers struct {
	*Cluster
	borders *borders
	load    *balance
}

func (p peers) Middle(axis int) (x float64, ok bool) {
	home, period := p.borders.home[axis], p.borders.periods[axis]
	return home.lo/2 + home.hi/2, period > 0 && home.hi-home.lo < period
}

func (p peers) Begin(kernel string, state uint64) { p.begin(kernel, state) }
func (p peers) Lasting()                          { p.load.lasting = true }
func (p peers) Max(values []float64)              { p.max(values) }
func (p peers) Sum(values []int64)                { p.sum(values) }
func (p peers) Exchange(send, receive [][]byte)   { p.exchange(send, receive) }
