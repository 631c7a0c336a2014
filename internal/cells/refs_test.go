package cells_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/cells"
	"github.com/stoa-ecs/stoa/internal/schema"
)

// These have the shape by which the schema knows a reference.
type (
	uniqueRef struct {
		_      [0]*int
		Handle schema.UniqueHandle
	}
	sharedRef struct {
		_      [0]*int
		Handle schema.SharedHandle
	}
)

// ref is a live reference. How often it is held follows from the values.
type ref struct {
	unique  bool
	kept    int
	payload *int
}

// handles returns the references in some fields, in order.
func (v value) handles(fields ...int) (handles []uint64) {
	for _, field := range fields {
		switch field {
		case ownField:
			handles = append(handles, uint64(v.Own.Handle))
		case meshField:
			handles = append(handles, uint64(v.Mesh.Handle))
		case meshesField:
			for _, mesh := range v.Meshes {
				handles = append(handles, uint64(mesh.Handle))
			}
		}
	}
	return handles
}

func (m *model) held(h uint64) (times int) {
	for _, v := range m.values {
		for _, other := range v.handles(ownField, meshField, meshesField) {
			if other == h {
				times++
			}
		}
	}
	return times
}

// randomHandle mostly returns a live reference of a kind, and otherwise one that is unset, built-in or any at all.
func (m *model) randomHandle(unique bool) uint64 {
	fitting := slices.DeleteFunc(slices.Clone(m.issued), func(h uint64) bool { return m.refs[h] == nil || m.refs[h].unique != unique })
	switch {
	case len(m.issued) > 0 && m.oneIn(12):
		return pick(m, m.issued)
	case len(fitting) > 0 && !m.oneIn(4):
		return pick(m, fitting)
	case unique:
		return 0
	}
	return pick(m, []uint64{0, 1, schema.BuiltinSlots - 1})
}

// refusal returns why a row cannot take the references in a field of v.
func (m *model) refusal(row, field int, v value) error {
	for _, h := range v.handles(field) {
		switch r := m.refs[h]; {
		case h < schema.BuiltinSlots:
		case r == nil || r.unique != (field == ownField):
			return cells.ErrStale
		case r.unique && m.held(h) > 0 && m.values[row].Own != v.Own:
			return cells.ErrTaken
		}
	}
	return nil
}

func (m *model) newRef() {
	var h uint64
	r := &ref{unique: m.oneIn(2), payload: new(int)}
	record := cells.Ref{Payload: r.payload, Unique: r.unique}
	if r.unique {
		record.OnRelease = func() { m.calledBack = append(m.calledBack, h) }
	} else {
		r.kept = 1
		record.Kept, record.Interned, record.Drained = 1, true, true
	}
	h, err := m.store.New(record)
	if m.expect(err, nil) {
		m.refs[h], m.issued = r, append(m.issued, h)
	}
}

// releaseRef gives up the caller's count of a shared reference, or a unique one that no row holds.
func (m *model) releaseRef() {
	h := m.randomHandle(m.oneIn(2))
	if r := m.refs[h]; r != nil {
		record := m.store.Find(h)
		r.kept, record.Kept = 0, 0
		if record.Held == 0 {
			m.store.End(h)
		}
		m.endUnused([]uint64{h})
	}
}

// endUnused ends those of the references that nothing keeps any more, each where it is let go for the last time.
func (m *model) endUnused(dropped []uint64) {
	for i, h := range dropped {
		r := m.refs[h]
		if r == nil || r.kept+m.held(h) > 0 || slices.Contains(dropped[i+1:], h) {
			continue
		}
		delete(m.refs, h)
		equal(m, "the handle interned for a payload that is released", m.store.Interned(r.payload), 0)
		if r.unique {
			m.endedUnique = append(m.endedUnique, h)
		} else {
			m.endedShared = append(m.endedShared, h)
		}
	}
}

func (m *model) verifyRefs() {
	for _, callback := range m.store.Due {
		callback()
	}
	var drained []uint64
	m.store.Drain(func(r cells.Released) { drained = append(drained, r.Handle) })
	equal(m, "the unique references that have ended", m.calledBack, m.endedUnique)
	equal(m, "the shared references that have ended", drained, m.endedShared)
	m.store.Due, m.calledBack, m.endedUnique, m.endedShared = nil, nil, nil, nil

	equal(m, "the number of references", m.store.References(), len(m.refs))
	for _, h := range m.issued {
		got, want := m.store.Find(h), m.refs[h]
		if (got == nil) != (want == nil) || got != nil && got.Payload != want.payload {
			m.Fatalf("step %d: handle %d leads to %+v, want %+v", m.step, h, got, want)
		}
		if want != nil && !want.unique {
			equal(m, "the interned handle", m.store.Interned(want.payload), h)
		}
	}
}

func TestEndAllEndsEveryReferenceInOrder(t *testing.T) {
	m := newModel(t, 0)
	for range 2 { // the second round has the records of the first
		m.issued = nil
		for range 50 {
			m.newRef()
		}
		m.store.EndAll()
		for _, r := range m.refs {
			r.kept = 0
		}
		m.endUnused(m.issued)
		m.verify()
	}
}

// Every other test relies on Check, so it has to be able to fail.
func TestCheckFindsWhatIsMiscounted(t *testing.T) {
	for want, damage := range map[string]func(m *model){
		"string is stale or has two owners": func(m *model) { *m.cell(1, nameField) = *m.cell(0, nameField) },
		"buffer is stale or has two owners": func(m *model) { *m.cell(1, pathField) = *m.cell(0, pathField) },
		"but 0 and 1 have an owner":         func(m *model) { *m.cell(0, pathField) = 0 },
		"has 0 holders, and counts 1":       func(m *model) { *m.cell(0, ownField) = 0 },
		"belongs elsewhere":                 func(m *model) { *m.cell(1, ownField) = *m.cell(0, ownField) },
		"are not live":                      func(m *model) { m.store.End(*m.cell(0, ownField)) },
	} {
		m := newModel(t, 0)
		m.account.Deny = nil
		var errs [4]error
		*m.cell(0, nameField), errs[0] = m.store.NewString("a")
		*m.cell(0, pathField), errs[1] = m.store.Append(&component.Fields[pathField], 0, []byte{1, 2})
		*m.cell(0, ownField), errs[2] = m.store.New(cells.Ref{Unique: true})
		errs[3] = m.store.Hold(*m.cell(0, ownField), true, cells.Place{Entity: m.table.Entities[0], Field: &component.Fields[ownField]})
		m.expect(errors.Join(errors.Join(errs[:]...), m.check()), nil)
		damage(m)
		if got := fmt.Sprint(m.check()); !strings.Contains(got, want) {
			t.Errorf("got %q, want it to contain %q", got, want)
		}
	}
}
