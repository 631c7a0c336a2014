package cells

import (
	"errors"
	"fmt"

	"github.com/stoa-ecs/stoa/bufferpool"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Charged returns what the store has charged to its account.
func (s *Store) Charged() int64 {
	bytes := s.Pool.Size() + int64(s.References())*refCost
	for slot := range uint32(len(s.stringIDs.Records)) {
		bytes += StringCharge(*s.strings.At(slot))
	}
	return bytes
}

// audit is the owners that Check has found so far.
type audit struct {
	*Store
	buffers, texts map[uint64]bool
	holds          map[uint64]int
}

// Check verifies that each buffer and string has exactly one owner, and that each reference is counted as
// often as it is held. Besides the tables, lists own those buffers and commands hold those references.
func (s *Store) Check(tables []*table.Table, lists []bufferpool.ID, commands []uint64) error {
	a := audit{s, map[uint64]bool{}, map[uint64]bool{}, map[uint64]int{}}
	err := errors.Join(s.stringIDs.Check(), s.ids.Check())
	for _, id := range lists {
		err = errors.Join(err, a.buffer(uint64(id)))
	}
	if err != nil {
		return err
	}
	for _, h := range commands {
		a.hold(h)
	}
	for _, t := range tables {
		for _, c := range t.Components {
			for _, i := range c.Managed {
				for row, e := range t.Entities[:t.Len] {
					if err := a.cell(Place{e, &c.Fields[i]}, *t.Member(c.ID).Columns[i].Cell(row)); err != nil {
						return fmt.Errorf("slot %d, field %q of %s: %w", slots.Slot(e), c.Fields[i].Path, c.Name, err)
					}
				}
			}
		}
	}
	if len(a.buffers) != s.Pool.Len() || len(a.texts) != s.Strings() {
		return fmt.Errorf("%d buffers and %d strings are live, but %d and %d have an owner", s.Pool.Len(), s.Strings(), len(a.buffers), len(a.texts))
	}
	return a.counts()
}

func (a *audit) cell(place Place, cell uint64) error {
	kind := place.Field.Kind
	for _, h := range a.Handles(kind, &cell) {
		a.hold(h)
	}
	switch {
	case cell == 0:
	case kind == schema.String:
		if a.stringIDs.Find(cell) == nil || a.texts[cell] {
			return errors.New("the string is stale or has two owners")
		}
		a.texts[cell] = true
	case kind == schema.Unique || kind == schema.Shared:
		if ref := a.Find(cell); ref != nil && (ref.Unique != (kind == schema.Unique) || ref.Unique && ref.place != place) {
			return errors.New("the reference belongs elsewhere")
		}
	default:
		return a.buffer(cell)
	}
	return nil
}

func (a *audit) buffer(id uint64) error {
	if _, err := a.Pool.Bytes(bufferpool.ID(id)); err != nil || a.buffers[id] {
		return errors.New("a buffer is stale or has two owners")
	}
	a.buffers[id] = true
	return nil
}

func (a *audit) hold(h uint64) {
	if h >= schema.BuiltinSlots {
		a.holds[h]++
	}
}

func (a *audit) counts() error {
	if a.handles.live != a.References() {
		return fmt.Errorf("%d references have %d handles", a.References(), a.handles.live)
	}
	for i := range uint32(len(a.ids.Records)) {
		ref, h := a.refs.At(i), a.refs.At(i).handle
		if h == 0 {
			continue
		}
		if a.Find(h) != ref {
			return fmt.Errorf("handle %#x does not lead to its reference", h)
		}
		if ref.Held != a.holds[h] || ref.Kept < 0 || !ref.Unique && ref.Held+ref.Kept == 0 {
			return fmt.Errorf("reference %#x has %d holders, and counts %d held and %d kept", h, a.holds[h], ref.Held, ref.Kept)
		}
		delete(a.holds, h)
	}
	if len(a.holds) > 0 {
		return fmt.Errorf("%d references that are held are not live", len(a.holds))
	}
	return nil
}
