package pass

import (
	"cmp"
	"slices"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/store"
	"github.com/stoa-ecs/stoa/internal/table"
	"github.com/stoa-ecs/stoa/internal/workers"
)

// descent is what a top-down pass needs beside the State of any parallel one.
type descent struct {
	stages []stage // by depth, and then in the order of their tables
	spans  []Span  // takes turns with State.Spans
	task   workers.Task
	first  int // block of the depth under way
}

// stage is a level that has matching rows.
type stage struct {
	store.Level
	span int // the first that overlaps it, as the pass was cut
	end  int // the block after its last
	rows int // of its spans, with those that a mask leaves out
}

func (d *descent) bytes() int64 { return budget.BytesOf(d.stages) + budget.BytesOf(d.spans) }

// RunBlock implements workers.Task for the blocks of one depth.
func (d *descent) RunBlock(block, worker int) { d.task.RunBlock(d.first+block, worker) }

// TopDown is Parallel for one depth of a relation after another.
func (q *Query) TopDown(relation *schema.Component, run func(Span)) error {
	const op = "TopDown"
	w := q.Store()
	if run == nil {
		return fault.New(fault.ErrInvalid, op, "the function is nil").Err()
	}
	if err := w.Restructurable(op); err != nil {
		return err
	}
	p, err := q.cutByDepth(op, relation)
	if err != nil {
		w.AfterBatch()
		return err
	}
	p.run = run
	return p.descend(op)
}

// cutByDepth is Cut with rows and blocks in order of depth. If it fails, no row has moved.
func (q *Query) cutByDepth(op string, relation *schema.Component) (*State, error) {
	w := q.store
	q.refresh()
	q.tables = q.tables[:0]
	for _, m := range q.matches {
		if m.Table.Len > 0 {
			q.tables = append(q.tables, m.Table)
		}
	}
	levels, report := w.OrderByDepth(op, q.tables, relation)
	clear(q.tables)
	if report != nil {
		return nil, report.Err()
	}
	p, err := q.Cut(op)
	if err == nil {
		if cause := p.findStages(levels); cause != nil {
			err = p.abandon(op, cause)
		}
	}
	if err != nil {
		w.UndoOrder()
		return nil, err
	}
	w.KeepOrder()
	p.cutAtStages()
	return p, nil
}

// findStages lists the levels that the spans overlap, and takes the memory for cutAtStages.
func (p *State) findStages(levels []store.Level) (err error) {
	d, account := &p.descent, &p.store.Account
	if d.stages, err = budget.Room(account, d.stages[:0], len(levels)); err != nil {
		return err
	}
	next := 0
	for _, level := range levels {
		if overlaps(p.Spans, next, level) {
			d.stages = append(d.stages, stage{Level: level, span: next})
		}
		for overlaps(p.Spans, next, level) && p.Spans[next].Rows.Hi <= level.Rows.Hi {
			next++
		}
	}
	slices.SortFunc(d.stages, func(a, b stage) int { return cmp.Or(cmp.Compare(a.Depth, b.Depth), cmp.Compare(a.span, b.span)) })
	d.spans, err = budget.Room(account, d.spans[:0], len(p.Spans)+len(d.stages))
	return err
}

// overlaps reports whether there is a span i, and it starts before the end of a level in that level's table.
func overlaps(spans []Span, i int, level store.Level) bool {
	return i < len(spans) && spans[i].Match.Table == level.Table && spans[i].Rows.Lo < level.Rows.Hi
}

// cutAtStages makes the spans and blocks anew, so that none reaches into two stages.
func (p *State) cutAtStages() {
	d, offset := &p.descent, uint32(0)
	p.Starts = p.Starts[:0]
	for i := range d.stages {
		st := &d.stages[i]
		var block uint32 // as the pass was cut
		for j := st.span; overlaps(p.Spans, j, st.Level); j++ {
			s, matches := p.Spans[j].within(st.Rows)
			if matches == 0 {
				continue
			}
			if s.Origin.Block != block {
				block, p.Starts = s.Origin.Block, append(p.Starts, len(d.spans))
			}
			s.Origin.Offset, s.Origin.Block = offset, uint32(len(p.Starts))
			d.spans = append(d.spans, s)
			offset += uint32(matches)
			st.rows += s.Len()
		}
		st.end = len(p.Starts)
	}
	clear(p.Spans)
	p.Spans, d.spans = d.spans, p.Spans[:0]
	p.Blocks = len(p.Starts)
	p.Starts = append(p.Starts, len(p.Spans))
	p.commands.Expect(p.Blocks)
	p.sums.expect(p.Blocks)
}

// within returns the part of s that is in a run, as a span for the rows' present order, and how many of them match.
func (s Span) within(run table.Run) (part Span, matches int) {
	s.Rows = table.Run{Lo: max(s.Rows.Lo, run.Lo), Hi: min(s.Rows.Hi, run.Hi)}
	if !s.Masked() {
		s.Origin.Epoch = s.Match.Store.Epoch()
		return s, s.Len()
	}
	rows := s.Match.mask.rows
	if matches = rows.Count(s.Lo(), s.Hi()); matches > 0 {
		s.Rows = rows.Trim(s.Lo(), s.Hi())
	}
	return s, matches
}

// descend runs the stages, and ends the pass even if a block ends this goroutine.
func (p *State) descend(op string) (err error) {
	d := &p.descent
	d.task, d.first = p.Task, 0
	p.store.SetByLevel(true)
	defer func() {
		for _, st := range d.stages {
			st.Table.SetLevel(table.Run{})
		}
		p.store.SetByLevel(false)
		err = p.end(op)
	}()
	for rest := d.stages; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Depth == rest[0].Depth {
			n++
		}
		p.runDepth(d, rest[:n])
		rest = rest[n:]
	}
	return nil
}

// runDepth runs the blocks of stages that have one depth.
func (p *State) runDepth(d *descent, stages []stage) {
	end := stages[len(stages)-1].end
	p.rows, p.leftOut = 0, 0
	for _, st := range stages {
		st.Table.SetLevel(st.Rows)
		p.rows += st.rows
	}
	p.dispatch(d, d.first, end)
	for _, st := range stages {
		st.Table.SetLevel(table.Run{})
	}
	d.first = end
}
