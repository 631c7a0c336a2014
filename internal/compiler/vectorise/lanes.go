package vectorise

import (
	"math"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
)

// MostLanes returns how far the lanes may be raised above those of a level. A sum has
// only so many partial results, and more lanes would fail a check of the distance between indices more often.
func (l *Loop) MostLanes() int {
	g, most := l.graph, math.MaxInt
	if slices.ContainsFunc(g.States, (*flow.State).Ordered) {
		most = ir.Partials
	}
	flow.Walk(slices.Concat(g.Entry.Body, g.Rows.Body), func(n *flow.Node) {
		if n.Op == flow.Lanes {
			most = 0
		}
	})
	return most
}
