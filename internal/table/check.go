package table

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/slots"
)

// Check verifies that tables and records agree. So many handles are pending, and have no row.
func (g *Graph) Check(pending int) error {
	if err := g.Entities.Check(); err != nil {
		return err
	}
	if len(g.reserved) > 0 || g.records > 0 {
		return errors.New("a reservation of rows is still open")
	}
	rows := 0
	for id, t := range g.Tables {
		if err := g.checkTable(uint32(id), t); err != nil {
			return fmt.Errorf("table %d: %w", id, err)
		}
		rows += t.Len
	}
	if issued := g.Entities.Issued(); rows+pending != issued {
		return fmt.Errorf("%d handles are issued, for %d rows and %d pending entities", issued, rows, pending)
	}
	for _, t := range g.byKey {
		if t.ID == Dormant && t.Len+t.Cap+t.Tagged > 0 {
			return errors.New("a dormant table has rows, or claims room for them")
		}
	}
	return nil
}

func (g *Graph) checkTable(id uint32, t *Table) error {
	switch {
	case t.ID != id || g.Table(t.Components) != t:
		return errors.New("the graph does not lead to it")
	case !slices.IsSortedFunc(t.Components, schema.ByName):
		return errors.New("its components are out of order")
	case t.Len > t.Cap || t.Cap != t.rows || t.SizeFor(t.Cap) != int64(len(t.slab.Bytes())):
		return fmt.Errorf("it has %d rows and room for %d in %d bytes", t.Len, t.Cap, len(t.slab.Bytes()))
	}
	for i := range t.Columns {
		if uintptr(t.Columns[i].Base)%columns.Align != 0 {
			return fmt.Errorf("column %d is not aligned", i)
		}
	}
	for row, e := range t.Entities[:t.Len] {
		if r := g.Entities.Find(e); r == nil || r.Owner != id || int(r.Index) != row {
			return fmt.Errorf("row %d holds slot %d, whose record does not lead there", row, slots.Slot(e))
		}
	}
	return t.checkSideData()
}

func (t *Table) checkSideData() error {
	tagged := 0
	for _, tag := range t.Tags {
		count := 0
		for i, word := range tag.Words {
			if word != 0 && i<<6+bits.Len64(word) > t.Len {
				return fmt.Errorf("tag %s is set past the last row", tag.Name)
			}
			count += bits.OnesCount64(word)
		}
		if count != tag.Count || len(tag.Words) != wordsFor(t.Cap) {
			return fmt.Errorf("tag %s has %d bits set in %d words, and a count of %d", tag.Name, count, len(tag.Words), tag.Count)
		}
		tagged += count
	}
	for _, m := range t.marks {
		for row := range t.Len {
			if chunk := row >> 6; m.rows[row] > m.some[chunk] || m.rows[row] > m.rest[chunk] && m.recent[chunk]>>(row&63)&1 == 0 ||
				m.at(row) > m.latest {
				return fmt.Errorf("the mark of %s in row %d is later than those that sum it up", m.Name, row)
			}
		}
	}
	if tagged != t.Tagged {
		return fmt.Errorf("%d tag bits are set, and the count is %d", tagged, t.Tagged)
	}
	return nil
}
