package core

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
)

// defaultGrain is the rows in a block of a parallel pass.
const defaultGrain = 4096

// Term is a part of a query. The zero Term asks for nothing.
type Term struct{ clauses []clause }

type clause struct {
	role       role
	components []*schema.Component
	grain      int
}

// role is what a term asks of its components, as a set of bits.
type role uint8

const (
	roleWith role = 1 << iota
	roleWithout
	roleRead
	roleWrite
	roleChanged
	roleAdded
	roleWatch = roleChanged | roleAdded
)

func term(r role, defs []Def) Term {
	c := clause{role: r}
	for _, def := range defs {
		c.components = append(c.components, schemaOf(def))
	}
	return Term{[]clause{c}}
}

// Read matches entities that have all of defs, and lets the pass read them.
func Read(defs ...Def) Term { return term(roleWith|roleRead, defs) }

// Write matches entities that have all of defs, and lets the pass read and write them.
func Write(defs ...Def) Term { return term(roleWith|roleRead|roleWrite, defs) }

// Optional lets the pass read defs where they are present. All rows of a span agree on that: see [Span.Has].
func Optional(defs ...Def) Term { return term(roleRead, defs) }

// With matches entities that have all of defs.
func With(defs ...Def) Term { return term(roleWith, defs) }

// Without matches entities that have none of defs.
func Without(defs ...Def) Term { return term(roleWithout, defs) }

// And makes several terms one.
func And(terms ...Term) Term {
	var all Term
	for _, t := range terms {
		all.clauses = append(all.clauses, t.clauses...)
	}
	return all
}

// Grain sets the rows in a block of a parallel pass, by default 4,096. A pass over fewer than four blocks'
// worth of rows runs on the caller, so a heavy kernel over few rows wants a small grain. Grain panics if rows
// is less than 1.
func Grain(rows int) Term {
	if rows < 1 {
		panic(fail(ErrInvalid, "Grain", "a block needs at least 1 row, not %d", rows))
	}
	return Term{[]clause{{grain: rows}}}
}

// demand is all that a query's terms ask of one component.
type demand struct {
	*schema.Component
	role role
}

// selection is a query's terms, merged and checked.
type selection struct {
	demands []demand
	filter  table.Filter
	grain   int
	written uint64 // a bit for each id of a Write term, modulo 64
}

// compile merges terms, and returns an error if they contradict each other.
func compile(op string, terms []Term) (selection, *Error) {
	var s selection
	for _, c := range And(terms...).clauses {
		if c.grain != 0 {
			if s.grain != 0 && s.grain != c.grain {
				return s, fail(ErrInvalid, op, "the terms give Grain as both %d and %d", s.grain, c.grain).hint("keep one")
			}
			s.grain = c.grain
		}
		for _, component := range c.components {
			s.demand(component).role |= c.role
		}
		if c.role&roleWatch != 0 {
			var watches []table.Watch
			for _, component := range c.components {
				watches = append(watches, table.Watch{Component: component, Added: c.role == roleAdded})
			}
			s.filter.Changes = append(s.filter.Changes, watches)
		}
	}
	if s.grain == 0 {
		s.grain = defaultGrain
	}
	if d := s.demand(Disabled.def); d.role&^roleWatch == 0 {
		d.role |= roleWithout
	}
	for _, d := range s.demands {
		if d.role&roleWrite != 0 {
			s.written |= 1 << (d.ID & 63)
		}
		switch {
		case d.role&roleWithout != 0 && d.role&(roleWith|roleRead) != 0:
			return s, fail(ErrInvalid, op, "the terms both exclude the component and ask for it").of(d.Component).
				hint("drop the Without term or the other one")
		case !d.Sparse && d.role&roleWith != 0:
			s.filter.Has = append(s.filter.Has, d.ID)
		case !d.Sparse && d.role&roleWithout != 0:
			s.filter.Lacks = append(s.filter.Lacks, d.ID)
		case !d.Sparse:
		case d.role&roleWith != 0:
			s.filter.With = append(s.filter.With, d.ID)
		case d.role&roleWithout != 0:
			s.filter.Without = append(s.filter.Without, d.ID)
		case d.role&roleRead != 0:
			s.filter.Split = append(s.filter.Split, d.ID)
		}
	}
	for _, watches := range s.filter.Changes {
		if !slices.ContainsFunc(watches, func(w table.Watch) bool { return s.demand(w.Component).role&roleWithout == 0 }) {
			err := fail(ErrInvalid, op, "a Changed or Added term names nothing that a match can have").hint("drop it or the Without term")
			if len(watches) > 0 {
				err.of(watches[0].Component)
			}
			if slices.ContainsFunc(watches, func(w table.Watch) bool { return w.Component == Disabled.def }) {
				err.hint("a query sees disabled entities only if it names core.Disabled in With or Optional")
			}
			return s, err
		}
	}
	return s, nil
}

func (s *selection) demand(c *schema.Component) *demand {
	i := slices.IndexFunc(s.demands, func(d demand) bool { return d.Component == c })
	if i < 0 {
		i, s.demands = len(s.demands), append(s.demands, demand{Component: c})
	}
	return &s.demands[i]
}

// String describes the terms, whatever their order and Grain. Files name cursors by it, so it must never change.
func (s *selection) String() string {
	var terms []string
	for _, d := range s.demands {
		if name := d.role.termName(); name != "" {
			terms = append(terms, fmt.Sprintf("%s(%+q)", name, d.Name))
		}
	}
	for _, watches := range s.filter.Changes {
		name, names := "Changed", make([]string, len(watches))
		for i, w := range watches {
			names[i] = fmt.Sprintf("%+q", w.Name)
		}
		if watches[0].Added {
			name = "Added"
		}
		slices.Sort(names)
		terms = append(terms, fmt.Sprintf("%s(%s)", name, strings.Join(slices.Compact(names), ",")))
	}
	slices.Sort(terms)
	return strings.Join(slices.Compact(terms), " ")
}

// termName returns the one term that has the role, change filters aside.
func (r role) termName() string {
	switch {
	case r&roleWrite != 0:
		return "Write"
	case r&roleRead != 0 && r&roleWith != 0:
		return "Read"
	case r&roleRead != 0:
		return "Optional"
	case r&roleWith != 0:
		return "With"
	case r&roleWithout != 0:
		return "Without"
	}
	return ""
}

func (s *selection) writes(id uint32) bool {
	for _, d := range s.demands {
		if d.ID == id {
			return d.role&roleWrite != 0
		}
	}
	return false
}
