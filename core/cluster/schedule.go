package cluster

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"time"
)

// A rank asks rank 0 for a run with each outcome that it sends, and at first with an empty message for each of its
// slots. The answer is the run's index, or empty if none is left.

// pollEvery is how long a rank with nothing to do waits before it looks for messages. A rank that waited in MPI would spin, and take a core from the runs.
const pollEvery = 2 * time.Millisecond

// maxResult is the most bytes in one result, which has to fit in a message.
const maxResult = 1 << 30

// A crew makes one rank's runs.
type crew struct {
	slots, busy int
	run         func(index int) ([]byte, error)
	done        chan outcome
}

func (w *crew) start(index int) {
	w.busy++
	go func() {
		o, returned := outcome{Index: index}, false
		defer func() {
			if !returned {
				o.Failure = escaped(recover()).Error()
			}
			w.done <- o
		}()
		switch result, err := w.run(index); {
		case err != nil:
			o.Failure = cmp.Or(err.Error(), "an error with no text")
		case len(result) > maxResult:
			o.Failure = fmt.Sprintf("its result has %d bytes, and the most is %d", len(result), maxResult)
		default:
			o.Result = result
		}
		returned = true
	}()
}

// wait returns the outcome of a run, unless the timeout comes first.
func (w *crew) wait(timeout <-chan time.Time) (o outcome, ok bool) {
	select {
	case o = <-w.done:
		w.busy--
		return o, true
	case <-timeout:
		return o, false
	}
}

// serve makes the runs that rank 0 hands out.
func (c *Cluster) serve(w *crew) {
	c.sum([]int64{int64(w.slots)})
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for range w.slots {
		c.link.send(0, nil)
	}
	for open := w.slots; open > 0; {
		if _, answer, ok := c.link.poll(); ok && len(answer) == 0 {
			open--
		} else if ok {
			w.start(int(binary.NativeEndian.Uint64(answer)))
		} else if o, ok := w.wait(ticker.C); ok {
			message, err := encode(o)
			c.fail(err)
			c.link.send(0, message)
		}
	}
}

// A leader hands out the runs that are not in the file, and keeps what they give.
type leader struct {
	*Cluster
	*crew
	results  *resultFile
	outcomes []outcome
	todo     []int
	open     int // slots of other ranks that have yet to hear that no run is left
}

func (c *Cluster) lead(w *crew, keys []uint64, path string) (outcomes []outcome, err error) {
	l := leader{Cluster: c, crew: w, outcomes: make([]outcome, len(keys))}
	if l.results, err = openResults(path, keys, l.outcomes); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, l.results.close()) }()
	for i, o := range l.outcomes {
		if o.Result == nil {
			l.todo = append(l.todo, i)
		}
	}
	slots := []int64{0}
	c.sum(slots)
	l.open = int(slots[0])
	var ticks <-chan time.Time
	if c.others > 0 {
		ticker := time.NewTicker(pollEvery)
		defer ticker.Stop()
		ticks = ticker.C
	}
	for err == nil && (len(l.todo) > 0 || l.busy > 0 || l.open > 0) {
		err = l.step(ticks)
	}
	for c.others == 0 && l.busy > 0 { // no run may outlast the call
		l.wait(nil)
	}
	return l.outcomes, err
}

func (l *leader) step(ticks <-chan time.Time) error {
	if l.others > 0 {
		if rank, message, ok := l.link.poll(); ok {
			return l.answer(rank, message)
		}
	}
	if l.busy < l.slots && len(l.todo) > 0 {
		l.start(l.todo[0])
		l.todo = l.todo[1:]
	} else if o, ok := l.wait(ticks); ok {
		return l.keep(o)
	}
	return nil
}

func (l *leader) answer(rank int, message []byte) error {
	var next []byte
	if len(l.todo) > 0 {
		next, l.todo = binary.NativeEndian.AppendUint64(nil, uint64(l.todo[0])), l.todo[1:]
	} else {
		l.open--
	}
	l.link.send(rank, next)
	if len(message) == 0 {
		return nil
	}
	var o outcome
	if err := decode(message, &o); err != nil {
		return err
	}
	return l.keep(o)
}

func (l *leader) keep(o outcome) error {
	if l.outcomes[o.Index] = o; o.Failure != "" {
		return nil
	}
	return l.results.add(o)
}
