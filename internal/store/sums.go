package store

import (
	"reflect"
	"unsafe"

	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// A Sum is a number to be added to a field of an entity. The kernel compiler knows its layout.
type Sum struct {
	Entity uint64
	Value  uint64 // the number's bytes are its first
}

// AddSums adds to a plain number field in order, and marks the rows. It passes over the entities that are not
// live, or lack the component.
func (s *Store) AddSums(c *schema.Component, field int, sums []Sum) {
	g, d := &s.Graph, s.Directory(c.ID)
	switch f := &c.Fields[field]; {
	case f.Type.Kind() == reflect.Float32:
		addSums[float32](g, d, field, sums)
	case f.Type.Kind() == reflect.Float64:
		addSums[float64](g, d, field, sums)
	case f.Size == 1:
		addSums[uint8](g, d, field, sums)
	case f.Size == 2:
		addSums[uint16](g, d, field, sums)
	case f.Size == 4:
		addSums[uint32](g, d, field, sums)
	default:
		addSums[uint64](g, d, field, sums)
	}
	if !s.Tracking() {
		return
	}
	stamp := g.Now()
	for _, sum := range sums {
		if rec := s.Find(sum.Entity); rec != nil {
			g.Tables[rec.Owner].MarkRow(c, false, int(rec.Index), stamp)
		}
	}
}

func addSums[F float32 | float64 | uint8 | uint16 | uint32 | uint64](g *table.Graph, d *table.Directory, field int, sums []Sum) {
	for i := range sums {
		v := *(*F)(unsafe.Pointer(&sums[i].Value))
		if e := sums[i].Entity; g.Current(e) {
			if r := &g.Entities.Records[uint32(e)]; d.Has(r.Owner, uint32(field)) {
				*(*F)(table.Element(d.Entry(r.Owner, uint32(field)), 0, r.Index, unsafe.Sizeof(v))) += v
			}
		}
	}
}
