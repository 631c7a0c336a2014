package arrowio

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/stoa-ecs/stoa/core"
)

// Read spawns an entity with defs for each row of an Arrow IPC file or stream, and returns them in the order of the
// rows. It spawns all of them or none. It reads src to its end, and works where [core.World.Spawn] does.
//
// Columns may come in any order and letter case, and extra ones are passed over. A field with no column gets its
// default. A number may have any type if its value fits, and a float64 is rounded to a float32. A row lacks a
// tag where its column is false, and a component that [Write] marked optional where all of its columns are null.
// Links and other [core.Entity] fields hold 0 or a value of the column "entity", and come to point at that row.
//
// The errors name the column and the row, counted from 0, where there is one:
//
//   - [core.ErrSchema]: a component has no column at all, two columns are for one field, or a column has the wrong
//     type, or has a component's prefix and names no field.
//   - [core.ErrInvalid]: any other null, a value that does not fit or that the component refuses, or a handle that
//     is no row's.
//   - [core.ErrCorrupt]: the file is cut or damaged. A stream may end after any whole batch.
//   - [core.ErrMemoryLimit]: the rows, with the file and what it unpacks to, do not fit in the world.
func Read(w *core.World, src io.Reader, defs ...core.Def) (spawned []core.Entity, err error) {
	core.Read(defs...) // a zero definition is a mistake in the program: it panics here, and is not taken for damage
	if err = w.Err(); err == nil {
		l := &loader{budget: newBudget(w, defs)}
		err = withContents(src, l.budget, func(data []byte) error {
			if err := l.load(data, defs); err != nil {
				return err
			}
			if spawned, err = l.batch.Spawn(w, nil); err != nil {
				return l.locate(err)
			}
			return nil
		})
	}
	if err != nil {
		return nil, during("arrowio.Read", err)
	}
	return spawned, nil
}

// load fills the loader's batch, which may then hold views of data.
func (l *loader) load(data []byte, defs []core.Def) (err error) {
	s, err := scan(data)
	if err != nil {
		return err
	}
	if err := l.makeRoom(s); err != nil {
		return err
	}
	defer catchDamage(&err)
	batches, err := s.open(l.budget)
	if err != nil {
		return l.blame(err)
	}
	if l.matching, err = match(batches.Schema(), defs); err != nil {
		return err
	}
	if err := l.keepRequired(s.rows); err != nil {
		return err
	}
	for range s.batches {
		b, err := batches.Read()
		if err != nil {
			return l.blame(err)
		}
		if err := l.add(b); err != nil {
			return err
		}
	}
	return nil
}

// makeRoom refuses what is too large whichever columns it has.
func (l *loader) makeRoom(s *source) error {
	if err := l.budget.keep("the entities", s.rows, recordSize+handleSize); err != nil {
		return err
	}
	if err := l.budget.take("the handles", s.rows, handleSize); err != nil {
		return err
	}
	l.mostElements = 8 * s.bytes
	return l.budget.prepay(s.unpacked)
}

// keepRequired accounts for the components that every row has.
func (l *loader) keepRequired(rows int64) error {
	for _, p := range l.parts {
		if !p.optional {
			if err := l.budget.keep("the rows", rows, p.width); err != nil {
				return err
			}
		}
	}
	return nil
}

// blame returns the cause of an error from arrow-go.
func (l *loader) blame(err error) error {
	if l.budget.refusal != nil {
		return l.budget.refusal
	}
	text, _, _ := strings.Cut(err.Error(), "\n")
	return damaged("%s", text)
}

// locate adds the column to an error of core's about a row.
func (l *loader) locate(err error) error {
	refusal, ok := errors.AsType[*core.Error](err)
	if !ok {
		return err
	}
	rest, ok := strings.CutPrefix(refusal.Detail, "in row ")
	if !ok {
		return err
	}
	located := *refusal
	row, reason, _ := strings.Cut(rest, ", ")
	if in := l.inputOf(refusal.Component, refusal.Field); in != nil {
		located.Detail = fmt.Sprintf("column %q, row %s: %s", in.label, row, reason)
		if strings.HasPrefix(reason, "it names ") {
			located.Hint = `a handle in a field is 0, or is in the column "entity" once`
			if l.handles == nil {
				located.Hint = `the file has no column "entity" to number its rows; if that is a pandas index, call reset_index`
			}
		}
	}
	return &located
}

// inputOf returns the column of a field, or nil.
func (m *matching) inputOf(component, path string) *input {
	for _, in := range m.inputs {
		if in.def != nil && in.def.Name() == component && in.Path == path {
			return in
		}
	}
	return nil
}
