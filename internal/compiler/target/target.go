// Package target describes a level to the compiler, takes a function through the
// passes for one, and holds what the printers of all levels share.
package target

import (
	"fmt"

	"github.com/stoa-ecs/stoa/internal/compiler/expand"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// Level is an instruction set.
type Level struct {
	Name  string // of its constant in package kernelrt
	Arch  string // GOARCH
	Lanes int    // 32-bit lanes in a register

	// Legalise rewrites operations in a way that is particular to the level. Package
	// expand takes on the others for which Has reports false.
	Legalise ssa.Rule
	Has      func(v *ssa.Value) bool
	Machine  regalloc.Machine
	// DearBlends says that a Select costs about as much as two bitwise operations.
	DearBlends bool
	// Fuse, if not nil, joins operations that one instruction does.
	Fuse func(*ssa.Func)
	// Timing, if not nil, has long loop bodies pipelined, and lets [Level.Fastest] choose.
	Timing *ssa.Timing

	// Print returns the functions in Go assembly. Yield is the Go function that they
	// call to let the runtime preempt them.
	Print func(funcs []Func, yield string) string
}

// Func is a function to print.
type Func struct {
	Symbol   string
	Fallback string // if not empty, the function of a narrower level that gets a call which bails out before its rows
	*regalloc.Program
}

// invariants is how many vector registers interleaving leaves for what a loop does not change.
const invariants = 3

type pass struct {
	name string
	run  func(*ssa.Func)
}

func (l *Level) passes(e *expand.Expander) []pass {
	// Sharing may simplify to what the level lacks, so it legalises again.
	legalise := func(f *ssa.Func) {
		f.MasksAreVectors = l.Machine.Registers[ssa.Mask] == 0
		ssa.Expand(f, e.Rule)
	}
	dropDead, hoist := pass{"drop dead values", ssa.DropDead}, pass{"hoist", ssa.Hoist}
	passes := []pass{
		dropDead,
		{"drop unchanging variables", ssa.Share},
		{"mask sums", ssa.MaskSums},
		dropDead,
		{"unroll", ssa.Unroll},
		{"share unrolled values", ssa.Share},
		{"subtract masked terms", func(f *ssa.Func) {
			if l.DearBlends {
				ssa.SubtractMasked(f)
				ssa.DropDead(f)
			}
		}},
		{"cheapen", func(f *ssa.Func) { ssa.Cheapen(f, l.Has) }},
		{"share gathers", ssa.ShareGathers},
		{"carry stores", ssa.CarryStores},
		{"merge checks", ssa.MergeChecks},
		{"skip blends", ssa.SkipBlends},
		dropDead,
		hoist,
		{"hoist loads", ssa.HoistLoads},
		{"legalise", legalise},
		dropDead,
		hoist,
		{"share hoisted values", legalise},
		dropDead,
	}
	if l.Timing != nil {
		pipeline := pass{"pipeline", func(f *ssa.Func) { ssa.Pipeline(f, *l.Timing) }}
		passes = append(passes, pipeline, hoist, pass{"share pipelined values", legalise}, dropDead)
	}
	passes = append(passes, pass{"reduce strength", ssa.ReduceStrength}, dropDead, pass{"sink into branches", ssa.SinkIntoBranches})
	if l.Fuse != nil {
		passes = append(passes, pass{"fuse", l.Fuse}, dropDead)
	}
	if l.Timing != nil {
		room := l.Machine.Registers
		room[ssa.Vector] -= invariants
		passes = append(passes, pass{"interleave", func(f *ssa.Func) { ssa.Interleave(f, *l.Timing, room) }})
	}
	return append(passes, pass{"schedule", ssa.Schedule})
}

// Compile optimises f, which was built for the level's lanes and is used up, and
// allocates its registers. It also returns a short phrase for each kind of operation
// that runs lane by lane. An error is a fault of the compiler.
func (l *Level) Compile(f *ssa.Func) (program *regalloc.Program, laneByLane []string, err error) {
	f.Lanes = l.Lanes
	if err := ssa.Verify(f); err != nil {
		return nil, nil, fmt.Errorf("internal error for %s, after vectorising: %w", l.Name, err)
	}
	e := &expand.Expander{Has: l.Has, Own: l.Legalise}
	for _, pass := range l.passes(e) {
		pass.run(f)
		if err := ssa.Verify(f); err != nil {
			return nil, nil, fmt.Errorf("internal error for %s, after %q: %w", l.Name, pass.name, err)
		}
	}
	ssa.Walk(f.Body, func(v *ssa.Value) {
		if v.Op < ssa.Phi && !l.Has(v) {
			err = fmt.Errorf("internal error: %s has no instruction for %v", l.Name, v)
		}
	})
	if err != nil {
		return nil, nil, err
	}
	return regalloc.Allocate(f, l.Machine), e.LaneByLane, nil
}
