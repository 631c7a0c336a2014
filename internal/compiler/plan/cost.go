package plan

import (
	"fmt"
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/flow"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/vectorise"
)

// Shares of the time that Go takes for a loop.
const (
	worthwhile = 0.8  // vector code must take less, since its estimate is rough
	callShare  = 0.15 // what an inner loop loses by being entered once for each row
)

// mostLeast is the most rows that a loop may need before it calls vector code.
const mostLeast = 128

// vectorise gives a loop with independent rows its code, unless Go is estimated to be as fast.
func (p planner) vectorise(l *Loop, rows *ir.Rows, options flow.Options) {
	code, share, err := p.estimate(l.Graph, rows)
	if err != nil {
		l.because(err.Error())
		return
	}
	// A stride that is a parameter is 1 more often than not, and can then do without gathers.
	if share >= worthwhile && len(l.Graph.Strides) > 0 && !p.Always {
		options.Ones = l.Graph.Strides
		options.Matches = func(b *ir.Buffer) bool { return slices.Contains(l.Plan.Matched, b) }
		if graph, _ := flow.Build(rows, options); graph != nil && slices.Equal(sums(graph), l.Plan.Sums) {
			if unit, unitShare, err := p.estimate(graph, rows); err == nil {
				l.Graph, l.Ones, code, share = graph, options.Ones, unit, unitShare
			}
		}
	}
	l.capable = true
	if share >= worthwhile && !p.Always {
		l.because(fmt.Sprintf("vector code would take about %.1f times as long, with so much done lane by lane", share))
		return
	}
	if passes := l.Site.Passes; 0 < passes && passes < int64(code.Signature.Least) && !p.Always {
		l.because(tooShort)
		return
	}
	l.Code, l.Share, l.Plan.Vector = code, share, code.Signature
}

func (p planner) estimate(graph *flow.Graph, rows *ir.Rows) (code *vectorise.Loop, share float64, err error) {
	code = vectorise.New(graph, rows, p.kernel.InPlace)
	f, err := code.Func(p.Target)
	if err != nil {
		return nil, 0, err
	}
	share = code.Share(f, p.Target.Lanes)
	most := mostLeast
	if p.Always {
		most = p.Target.Lanes
	}
	code.Signature.Least = min(code.BreakEven(f, p.Target.Lanes, min(share/worthwhile, 0.95)), most)
	return code, share, nil
}

func sums(graph *flow.Graph) (all []ir.Sum) {
	for _, s := range graph.States {
		if s.Ordered() {
			all = append(all, ir.Sum{Var: s.Var, Op: s.Op})
		}
	}
	return all
}
