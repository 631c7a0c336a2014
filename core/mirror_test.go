package core_test

import (
	"errors"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// mirrorReader keeps a copy of a world. It learns which components exist from the journal alone, and reads a
// value only when a record or a Changed query says so, unless the journal has overflowed.
type mirrorReader struct {
	every   int // calls between its reads
	cursor  uint64
	copies  map[core.Entity]map[*modelDef]any
	changed map[*modelDef]*core.Query

	reads, rebuilds int
}

func mirrorOf(m *modelRun, every int) *mirrorReader {
	r := &mirrorReader{every: every, cursor: m.w.Journal().Cursor(), changed: map[*modelDef]*core.Query{}}
	for _, d := range modelDefs {
		if !d.sparse {
			r.changed[d] = m.w.Query(core.Read(d.Def), core.Changed(d.Def), core.Optional(core.Disabled))
		}
	}
	r.rebuild(m)
	return r
}

func (r *mirrorReader) rebuild(m *modelRun) {
	r.copies = map[core.Entity]map[*modelDef]any{}
	for _, e := range m.w.Query(core.Optional(core.Disabled)).AppendEntities(nil) {
		defs, err := m.w.Components(e)
		m.expect(nil, err)
		for _, def := range defs {
			r.fetch(m.w, e, modelDefOf(def))
		}
	}
}

// fetch copies a value. If the world has lost the component since, a later record says so.
func (r *mirrorReader) fetch(w *core.World, e core.Entity, d *modelDef) {
	if r.copies[e] == nil {
		r.copies[e] = map[*modelDef]any{}
	}
	if r.copies[e][d] = nil; d.get != nil {
		v, _ := d.get(w, e)
		r.copies[e][d] = modelDetach(v)
	}
}

func (r *mirrorReader) read(m *modelRun) {
	changes, next, err := m.w.Journal().ReadAfter(r.cursor, nil)
	if r.reads++; errors.Is(err, core.ErrOverflow) && len(changes) == 0 {
		r.rebuilds++
		r.rebuild(m)
	} else if m.expect(nil, err); uint64(len(changes)) != next-r.cursor {
		m.failf("%d records lie between the cursors %d and %d", len(changes), r.cursor, next)
	}
	r.cursor = next
	for _, change := range changes {
		if change.Kind == core.EntityRemoved {
			delete(r.copies, change.Entity)
			continue
		}
		d := modelDefOf(change.Component)
		if _, had := r.copies[change.Entity][d]; had == (change.Kind == core.ComponentAdded) {
			m.failf("the journal has %+v, and the copy has %v: %v", change, d, had)
		}
		if change.Kind == core.ComponentRemoved {
			delete(r.copies[change.Entity], d)
		} else {
			r.fetch(m.w, change.Entity, d)
		}
	}
	for d, q := range r.changed {
		for s := range q.Spans() {
			for row, e := range s.Entities() {
				if _, known := r.copies[e][d]; !known {
					m.failf("%v of %v has changed, and the journal never added it", d, e)
				}
				r.copies[e][d] = modelDetach(d.at(s, row))
			}
		}
	}
}

func (r *mirrorReader) compare(m *modelRun) {
	for e := range r.copies {
		if !m.alive(e) {
			m.failf("the copy read every %d calls still has %v", r.every, e)
		}
	}
	for e, x := range m.entities {
		for _, d := range modelDefs {
			if v, has := r.copies[e][d]; has != m.has(e, d) || has && !modelSame(v, x.values[d.index]) {
				m.failf("the copy read every %d calls has %v for %v of %v, want %v", r.every, v, d, e, x.values[d.index])
			}
		}
	}
}

func TestMirrorFollowsTheWorld(t *testing.T) {
	var reads, rebuilds int
	modelSeeds(t, 8, func(t *testing.T, seed uint64) {
		m := modelStart(t, seed, core.Options{Workers: 2, JournalCapacity: []int{24, 100, 5, 4096}[seed%4]})
		m.batch = modelPick(m, []int{4, 4, 80})
		m.play(m.rng.IntN(10))
		m.openJournal()
		var readers []*mirrorReader
		for _, every := range []int{1, 1, 2, 7, 30} {
			readers = append(readers, mirrorOf(m, every))
		}
		for step := 1; step <= 210; step++ {
			m.play(1)
			for _, r := range append(readers, readers[0]) { // the first reads twice
				if step%r.every == 0 {
					r.read(m)
					r.compare(m)
				}
			}
		}
		for _, r := range readers {
			reads, rebuilds = reads+r.reads, rebuilds+r.rebuilds
		}
	})
	if t.Logf("%d of %d reads overflowed", rebuilds, reads); *modelSeedCount == 0 && (rebuilds == 0 || rebuilds > reads/4) {
		t.Errorf("got %d overflows in %d reads, want some, and at most a quarter", rebuilds, reads)
	}
}
