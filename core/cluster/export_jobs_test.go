package cluster

import (
	"os"
	"testing"
	"time"
)

// BeforeRename calls a function before each rename, until the test ends.
func BeforeRename(t *testing.T, f func()) {
	rename = func(from, to string) error {
		f()
		return os.Rename(from, to)
	}
	t.Cleanup(func() { rename = os.Rename })
}

// A lateLink looks for messages only now and then, like a rank whose cores are busy.
type lateLink struct {
	link
	every time.Duration
	next  time.Time
}

func (l *lateLink) poll() (from int, message []byte, received bool) {
	if time.Now().Before(l.next) {
		return 0, nil, false
	}
	if from, message, received = l.link.poll(); !received {
		l.next = time.Now().Add(l.every)
	}
	return from, message, received
}

// PollEvery makes a rank slow to see messages.
func (c *Cluster) PollEvery(d time.Duration) { c.link = &lateLink{link: c.link, every: d} }
