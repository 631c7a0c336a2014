package core

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/stoa-ecs/stoa/internal/table"
)

// Stats is a summary of a world that shares no memory with it. It prints as a table.
type Stats struct {
	Entities    int
	Buffers     int // live slices and lists of holders
	Strings     int // live strings
	References  int // live unique and shared references
	Workers     int
	Bytes       int64 // that count toward MemoryLimit
	MemoryLimit int64
	Tables      []TableStats  // in the order of their components' names; empty ones too, until Shrink
	Systems     []SystemStats // in the order they were added
}

// SystemStats describes a system. It is counted and timed only under [Options.Profile].
type SystemStats struct {
	Name        string
	Phase       Phase
	Runs        int
	Total, Last time.Duration // with the flush of its commands
}

// TableStats describes the table of one set of components.
type TableStats struct {
	Components []string // sorted; sparse tags are no part of the set
	Rows       int
	Capacity   int
	Bytes      int64
}

// Inspect returns a summary of the world, poisoned or not.
func (w *World) Inspect() Stats {
	s := Stats{Entities: w.Len(), Workers: w.options.Workers, MemoryLimit: w.options.MemoryLimit}
	if !w.store.Closed() {
		s.Bytes = w.store.Account.Bytes()
		s.Buffers, s.Strings, s.References = w.store.Cells.Pool.Len()+w.store.Links.Unbuffered(), w.store.Cells.Strings(), w.store.Cells.References()
	}
	for _, t := range slices.SortedFunc(slices.Values(w.store.Graph.Tables), table.Compare) {
		stats := TableStats{Rows: t.Len, Capacity: t.Cap, Bytes: int64(len(t.Slab().Bytes()))}
		for _, c := range t.Components {
			stats.Components = append(stats.Components, c.Name)
		}
		s.Tables = append(s.Tables, stats)
	}
	for _, system := range w.schedule.systems {
		s.Systems = append(s.Systems, system.stats)
	}
	return s
}

// String lays the summary out for people. The layout may change.
func (s Stats) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d entities, %d tables, %d workers, %d of %d bytes\n", s.Entities, len(s.Tables), s.Workers, s.Bytes, s.MemoryLimit)
	fmt.Fprintf(&b, "%d buffers, %d strings, %d references\n", s.Buffers, s.Strings, s.References)
	out := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "rows\tcapacity\tbytes\tcomponents")
	for _, t := range s.Tables {
		names := make([]string, len(t.Components))
		for i, name := range t.Components {
			names[i] = printable(name)
		}
		fmt.Fprintf(out, "%d\t%d\t%d\t%s\n", t.Rows, t.Capacity, t.Bytes, strings.Join(names, ", "))
	}
	if len(s.Systems) > 0 {
		fmt.Fprintln(out, "\nruns\ttotal\tlast\tphase\tsystem")
	}
	for _, system := range s.Systems {
		fmt.Fprintf(out, "%d\t%v\t%v\t%v\t%s\n", system.Runs, system.Total, system.Last, system.Phase, printable(system.Name))
	}
	out.Flush() // a strings.Builder cannot fail
	return b.String()
}

// printable quotes a name that would break the layout or speak to the terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(name)
	}
	return name
}
