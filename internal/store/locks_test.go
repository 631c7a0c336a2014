package store

import (
	"sync"
	"testing"
)

func TestOnePassAtATimeIsTheFirst(t *testing.T) {
	var locks Locks
	var readers sync.WaitGroup
	firsts := 0
	for range 4 {
		readers.Go(func() {
			for range 10_000 {
				if locks.Acquire() {
					if firsts++; firsts != 1 {
						t.Errorf("got %d first passes at once, want 1", firsts)
					}
					firsts--
				}
				locks.Release()
			}
		})
	}
	readers.Wait()
	if locks.Held() || !locks.Acquire() || locks.Acquire() {
		t.Errorf("got a count of %d, want 2", locks.count.Load())
	}
}
