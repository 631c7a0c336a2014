package core_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// recorded describes the records after a cursor, and moves the cursor.
func (r *rig) recorded(log *core.Log[core.Change], cursor *uint64) string {
	changes, next, err := log.ReadAfter(*cursor, nil)
	r.ok(err)
	var lines []string
	for i, c := range changes {
		equal(r, c.Sequence, *cursor+uint64(i)+1)
		line := fmt.Sprint(c.Kind, c.Entity)
		if c.Component != nil {
			line += " " + c.Component.Name()
		}
		lines = append(lines, strings.TrimPrefix(line, "Component"))
	}
	*cursor = next
	return strings.Join(lines, ", ")
}

func TestWhatTheJournalRecords(t *testing.T) {
	onDefaults(t, func(r *rig) {
		w, e := r.w, r.spawn(cPos.Default())
		log, cursor, q, cmd := w.Journal(), uint64(0), w.Query(core.Write(cPos)), w.NewCommands()
		after := func(err error, want string) {
			r.Helper()
			r.ok(err)
			equal(r, r.recorded(log, &cursor), want)
		}
		after(nil, "")
		after(errOf(w.Spawn(cTag.Default(), cNum.Default())), "Added 1v1 num, Added 1v1 tag")
		after(errOf(w.SpawnBatch(2, cVel.Default())), "Added 2v1 vel, Added 3v1 vel")
		after(w.Add(e, cFlag.Default()), "Added 0v1 flag")
		after(w.Put(e, cPos.Default(), cLabel.Default()), "Added 0v1 label, Changed 0v1 pos")
		after(w.Set(e, cPos.Default()), "Changed 0v1 pos")
		after(fX.Set(w, e, 1), "Changed 0v1 pos")
		after(core.Append(fPath, w, e, 1), "Changed 0v1 label")
		after(w.SetDerived(e, cPos.Default()), "DerivedChanged 0v1 pos")
		after(q.Parallel(func(s core.Span) { fX.Mut(s); check(cPos.SetAt(s, 0, xy{})) }), "")
		after(core.SortBy(q, fX), "")
		after(q.Put(cNum.Default()), "Added 0v1 num")
		after(q.Remove(cNum, cVel), "Removed 0v1 num")
		after(w.Remove(e, cFlag), "Removed 0v1 flag")
		cmd.Despawn(e)
		after(errOf(cmd.Flush()), "EntityRemoved 0v1")
		after(w.Query(core.With(cVel)).Despawn(), "EntityRemoved 2v1, EntityRemoved 3v1")
	})
}

func TestReadAfter(t *testing.T) {
	onStorages(t, core.Options{JournalCapacity: 4}, func(r *rig) {
		log := r.w.Journal()
		for range 6 {
			r.spawn(cTag.Default())
		}
		got, next, err := log.ReadAfter(1, make([]core.Change, 1))
		r.is(err, core.ErrOverflow)
		equal(r, len(got), 1)
		equal(r, next, 6)
		equal(r, log.Cursor(), 6)
		equal(r, log.Oldest(), 2)
		for range 2 {
			got, next, err = log.ReadAfter(2, got[:1])
			r.ok(err)
			equal(r, len(got), 5)
			equal(r, got[1].Sequence, 3)
			equal(r, got[4].Sequence, 6)
			equal(r, next, 6)
		}
		_, _, err = log.ReadAfter(7, nil)
		r.is(err, core.ErrInvalid)

		must(r.w.SpawnBatch(1000, cTag.Default(), cPos.Default()))
		_, next, err = log.ReadAfter(6, nil)
		r.is(err, core.ErrOverflow)
		equal(r, next, 2006)
		r.spawn(cTag.Default())
		equal(r, r.recorded(log, &next), "Added 1006v1 tag")
	})
}

func TestReadersAtTheirOwnPace(t *testing.T) {
	onStorages(t, core.Options{JournalCapacity: 5}, func(r *rig) {
		log, cursors := r.w.Journal(), map[int]uint64{1: 0, 2: 0, 5: 0, 14: 0}
		for i, e := range r.numbered(70) {
			for pace, cursor := range cursors {
				if i == 0 {
					cursors[pace] = log.Cursor()
				} else if i%pace == 0 {
					got, next, err := log.ReadAfter(cursor, nil)
					if cursors[pace] = next; pace > 5 {
						r.is(err, core.ErrOverflow)
					} else {
						r.ok(err)
						equal(r, len(got), pace)
						equal(r, got[0].Entity.Slot(), uint32(i-pace))
					}
				}
			}
			r.ok(r.w.Despawn(e))
		}
	})
}
