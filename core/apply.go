package core

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file is the general form of every call that gives components to rows or takes them away, for one
// entity or a million: admit the values, plan the segments, reserve, and only then commit.

// segment is the rows of edge.Src from lo up to hi, or for a spawn that many new rows.
type segment struct {
	edge    *table.Edge
	lo, hi  int
	pending Entity // of a spawn whose handle has been issued
}

func (s segment) moves() bool { return s.edge.Src != s.edge.Dst }

// admit is the gate.
func admit(op string, e Entity, values []schema.Value) *Error {
	for _, v := range values {
		c := schema.ByID(v.ID)
		if c == nil {
			return fail(ErrInvalid, op, "a Value is zero").at(e).hint("make it with a component's Of or Default")
		}
		if !c.Admits(v.Data) {
			field, reason := c.Refusal(v.Data)
			return badValue(op, e, c, field, reason)
		}
	}
	return nil
}

// edge returns the edge from src for a key.
func (w *World) edge(op string, e Entity, src *table.Table, key []schema.Value) (*table.Edge, *Error) {
	edge, c, err := w.graph.Edge(src, key)
	switch {
	case err == nil:
		return edge, nil
	case errors.Is(err, table.ErrNameClash):
		return nil, nameClash(op, c).at(e)
	case errors.Is(err, table.ErrReadOnly):
		return nil, fail(ErrReadOnly, op, "%v", err).at(e).of(c).hint("remove or retarget the holders' links")
	case errors.As(err, new(budget.Exceeded)):
		return nil, outOfMemory(op, e, err)
	}
	return nil, fail(ErrInvalid, op, "%v", err).at(e).of(c)
}

// badDefault is the error for a call that would add a required component whose default fails its gate.
func badDefault(op string, e Entity, c *schema.Component) *Error {
	field, reason := c.Refusal(c.Default)
	return badValue(op, e, c, field, "the component is required, and in its default "+reason)
}

// plan adds the segments for a run of src's rows to w.segments.
func (w *World) plan(op string, e Entity, src *table.Table, run table.Run, key []schema.Value) error {
	edge, err := w.edge(op, e, src, key)
	if err != nil {
		return err
	}
	if !edge.Conditional {
		return w.addSegment(op, e, segment{edge: edge, lo: int(run.Lo), hi: int(run.Hi)})
	}
	for row := int(run.Lo); row < int(run.Hi); row++ {
		w.key = w.key[:0]
		for _, v := range key {
			id := v.ID
			if src.Tag(id).Has(row) {
				id |= table.Held
			}
			w.key = append(w.key, schema.Value{ID: id})
		}
		if edge, err = w.edge(op, e, src, w.key); err != nil {
			return err
		}
		if n := len(w.segments); row > int(run.Lo) && w.segments[n-1].edge == edge {
			w.segments[n-1].hi++
		} else if err := w.addSegment(op, e, segment{edge: edge, lo: row, hi: row + 1}); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) addSegment(op string, e Entity, s segment) (err error) {
	if len(w.segments) == cap(w.segments) {
		if w.segments, err = budget.Room(&w.account, w.segments, 1); err != nil {
			return outOfMemory(op, e, err)
		}
	}
	w.segments = append(w.segments, s)
	return nil
}

// apply carries out w.segments, all or none. They are in the order of their tables and rows. The caller
// settles.
func (w *World) apply(op string, v verb, e Entity, values []schema.Value) error {
	var moves, stages bool
	for _, s := range w.segments {
		if c := s.edge.BadDefault; c != nil {
			return badDefault(op, e, c)
		}
		moves, stages = moves || s.moves(), stages || s.edge.Special && !s.edge.Removes()
	}
	if moves && w.locks.Held() {
		return rowsLocked(op, e)
	}
	if stages {
		if err := w.checkLinks(op, e, values); err != nil {
			return err
		}
	}
	if err := w.reserve(op, e, values, stages); err != nil {
		return err
	}
	if moves {
		w.epoch++
	}
	staged := w.staged
	for _, s := range w.segments {
		staged = w.commit(v, s, values, staged)
	}
	w.staged = w.staged[:0]
	// Rows leave their old tables last and from the end, so that no hole is filled with a row that has left too.
	for _, s := range slices.Backward(w.segments) {
		if s.moves() && s.edge.Src != w.graph.Root {
			s.edge.Src.RemoveRange(s.lo, s.hi)
		}
	}
	return nil
}

// reserve takes all the memory that w.segments need, or changes nothing.
func (w *World) reserve(op string, e Entity, values []schema.Value, stages bool) error {
	g, records := &w.graph, 0
	if s := w.segments[0]; s.edge.Src == g.Root && s.pending == 0 {
		var err error
		if records, err = g.PrepareRecords(s.hi); err != nil {
			return outOfMemory(op, e, err)
		}
	}
	for _, s := range w.segments {
		if dst := s.edge.Dst; s.moves() && (len(w.segments) > 1 || s.hi-s.lo > dst.Cap-dst.Len) {
			g.Reserve(dst, s.hi-s.lo)
		}
	}
	var err *Error
	var cause error
	if s := w.segments[0]; stages && (len(w.segments) > 1 || s.hi-s.lo > 1) {
		cause = w.prepareStaging(values)
	} else {
		cause = g.Prepare(0, 0)
	}
	if cause != nil {
		err = outOfMemory(op, e, cause)
	} else if stages {
		err = w.stage(op, e, values)
	}
	if err != nil {
		w.unstage()
		g.Abort()
		g.AbortRecords(records)
		if over, ok := err.Cause.(budget.Exceeded); ok { // what the call had reserved is part of its need
			used := w.account.Taken()
			err.Cause = budget.Exceeded{Need: over.Need + over.Used - used, Used: used, Limit: over.Limit}
		}
		return err
	}
	g.Commit()
	g.CommitRecords(records)
	w.links.Commit()
	return nil
}

// commit carries out a segment. It takes its cells from the front of staged, and returns the rest.
func (w *World) commit(v verb, s segment, values []schema.Value, staged []stagedCell) []stagedCell {
	edge, t, lo := s.edge, s.edge.Dst, s.lo
	switch {
	case s.pending != 0:
		lo = t.Adopt(uint64(s.pending))
		w.pending--
	case edge.Src == w.graph.Root:
		lo = t.Append(s.hi)
	case s.moves():
		lo = edge.Copy(s.lo, s.hi)
	}
	hi := lo + s.hi - s.lo
	if w.observed {
		w.noteRows(v, edge, lo, hi)
	}
	for i := range edge.Touches {
		switch touch := &edge.Touches[i]; {
		case touch.Sparse:
			t.SetTagRange(touch.Component, lo, hi, !edge.Removes())
		case !edge.Removes():
			touch.Member.Fill(touch.Component, lo, hi, valueOf(touch, values))
			if touch.Special() {
				staged = w.storeSpecial(touch, t, lo, hi, valueOf(touch, values), staged)
			}
		case touch.Had && touch.Special():
			w.dropSpecial(touch, edge.Src, s.lo, s.hi)
		}
	}
	return staged
}

// valueOf returns the Go value that a call gives for a component.
func valueOf(touch *table.Touch, values []schema.Value) unsafe.Pointer {
	if touch.Value < 0 {
		return touch.Default
	}
	return values[touch.Value].Data
}
