// Package clock is the arithmetic of a fixed time step. A frame is Advance, then TakeStep until it reports
// false or the policy's MaxSteps have run, then DropDue.
//
// Every product is converted to float64 before it is used, which keeps the compiler from fusing it into a
// sum, so the results are the same on every CPU.
package clock

import (
	"cmp"
	"fmt"
	"math"
)

// tolerance is the part of a step that rounding may take away or leave over.
const tolerance = 1e-9

// The default MaxSteps is the steps in coveredSeconds, within these bounds. The upper one allows for steps of a
// nanosecond, and keeps a frame from running for ever with shorter ones.
const coveredSeconds, leastSteps, mostSteps = 4.0 / 60, 4, 1 << 27

// Clock is a state with its policy.
type Clock struct {
	State
	Policy Policy // resolved
	asked  Policy
}

// New returns a clock at its start. Resolve must accept the policy.
func New(p Policy) Clock {
	c := Clock{asked: p}
	c.Adopt(0)
	return c
}

// Adopt gives the clock the FixedDelta of a snapshot, unless its policy has one. The defaults that depend on it
// follow. The value must be finite and not negative, and 0 is the default.
func (c *Clock) Adopt(fixedDelta float64) {
	p := c.asked
	p.FixedDelta = cmp.Or(p.FixedDelta, fixedDelta)
	c.Policy = p.withDefaults()
}

// Policy says how real time becomes fixed steps. A field that is 0 asks for its default.
type Policy struct {
	FixedDelta float64 // seconds in a step
	MaxSteps   int     // steps in a frame
	MaxDelta   float64 // seconds in a frame
}

// Resolve returns p with its defaults filled in, or an error that names a bad field.
func (p Policy) Resolve() (Policy, error) {
	if err := checkAmounts(amount{"FixedDelta", p.FixedDelta}, amount{"MaxDelta", p.MaxDelta}); err != nil {
		return Policy{}, err
	}
	if p.MaxSteps < 0 {
		return Policy{}, fmt.Errorf("MaxSteps is %d, and must not be negative", p.MaxSteps)
	}
	return p.withDefaults(), nil
}

func (p Policy) withDefaults() Policy {
	p.FixedDelta = cmp.Or(p.FixedDelta, 1.0/60)
	p.MaxSteps = cmp.Or(p.MaxSteps, int(min(max(math.Ceil(coveredSeconds/p.FixedDelta-tolerance), leastSteps), mostSteps)))
	p.MaxDelta = cmp.Or(p.MaxDelta, max(0.1, finite((float64(p.MaxSteps)+1)*p.FixedDelta)))
	return p
}

// State is all that a clock remembers. The zero State is a new clock. Times are in seconds, and totals
// stop at the largest float64.
type State struct {
	Delta          float64 // of the latest frame, after clamping
	Elapsed        float64 // the sum of Delta
	Clamped        float64 // the sum of what clamping cut off
	Overstep       float64 // what is left over after the steps that have run or are due
	Due            float64 // whole steps not yet run; a float because a policy may allow any number
	DroppedSeconds float64
	Tick           uint64 // steps that have begun
	DroppedUpdates uint64 // frames that dropped a step
}

// Validate reports a field that no sequence of frames could have produced. It is for a state read from a file.
func (s *State) Validate() error {
	err := checkAmounts(
		amount{"Delta", s.Delta}, amount{"Elapsed", s.Elapsed}, amount{"Clamped", s.Clamped},
		amount{"Overstep", s.Overstep}, amount{"Due", s.Due}, amount{"DroppedSeconds", s.DroppedSeconds})
	if err == nil && s.Due != math.Floor(s.Due) {
		return fmt.Errorf("the number of steps due is %v, and must be whole", s.Due)
	}
	return err
}

// CheckDelta returns the error that Advance would give for delta.
func CheckDelta(delta float64) error { return checkAmounts(amount{"delta", delta}) }

// Advance begins a frame of delta seconds under a resolved policy. After an error s is unchanged.
func (s *State) Advance(p Policy, delta float64) error {
	if err := CheckDelta(delta); err != nil {
		return err
	}
	s.Delta = min(math.Abs(delta), p.MaxDelta) // Abs clears the sign of a negative zero
	s.Clamped = finite(s.Clamped + (delta - s.Delta))
	s.Elapsed = finite(s.Elapsed + s.Delta)
	s.Overstep = finite(s.Overstep + s.Delta)

	// One division finds the steps, because subtracting them one by one would add up the rounding.
	steps := math.Floor(finite(s.Overstep/p.FixedDelta) + tolerance)
	if steps == 0 {
		return nil
	}
	s.Due = finite(s.Due + steps)
	s.Overstep -= float64(steps * p.FixedDelta)
	if s.Overstep <= float64(tolerance*p.FixedDelta) || s.Overstep >= p.FixedDelta {
		s.Overstep = 0
	}
	return nil
}

// TakeStep begins one of the steps that are due, and reports whether there was one. Steps that a frame
// neither takes nor drops stay due.
func (s *State) TakeStep() bool {
	if s.Due == 0 {
		return false
	}
	s.Due--
	s.Tick++
	return true
}

// DropDue gives up the steps that are still due.
func (s *State) DropDue(p Policy) {
	if s.Due == 0 {
		return
	}
	s.DroppedSeconds = finite(s.DroppedSeconds + float64(s.Due*p.FixedDelta))
	s.DroppedUpdates++
	s.Due = 0
}

func finite(x float64) float64 { return min(x, math.MaxFloat64) }

type amount struct {
	name  string
	value float64
}

func checkAmounts(amounts ...amount) error {
	for _, a := range amounts {
		if !(a.value >= 0 && a.value <= math.MaxFloat64) {
			return fmt.Errorf("%s is %v, and must be finite and not negative", a.name, a.value)
		}
	}
	return nil
}
