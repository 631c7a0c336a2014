package clock

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

var badAmounts = []float64{-1, math.NaN(), math.Inf(1), math.Inf(-1)}

func resolve(t *testing.T, p Policy) Policy {
	t.Helper()
	p, err := p.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func frame(t *testing.T, s *State, p Policy, delta float64) {
	t.Helper()
	if err := s.Advance(p, delta); err != nil {
		t.Fatal(err)
	}
	for n := 0; n < p.MaxSteps && s.TakeStep(); n++ {
	}
	s.DropDue(p)
	if err := s.Validate(); err != nil {
		t.Fatal(err)
	}
}

func wantNamed(t *testing.T, err error, name string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), name) {
		t.Errorf("error %v does not name %s", err, name)
	}
}

func TestWorkedValues(t *testing.T) {
	eighths := Policy{0.125, 4, 1}
	for _, c := range []struct {
		policy Policy
		deltas []float64
		want   State
	}{
		{eighths, []float64{0.3125, 0}, State{Elapsed: 0.3125, Tick: 2, Overstep: 0.0625}},
		{eighths, []float64{0.5625}, State{Delta: 0.5625, Elapsed: 0.5625, Tick: 4, Overstep: 0.0625}},
		{eighths, []float64{0.8125, 0.0625}, State{Delta: 0.0625, Elapsed: 0.875, Tick: 5, DroppedSeconds: 0.25, DroppedUpdates: 1}},
		{eighths, []float64{10}, State{Delta: 1, Elapsed: 1, Clamped: 9, Tick: 4, DroppedSeconds: 0.5, DroppedUpdates: 1}},
		{Policy{}, []float64{0.05}, State{Delta: 0.05, Elapsed: 0.05, Tick: 3}},
		{Policy{}, []float64{5}, State{Delta: 0.1, Elapsed: 0.1, Clamped: 4.9, Tick: 4, DroppedSeconds: 2.0 / 60, DroppedUpdates: 1}},
	} {
		var s State
		for _, d := range c.deltas {
			frame(t, &s, resolve(t, c.policy), d)
		}
		if s != c.want {
			t.Errorf("%v after %v:\n got %+v\nwant %+v", c.policy, c.deltas, s, c.want)
		}
	}
}

func TestPolicy(t *testing.T) {
	for given, want := range map[Policy]Policy{
		{}:                {1.0 / 60, 4, 0.1},
		{FixedDelta: 0.5}: {0.5, 4, 2.5},
		{1, 2, 0.25}:      {1, 2, 0.25},
		{1e308, 9, 0}:     {1e308, 9, math.MaxFloat64},
	} {
		if got := resolve(t, given); got != want {
			t.Errorf("%v resolves to %v, want %v", given, got, want)
		}
	}
	_, err := Policy{MaxSteps: -1}.Resolve()
	wantNamed(t, err, "MaxSteps")
	for _, bad := range badAmounts {
		_, err = Policy{FixedDelta: bad}.Resolve()
		wantNamed(t, err, "FixedDelta")
		_, err = Policy{MaxDelta: bad}.Resolve()
		wantNamed(t, err, "MaxDelta")
	}
}

func TestBadDeltaChangesNothing(t *testing.T) {
	for _, bad := range badAmounts {
		var s State
		wantNamed(t, s.Advance(resolve(t, Policy{}), bad), "delta")
		if s != (State{}) {
			t.Errorf("delta %v left %+v", bad, s)
		}
	}
}

func TestValidateChecksEveryAmount(t *testing.T) {
	for field := range reflect.TypeFor[State]().Fields() {
		if field.Type.Kind() != reflect.Float64 {
			continue
		}
		for _, bad := range badAmounts {
			var s State
			reflect.ValueOf(&s).Elem().FieldByIndex(field.Index).SetFloat(bad)
			wantNamed(t, s.Validate(), field.Name)
		}
	}
	wantNamed(t, (&State{Due: 0.5}).Validate(), "due")
}

func TestStepsOfAStoppedFrameStayDue(t *testing.T) {
	p := Policy{0.125, 4, 1}
	var s State
	if err := s.Advance(p, 0.375); err != nil || !s.TakeStep() || s.Tick != 1 {
		t.Fatalf("%+v, %v", s, err)
	}
	frame(t, &s, p, 0)
	if s.Tick != 3 || s.DroppedUpdates != 0 {
		t.Errorf("%+v, want tick 3 and nothing dropped", s)
	}
}

// The model counts in whole units of time, so it has no rounding.
func TestAgreesWithExactArithmetic(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		perSecond, step := float64(1+rng.IntN(10_000)), 1+rng.IntN(12)
		maxSteps := 1 + rng.IntN(1<<rng.IntN(12))
		p := Policy{float64(step) / perSecond, maxSteps, math.MaxFloat64}
		var s State
		var left, ticks, drops int
		for range 50 {
			units := rng.IntN(step * (maxSteps + 2))
			frame(t, &s, p, float64(units)/perSecond)
			due := (left + units) / step
			left = (left + units) % step
			ticks += min(due, maxSteps)
			if due > maxSteps {
				drops++
			}
			if s.Tick != uint64(ticks) || s.DroppedUpdates != uint64(drops) || math.Abs(s.Overstep*perSecond-float64(left)) > 1e-6 {
				t.Fatalf("%v: %+v, want tick %d, %d drops and %d units over", p, s, ticks, drops, left)
			}
		}
	}
}

func TestExtremesStayValid(t *testing.T) {
	amounts := []float64{math.SmallestNonzeroFloat64, 1e-12, 1, 1e300, math.MaxFloat64}
	for _, fixed := range amounts {
		for _, limit := range amounts {
			var s State
			for _, delta := range append(amounts, amounts...) {
				frame(t, &s, Policy{fixed, 4, limit}, delta)
				if s.Overstep >= fixed {
					t.Fatalf("overstep %v with steps of %v", s.Overstep, fixed)
				}
			}
		}
	}
}
