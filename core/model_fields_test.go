package core_test

import (
	"slices"

	"github.com/stoa-ecs/stoa/core"
)

// randomField returns a field that fits, of a definition in use if there is such a one.
func (m *modelRun) randomField(fits func(*modelField) bool) *modelField {
	fields := slices.DeleteFunc(slices.Clone(modelFields), func(f *modelField) bool { return fits != nil && !fits(f) })
	if used := slices.DeleteFunc(slices.Clone(fields), func(f *modelField) bool { return !slices.Contains(m.defs, f.def) }); len(used) > 0 {
		fields = used
	}
	if len(fields) == 0 {
		return nil
	}
	return modelPick(m, fields)
}

func (m *modelRun) setField() {
	f := m.randomField(nil)
	e := m.randomHaving(f.def)
	v := f.merge(m.value(e, f.def), m.randomValue(f.def))
	m.writeField("Field.Set", e, modelValue{f.def, v}, func() error { return f.set(m.w, e, v) })
	got, err := f.get(m.w, e, modelDetach(f.def.initial))
	if m.expect(m.absence(e, f.def), err); err == nil && !modelSame(got, f.merge(f.def.initial, m.value(e, f.def))) {
		m.failf("Field.Get gives the field of %v, want that of %v", got, m.value(e, f.def))
	}
	modelScribble(got)
	m.verifyUnchanged()
}

// writeField makes a call that should leave e with the value v.
func (m *modelRun) writeField(name string, e core.Entity, v modelValue, call func() error) {
	m.logf("%s %v %v", name, e, v)
	errs := append(m.absence(e, v.def), m.objections([]core.Entity{e}, []modelValue{v})...)
	m.call(name, errs, call, func() { m.store(e, v, modelPath{}) })
}

func (m *modelRun) appendElements() {
	switch m.rng.IntN(3) {
	case 0:
		modelAppend(m, modelTextDef, "Path", func(v *modelText) *[]int16 { return &v.Path })
	case 1:
		modelAppend(m, modelTextDef, "Samples", func(v *modelText) *[]float32 { return &v.Samples })
	default:
		modelAppend(m, modelAssetDef, "Many", func(v *modelAssets) *[]modelShared { return &v.Many })
	}
}

// modelAppend appends new elements, or a view of some entity's slice, which is often the one that grows.
func modelAppend[T, E any](m *modelRun, d *modelDef, path string, in func(*T) *[]E) {
	field, e := core.FieldOf[[]E](d.Def, path), m.randomHaving(d)
	more := *in(new(m.randomValue(d).(T)))
	if from := modelPick(m, []core.Entity{0, 0, e, m.randomHaving(d)}); m.has(from, d) {
		view, err := field.View(m.w, from)
		m.expect(nil, err)
		more = view[m.rng.IntN(len(view)+1):]
	}
	v := m.value(e, d).(T)
	*in(&v) = slices.Concat(*in(&v), more)
	m.writeField("Append", e, modelValue{d, v}, func() error { return core.Append(field, m.w, e, more...) })
}

func (m *modelRun) gather() {
	f := m.randomField(nil)
	var entities []core.Entity
	var errs modelErrors
	for range m.rng.IntN(6) {
		e := m.randomHaving(f.def)
		entities, errs = append(entities, e), append(errs, m.absence(e, f.def)...)
	}
	m.logf("Gather %v of %v", f.def, entities)
	got := make([]any, len(entities))
	for i := range got {
		got[i] = modelDetach(f.def.initial)
	}
	m.expect(errs, f.gather(m.w, entities, got))
	for i, e := range entities {
		want := f.def.initial
		if len(errs) == 0 {
			want = f.merge(want, m.value(e, f.def))
		}
		if !modelSame(got[i], want) {
			m.failf("element %d is the field of %v, want that of %v", i, got[i], want)
		}
	}
	if len(errs) == 0 {
		modelScribble(got...)
	}
}

// readSpan compares what a span shows of the readable components.
func (m *modelRun) readSpan(s core.Span, readable modelSet) {
	entities := s.Entities()
	for _, d := range modelDefs {
		if readable&d.bit == 0 || d.sparse {
			continue
		}
		row := m.rng.IntN(len(entities))
		if has := m.has(entities[row], d); s.Has(d.Def) != has || has && !modelSame(d.at(s, row), m.value(entities[row], d)) {
			m.failf("the span has %v: %v, and shows %v for %v", d, s.Has(d.Def), d.at(s, row), entities[row])
		}
		modelScribble(d.at(s, row))
	}
	f := m.randomField(func(f *modelField) bool { return f.view && readable&f.def.bit != 0 })
	if f == nil {
		return
	}
	got, rows := slices.Repeat([]any{f.def.initial}, len(entities)), 0
	if m.has(entities[0], f.def) {
		rows = len(entities)
	}
	if n := f.read(s, got); n != rows {
		m.failf("a view of %v has room for %d rows, want %d", f.def, n, rows)
	}
	for row, e := range entities {
		if want := f.merge(f.def.initial, m.value(e, f.def)); !modelSame(got[row], want) {
			m.failf("a view shows the field of %v for %v, want that of %v", got[row], e, want)
		}
	}
}

// validValue is randomValue for a write that no gate checks.
func (m *modelRun) validValue(d *modelDef) any {
	for {
		if v := m.randomValue(d); modelValid(v) {
			return v
		}
	}
}

// writeSpan writes a column of all or part of a span, or one row's value.
func (m *modelRun) writeSpan(s core.Span, author *modelQuery, writable modelSet) {
	f := m.randomField(func(f *modelField) bool { return writable&f.def.bit != 0 })
	if f == nil {
		return
	}
	d, path := f.def, modelPath{span: true, author: author}
	if !d.plain || m.oneIn(3) {
		row := m.rng.IntN(s.Len())
		e, v := s.Entities()[row], modelValue{d, m.randomValue(d)}
		m.logf("SetAt %v %v", e, v)
		m.call("SetAt", m.objections([]core.Entity{e}, []modelValue{v}), func() error { return d.setAt(s, row, v.v) }, func() { m.store(e, v, path) })
		return
	}
	if m.oneIn(2) {
		lo := m.rng.IntN(s.Len())
		s = s.Slice(lo, lo+m.rng.IntN(s.Len()-lo+1))
	}
	if m.oneIn(2) {
		m.writeSome(s, f, path)
		return
	}
	m.logf("Mut %v of %d rows from %v", d, s.Len(), s.Entities()[:min(s.Len(), 1)])
	var column []any
	for _, e := range s.Entities() {
		v := f.merge(m.value(e, d), m.validValue(d))
		m.store(e, modelValue{d, v}, path)
		column = append(column, v)
	}
	f.mut(s, column)
	m.verify()
}
