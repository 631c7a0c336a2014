package core_test

import (
	"slices"

	"github.com/stoa-ecs/stoa/core"
)

// modelRefs is the references of a run. How often each is held is counted afresh after each call.
type modelRefs struct {
	live, ended []*modelRef
	byHandle    map[any]*modelRef
	made        int
	due         [][]int // the callbacks that have yet to run, by the call that released them
	called      []int
	assets      [3]int // to intern
}

type modelRef struct {
	handle     any // a modelUnique or a modelShared
	id         int // the payload of a unique reference
	payload    *int
	unique     bool
	kept, held int // a unique reference is kept until it is handed to the world
	place      modelPlace
	ended      bool
}

type modelPlace struct {
	entity core.Entity
	def    *modelDef
	field  int
}

// modelHold is a field, an element or a command that holds a reference.
type modelHold struct {
	ref   *modelRef
	place modelPlace
}

func (h modelHold) take() {
	if h.ref.held++; h.ref.unique {
		h.ref.kept, h.ref.place = 0, h.place
	}
}

// modelClaims is where the call at hand has put unique references so far.
type modelClaims map[*modelRef]modelPlace

// holds returns the references in a value that are counted.
func (m *modelRun) holds(e core.Entity, v modelValue) (holds []modelHold) {
	for i, handle := range modelHandles(v.v) {
		if ref := m.refs.byHandle[handle]; ref != nil {
			holds = append(holds, modelHold{ref, modelPlace{e, v.def, i}})
		}
	}
	return holds
}

// claim returns the references in values that e can hold, and adds the errors for the others.
func (m *modelRun) claim(errs *modelErrors, claims modelClaims, e core.Entity, values []modelValue) (good []modelHold) {
	for _, v := range values {
		for _, h := range m.holds(e, v) {
			place, taken := claims[h.ref]
			if h.ref.held > 0 {
				place, taken = h.ref.place, true
			}
			switch {
			case h.ref.ended:
				errs.add(true, core.ErrStale)
			case h.ref.unique && taken && place != h.place:
				errs.add(true, core.ErrInvalid)
			default:
				claims[h.ref], good = h.place, append(good, h)
			}
		}
	}
	return good
}

// randomRef returns a reference that can be stored, or nil, or by mischief any one of its kind.
func (m *modelRun) randomRef(unique bool) *modelRef {
	refs, whichever := m.refs.live, m.mischief()
	if m.replaying {
		return nil
	}
	if whichever {
		refs = slices.Concat(refs, m.refs.ended)
	}
	refs = slices.DeleteFunc(slices.Clone(refs), func(r *modelRef) bool { return r.unique != unique || unique && r.held > 0 && !whichever })
	return modelPick(m, append(refs, nil))
}

func (m *modelRun) randomUnique() (unset modelUnique) {
	if ref := m.randomRef(true); ref != nil && !m.oneIn(3) {
		return ref.handle.(modelUnique)
	}
	return unset
}

func (m *modelRun) randomShared() modelShared {
	if ref := m.randomRef(false); ref != nil {
		return ref.handle.(modelShared)
	}
	return modelPick(m, []modelShared{{}, core.BuiltinRef[*int](1), core.BuiltinRef[*int](1023)})
}

// meetForeignRef adds a reference of another world, which this one must treat as one that has ended.
func (m *modelRun) meetForeignRef() {
	other, ref := must(core.NewWorld(core.Options{Workers: 1})), &modelRef{unique: m.oneIn(2), ended: true}
	if ref.unique {
		ref.handle = must(core.NewUniqueRef(other, 0, nil))
	} else {
		ref.handle = must(core.NewSharedRef(other, new(int)))
	}
	m.refs.ended, m.refs.byHandle[ref.handle] = append(m.refs.ended, ref), ref
}

func (m *modelRun) newRef() {
	if !m.replaying && m.oneIn(10) {
		m.meetForeignRef()
	}
	if m.replaying || len(m.refs.live) > 20 {
		return
	}
	m.refs.made++
	ref, name := &modelRef{id: m.refs.made, kept: 1, payload: new(int)}, modelPick(m, []string{"NewUniqueRef", "NewUniqueRef", "NewSharedRef", "Intern"})
	if ref.unique = name == "NewUniqueRef"; name == "Intern" {
		ref.payload = &m.refs.assets[m.rng.IntN(len(m.refs.assets))]
	}
	m.call(name, nil, func() (err error) {
		switch name {
		case "NewUniqueRef":
			ref.handle, err = core.NewUniqueRef(m.w, ref.id, m.onRelease)
		case "Intern":
			ref.handle, err = core.Intern(m.w, ref.payload)
		default:
			ref.handle, err = core.NewSharedRef(m.w, ref.payload)
		}
		m.logf("%s %d is %v", name, ref.id, ref.handle)
		return err
	}, func() {
		i := slices.IndexFunc(m.refs.live, func(r *modelRef) bool { return r.payload == ref.payload })
		switch {
		case i >= 0 && m.refs.live[i].handle == ref.handle:
		case i >= 0 || m.refs.byHandle[ref.handle] != nil:
			m.failf("the handle is not the interned one, or was issued before")
		default:
			m.refs.live, m.refs.byHandle[ref.handle] = append(m.refs.live, ref), ref
		}
	})
}

// onRelease checks that a callback finds the world whole.
func (m *modelRun) onRelease(id int) {
	m.refs.called = append(m.refs.called, id)
	if err := m.w.Check(); err != nil && m.w.Err() == nil {
		m.t.Errorf("in the callback of reference %d: %v", id, err)
	}
}

func (m *modelRun) useRef() {
	if refs := slices.Concat(m.refs.live, m.refs.ended); !m.replaying && len(refs) > 0 {
		ref := modelPick(m, refs)
		if shared, ok := ref.handle.(modelShared); ok && m.oneIn(3) {
			m.logf("Retain %d", ref.id)
			var errs modelErrors
			errs.add(ref.ended, core.ErrStale)
			m.call("Retain", errs, func() error { return shared.Retain(m.w) }, func() { ref.kept++ })
		} else {
			m.release(ref)
		}
	}
}

func (m *modelRun) release(ref *modelRef) {
	m.logf("Release %d", ref.id)
	var errs modelErrors
	errs.add(ref.ended, core.ErrStale)
	errs.add(!ref.ended && ref.kept == 0, core.ErrInvalid)
	m.call("Release", errs, func() error {
		if ref.unique {
			return ref.handle.(modelUnique).Release(m.w)
		}
		last, err := ref.handle.(modelShared).Release(m.w)
		if last != (ref.kept == 1 && ref.held == 0) {
			m.failf("last is %v, with %d counts kept and %d held", last, ref.kept, ref.held)
		}
		return err
	}, func() { ref.kept-- })
}

func (m *modelRun) releaseAll() {
	for len(m.refs.live) > 0 {
		m.release(m.refs.live[0])
	}
}

func (m *modelRun) countHolds() {
	for _, ref := range m.refs.live {
		ref.held = 0
	}
	for _, b := range m.buffers {
		for _, h := range b.held {
			h.take()
		}
	}
	for e, x := range m.entities {
		for _, d := range []*modelDef{modelOwnedDef, modelAssetDef, modelCacheDef} {
			for _, h := range m.holds(e, modelValue{d, x.values[d.index]}) {
				h.take()
			}
		}
	}
}

// verifyRefs ends the references that nothing holds or keeps, and compares counts, payloads and releases.
func (m *modelRun) verifyRefs() {
	m.countHolds()
	var callbacks []int
	drained := m.w.DrainReleased(nil)
	for _, ref := range m.refs.live {
		if ref.ended = ref.kept+ref.held == 0; !ref.ended {
			continue
		}
		m.refs.ended = append(m.refs.ended[max(len(m.refs.ended)-2, 0):], ref)
		if ref.unique {
			callbacks = append(callbacks, ref.id)
		} else if i := slices.Index(drained, core.Released{Handle: ref.handle.(modelShared).Handle(), Payload: ref.payload}); i >= 0 {
			drained = slices.Delete(drained, i, i+1)
		} else {
			m.failf("reference %d is not among the released", ref.id)
		}
	}
	m.refs.live = slices.DeleteFunc(m.refs.live, func(ref *modelRef) bool { return ref.ended })
	if len(drained) > 0 || m.seen.stats.References != len(m.refs.live) {
		m.failf("%v were released too, and %d references are live, want %d", drained, m.seen.stats.References, len(m.refs.live))
	}
	for _, ref := range slices.Concat(m.refs.live, m.refs.ended) {
		m.verifyRef(ref)
	}
	m.refs.due = append(m.refs.due, callbacks)
	called := m.refs.called
	for ; !m.locked() && len(m.refs.due) > 0; m.refs.due = m.refs.due[1:] {
		want := m.refs.due[0]
		if len(called) < len(want) || !modelSameSet(called[:len(want)], want) {
			m.failf("the callbacks %v ran, want %v", called, m.refs.due)
		}
		called = called[len(want):]
	}
	if m.refs.called = nil; len(called) > 0 {
		m.failf("the callbacks %v ran, and were not due", called)
	}
}

func (m *modelRun) verifyRef(ref *modelRef) {
	var right bool
	var err error
	switch handle := ref.handle.(type) {
	case modelUnique:
		var id int
		id, err = handle.Get(m.w)
		right = id == ref.id
	case modelShared:
		if count := handle.Count(m.w); count != ref.kept+ref.held {
			m.failf("reference %d counts %d, want %d kept and %d held", ref.id, count, ref.kept, ref.held)
		}
		var payload *int
		payload, err = handle.Get(m.w)
		right = payload == ref.payload
	}
	var errs modelErrors
	errs.add(ref.ended, core.ErrStale)
	if m.expect(errs, err); !right && !ref.ended {
		m.failf("reference %d has another payload", ref.id)
	}
}
