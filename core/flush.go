package core

import (
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/internal/cmdbuf"
	"github.com/stoa-ecs/stoa/internal/links"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Flushed counts the commands of a flush.
type Flushed struct{ Applied, Skipped int }

// Flush applies the commands in order, and empties the buffer. It skips a command whose entity has died by then,
// a Remove that finds nothing to remove, and a Put with a link to an entity that was dead when it was recorded. For
// any other link to an entity that has died, the outcome is as if the link had been made first.
//
// An invalid value, a target that was never issued or is pending in another buffer, a cycle, or a command that
// there was no memory to record is found before anything applies. The whole buffer is then discarded, and the error
// gives the command's index. Running out of memory after some commands have applied poisons the world. During a
// pass, Flush is [ErrLocked] and keeps the commands.
func (c *Commands) Flush() (Flushed, error) {
	w := c.owner()
	if err := w.restructurable("Flush"); err != nil {
		return Flushed{}, err
	}
	done, err := c.flush()
	w.settle()
	return done, err
}

// flush is Flush without the release callbacks.
func (c *Commands) flush() (Flushed, error) {
	defer c.clear()
	switch {
	case len(c.buffer.Commands) > 0 && c.era != c.world.era:
		return Flushed{}, fail(ErrStale, "Flush", "the commands were recorded before the world was restored, loaded or reset")
	case c.misused.Load():
		return Flushed{}, fail(ErrLocked, "Flush", "the buffer was used in a parallel pass, or to spawn during Save").hint("a block records in Span.Commands")
	case c.refusal != nil:
		return Flushed{}, c.refusal
	}
	first := 0
	for _, b := range c.buffers {
		if index, kind, err := b.Refusal(); err != nil {
			return Flushed{}, inCommand(first+index, kind, outOfMemory("", 0, err).hint("flush more often"))
		}
		first += b.Len()
	}
	if c.doubtful || len(c.links) > 0 && c.world.forecast.Needed(&c.world.links, c.links) {
		if err := c.rehearse(first); err != nil {
			return Flushed{}, err
		}
	}
	return c.apply()
}

func inCommand(index int, kind cmdbuf.Kind, err *Error) *Error {
	err.Op = fmt.Sprintf("Flush, command %d (%v)", index, kind)
	return err
}

// rehearse finds the first command that would fail because of what the world and the commands before it hold.
// There are count in all.
func (c *Commands) rehearse(count int) error {
	w := c.world
	if bytes := int64(count) * links.ForecastBytes; bytes > w.forecastBytes {
		if err := w.account.Borrow(bytes); err != nil {
			return outOfMemory("Flush", 0, err).hint("flush more often")
		}
		w.forecastBytes = bytes
		defer w.afterBatch()
	}
	f, index := &w.forecast, 0
	f.Start(&c.world.links)
	for _, b := range c.buffers {
		for i := range b.Commands {
			switch cmd := &b.Commands[i]; cmd.Kind {
			case cmdbuf.Despawn:
				for _, e := range b.Doomed(cmd) {
					f.Despawn(e)
				}
				index += len(b.Doomed(cmd)) - 1
			case cmdbuf.Remove:
				f.Remove(cmd.Entity, b.Values(cmd, nil))
			case cmdbuf.Spawn:
				f.Spawn(cmd.Entity)
				fallthrough
			default:
				values := b.Values(cmd, nil)
				if c.doubtful {
					if def := f.BadDefault(cmd.Entity, values); def != nil {
						return inCommand(index, cmd.Kind, badDefault("", Entity(cmd.Entity), def))
					}
				}
				if def, target := f.Put(cmd.Entity, values); def != nil {
					return inCommand(index, cmd.Kind, cycle("", Entity(cmd.Entity), def, target))
				}
			}
			index++
		}
	}
	return nil
}

func (c *Commands) apply() (done Flushed, err error) {
	w, settling := c.world, c.world.settling
	w.settling = true // callbacks wait for the end of the flush
	for i := 0; i < len(c.buffers) && err == nil; i++ {
		done, err = c.applyBuffer(c.buffers[i], done)
	}
	if w.settling = settling; err == nil {
		c.pending = 0
	}
	return done, err
}

// applyBuffer goes on from the commands that are done.
func (c *Commands) applyBuffer(b *cmdbuf.Buffer, done Flushed) (Flushed, error) {
	w, first := c.world, done.Applied+done.Skipped
	var few [8]schema.Value
	for i := 0; i < len(b.Commands); i++ {
		if b.Commands[i].Shape != 0 && c.root == w.graph.Root {
			if i += w.applyPlain(b, b.Commands[i:]); i == len(b.Commands) {
				break
			}
		}
		cmd := &b.Commands[i]
		if cmd.Kind == cmdbuf.Despawn {
			if doomed := b.Doomed(cmd); len(doomed) > 1 {
				done.Skipped += w.applyDespawns(doomed)
				first += len(doomed) - 1 // so that first+i stays the index of a call
			} else if rec := w.find(Entity(doomed[0])); rec != nil {
				w.epoch++
				w.destroy(Entity(doomed[0]), rec)
			} else {
				done.Skipped++
			}
			continue
		}
		e := Entity(cmd.Entity)
		var err error
		if cmd.Kind == cmdbuf.Spawn {
			err = c.give(cmd, b.Values(cmd, few[:]))
		} else if rec := w.find(e); rec == nil {
			done.Skipped++
		} else if values := b.Values(cmd, few[:]); cmd.Kind == cmdbuf.Put {
			err = c.give(cmd, values)
		} else if present := keepPresent(w.graph.Tables[rec.Owner], int(rec.Index), values); len(present) > 0 || len(values) == 0 {
			err = w.write(verbRemove, e, present)
		} else {
			done.Skipped++
		}
		if err != nil {
			done.Applied = first + i - done.Skipped
			if err = inCommand(first+i, cmd.Kind, err.(*Error)); done.Applied > 0 {
				err = w.poison("Flush", err)
			}
			return done, err
		}
		for ; c.dropped < len(c.holds) && c.holds[c.dropped].command == first+i; c.dropped++ {
			w.cells.Drop(c.holds[c.dropped].handle)
		}
	}
	done.Applied = first + len(b.Commands) - done.Skipped
	return done, nil
}

// applyDespawns returns how many of the entities it skipped.
func (w *World) applyDespawns(entities []uint64) (skipped int) {
	large := len(w.graph.Entities.Records) > cachedEntities
	for i, e := range entities {
		if large && i%warmAhead == 0 {
			w.warm(entities[i:min(i+warmAhead, len(entities))])
		}
		if rec := w.find(Entity(e)); rec != nil {
			w.destroy(Entity(e), rec)
		} else {
			skipped++
		}
	}
	w.epoch += uint64(len(entities) - skipped)
	return skipped
}

// A despawn's stores wait for its record, so scattered despawns in a large world take one cache miss after another.
const (
	warmAhead      = 32
	cachedEntities = 1 << 16
)

// warm reads the records and then the rows of the entities, in loops where the misses overlap.
func (w *World) warm(entities []uint64) {
	var places [warmAhead]slots.Record
	records, tables := w.graph.Entities.Records, w.graph.Tables
	for i, e := range entities {
		places[i] = records[min(uint(slots.Slot(e)), uint(len(records)-1))]
	}
	var sum byte
	for _, rec := range places[:len(entities)] {
		if uint(rec.Owner) < uint(len(tables)) {
			sum += tables[rec.Owner].Touch(int(rec.Index))
		}
	}
	w.warmed = sum
}

// keepPresent cuts the key of a removal down to the components that a row has.
func keepPresent(t *table.Table, row int, key []schema.Value) []schema.Value {
	return slices.DeleteFunc(key, func(v schema.Value) bool { return !t.Has(row, v.ID&^table.Removed) })
}

// give applies a Spawn or a Put. If the buffer has links, their targets may have died by now.
func (c *Commands) give(cmd *cmdbuf.Command, values []schema.Value) (err error) {
	w, e := c.world, Entity(cmd.Entity)
	dies := c.linked && w.dropDeadTargets(values)
	if cmd.Kind == cmdbuf.Spawn {
		_, err = w.spawnOne(e, values)
	} else {
		err = w.write(verbPut, e, values)
	}
	if dies && err == nil {
		err = w.Despawn(e)
	}
	return err
}

// dropDeadTargets zeroes the links to dead entities, and reports whether one would have taken its holder along.
func (w *World) dropDeadTargets(values []schema.Value) (cascades bool) {
	for _, v := range values {
		if c := schema.ByID(v.ID); c.Relation != nil {
			if target := c.Target(v.Data); *target != 0 && !w.Alive(Entity(*target)) {
				*target, cascades = 0, cascades || c.Relation.Cascade
			}
		}
	}
	return cascades
}
