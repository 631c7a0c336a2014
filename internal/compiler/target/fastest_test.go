package target_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/avx2"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// squaring returns a function that squares each float again and again, or with no loop just once.
func squaring(lanes int, loop bool) *ssa.Func {
	s := newSketch(lanes)
	s.rows(int64(lanes), nil, func(row *ssa.Value) {
		at := ssa.Address{Index: row, Scale: 4, Memory: 1}
		x := s.access(ssa.Load, ir.F32, at)
		if loop {
			j := s.phi(s.int(0))
			x = s.phi(x)
			s.region(ssa.Loop, &ssa.Region{Phis: list(j, x), Cond: list(j, s.most)}, func() {
				j.Args[1], x.Args[1] = s.imm(ssa.SAddImm, ir.None, 1, j), s.op(ssa.Mul, ir.F32, x, x)
			})
		}
		s.access(ssa.Store, ir.F32, at, s.op(ssa.Mul, ir.F32, x, x))
	})
	f := s.build()
	f.Lanes = lanes
	return f
}

func TestOnlyALoopThatWaitsGetsTwoVectors(t *testing.T) {
	for _, test := range []struct {
		loop            bool
		mostLanes, want int
	}{{true, 16, 16}, {true, 8, 8}, {false, 16, 8}} {
		program, _, err := avx2.Level.Fastest(func(lanes int) (*ssa.Func, error) { return squaring(lanes, test.loop), nil }, test.mostLanes)
		if err != nil {
			t.Fatal(err)
		}
		if program.Lanes != test.want {
			t.Errorf("%+v gets %d lanes", test, program.Lanes)
		}
	}
}
