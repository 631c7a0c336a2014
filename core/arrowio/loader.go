package arrowio

import (
	"fmt"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/stoa-ecs/stoa/core"
)

// A loader turns record batches into one batch of core's, which spawns all of its rows or none.
type loader struct {
	*matching
	budget       *budget
	batch        core.Batch
	done         int   // the rows of earlier record batches
	mostElements int64 // that the file has bits for
	scratch      []byte
}

// A selection is the rows of a record batch that have a component.
type selection struct {
	rows    int
	present []bool // nil if all do
}

func (s selection) has(row int) bool { return s.present == nil || s.present[row] }

// runs yields the start and the length of each run of selected rows.
func (s selection) runs() iter.Seq2[int, int] {
	return func(yield func(lo, n int) bool) {
		if s.present == nil {
			yield(0, s.rows)
			return
		}
		for lo := 0; lo < s.rows; lo++ {
			hi := lo
			for hi < s.rows && s.present[hi] {
				hi++
			}
			if hi > lo && !yield(lo, hi-lo) {
				return
			}
			lo = hi
		}
	}
}

func (s selection) count() (count int64) {
	for _, n := range s.runs() {
		count += int64(n)
	}
	return count
}

func (l *loader) add(b arrow.RecordBatch) error {
	for i, c := range b.Columns() {
		if int64(c.Len()) != b.NumRows() {
			return damaged("column %q has %d of its batch's %d rows", b.ColumnName(i), c.Len(), b.NumRows())
		}
	}
	all := selection{rows: int(b.NumRows())}
	if all.rows == 0 {
		return nil
	} else if err := l.checkBuffers(b); err != nil {
		return err
	}
	selections := make([]selection, len(l.parts))
	for i, p := range l.parts {
		var err error
		if selections[i], err = l.selectRows(p, b); err != nil {
			return err
		}
		if p.optional {
			if err := l.budget.keep("the rows", selections[i].count(), p.width); err != nil {
				return err
			}
		}
		for _, in := range p.inputs {
			if err := l.addColumn(in, b.Column(in.index).Data(), selections[i]); err != nil {
				return err
			}
		}
	}
	if l.handles != nil {
		if err := l.addColumn(l.handles, b.Column(l.handles.index).Data(), all); err != nil {
			return err
		}
	}
	l.done += all.rows
	return l.addRows(all.rows, selections)
}

// checkBuffers makes sure that the columns have the bytes for their values, before memory is taken for those.
func (l *loader) checkBuffers(b arrow.RecordBatch) error {
	for _, in := range l.inputs {
		if !backed(b.Column(in.index).Data(), b.NumRows()) {
			return damaged("column %q has too few bytes for its values", in.label)
		}
	}
	return nil
}

func (l *loader) refused(in *input, r *refusal) error {
	err := in.problem(core.ErrInvalid, "column %q, row %d: %s", in.label, l.done+r.index, r.reason)
	switch {
	case r.reason != nullValue || in.def == nil:
	case in.field == presence:
		err.Hint = "write false for a row without the tag"
	case holdsEntities(in.Type):
		err.Hint = "write 0 for no entity"
	default:
		err.Hint = fmt.Sprintf(`if such rows lack the component, each of its columns needs the metadata %s = "true", which pandas and Polars drop`, optionalKey)
	}
	return err
}

// selectRows goes by a part's first column. Where that is not null, addColumn refuses a null in any other.
func (l *loader) selectRows(p *part, b arrow.RecordBatch) (selection, error) {
	s, first := selection{rows: int(b.NumRows())}, p.inputs[0]
	a, tag := b.Column(first.index).Data(), first.field == presence
	if !tag && !(p.optional && mayHaveNulls(a)) {
		return s, nil
	}
	if err := l.budget.take("the rows' components", int64(s.rows), 1); err != nil {
		return s, err
	}
	s.present = make([]bool, s.rows)
	for row := range s.present {
		if !isNull(a, row) {
			s.present[row] = !tag || isTrue(a, row)
		} else if !p.optional {
			return s, l.refused(first, refuse(row, nullValue))
		} else if i := slices.IndexFunc(p.inputs, func(in *input) bool { return !isNull(b.Column(in.index).Data(), row) }); i >= 0 {
			return s, l.refused(first, refuse(row, "the value is null, and that of %q is not", p.inputs[i].label))
		}
	}
	return s, nil
}

// addRows appends each run of rows that have the same components.
func (l *loader) addRows(rows int, selections []selection) error {
	const runSize = 32 // in the batch
	varying := slices.DeleteFunc(slices.Clone(selections), func(s selection) bool { return s.present == nil })
	l.batch.OmitRequired()
	var defs []core.Def
	for lo, hi := 0, 0; lo < rows; lo = hi {
		if hi = lo + 1; len(varying) == 0 {
			hi = rows
		}
		for hi < rows && !slices.ContainsFunc(varying, func(s selection) bool { return s.present[hi] != s.present[lo] }) {
			hi++
		}
		defs = defs[:0]
		for i, p := range l.parts {
			if selections[i].has(lo) {
				defs = append(defs, p.def)
				for _, def := range p.implied {
					if !slices.Contains(defs, def) {
						defs = append(defs, def)
					}
				}
			}
		}
		if err := l.budget.take("the rows' components", 1, runSize); err != nil {
			return err
		}
		if err := l.batch.AppendRows(hi-lo, defs...); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) addColumn(in *input, a arrow.ArrayData, s selection) error {
	if in.field == presence {
		return nil
	} else if in.varies() {
		return l.addVarying(in, a, s)
	}
	values, err := l.fixedValues(in, a, s)
	if err != nil {
		return err
	} else if in.def != nil {
		return l.batch.AppendColumn(in.def, in.field, values)
	}
	old := arrow.GetData[core.Entity](values)
	if row := slices.Index(old, 0); row >= 0 {
		return l.refused(in, refuse(row, "0 stands for no entity, so number the rows from 1"))
	}
	if err := l.budget.take("the index of handles", int64(len(old)), 32); err != nil {
		return err
	}
	l.batch.AppendEntities(old...)
	return nil
}

// fixedValues returns the selected values as a Go slice, with no copy if the file has them in that form.
func (l *loader) fixedValues(in *input, a arrow.ArrayData, s selection) ([]byte, error) {
	count, size := s.count(), in.width()
	if count == int64(s.rows) {
		if values := view(in.Type, a); values != nil {
			return values, nil
		}
	}
	if err := l.budget.take("the converted values", count, int64(size)); err != nil {
		return nil, err
	}
	values := make([]byte, int(count)*size)
	rest := values
	for lo, n := range s.runs() {
		if r := in.decode(rest, a, lo, n); r != nil {
			return nil, l.refused(in, r)
		}
		rest = rest[n*size:]
	}
	return values, nil
}

// addVarying measures all of the values before it copies one, because rows can share their bytes in a file.
func (l *loader) addVarying(in *input, a arrow.ArrayData, s selection) error {
	var elements int64
	for lo, n := range s.runs() {
		if r := firstNull(a, lo, n); r != nil {
			return l.refused(in, r)
		}
		for row := lo; row < lo+n; row++ {
			if in.Kind == core.StringField {
				elements += int64(len(textAt(a, row)))
			} else if _, _, count := listAt(a, row); int64(count) <= l.mostElements {
				elements += int64(count)
			} else {
				return damaged("column %q, row %d: a list claims %d elements", in.label, l.done+row, count)
			}
		}
	}
	const what = "the strings and slices"
	size := in.elementSize()
	if err := l.budget.keep(what, elements, int64(size)); err != nil {
		return err
	}
	if err := l.budget.take(what, elements*int64(size)+8*s.count(), 1); err != nil { // their copy in the batch
		return err
	}
	for row := range s.rows {
		if !s.has(row) {
			continue
		}
		value, r := l.varyingValue(in, a, row, size)
		if r != nil {
			return l.refused(in, r)
		}
		if err := l.batch.AppendValue(in.def, in.field, value); err != nil {
			return err
		}
	}
	return nil
}

// varyingValue returns the bytes of a string or of a slice's elements, which are good until the next call.
func (l *loader) varyingValue(in *input, a arrow.ArrayData, row, size int) ([]byte, *refusal) {
	if in.Kind == core.StringField {
		if text := textAt(a, row); utf8.Valid(text) {
			return text, nil
		}
		return nil, refuse(row, "the string is not UTF-8")
	}
	elements, lo, n := listAt(a, row)
	l.scratch = append(l.scratch[:0], make([]byte, n*size)...)
	return l.scratch, in.decode(l.scratch, elements, lo, n).at(row)
}
