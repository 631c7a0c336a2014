package cmdbuf

import (
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/store"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Flushed counts the commands of a flush.
type Flushed struct{ Applied, Skipped int }

// Flush applies the commands in order and empties the queue. Rows must be free to move, and the caller settles.
func (q *Queue) Flush() (Flushed, error) {
	defer q.Clear()
	if err := q.check(); err != nil {
		return Flushed{}, err.Err()
	}
	if err := q.roomForDespawns(); err != nil {
		return Flushed{}, err.Err()
	}
	done, err := q.play()
	switch {
	case err == nil:
		q.pending = false
	case done.Applied > 0:
		return done, q.store.Poison("Flush", err.Err())
	}
	return done, err.Err()
}

// check finds all that can refuse the commands before any applies, but for a lack of memory.
func (q *Queue) check() *fault.Report {
	switch {
	case len(q.commands) > 0 && q.era != q.set.era:
		return fault.New(fault.ErrStale, "Flush", "the commands were recorded before the world was restored, loaded or reset")
	case q.misused.Load():
		return fault.New(fault.ErrLocked, "Flush", "the buffer was used in a parallel pass, or to spawn during Save").Advise("a block records in Span.Commands")
	case q.invalid != nil:
		return q.invalid
	}
	calls := 0
	for _, b := range q.buffers {
		if b.refusal != nil {
			return inCommand(calls+b.refusedAt, b.refusedKind, b.refusal)
		}
		calls += b.calls()
	}
	if !q.badDefault && !q.store.MayCloseCycle(q.links) {
		return nil
	}
	// The outcome depends on what the world and the earlier commands hold, so they are played over a forecast first.
	forecast, cause := q.store.Forecast(calls)
	if cause != nil {
		return fault.OutOfMemory("Flush", 0, cause).Advise("flush more often")
	}
	q.forecast = forecast
	_, err := q.play()
	q.forecast = nil
	q.store.AfterBatch()
	return err
}

// roomForDespawns reserves for the hooks of all despawns as if they came first, so that a flush of too many is refused
// whole. If there are other commands, which may add to what dies, each reserves again in its turn.
func (q *Queue) roomForDespawns() *fault.Report {
	if !q.store.HooksRemovals() {
		return nil
	}
	q.onlyDespawns = true
	for _, b := range q.buffers {
		for i := range b.commands {
			if cmd := &b.commands[i]; cmd.kind == Despawn {
				q.store.ExpectDeaths(b.doomed(cmd))
			} else {
				q.onlyDespawns = false
			}
		}
	}
	return q.store.RoomForDeaths("Flush", 0)
}

func inCommand(index int, kind Kind, err *fault.Report) *fault.Report {
	err.Op = fmt.Sprintf("Flush, command %d (%v)", index, kind)
	return err
}

// play is the one interpreter of commands. It applies them to the forecast if there is one, and otherwise to the store.
func (q *Queue) play() (done Flushed, err *fault.Report) {
	for i := 0; i < len(q.buffers) && err == nil; i++ {
		b := q.buffers[i]
		done, err = q.playBuffer(b, done)
		for _, s := range b.all {
			s.fromRoot, s.recent = nil, nil // Shrink ends edges
		}
	}
	return done, err
}

// playBuffer applies one buffer, and adds its commands to done, which counts those of the buffers before it.
func (q *Queue) playBuffer(b *Buffer, done Flushed) (Flushed, *fault.Report) {
	first := done.Applied + done.Skipped // so that first+i is the index of a call
	for i := 0; i < len(b.commands); i++ {
		if b.commands[i].fast && q.forecast == nil {
			if i = q.replay(b, i); i == len(b.commands) {
				break
			}
		}
		cmd := &b.commands[i]
		var err *fault.Report
		var cascades bool
		switch {
		case cmd.kind == Despawn:
			var skipped int
			if skipped, err = q.despawn(b.doomed(cmd)); err == nil {
				done.Skipped += skipped
				first += int(cmd.n) - 1
				continue
			}
		case cmd.kind != Spawn && !q.alive(cmd.entity):
			done.Skipped++
		case cmd.kind == Remove:
			var found bool
			if found, err = q.remove(cmd.entity, b.decode(cmd)); !found {
				done.Skipped++
			}
		default:
			cascades, err = q.give(cmd, b.decode(cmd))
		}
		if err != nil {
			done.Applied = first + i - done.Skipped
			return done, inCommand(first+i, cmd.kind, err)
		}
		if cascades {
			if _, err = q.despawn([]uint64{cmd.entity}); err != nil {
				done.Applied = first + i + 1 - done.Skipped // its values are in the world
				return done, inCommand(first+i, cmd.kind, err)
			}
		}
		for q.forecast == nil && q.dropped < len(q.holds) && q.holds[q.dropped].command == first+i {
			q.store.Cells.Drop(q.holds[q.dropped].handle)
			q.dropped++
		}
	}
	done.Applied = first + len(b.commands) - done.Skipped
	return done, nil
}

func (q *Queue) alive(e uint64) bool {
	if q.forecast != nil {
		return q.forecast.Alive(e)
	}
	return q.store.Find(e) != nil
}

func (q *Queue) despawn(entities []uint64) (skipped int, err *fault.Report) {
	if q.forecast != nil {
		for _, e := range entities {
			q.forecast.Despawn(e)
		}
		return 0, nil
	}
	if !q.onlyDespawns {
		if err := q.store.RoomToDespawn("", 0, entities); err != nil {
			return 0, err
		}
	}
	return q.store.DespawnLive(entities), nil
}

// remove takes away those components of the key that a live entity has, and reports whether that was any.
func (q *Queue) remove(e uint64, key []schema.Value) (found bool, err *fault.Report) {
	if q.forecast != nil {
		q.forecast.Remove(e, key)
		return true, nil
	}
	rec := q.store.Find(e)
	t, row := q.store.Graph.Tables[rec.Owner], int(rec.Index)
	present := slices.DeleteFunc(key, func(v schema.Value) bool { return !t.Has(row, v.ID&^table.Removed) })
	if len(present) == 0 && len(key) > 0 {
		return false, nil
	}
	return true, q.store.WriteLive(store.Remove, e, rec, present)
}

// clearedLink is a link in a command's values whose target has died.
type clearedLink struct {
	field  *uint64
	target uint64
}

// give applies a Spawn or a Put. For a link whose target has died, the outcome is as if it had been made first:
// with cascades, the caller has to despawn the entity.
func (q *Queue) give(cmd *command, values []schema.Value) (cascades bool, err *fault.Report) {
	for i := 0; q.linked && i < len(values); i++ {
		if def := schema.ByID(values[i].ID); def.Relation != nil {
			if field := def.Target(values[i].Data); *field != 0 && !q.alive(*field) {
				q.cleared = append(q.cleared, clearedLink{field, *field})
				*field, cascades = 0, cascades || def.Relation.Cascade
			}
		}
	}
	err = q.write(cmd, values)
	for _, link := range q.cleared {
		*link.field = link.target // a rehearsal must leave the command as it was
	}
	clear(q.cleared)
	q.cleared = q.cleared[:0]
	return cascades, err
}

func (q *Queue) write(cmd *command, values []schema.Value) (err *fault.Report) {
	f, e := q.forecast, cmd.entity
	switch {
	case f == nil && cmd.kind == Put:
		return q.store.WriteLive(store.Put, e, q.store.Find(e), values)
	case f == nil:
		_, err = q.store.SpawnRows("", 1, &store.Batch{Values: values, Pending: e})
		return err
	case cmd.kind == Spawn:
		f.Spawn(e)
	}
	return f.Put(e, values)
}
