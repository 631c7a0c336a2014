package cluster

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Rank 0 sends a rank the index of each run that it is to make, and an empty message when the sweep is over. The rank
// answers each index with an outcome.
//
// Rank 0 makes runs too, and with all its cores busy it sees an outcome only when Go preempts one, after 10 to 20 ms.
// So while plenty remain, each slot of another rank is told one run ahead, which it starts without waiting for rank 0.

// pollEvery is how long a rank with nothing to do waits before it looks for messages. A rank that waited in MPI would spin, and take a core from the runs.
const pollEvery = 2 * time.Millisecond

// holdAtMost is how long a run waits for a slot before it goes back to rank 0, since another rank may be free.
// Beside a run that is longer, the wait for rank 0 is small.
const holdAtMost = time.Second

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

// slotsOfAll returns the slots of each rank.
func (c *Cluster) slotsOfAll(w *crew) []int64 {
	slots := make([]int64, c.Size())
	slots[c.rank] = int64(w.slots)
	c.sum(slots)
	return slots
}

// serve makes the runs that rank 0 hands out.
func (c *Cluster) serve(w *crew) {
	c.slotsOfAll(w)
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	type heldRun struct {
		index int
		since time.Time
	}
	var held []heldRun
	fillSlots := func() {
		for ; len(held) > 0 && w.busy < w.slots; held = held[1:] {
			w.start(held[0].index)
		}
	}
	report := func(o outcome) {
		message, err := encode(o)
		c.fail(err)
		c.link.send(0, message)
	}
	for {
		if _, message, ok := c.link.poll(); ok && len(message) == 0 {
			return
		} else if ok {
			held = append(held, heldRun{int(binary.NativeEndian.Uint64(message)), time.Now()})
			fillSlots()
		} else if len(held) > 0 && time.Since(held[0].since) > holdAtMost {
			report(outcome{Index: held[0].index})
			held = held[1:]
		} else if o, ok := w.wait(ticker.C); ok {
			fillSlots() // first, since a long message waits for rank 0
			report(o)
		}
	}
}

// A backlog is the runs that no rank has. It gives them out in the list's order.
type backlog struct {
	waiting     []bool
	first, size int // none before first is waiting
}

func (b *backlog) put(index int) {
	b.waiting[index], b.first = true, min(b.first, index)
	b.size++
}

func (b *backlog) take() int {
	b.first += slices.Index(b.waiting[b.first:], true)
	b.waiting[b.first] = false
	b.size--
	return b.first
}

// A leader hands out the runs that are not in the file, and keeps what they give.
type leader struct {
	*Cluster
	crew        *crew
	results     *resultFile
	outcomes    []outcome
	todo        backlog
	slots, owed []int64 // by rank; a rank owes an outcome for each run that it has been given
	allSlots    int64
}

func (c *Cluster) lead(w *crew, keys []uint64, path string) (outcomes []outcome, err error) {
	l := leader{Cluster: c, crew: w, outcomes: make([]outcome, len(keys)), owed: make([]int64, c.Size())}
	if l.results, err = openResults(path, keys, l.outcomes); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, l.results.close()) }()
	l.todo.waiting = make([]bool, len(keys))
	for i, o := range l.outcomes {
		if o.Result == nil {
			l.todo.put(i)
		}
	}
	l.slots = c.slotsOfAll(w)
	for _, n := range l.slots {
		l.allSlots += n
	}
	err = l.finish()
	for c.others == 0 && w.busy > 0 { // no run may outlast the call
		w.wait(nil)
	}
	for rank := 1; err == nil && rank < c.Size(); rank++ {
		c.link.send(rank, nil)
	}
	return l.outcomes, err
}

// finish returns when every run has an outcome.
func (l *leader) finish() error {
	var ticks <-chan time.Time
	if l.others > 0 {
		ticker := time.NewTicker(pollEvery)
		defer ticker.Stop()
		ticks = ticker.C
	}
	left := l.todo.size
	l.deal(l.giveIfFree)
	l.deal(l.giveAhead)
	for left > 0 {
		rank, o, err := l.next(ticks)
		if err != nil {
			return err
		}
		l.owed[rank]--
		if o.givenBack() {
			l.todo.put(o.Index)
			l.deal(l.giveIfFree)
			continue
		}
		l.giveIfFree(rank)
		l.giveAhead(rank)
		l.outcomes[o.Index] = o
		left--
		if o.Failure == "" {
			if err := l.results.add(o); err != nil {
				return err
			}
		}
	}
	return nil
}

// next waits for an outcome from any rank.
func (l *leader) next(ticks <-chan time.Time) (rank int, o outcome, err error) {
	for {
		if l.others > 0 {
			if rank, message, ok := l.link.poll(); ok {
				err = decode(message, &o)
				return rank, o, err
			}
		}
		if o, ok := l.crew.wait(ticks); ok {
			return 0, o, nil
		}
	}
}

// deal goes round the ranks until none takes a run.
func (l *leader) deal(give func(rank int) bool) {
	for taken := true; taken; {
		taken = false
		for rank := range l.slots {
			taken = give(rank) || taken
		}
	}
}

func (l *leader) giveIfFree(rank int) bool {
	if l.todo.size == 0 || l.owed[rank] >= l.slots[rank] {
		return false
	}
	l.give(rank)
	return true
}

// giveAhead leaves a run for every other slot, so that the last ones go to whichever is free first.
func (l *leader) giveAhead(rank int) bool {
	if rank == 0 || int64(l.todo.size) < l.allSlots || l.owed[rank] >= 2*l.slots[rank] {
		return false
	}
	l.give(rank)
	return true
}

func (l *leader) give(rank int) {
	l.owed[rank]++
	if index := l.todo.take(); rank == 0 {
		l.crew.start(index)
	} else {
		l.link.send(rank, binary.NativeEndian.AppendUint64(nil, uint64(index)))
	}
}
