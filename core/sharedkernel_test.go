package core_test

import (
	"fmt"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func wantIneligible[P any](r *rig, reason string, terms ...core.Term) {
	r.Helper()
	r.is(core.SharedKernelEligible[P](terms...), core.ErrIneligible, reason)
	r.panics(core.ErrIneligible, func() { core.DefineSharedKernel("unfit", func(core.Span, P) {}, terms...) }, reason, `"unfit"`)
}

func TestIneligibleKernels(t *testing.T) {
	r := newRig(t)
	write := core.Write(tallies)
	wantIneligible[int](r, "no Read or Write")
	wantIneligible[int](r, "no Read or Write", core.With(tallies), core.Optional(tallyBonus), core.Read())
	wantIneligible[int](r, "both exclude", write, core.Without(tallies))
	wantIneligible[int](r, "Grain", write, core.Grain(1), core.Grain(2))
	wantIneligible[int](r, "change filter", write, core.Changed(tallies))
	wantIneligible[int](r, "change filter", write, core.Added(tallyBonus))

	type nested struct{ In [2]struct{ Text string } }
	wantIneligible[nested](r, "params.In[].Text has type string", write)
	wantIneligible[*int](r, "pointers", write)
	wantIneligible[[]int](r, "pointers", write)
	wantIneligible[map[int]int](r, "pointers", write)
	wantIneligible[func()](r, "pointers", write)
	wantIneligible[chan int](r, "pointers", write)
	wantIneligible[any](r, "pointers", write)
}

func testManagedField[F any](r *rig) {
	r.Helper()
	c := core.Define[struct{ Held F }](core.Name("managed"))
	for _, term := range []core.Term{core.Read(c), core.Write(c), core.Optional(c)} {
		wantIneligible[int](r, `field "Held"`, core.Write(tallies), term)
	}
	r.ok(core.SharedKernelEligible[int](core.Write(tallies), core.With(c)))
}

func TestManagedFieldsAreIneligible(t *testing.T) {
	r := newRig(t)
	testManagedField[string](r)
	testManagedField[[]float32](r)
	testManagedField[core.UniqueRef[int]](r)
	testManagedField[core.SharedRef[int]](r)
	testManagedField[[]core.SharedRef[int]](r)
}

func TestEligibleKernels(t *testing.T) {
	type params struct {
		On    bool
		Grid  [2][3]float32
		Who   core.Entity
		Phase complex64
	}
	check(core.SharedKernelEligible[params](core.Read(tallies)))
	check(core.SharedKernelEligible[struct{}](core.And(core.Write(tallies), core.With(tallyLit))))
}

func TestKernelNeedsANameAndAFunction(t *testing.T) {
	r := newRig(t)
	read := core.Read(tallies)
	r.panics(core.ErrInvalid, func() { core.DefineSharedKernel("", func(core.Span, int) {}, read) })
	r.panics(core.ErrInvalid, func() { core.DefineSharedKernel[int]("empty", nil, read) }, "empty")
}

func TestDispatchModeNames(t *testing.T) {
	got := fmt.Sprint(core.DispatchInline, core.DispatchThreads, core.DispatchExecutor, core.DispatchMode(-1))
	equal(t, got, "inline threads executor DispatchMode(-1)")
}
