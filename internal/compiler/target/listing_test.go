package target_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/avx2"
	"github.com/stoa-ecs/stoa/internal/compiler/avx512"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/neon"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// rowLoop returns the mnemonics of the row loop of s, and what runs lane by lane.
func rowLoop(t *testing.T, level *target.Level, s *sketch) (mnemonics string, laneByLane []string) {
	program, laneByLane, err := level.Compile(s.build())
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(level.Print([]target.Func{{Symbol: "f", Program: program}}, "yield"), "rows:\n")
	text, _, _ = strings.Cut(text, "done:\n")
	var all []string
	for line := range strings.Lines(text) {
		if _, comment, ok := strings.Cut(line, "// "); ok {
			line = comment
		}
		all = append(all, strings.Fields(line)[0])
	}
	return strings.Join(all, " "), laneByLane
}

// mapping returns a function that stores what body makes of each vector of floats.
func mapping(level *target.Level, body func(s *sketch, x *ssa.Value) *ssa.Value) *sketch {
	s := newSketch(level.Lanes)
	s.rows(int64(level.Lanes), nil, func(row *ssa.Value) {
		at := ssa.Address{Index: row, Scale: 4, Memory: 1}
		s.access(ssa.Store, ir.F32, at, body(s, s.access(ssa.Load, ir.F32, at)))
	})
	return s
}

func TestRowLoops(t *testing.T) {
	for _, test := range []struct {
		name               string
		body               func(s *sketch, x *ssa.Value) *ssa.Value
		avx2, avx512, neon string // before the store, and on NEON after the load
	}{
		{"a load that never changes", func(s *sketch, x *ssa.Value) *ssa.Value {
			k := s.access(ssa.Broadcast, ir.F32, ssa.Address{Offset: 4})
			return s.op(ssa.Mul, ir.F32, x, s.op(ssa.Sqrt, ir.F32, k))
		}, "VMULPS", "VMULPS", "fmul"},
		{"a choice of zero", func(s *sketch, x *ssa.Value) *ssa.Value {
			zero := s.constant(ir.F32, 0)
			return s.op(ssa.Select, ir.I32, s.op(ssa.MNot, ir.I32, s.op(ssa.Lt, ir.F32, x, s.constant(ir.F32, 1))), x, zero)
		}, "VMOVUPS VCMPPS VANDNPS", "VMOVUPS VCMPPS VMOVAPS.Z", "fcmgt bic"},
		{"a choice of the lesser", func(s *sketch, x *ssa.Value) *ssa.Value {
			one := s.constant(ir.F32, fromFloat(ir.F32, 1))
			return s.op(ssa.Select, ir.I32, s.op(ssa.Lt, ir.F32, one, x), one, x)
		}, "VMINPS", "VMINPS", "fcmgt bsl"},
		{"counting", func(s *sketch, x *ssa.Value) *ssa.Value {
			one := s.constant(ir.I32, 1)
			return s.op(ssa.Select, ir.I32, s.op(ssa.Lt, ir.I32, x, one), s.op(ssa.Add, ir.I32, x, one), x)
		}, "VMOVUPS VPCMPGTD VPSUBD", "VMOVUPS VPCMPD VPADDD", "cmgt sub"},
		{"a rotation", func(s *sketch, x *ssa.Value) *ssa.Value {
			return s.do(ssa.Or, s.imm(ssa.Shl, ir.U32, 8, x), s.imm(ssa.Shr, ir.U32, 24, x))
		}, "VMOVUPS VPSHUFB", "VMOVUPS VPROLD", "shl sri"},
		{"division by a constant", func(s *sketch, x *ssa.Value) *ssa.Value {
			return s.op(ssa.Div, ir.U32, x, s.constant(ir.U32, 10))
		}, "VMOVUPS VPMULUDQ VPSRLQ VPMULUDQ VPSRLQ VPAND VPOR VPSRLD",
			"VMOVUPS VPMULUDQ VPSRLQ VPMULUDQ VPSRLQ VPTERNLOGD VPSRLD", "umull umull2 uzp2 ushr"},
	} {
		for level, want := range map[*target.Level]string{
			avx2.Level:   test.avx2 + " VMOVUPS ADDQ CMPQ JLT",
			avx512.Level: test.avx512 + " VMOVUPS ADDQ CMPQ JLT",
			neon.Level:   "ADD ldr " + test.neon + " ADD str ADD CMP BLT",
		} {
			if got, _ := rowLoop(t, level, mapping(level, test.body)); got != want {
				t.Errorf("%s on %s is %s, want %s", test.name, level.Name, got, want)
			}
		}
	}
}

func TestWhatRunsLaneByLaneIsNamed(t *testing.T) {
	for level, want := range map[*target.Level][]string{
		avx2.Level:   {"int64 division", "masked load of uint8"},
		avx512.Level: {"int64 division"},
		neon.Level:   {"int64 division", "masked load of uint8", "masked load of float32"},
	} {
		_, got := rowLoop(t, level, mapping(level, func(s *sketch, x *ssa.Value) *ssa.Value {
			for _, t := range []ir.Type{ir.I32, ir.I64, ir.I64} {
				x = s.op(ssa.Div, t, s.op(ssa.Div, ir.U64, x, s.constant(ir.U64, 7)), x)
			}
			for _, t := range []ir.Type{ir.U8, ir.F32} {
				x = s.access(ssa.MaskedLoad, t, ssa.Address{}, s.op(ssa.Lt, ir.I32, x, s.constant(ir.I32, 0)))
			}
			return x
		}))
		if !slices.Equal(got, want) {
			t.Errorf("%s names %q, want %q", level.Name, got, want)
		}
	}
}

func TestALongChainIsPipelinedUnlessItReadsItsOwnStores(t *testing.T) {
	for distance, want := range map[int64]bool{0: true, -4: false, -64: false} {
		loop, _ := rowLoop(t, avx2.Level, chain(avx2.Level.Lanes, distance, true))
		if got := strings.Contains(loop, "CMOVQGT"); got != want { // that keeps a counter which runs ahead in range
			t.Errorf("at distance %d, pipelined is %v, want %v: %s", distance, got, want, loop)
		}
	}
}
