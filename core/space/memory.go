package space

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/stoa-ecs/stoa/core"
)

// resize returns a slice of n elements with unspecified values, in the memory of s if that is about right.
func resize[T any](s []T, n int) []T {
	if n > cap(s) || cap(s) > 4*n+4096 {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}

// enlarge is resize for scratch, which keeps the size of its largest use.
func enlarge[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}

// A pool lends scratch to the blocks of a parallel pass. Unlike a sync.Pool, it keeps all of it.
type pool[T any] struct {
	lock sync.Mutex
	idle []*T // all of them, between passes
}

func (p *pool[T]) get() *T {
	p.lock.Lock()
	defer p.lock.Unlock()
	if len(p.idle) == 0 {
		return new(T)
	}
	last := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return last
}

func (p *pool[T]) put(scratch *T) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.idle = append(p.idle, scratch)
}

// An allowance keeps a space within what the world has left of its memory limit.
type allowance struct {
	room     int64 // in bytes, when the world was last asked
	entities int   // the world is asked again when there are more than this
	base     int64 // what the entities take without their lists
	used     atomic.Int64
}

// start begins to count for some entities, each of which takes so many bytes.
func (a *allowance) start(w *core.World, entities int, bytes int64) error {
	a.base = int64(entities) * bytes
	if entities > a.entities || a.base > a.room { // asking the world allocates, so it is not done each time
		a.ask(w)
		a.entities = entities + entities/4
	}
	a.restart()
	return a.err()
}

// ask brings the room up to date, and reports whether it has grown.
func (a *allowance) ask(w *core.World) (grown bool) {
	stats, before := w.Inspect(), a.room
	a.room = stats.MemoryLimit - stats.Bytes
	return a.room > before
}

// restart forgets what has been taken since start.
func (a *allowance) restart() { a.used.Store(a.base) }

// take counts some bytes, and reports whether all still fit.
func (a *allowance) take(bytes int) bool { return a.used.Add(int64(bytes)) <= a.room }

func (a *allowance) err() error {
	if a.used.Load() <= a.room {
		return nil
	}
	return &core.Error{
		Kind:   core.ErrMemoryLimit,
		Detail: fmt.Sprintf("the entities and their neighbours need more than the %d bytes that the world has left", a.room),
		Hint:   "spread the entities out, lower the radius or raise Options.MemoryLimit",
	}
}
