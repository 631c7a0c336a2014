// Package splitmark is how package cluster tells package space that other ranks hold parts of a world.
// The mark is not a resource, since it must outlast a load or a restore.
package splitmark

import (
	"runtime"
	"sync"
	"weak"

	"github.com/stoa-ecs/stoa/core"
)

type mark struct {
	world    weak.Pointer[core.World]
	position core.Def
}

var (
	lock  sync.RWMutex
	marks = map[mark]bool{}
)

// Set says that the entities of w with a position component are split, for as long as w lives.
func Set(w *core.World, position core.Def) {
	m := mark{weak.Make(w), position}
	lock.Lock()
	defer lock.Unlock()
	marks[m] = true
	runtime.AddCleanup(w, forget, m)
}

func forget(m mark) {
	lock.Lock()
	defer lock.Unlock()
	delete(marks, m)
}

// Has reports whether Set was called with these.
func Has(w *core.World, position core.Def) bool {
	lock.RLock()
	defer lock.RUnlock()
	return len(marks) > 0 && marks[mark{weak.Make(w), position}]
}
