package core

import (
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/table"
)

// View is [Field.Get] without the copy of a slice. The slice is the world's own memory, to be read only, and is good
// until rows move or the field is written.
func (f Field[F]) View(w *World, e Entity) (v F, err error) {
	m, row, err := w.locate("View", e, f.def())
	if err == nil {
		v = f.viewRow(w, &m.Columns[f.index()], row)
	}
	return v, err
}

// ViewAt is [Field.View] for a row of the span. The query must have a [Read], [Write] or [Optional] term for the
// component. Where an optional one is absent, ViewAt gives the zero value.
func (f Field[F]) ViewAt(s Span, row int) (v F) {
	if g := s.rowGrant("ViewAt", f.def(), row, false); g.member != nil {
		v = f.viewRow(s.match.world, &g.columns[f.index()], s.lo()+row)
	}
	return v
}

func (f Field[F]) viewRow(w *World, column *table.Column, row int) (v F) {
	if f.kind().Viewable() {
		return f.load(w, column, row)
	}
	w.cells.View(&f.def().Fields[f.index()], *column.Cell(row), unsafe.Pointer(&v))
	return v
}
