package cluster

import (
	"fmt"
	"os"

	"github.com/stoa-ecs/stoa/core/cluster/internal/mpi"
)

// A link joins the ranks. It is MPI, except that tests also run ranks as goroutines.
type link interface {
	max([]float64) error
	sum([]int64) error
	exchange(send, receive [][]byte) error
	send(to int, message []byte)
	poll() (from int, message []byte, received bool)
	finish() error
	abort(error) // does not return
}

// An mpiLink packs the messages of an exchange, since C may not be given Go memory that holds pointers.
type mpiLink struct {
	out, in         []byte
	outEnds, inEnds []int64
}

func (*mpiLink) max(values []float64) error  { return mpi.Max(values) }
func (*mpiLink) sum(values []int64) error    { return mpi.Sum(values) }
func (*mpiLink) send(to int, message []byte) { mpi.Send(to, message) }
func (*mpiLink) poll() (int, []byte, bool)   { return mpi.Poll() }
func (*mpiLink) finish() error               { return mpi.Finalize() }

func (*mpiLink) abort(err error) {
	fmt.Fprintln(os.Stderr, err)
	mpi.Abort()
}

func (l *mpiLink) exchange(send, receive [][]byte) error {
	l.out, l.outEnds, l.inEnds = l.out[:0], l.outEnds[:0], l.inEnds[:0]
	length := 0
	for rank := range send {
		l.out, length = append(l.out, send[rank]...), length+len(receive[rank])
		l.outEnds, l.inEnds = append(l.outEnds, int64(len(l.out))), append(l.inEnds, int64(length))
	}
	l.in = resize(l.in, length)
	if err := mpi.Exchange(l.out, l.in, l.outEnds, l.inEnds); err != nil {
		return err
	}
	rest := l.in
	for _, room := range receive {
		rest = rest[copy(room, rest):]
	}
	return nil
}

// resize returns n elements with unspecified values, in the memory of s if they fit.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}
