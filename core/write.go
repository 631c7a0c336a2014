package core

import (
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// verb is a call that changes the components of one entity.
type verb uint8

const (
	verbPut verb = iota
	verbAdd
	verbSet
	verbSetAt
	verbDerive
	verbRemove
)

func (v verb) String() string {
	return [...]string{"Put", "Add", "Set", "SetAt", "SetDerived", "Remove"}[v]
}

// needs reports whether the verb needs its components to be present, or to be absent.
func (v verb) needs() (present, absent bool) { return v >= verbSet, v == verbAdd }

// Add gives e components that it does not have, and the defaults of what they require, in one move.
// A [Relation] that e has is retargeted, unless it is [NoReparent].
func (w *World) Add(e Entity, values ...Value) error { return w.write(verbAdd, e, unwrap(values)) }

// Set overwrites components that e has.
func (w *World) Set(e Entity, values ...Value) error { return w.write(verbSet, e, unwrap(values)) }

// Put sets the components that e has, and adds the others.
func (w *World) Put(e Entity, values ...Value) error { return w.write(verbPut, e, unwrap(values)) }

// Remove takes components that e has away from it. What they require stays.
func (w *World) Remove(e Entity, defs ...Def) error {
	var few [4]schema.Value
	return w.write(verbRemove, e, w.removalKey(few[:0], defs))
}

// removalKey returns the key of an edge that takes defs away, in few if they fit.
func (w *World) removalKey(few []schema.Value, defs []Def) []schema.Value {
	if len(defs) > cap(few) && !w.halted() {
		w.removal = appendRemovals(w.removal[:0], defs)
		return w.removal
	}
	return appendRemovals(few, defs)
}

func appendRemovals(key []schema.Value, defs []Def) []schema.Value {
	for _, def := range defs {
		key = append(key, schema.Value{ID: idOf(def) | table.Removed})
	}
	return key
}

// write is the short way for a call that is known to succeed and needs no memory. All else, and every error,
// is left to writeChecked.
func (w *World) write(v verb, e Entity, values []schema.Value) error {
	rec := w.find(e)
	if rec == nil || w.halted() {
		return w.refuse(v.String(), e)
	}
	src, row := w.graph.Tables[rec.Owner], int(rec.Index)
	edge := src.Edge(values)
	present, absent := v.needs()
	if edge == nil || !edge.Direct || present && edge.Absent || absent && edge.Present ||
		len(edge.Toggles) > 0 && misfit(v, edge.Toggles, src, row) != nil {
		return w.settled(w.writeChecked(v, e, rec, values))
	}
	switch dst := edge.Dst; {
	case dst == src && edge.Admits(values):
		edge.Store(row, values)
	case dst != src && dst.Len < dst.Cap && !w.locks.Held() && (v == verbRemove || edge.Store(dst.Len, values)):
		row = edge.Move(rec)
		w.epoch++
	default:
		return w.settled(w.writeChecked(v, e, rec, values))
	}
	if len(edge.Toggles) > 0 || w.observed {
		w.finishRow(v, edge, row)
	}
	return nil
}

// finishRow does what is left of a direct edge once the row is in place.
func (w *World) finishRow(v verb, edge *table.Edge, row int) {
	if w.observed {
		w.noteRows(v, edge, row, row+1)
	}
	for i := range edge.Toggles {
		edge.Dst.SetTag(edge.Toggles[i].Component, row, v != verbRemove)
	}
}

// misfit returns a component that the call names, and that is absent or present against its verb's need.
func misfit(v verb, touches []table.Touch, t *table.Table, row int) *schema.Component {
	present, absent := v.needs()
	for i := range touches {
		touch := &touches[i]
		if absent && touch.Relation != nil && !touch.Relation.NoReparent {
			continue
		}
		if has := touch.Had || touch.Sparse && t.Tag(touch.ID).Has(row); touch.Value >= 0 && (present && !has || absent && has) {
			return touch.Component
		}
	}
	return nil
}

func (w *World) writeChecked(v verb, e Entity, rec *slots.Record, values []schema.Value) error {
	op, src, row := v.String(), w.graph.Tables[rec.Owner], int(rec.Index)
	if v != verbRemove {
		if err := admit(op, e, values); err != nil {
			return err
		}
	}
	w.segments = w.segments[:0]
	if err := w.plan(op, e, src, table.Run{Lo: rec.Index, Hi: rec.Index + 1}, values); err != nil {
		return err
	}
	if c := misfit(v, w.segments[0].edge.Touches, src, row); c != nil {
		if v == verbAdd {
			return fail(ErrPresent, op, "the entity has the component").at(e).of(c).hint("Put adds or sets")
		}
		return missing(op, e, c)
	}
	return w.apply(op, v, e, values)
}
