package core

import (
	"fmt"

	"github.com/stoa-ecs/stoa/internal/cmdbuf"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Flushed counts the commands of a flush.
type Flushed struct{ Applied, Skipped int }

// Flush applies the commands in order, and empties the buffer. A command whose entity has died by then, or a
// Remove of something absent, is skipped. If a link's target has died since it was recorded, the outcome is as
// if the link had been made first.
//
// An invalid value, a target that was dead when it was recorded, or a cycle is found before anything applies.
// The whole buffer is then discarded, and the error gives the command's index. Running out of memory after some
// commands have applied poisons the world. During a pass, Flush is [ErrLocked] and keeps the commands.
func (c *Commands) Flush() (Flushed, error) {
	w := c.world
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
		return Flushed{}, fail(ErrLocked, "Flush", "the buffer was used in a parallel pass").hint("a block records in Span.Commands")
	case c.refusal != nil:
		return Flushed{}, c.refusal
	}
	if len(c.links) > 0 && c.world.forecast.Needed(&c.world.links, c.links) {
		if err := c.findCycle(); err != nil {
			return Flushed{}, err
		}
	}
	return c.apply()
}

func inCommand(index int, kind cmdbuf.Kind, err *Error) *Error {
	err.Op = fmt.Sprintf("Flush, command %d (%v)", index, kind)
	return err
}

func (c *Commands) findCycle() error {
	f, index := &c.world.forecast, 0
	for _, b := range c.buffers {
		for i := range b.Commands {
			switch cmd := &b.Commands[i]; cmd.Kind {
			case cmdbuf.Despawn:
				f.Despawn(cmd.Entity)
			case cmdbuf.Remove:
				f.Remove(cmd.Entity, b.Values(cmd))
			case cmdbuf.Spawn:
				f.Spawn(cmd.Entity)
				fallthrough
			default:
				if def, target := f.Put(cmd.Entity, b.Values(cmd)); def != nil {
					return inCommand(index, cmd.Kind, cycle("", Entity(cmd.Entity), def, target))
				}
			}
			index++
		}
	}
	return nil
}

func (c *Commands) apply() (done Flushed, err error) {
	w, holds := c.world, c.holds
	settling := w.settling
	w.settling = true // callbacks wait for the end of the flush
	defer func() { w.settling, c.holds = settling, append(c.holds[:0], holds...) }()
	for _, b := range c.buffers {
		for i := range b.Commands {
			cmd, index := &b.Commands[i], done.Applied+done.Skipped
			if i%warmAhead == 0 && cmd.Kind == cmdbuf.Despawn && len(w.graph.Entities.Records) > cachedEntities {
				w.warm(b.Commands[i:min(i+warmAhead, len(b.Commands))])
			}
			e, applied := Entity(cmd.Entity), true
			switch rec := w.find(e); {
			case cmd.Kind == cmdbuf.Spawn:
				err = w.applyValues(cmd, b.Values(cmd), c.linked)
			case rec == nil:
				applied = false
			case cmd.Kind == cmdbuf.Despawn:
				w.epoch++
				w.destroy(e, rec)
			case cmd.Kind == cmdbuf.Put:
				err = w.applyValues(cmd, b.Values(cmd), c.linked)
			default:
				key := b.Values(cmd)
				if applied = hasAll(w.graph.Tables[rec.Owner], int(rec.Index), key); applied {
					err = w.write(verbRemove, e, key)
				}
			}
			if err != nil {
				if err = inCommand(index, cmd.Kind, err.(*Error)); done.Applied > 0 {
					err = w.poison("Flush", err)
				}
				return done, err
			}
			if applied {
				done.Applied++
			} else {
				done.Skipped++
			}
			for ; len(holds) > 0 && holds[0].command == index; holds = holds[1:] {
				w.cells.Drop(holds[0].handle)
			}
		}
	}
	c.pending = c.pending[:0]
	return done, nil
}

// A despawn's stores wait for its record, so scattered despawns in a large world take one cache miss after another.
const (
	warmAhead      = 32
	cachedEntities = 1 << 16
)

// warm reads the records and then the rows of the commands' entities, in loops where the misses overlap.
func (w *World) warm(commands []cmdbuf.Command) {
	var places [warmAhead]slots.Record
	records, tables := w.graph.Entities.Records, w.graph.Tables
	for i := range commands {
		places[i] = records[min(int(slots.Slot(commands[i].Entity)), len(records)-1)]
	}
	var sum byte
	for _, rec := range places[:len(commands)] {
		if int(rec.Owner) < len(tables) {
			sum += tables[rec.Owner].Touch(int(rec.Index))
		}
	}
	w.warmed = sum
}

func hasAll(t *table.Table, row int, key []schema.Value) bool {
	for i := range key {
		if !t.Has(row, key[i].ID&^table.Removed) {
			return false
		}
	}
	return true
}

// applyValues applies a Spawn or a Put. If the buffer has links, their targets may have died by now.
func (w *World) applyValues(cmd *cmdbuf.Command, values []schema.Value, linked bool) (err error) {
	e, dies := Entity(cmd.Entity), false
	for i := 0; linked && i < len(values); i++ {
		if c := schema.ByID(values[i].ID); c.Relation != nil {
			if target := c.Target(values[i].Data); *target != 0 && !w.Alive(Entity(*target)) {
				*target, dies = 0, dies || c.Relation.Cascade
			}
		}
	}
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
