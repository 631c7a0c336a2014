package target

import (
	"slices"

	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// A rough processor, beside what a level's Timing says of it.
const (
	decoded     = 6  // instructions in a cycle
	vectorUnits = 4  // operations on vectors in a cycle
	ports       = 2  // loads and stores in a cycle
	reload      = 8  // cycles from a store to the result of loading it again
	innerPasses = 16 // that an inner loop is taken to make
	shortPass   = 24 // the most instructions in a pass whose time goes to its jumps, if it has a branch
)

// An estimate is the cycles that a pass of a loop takes.
type estimate struct {
	cycles float64
	busy   float64 // if no instruction had to wait for another's result
	jumpy  bool    // it is short, and may skip a part
}

// estimateRows returns the estimate for the row loop, with every branch taken.
func estimateRows(p *regalloc.Program, t *ssa.Timing) estimate {
	top := slices.IndexFunc(p.Code, func(in *regalloc.Instr) bool { return in.Op == ssa.Label && in.Imm == regalloc.RowsEnd+1 })
	if top < 0 {
		return estimate{}
	}
	e, _ := estimateLoop(p.Code[top+1:], p, t)
	return e
}

// estimateLoop returns the estimate for the loop whose body starts the code, and the length of that.
func estimateLoop(code []*regalloc.Instr, p *regalloc.Program, t *ssa.Timing) (e estimate, length int) {
	var own []*regalloc.Instr
	for ; code[length].Op != ssa.JumpIf; length++ {
		switch in := code[length]; {
		case in.Op != ssa.Label:
			own = append(own, in)
		case in.Imm%2 == 1:
			inner, n := estimateLoop(code[length+1:], p, t)
			passes := float64(innerPasses)
			if length += n + 1; code[length-1].Op != ssa.Yield { // it goes through the lanes
				passes = float64(p.Lanes) / 2
			}
			e.cycles, e.busy = e.cycles+passes*inner.cycles, e.busy+passes*inner.busy
		}
	}
	own = append(own, code[length])
	busy, window := throughput(own, p, t), t.Window
	if 2*len(own) > window {
		window /= 3 // in a long body, the instructions of one chain fill the queue of their unit
	}
	jumpy := length < shortPass && e.cycles == 0 && slices.ContainsFunc(own, func(in *regalloc.Instr) bool { return in.Op == ssa.JumpUnless })
	return estimate{e.cycles + max(busy, chains(own, t, window)), e.busy + busy, jumpy}, length
}

// asValue returns as much of the value that an instruction makes as a Timing looks at.
func asValue(in *regalloc.Instr) *ssa.Value { return &ssa.Value{Op: in.Op, Type: in.Type, Imm: in.Imm} }

// throughput returns the cycles for which a pass occupies the busiest part of the processor.
func throughput(body []*regalloc.Instr, p *regalloc.Program, t *ssa.Timing) float64 {
	var vectors, accesses, divider float64
	for _, in := range body {
		divider += float64(t.Divider(asValue(in)))
		for _, l := range append(slices.Clip(in.Src), in.Dst) {
			if l != nil && l.Reg < 0 && l.Class != ssa.Scalar {
				accesses++
			}
		}
		switch {
		case in.Op == ssa.Gather || in.Op == ssa.Fetch:
			accesses, vectors = accesses+float64(p.Vector/2), vectors+float64(p.Vector)
		case in.Op.Accesses():
			accesses++
		case in.Op != ssa.Move && in.Dst != nil && in.Dst.Class != ssa.Scalar:
			vectors++
		}
	}
	return max(float64(len(body))/decoded, vectors/vectorUnits, accesses/ports, divider)
}

// chains returns the cycles that a pass takes on a processor with units to spare, which
// can look only so many instructions ahead.
func chains(body []*regalloc.Instr, t *ssa.Timing, window int) float64 {
	type place struct {
		class ssa.Class
		reg   int
		slot  int64
	}
	ready := map[place]float64{}
	var wait func(operands []*regalloc.Loc) float64
	wait = func(operands []*regalloc.Loc) (until float64) {
		for _, l := range operands {
			if l.Load != nil {
				until = max(until, wait(l.Load.Src)+float64(t.Latency(asValue(l.Load))))
			} else if l.Origin == nil {
				until = max(until, ready[place{l.Class, l.Reg, l.Slot}])
			}
		}
		return until
	}
	passes := 2 + 2*window/len(body)
	started := make([]float64, 0, 2*passes*len(body)) // when each instruction and all before it have
	for range 2 * passes {
		for _, in := range body {
			n := len(started)
			start := wait(in.Src)
			if n >= window && slices.ContainsFunc(in.Src, func(l *regalloc.Loc) bool { return l.Class != ssa.Scalar }) { // addresses run ahead
				start = max(start, started[n-window])
			}
			if l := in.Dst; l != nil {
				latency := float64(t.Latency(asValue(in)))
				if in.Op == ssa.Move {
					latency = float64(reload * max(-l.Reg, 0))
				}
				ready[place{l.Class, l.Reg, l.Slot}] = start + latency
			}
			if n > 0 {
				start = max(start, started[n-1])
			}
			started = append(started, start)
		}
	}
	return (started[len(started)-1] - started[len(started)/2-1]) / float64(passes)
}
