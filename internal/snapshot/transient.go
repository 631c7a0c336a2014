package snapshot

import "github.com/stoa-ecs/stoa/internal/schema"

// keptColumn is the values that some rows of a column keep from the old state.
type keptColumn struct {
	rows []uint32 // ascending
	columnImage
}

// keepTransient makes a keptColumn for each column that the image lacks. For a file, all of them are empty.
func (r *Restorer) keepTransient() {
	for i := range r.image.tables {
		m := &r.image.tables[i]
		m.eachColumn(func(c *schema.Component, field, i int) {
			if !m.columns[i].absent {
				return
			}
			kept := extend(&r.kept)
			kept.rows = kept.rows[:0]
			if r.image.Captured() && c.Transient && c.Fields[field].Size > 0 {
				r.keepColumn(kept, m.entities, c, field)
			}
		})
	}
}

func (r *Restorer) keepColumn(kept *keptColumn, entities []uint64, c *schema.Component, field int) {
	g, kind := r.w.Graph, c.Fields[field].Kind
	for row, e := range entities {
		rec := g.Entities.Find(e)
		if rec == nil || r.w.Lineage.birth(e) != r.image.lineage.birth(e) {
			continue
		}
		member := g.Tables[rec.Owner].Member(c.ID)
		if member == nil {
			continue
		}
		column, old := &member.Columns[field], int(rec.Index)
		kept.rows = append(kept.rows, uint32(row))
		if kind.Viewable() {
			kept.data = append(kept.data, column.Bytes(old, old+1)...)
		} else {
			kept.appendCell(r.w.Cells, kind, *column.Cell(old))
		}
		if kind.Managed() {
			r.moved = append(r.moved, r.w.Cells.Handles(kind, column.Cell(old))...)
		}
	}
}
