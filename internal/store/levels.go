package store

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/budget"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file puts the rows of tables in order of their depth in a relation. Only rows that lie among those of another
// depth move, so a tree that changes little costs little. The new order follows from the old one and the links alone,
// and so is the same after a restore.

// Level is the rows of one table that have one depth.
type Level struct {
	Table *table.Table
	Rows  table.Run
	Depth uint32
	swaps int // on the last level of a table, how many of leveller.swaps are that table's
}

// leveller is the memory of OrderByDepth.
type leveller struct {
	depths  rowDepths
	index   *links.Index
	byDepth []uint32 // the number of rows, and then the first that may be misplaced; all 0 between tables
	levels  []Level
	swaps   []table.Swap
}

func (l *leveller) bytes() int64 {
	return l.depths.bytes() + budget.BytesOf(l.byDepth) + budget.BytesOf(l.levels) + budget.BytesOf(l.swaps)
}

// OrderByDepth reorders tables, or changes nothing, and returns their levels in the order of tables and rows. Rows must
// be free to move. After a success, KeepOrder or UndoOrder must follow before user code runs or scratch is dropped.
func (s *Store) OrderByDepth(op string, tables []*table.Table, relation *schema.Component) ([]Level, *fault.Report) {
	l := &s.leveller
	l.index, l.swaps = s.Links.Find(relation), l.swaps[:0]
	same, inCycle, err := l.depths.update(s, tables, l.index)
	switch {
	case err != nil:
		return nil, fault.OutOfMemory(op, 0, err)
	case inCycle != 0:
		return nil, fault.New(fault.ErrCycle, op, "the entity is its own ancestor, so its tree has no top").At(inCycle).Of(relation).
			Advise("break the cycle, or define the relation without AllowCycles")
	case same:
		for i := range l.levels {
			l.levels[i].swaps = 0
		}
		return l.levels, nil
	}
	l.levels = l.levels[:0]
	for _, t := range tables {
		if err := l.add(&s.Account, t); err != nil {
			clear(l.byDepth)
			return nil, fault.OutOfMemory(op, 0, err)
		}
	}
	l.eachTable((*table.Table).SwapRows)
	return l.levels, nil
}

// KeepOrder makes the work of OrderByDepth final.
func (s *Store) KeepOrder() {
	if len(s.leveller.swaps) > 0 {
		s.rowsMoved()
		s.Graph.EndViews()
	}
	s.leveller.depths.keep(s, s.leveller.index)
}

// UndoOrder puts the rows back where they were before OrderByDepth.
func (s *Store) UndoOrder() {
	s.leveller.eachTable(func(t *table.Table, swaps []table.Swap) {
		slices.Reverse(swaps)
		t.SwapRows(swaps)
	})
}

func (l *leveller) eachTable(visit func(*table.Table, []table.Swap)) {
	swaps := l.swaps
	for _, level := range l.levels {
		if level.swaps > 0 {
			visit(level.Table, swaps[:level.swaps])
			swaps = swaps[level.swaps:]
		}
	}
}

// add appends the levels of a table that has rows, and the swaps that bring them about.
func (l *leveller) add(a *budget.Account, t *table.Table) (err error) {
	depths, first := l.depths.of(t), len(l.levels)
	if depths == nil {
		l.levels, err = budget.Append(a, l.levels, Level{Table: t, Rows: table.Run{Hi: uint32(t.Len)}})
		return err
	}
	if err := l.count(a, t, depths); err != nil {
		return err
	}
	return l.arrange(a, l.levels[first:], depths)
}

// count counts the rows of each depth, and appends a level with no rows yet for each depth that it meets.
func (l *leveller) count(a *budget.Account, t *table.Table, depths []uint32) (err error) {
	for rest := depths; len(rest) > 0; {
		depth := rest[0]
		n := leading(rest, depth)
		if lack := int(depth) + 1 - len(l.byDepth); lack > 0 {
			if l.byDepth, err = budget.Room(a, l.byDepth, lack); err != nil {
				return err
			}
			l.byDepth = l.byDepth[:depth+1]
		}
		if l.byDepth[depth] == 0 {
			if l.levels, err = budget.Append(a, l.levels, Level{Table: t, Depth: depth}); err != nil {
				return err
			}
		}
		l.byDepth[depth] += n
		rest = rest[n:]
	}
	return nil
}

// leading returns how many elements at the start of depths are equal to depth.
func leading(depths []uint32, depth uint32) uint32 {
	i, pair := 0, uint64(depth)<<32|uint64(depth)
	for ; i < len(depths)-7; i += 8 {
		d := (*[8]uint32)(depths[i : i+8 : i+8])
		if (join(d[0], d[1])^pair)|(join(d[2], d[3])^pair)|(join(d[4], d[5])^pair)|(join(d[6], d[7])^pair) != 0 {
			break
		}
	}
	for i < len(depths) && depths[i] == depth {
		i++
	}
	return uint32(i)
}

// join lets the compiler load two neighbours at once.
func join(low, high uint32) uint64 { return uint64(low) | uint64(high)<<32 }

// arrange gives one table's levels their rows. Each swap that it appends sends a misplaced row to its level for good,
// and it swaps the depths alike.
func (l *leveller) arrange(a *budget.Account, levels []Level, depths []uint32) (err error) {
	slices.SortFunc(levels, func(a, b Level) int { return int(a.Depth) - int(b.Depth) })
	next, end := l.byDepth, uint32(0)
	for i := range levels {
		level := &levels[i]
		level.Rows = table.Run{Lo: end, Hi: end + next[level.Depth]}
		next[level.Depth], end = end, level.Rows.Hi
	}
	before := len(l.swaps)
	for _, level := range levels {
		for row := next[level.Depth]; ; {
			if row += leading(depths[row:level.Rows.Hi], level.Depth); row == level.Rows.Hi {
				break
			}
			depth := depths[row]
			to := next[depth] + leading(depths[next[depth]:], depth)
			depths[row], depths[to], next[depth] = depths[to], depth, to+1
			if l.swaps, err = budget.Append(a, l.swaps, table.Swap{A: row, B: to}); err != nil {
				return err
			}
		}
		next[level.Depth] = 0
	}
	levels[len(levels)-1].swaps = len(l.swaps) - before
	return nil
}

// SetByLevel notes that the blocks of a parallel pass start or cease to run level by level.
func (s *Store) SetByLevel(on bool) { s.byLevel = on }

// WritesRow reports whether blocks of a parallel pass may be writing a component in a row.
func (s *Store) WritesRow(id uint32, t *table.Table, row uint32) bool {
	return s.PassWrites(id) && (!s.byLevel || t.Level.Contains(row))
}
