package cluster

import (
	"fmt"
	"os"
	"time"

	"github.com/stoa-ecs/stoa/core/cluster/internal/mpi"
)

// A link joins the ranks. It is MPI, except that tests also run ranks as goroutines.
type link interface {
	pass(toNext, fromPrevious []byte)
	max([]int64)
	sum([]int64)
	exchange(send, receive [][]byte)
	send(to int, message []byte)
	poll() (from int, message []byte, received bool)
	busy() time.Duration // the time so far that this rank has spent outside pass, max, sum and exchange
	finish()
	abort(error) // does not return
}

// An mpiLink packs the messages of an exchange, since C may not be given Go memory that holds pointers.
type mpiLink struct {
	out, in         []byte
	outEnds, inEnds []int64
	start           time.Time // of the rank, plus all the time that it has waited since
}

func (l *mpiLink) busy() time.Duration { return time.Since(l.start) }

func (l *mpiLink) waitedSince(t time.Time) { l.start = l.start.Add(time.Since(t)) }

func (l *mpiLink) pass(out, in []byte) {
	defer l.waitedSince(time.Now())
	mpi.Pass(out, in)
}

func (l *mpiLink) max(values []int64) {
	defer l.waitedSince(time.Now())
	mpi.Max(values)
}

func (l *mpiLink) sum(values []int64) {
	defer l.waitedSince(time.Now())
	mpi.Sum(values)
}

func (*mpiLink) send(to int, message []byte) { mpi.Send(to, message) }
func (*mpiLink) poll() (int, []byte, bool)   { return mpi.Poll() }
func (*mpiLink) finish()                     { mpi.Finalize() }

func (*mpiLink) abort(err error) {
	fmt.Fprintln(os.Stderr, err)
	mpi.Abort()
}

func (l *mpiLink) exchange(send, receive [][]byte) {
	defer l.waitedSince(time.Now())
	l.out, l.outEnds, l.inEnds = l.out[:0], l.outEnds[:0], l.inEnds[:0]
	length := 0
	for rank := range send {
		l.out, length = append(l.out, send[rank]...), length+len(receive[rank])
		l.outEnds, l.inEnds = append(l.outEnds, int64(len(l.out))), append(l.inEnds, int64(length))
	}
	l.in = resize(l.in, length)
	mpi.Exchange(l.out, l.in, l.outEnds, l.inEnds)
	rest := l.in
	for _, room := range receive {
		rest = rest[copy(room, rest):]
	}
}

// resize returns n elements with unspecified values, in the memory of s if they fit.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}
