package pass

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/store"
	"github.com/stoa-ecs/stoa/internal/table"
)

// Clause is one term of a query.
type Clause struct {
	Role       Role
	Components []*schema.Component
	Grain      int
	Masked     bool
}

// DefaultGrain is the rows in a block of a parallel pass.
const DefaultGrain = 4096

// Role is what a term asks of its components, as a set of bits.
type Role uint8

// The roles.
const (
	With Role = 1 << iota
	Without
	Read
	Write
	Changed
	Added
	AnyOf
	Watch = Changed | Added
)

// Demand is all that a query's terms ask of one component.
type Demand struct {
	*schema.Component
	Role Role
}

// Selection is a query's terms, merged and checked.
type Selection struct {
	Demands []Demand
	filter  table.Filter
	grain   int
	masked  bool
	written store.Writes
}

// Compile merges terms, and returns an error if they contradict each other. Rows with the tag disabled are left out
// unless a term asks for them.
func Compile(op string, clauses []Clause, disabled *schema.Component) (Selection, *fault.Report) {
	var s Selection
	for _, c := range clauses {
		s.masked = s.masked || c.Masked
		if c.Grain != 0 {
			if s.grain != 0 && s.grain != c.Grain {
				return s, fault.New(fault.ErrInvalid, op, "the terms give Grain as both %d and %d", s.grain, c.Grain).Advise("keep one")
			}
			s.grain = c.Grain
		}
		for _, component := range c.Components {
			s.demand(component).Role |= c.Role
		}
		if c.Role&Watch != 0 {
			var watches []table.Watch
			for _, component := range c.Components {
				watches = append(watches, table.Watch{Component: component, Added: c.Role == Added})
			}
			s.filter.Changes = append(s.filter.Changes, watches)
		}
	}
	s.grain = cmp.Or(s.grain, DefaultGrain)
	if d := s.demand(disabled); d.Role&^Watch == 0 {
		d.Role |= Without
	}
	for _, d := range s.Demands {
		if d.Role&Write != 0 {
			s.written.Add(d.ID)
		}
		switch {
		case d.Role&Without != 0 && d.Role&(With|Read) != 0:
			return s, fault.New(fault.ErrInvalid, op, "the terms both exclude the component and ask for it").Of(d.Component).
				Advise("drop the Without term or the other one")
		case !d.Sparse && d.Role&With != 0:
			s.filter.Has = append(s.filter.Has, d.ID)
		case !d.Sparse && d.Role&Without != 0:
			s.filter.Lacks = append(s.filter.Lacks, d.ID)
		case !d.Sparse:
		case d.Role&With != 0:
			s.filter.With = append(s.filter.With, d.ID)
		case d.Role&Without != 0:
			s.filter.Without = append(s.filter.Without, d.ID)
		case d.Role&Read != 0:
			s.filter.Split = append(s.filter.Split, d.ID)
		}
	}
	for _, c := range clauses {
		if c.Role == AnyOf && !s.addAnyOf(c.Components) {
			return s, fault.New(fault.ErrInvalid, op, "an AnyOf term names nothing that a match can have").Advise("drop it or the Without term")
		}
	}
	for _, watches := range s.filter.Changes {
		if !slices.ContainsFunc(watches, func(w table.Watch) bool { return s.demand(w.Component).Role&Without == 0 }) {
			err := fault.New(fault.ErrInvalid, op, "a Changed or Added term names nothing that a match can have").Advise("drop it or the Without term")
			if len(watches) > 0 {
				err.Of(watches[0].Component)
			}
			if slices.ContainsFunc(watches, func(w table.Watch) bool { return w.Component == disabled }) {
				err.Advise("a query sees disabled entities only if it names core.Disabled in With or Optional")
			}
			return s, err
		}
	}
	return s, nil
}

// addAnyOf filters on having one of the components, and reports whether the other terms allow for that.
func (s *Selection) addAnyOf(components []*schema.Component) (possible bool) {
	var ids []uint32
	list := &s.filter.AnyOf
	for _, c := range components {
		ids, possible = append(ids, c.ID), possible || s.demand(c).Role&Without == 0
		if c.Sparse {
			list = &s.filter.AnyOfTags
		}
	}
	*list = append(*list, ids)
	return possible
}

func (s *Selection) demand(c *schema.Component) *Demand {
	i := slices.IndexFunc(s.Demands, func(d Demand) bool { return d.Component == c })
	if i < 0 {
		i, s.Demands = len(s.Demands), append(s.Demands, Demand{Component: c})
	}
	return &s.Demands[i]
}

// String describes the terms, whatever their order, Grain and Masked. Files name cursors by it, so it must never change.
func (s *Selection) String() string {
	var terms []string
	for _, d := range s.Demands {
		if name := d.Role.termName(); name != "" {
			terms = append(terms, fmt.Sprintf("%s(%+q)", name, d.Name))
		}
	}
	for _, watches := range s.filter.Changes {
		name := "Changed"
		if watches[0].Added {
			name = "Added"
		}
		terms = append(terms, groupTerm(name, watches, func(w table.Watch) *schema.Component { return w.Component }))
	}
	for _, ids := range slices.Concat(s.filter.AnyOf, s.filter.AnyOfTags) {
		terms = append(terms, groupTerm("AnyOf", ids, schema.ByID))
	}
	slices.Sort(terms)
	return strings.Join(slices.Compact(terms), " ")
}

func groupTerm[T any](name string, members []T, component func(T) *schema.Component) string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = fmt.Sprintf("%+q", component(m).Name)
	}
	slices.Sort(names)
	return fmt.Sprintf("%s(%s)", name, strings.Join(slices.Compact(names), ","))
}

// termName returns the one term that has the role, AnyOf and change filters aside.
func (r Role) termName() string {
	switch {
	case r&Write != 0 && r&With == 0:
		return "OptionalWrite"
	case r&Write != 0:
		return "Write"
	case r&Read != 0 && r&With != 0:
		return "Read"
	case r&Read != 0:
		return "Optional"
	case r&With != 0:
		return "With"
	case r&Without != 0:
		return "Without"
	}
	return ""
}
