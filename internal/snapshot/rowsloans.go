package snapshot

import (
	"iter"
	"slices"
)

// Loans yields the memory that r refers to and has not copied.
func (r *Rows) Loans() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := range r.Members {
			for j := range r.Members[i].Values {
				for _, l := range r.Members[i].Values[j].lent {
					if !yield(l.data) {
						return
					}
				}
			}
		}
	}
}

// WithoutLoans returns rows, to be read only, that have a copy of each loan and share all else with r.
func (r *Rows) WithoutLoans() *Rows {
	own := *r
	own.Members = slices.Clone(r.Members)
	for i := range own.Members {
		m := &own.Members[i]
		m.Values = slices.Clone(m.Values)
		for j := range m.Values {
			v := &m.Values[j]
			v.lent = slices.Clone(v.lent)
			for k := range v.lent {
				v.lent[k].data = slices.Clone(v.lent[k].data)
			}
		}
	}
	return &own
}
