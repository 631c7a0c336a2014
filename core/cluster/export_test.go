package cluster

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"
)

// A mesh joins ranks that are goroutines, so that all but the binding is tested without MPI.
type mesh struct {
	collective [][]chan any  // by sender and receiver
	ring       []chan []byte // by receiver
	messages   []chan letter
	spent      []time.Duration // by rank: no time passes but by Spend
	aborted    chan struct{}
	once       sync.Once
	cause      error
}

type letter struct {
	from int
	text []byte
}

type meshLink struct {
	*mesh
	rank int
}

// RunAsGoroutines is Run on some ranks. It returns the error that ended them.
func RunAsGoroutines(ranks int, main func(*Cluster) error) error {
	m := &mesh{collective: make([][]chan any, ranks), spent: make([]time.Duration, ranks), aborted: make(chan struct{})}
	for from := range ranks {
		for range ranks {
			m.collective[from] = append(m.collective[from], make(chan any, 2))
		}
		m.ring = append(m.ring, make(chan []byte, 2))
		m.messages = append(m.messages, make(chan letter, 1000))
	}
	if ranks == 1 {
		return main(new(Cluster))
	}
	var all sync.WaitGroup
	for rank := range ranks {
		all.Go(func() { (&Cluster{rank: rank, others: ranks - 1, link: meshLink{m, rank}}).run(main) })
	}
	all.Wait()
	return m.cause
}

func (l meshLink) abort(err error) {
	l.once.Do(func() {
		l.cause = err
		close(l.aborted)
	})
	runtime.Goexit()
}

// swap sends a value to each rank, and gives take the one from each.
func swap[T any](l meshLink, give func(to int) T, take func(from int, v T)) {
	for to, channel := range l.collective[l.rank] {
		channel <- give(to)
	}
	for from := range l.collective {
		select {
		case v := <-l.collective[from][l.rank]:
			take(from, v.(T))
		case <-l.aborted:
			runtime.Goexit()
		}
	}
}

func combine[T any](l meshLink, values []T, with func(a, b T) T) {
	mine := slices.Clone(values)
	swap(l, func(int) []T { return mine }, func(from int, theirs []T) {
		for i := 0; from != l.rank && i < max(len(values), len(theirs)); i++ {
			values[i] = with(values[i], theirs[i])
		}
	})
}

func (l meshLink) pass(out, in []byte) {
	l.ring[(l.rank+1)%len(l.ring)] <- slices.Clone(out)
	select {
	case theirs := <-l.ring[l.rank]:
		copy(in, theirs)
	case <-l.aborted:
		runtime.Goexit()
	}
}

func (l meshLink) max(values []int64) {
	combine(l, values, func(a, b int64) int64 { return max(a, b) })
}

func (l meshLink) sum(values []int64) { combine(l, values, func(a, b int64) int64 { return a + b }) }

func (l meshLink) exchange(send, receive [][]byte) {
	swap(l, func(to int) string { return string(send[to]) }, func(from int, message string) {
		if copy(receive[from], message); len(message) != len(receive[from]) {
			panic(fmt.Sprintf("rank %d sends %d bytes, and %d are expected", from, len(message), len(receive[from])))
		}
	})
}

func (meshLink) finish() {}

func (l meshLink) busy() time.Duration { return l.spent[l.rank] }

// Spend keeps a rank of RunAsGoroutines busy for some time, on a clock of its own.
func Spend(c *Cluster, d time.Duration) { c.link.(meshLink).spent[c.rank] += d }

func (l meshLink) send(to int, message []byte) { l.messages[to] <- letter{l.rank, message} }

func (l meshLink) poll() (int, []byte, bool) {
	select {
	case m := <-l.messages[l.rank]:
		return m.from, m.text, true
	case <-l.aborted:
		runtime.Goexit()
	default:
	}
	return 0, nil, false
}

// ReadResults is what a sweep reads its file with, for keys that are all 0.
func ReadResults(text []byte) (int64, error) {
	return readResults(bytes.NewReader(text), make([]uint64, 4), make([]outcome, 4))
}
