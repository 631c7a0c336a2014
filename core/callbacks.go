package core

// settle runs the release callbacks that are due, unless a call or pass further out will.
func (w *World) settle() {
	if len(w.cells.Due) > 0 {
		w.runCallbacks()
	}
}

// settled is settle for the end of a call that returns err.
func (w *World) settled(err error) error {
	w.settle()
	return err
}

func (w *World) runCallbacks() {
	if w.locks.Held() || w.settling {
		return
	}
	var raised any
	w.settling = true
	defer func() {
		w.settling = false
		w.settle() // the rest, if a callback has ended the goroutine
		if raised != nil {
			panic(raised)
		}
	}()
	for w.nextDue < len(w.cells.Due) {
		if w.locks.Held() {
			return // with iter.Pull, a callback has left a pass under way, whose end runs the rest
		}
		callback := w.cells.Due[w.nextDue]
		w.cells.Due[w.nextDue] = nil
		w.nextDue++
		if recovered := attempt(callback); raised == nil {
			raised = recovered
		}
	}
	w.cells.Due, w.nextDue = w.cells.Due[:0], 0
}

func attempt(f func()) (recovered any) {
	defer func() { recovered = recover() }()
	f()
	return nil
}
