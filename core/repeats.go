package core

import (
	"github.com/stoa-ecs/stoa/internal/cmdbuf"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// A loop records the same command for one entity after another. This file applies such a run with one decoding,
// and one search for an edge in each table. It stops at a command that is skipped or needs memory.

// applyRepeats applies commands for as long as they repeat the first, and returns how many it applied.
func (w *World) applyRepeats(b *cmdbuf.Buffer, commands []cmdbuf.Command) int {
	var few [8]schema.Value
	values, stride := b.Values(&commands[0], few[:]), commands[0].Stride(&commands[1])
	switch commands[0].Kind {
	case cmdbuf.Spawn:
		return w.repeatSpawn(commands, values, stride)
	case cmdbuf.Put:
		return w.repeatWrite(verbFlush, commands, values, stride)
	}
	return w.repeatWrite(verbRemove, commands, values, stride)
}

func (w *World) repeatSpawn(commands []cmdbuf.Command, values []schema.Value, stride int) (n int) {
	edge := w.graph.Root.Edge(values)
	if edge == nil {
		return 0
	}
	t, first := edge.Dst, edge.Dst.Len
	for t.Len < t.Cap && n < len(commands) && (n == 0 || commands[n].Repeats) {
		edge.StoreAdmitted(t.Adopt(commands[n].Entity), values, n*stride)
		n++
	}
	w.pending -= n
	w.epoch += uint64(n)
	if len(edge.Toggles) > 0 || w.observed {
		for row := first; row < t.Len; row++ {
			w.finishRow(verbAdd, edge, row)
		}
	}
	return n
}

func (w *World) repeatWrite(v verb, commands []cmdbuf.Command, values []schema.Value, stride int) (n int) {
	var edge *table.Edge
	owner := table.Dormant
	for ; n < len(commands) && (n == 0 || commands[n].Repeats); n++ {
		rec := w.find(Entity(commands[n].Entity))
		if rec == nil {
			break
		}
		if rec.Owner != owner {
			owner = rec.Owner
			if edge = w.graph.Tables[owner].Edge(values); edge == nil || !edge.Direct || v == verbRemove && edge.Absent {
				break
			}
		}
		row := int(rec.Index)
		if len(edge.Toggles) > 0 && misfit(v, edge.Toggles, edge.Src, row) != nil {
			break
		}
		if dst := edge.Dst; dst != edge.Src {
			if dst.Len >= dst.Cap {
				break
			}
			row = edge.Move(rec)
			w.epoch++
		}
		if v != verbRemove {
			edge.StoreAdmitted(row, values, n*stride)
		}
		if len(edge.Toggles) > 0 || w.observed {
			w.finishRow(v, edge, row)
		}
	}
	return n
}

// streak is the last command of a buffer that was plainly valid.
type streak struct {
	next int // the index after it
	kind cmdbuf.Kind
	edge *table.Edge // from the root
}

// extend notes a plainly valid command, and reports whether it repeats the one before.
func (s *streak) extend(index int, kind cmdbuf.Kind, edge *table.Edge) bool {
	if s.next == index && s.edge == edge && s.kind == kind {
		s.next++
		return true
	}
	*s = streak{index + 1, kind, edge}
	return false
}
