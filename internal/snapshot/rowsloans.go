package snapshot

import (
	"slices"
)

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
