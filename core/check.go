package core

import "fmt"

// Check walks every invariant of the world, and returns [ErrCorrupt] with the first that is broken. It takes
// time in proportion to the world's size, and is meant for tests.
func (w *World) Check() error {
	w.mustBeMade()
	if w.closed || w.parallel.active {
		return w.usable("Check")
	}
	if err := w.check(); err != nil {
		return (&Error{Kind: ErrCorrupt, Op: "Check"}).because(err)
	}
	return nil
}

func (w *World) check() error {
	var holds []uint64
	pending := 0
	for _, c := range w.open {
		pending += c.pending
		for _, h := range c.holds {
			holds = append(holds, h.handle)
		}
	}
	if pending != w.pending {
		return fmt.Errorf("commands hold %d pending entities, and the count is %d", pending, w.pending)
	}
	if err := w.graph.Check(pending); err != nil {
		return err
	}
	lists, err := w.links.Check()
	if err != nil {
		return err
	}
	if err := w.cells.Check(w.graph.Tables, lists, holds); err != nil {
		return err
	}
	if held := w.graph.Bytes() + w.cells.Charged(); held != w.account.Used {
		return fmt.Errorf("the world holds %d bytes, and has charged %d to its limit", held, w.account.Used)
	}
	return nil
}
