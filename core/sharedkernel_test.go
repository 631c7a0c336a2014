package core_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// wantKernelError checks an error's kind, unless that is nil, and that its text has each of the parts.
func wantKernelError(t *testing.T, err, kind error, parts ...string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		t.Fatalf("got %v, want %v", err, kind)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Fatalf("the error does not say %q: %v", part, err)
		}
	}
}

func kernelPanic(call func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	call()
	return nil
}

func wantIneligible[P any](t *testing.T, reason string, terms ...core.Term) {
	t.Helper()
	wantKernelError(t, core.SharedKernelEligible[P](terms...), core.ErrIneligible, reason)
	err := kernelPanic(func() { core.DefineSharedKernel("unfit", func(core.Span, P) {}, terms...) })
	wantKernelError(t, err, core.ErrIneligible, reason, `"unfit"`)
}

func TestIneligibleKernels(t *testing.T) {
	write := core.Write(tallies)
	wantIneligible[int](t, "no Read or Write")
	wantIneligible[int](t, "no Read or Write", core.With(tallies), core.Optional(tallyBonus), core.Read())
	wantIneligible[int](t, "both exclude", write, core.Without(tallies))
	wantIneligible[int](t, "Grain", write, core.Grain(1), core.Grain(2))
	wantIneligible[int](t, "change filter", write, core.Changed(tallies))
	wantIneligible[int](t, "change filter", write, core.Added(tallyBonus))

	type nested struct{ In [2]struct{ Text string } }
	wantIneligible[nested](t, "params.In[].Text has type string", write)
	wantIneligible[*int](t, "pointers", write)
	wantIneligible[[]int](t, "pointers", write)
	wantIneligible[map[int]int](t, "pointers", write)
	wantIneligible[func()](t, "pointers", write)
	wantIneligible[chan int](t, "pointers", write)
	wantIneligible[any](t, "pointers", write)
}

func testManagedField[F any](t *testing.T) {
	t.Helper()
	c := core.Define[struct{ Held F }](core.Name("managed"))
	for _, term := range []core.Term{core.Read(c), core.Write(c), core.Optional(c)} {
		wantIneligible[int](t, `field "Held"`, core.Write(tallies), term)
	}
	noKernelError(t, core.SharedKernelEligible[int](core.Write(tallies), core.With(c)))
}

func TestManagedFieldsAreIneligible(t *testing.T) {
	testManagedField[string](t)
	testManagedField[[]float32](t)
	testManagedField[core.UniqueRef[int]](t)
	testManagedField[core.SharedRef[int]](t)
	testManagedField[[]core.SharedRef[int]](t)
}

func TestEligibleKernels(t *testing.T) {
	type params struct {
		On    bool
		Grid  [2][3]float32
		Who   core.Entity
		Phase complex64
	}
	err := errors.Join(
		core.SharedKernelEligible[params](core.Read(tallies)),
		core.SharedKernelEligible[struct{}](core.And(core.Write(tallies), core.With(tallyLit))))
	if err != nil {
		t.Error(err)
	}
}

func TestKernelNeedsANameAndAFunction(t *testing.T) {
	read := core.Read(tallies)
	wantKernelError(t, kernelPanic(func() { core.DefineSharedKernel("", func(core.Span, int) {}, read) }), core.ErrInvalid)
	wantKernelError(t, kernelPanic(func() { core.DefineSharedKernel[int]("empty", nil, read) }), core.ErrInvalid, "empty")
}

func TestDispatchModeNames(t *testing.T) {
	got := fmt.Sprint(core.DispatchInline, core.DispatchThreads, core.DispatchExecutor, core.DispatchMode(-1))
	if want := "inline threads executor DispatchMode(-1)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
