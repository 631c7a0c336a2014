package store

// Settle runs the hooks and release callbacks that are due, unless a call or pass further out will.
func (s *Store) Settle() {
	if len(s.Cells.Due) > 0 {
		s.runCallbacks()
	}
}

func (s *Store) runCallbacks() {
	if s.Locked() || s.settling {
		return
	}
	var raised any
	s.settling = true
	defer func() {
		s.settling = false
		s.Settle() // the rest, if a callback has ended the goroutine
		if raised != nil {
			panic(raised)
		}
	}()
	for s.nextDue < len(s.Cells.Due) {
		if s.Locked() {
			return // with iter.Pull, a callback has left a pass under way, whose end runs the rest
		}
		callback := s.Cells.Due[s.nextDue]
		s.Cells.Due[s.nextDue] = nil
		if s.nextDue++; s.nextDue == len(s.Cells.Due) { // a chain of callbacks then needs no memory for its length
			s.Cells.Due, s.nextDue = s.Cells.Due[:0], 0
		}
		recovered := attempt(callback)
		if raised == nil {
			raised = recovered
		}
	}
	if s.hooksGrew && !s.Closed() && !s.Locked() {
		s.hooksGrew = false
		s.settleScratch()
	}
}

func attempt(f func()) (recovered any) {
	defer func() { recovered = recover() }()
	f()
	return nil
}
