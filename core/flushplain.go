package core

import (
	"github.com/stoa-ecs/stoa/internal/cmdbuf"
	"github.com/stoa-ecs/stoa/internal/table"
)

// This file is the short way through a flush. A command whose values are plain and have passed the gate has a
// shape, the number of its edge from the root. From that the flush finds the command's plan without decoding it.

// applyPlain applies commands up to the first that has no shape, is skipped or needs memory, and returns how many.
func (w *World) applyPlain(b *cmdbuf.Buffer, commands []cmdbuf.Command) (n int) {
	shapes := w.graph.Root.Shapes
	for ; n < len(commands) && commands[n].Shape != 0; n++ {
		cmd := &commands[n]
		v, edge, row := verbAdd, shapes[cmd.Shape-1], 0
		if cmd.Kind == cmdbuf.Spawn {
			if edge.Dst.Len >= edge.Dst.Cap {
				break
			}
			row = edge.Dst.Adopt(cmd.Entity)
			w.pending--
			w.epoch++
		} else {
			rec := w.find(Entity(cmd.Entity))
			if rec == nil {
				break
			}
			shape, src := edge, w.graph.Tables[rec.Owner]
			if edge = shape.Recent; edge == nil || edge.Src != src {
				if edge = directEdge(src, b, cmd); edge == nil {
					break
				}
				shape.Recent = edge
			}
			v, row = verbPut, int(rec.Index)
			if cmd.Kind == cmdbuf.Remove {
				v = verbRemove
				if edge.Absent || len(edge.Toggles) > 0 && misfit(v, edge.Toggles, src, row) != nil {
					break
				}
			}
			if dst := edge.Dst; dst != src {
				if dst.Len >= dst.Cap {
					break
				}
				row = edge.Move(rec)
				w.epoch++
			}
		}
		if v != verbRemove {
			edge.StorePacked(row, b.Packed(cmd))
		}
		if len(edge.Toggles) > 0 || w.observed {
			w.finishRow(v, edge, row)
		}
	}
	return n
}

// directEdge returns the cached edge from src for a command, or nil if there is none or it is not direct.
func directEdge(src *table.Table, b *cmdbuf.Buffer, cmd *cmdbuf.Command) *table.Edge {
	if edge := src.Edge(b.Values(cmd, nil)); edge != nil && edge.Direct {
		return edge
	}
	return nil
}
