package core

import "fmt"

// Check walks every invariant of the world, and returns [ErrCorrupt] with the first that is broken. It takes
// time in proportion to the world's size, and is meant for tests.
func (w *World) Check() error {
	if w.closed || w.parallel.active {
		return w.usable("Check")
	}
	if err := w.check(); err != nil {
		return (&Error{Kind: ErrCorrupt, Op: "Check"}).because(err)
	}
	return nil
}

func (w *World) check() error {
	if err := w.graph.Check(0); err != nil {
		return err
	}
	if held := w.graph.Bytes(); held != w.account.Used {
		return fmt.Errorf("the world holds %d bytes, and has charged %d to its limit", held, w.account.Used)
	}
	return nil
}
