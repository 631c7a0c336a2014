package kerneltest

import (
	"errors"
	"math/rand/v2"
	"testing"
)

var meter Meter

// fake returns the options for a kernel that is its own metered copy.
func fake(kernel any, params ...string) Options {
	return Options{Generated: &Generated{Name: "Fake", Params: params, Loops: 1, Copy: kernel, Meter: &meter}}
}

func needVectors(t *testing.T) {
	if !vectorRuns() {
		t.Skip("no assembly runs here")
	}
}

func TestEndlessInputsAreDiscarded(t *testing.T) {
	halve := func(x []float32, step func()) {
		for i := range x {
			for ; x[i] > 1; x[i] /= 2 {
				step()
			}
		}
		meter.Ran(0, len(x)/8)
	}
	opts := fake(func(x []float32) { halve(x, meter.Step) }, "x")
	Check(t, func(x []float32) { halve(x, func() {}) }, opts)
}

func TestSearchFindsAGrid(t *testing.T) {
	needVectors(t)
	reached := false
	blur := func(out, in []float32, x0, x1, y0, y1, width int) {
		for y := y0; y < y1; y++ {
			for x := x0; x < x1; x++ {
				out[y*width+x] = in[(y-2)*width+x-2] + in[(y+2)*width+x+2]
			}
		}
		if y1 > y0 && x1 >= x0+8 && width >= x1 {
			meter.Ran(0, 8)
			reached = true
		}
	}
	if err := verify(blur, fake(blur, "out", "in", "x0", "x1", "y0", "y1", "width"), trials(0, true)); err != nil || !reached {
		t.Errorf("error %v and reached %v, want nil and true", err, reached)
	}
}

func TestSupplyReachesWhatTheSearchCannot(t *testing.T) {
	needVectors(t)
	locked := func(x []float32, key uint32) {
		if key == 0xC0FFEE {
			meter.Ran(0, len(x)/8)
		}
	}
	run := func() error { return verify(locked, fake(locked, "x", "key"), trials(0, true)) }
	wantError(t, run(), `kerneltest.Supply("Fake"`)
	if err := run(); !errors.Is(err, errUnreached) {
		t.Errorf("error %v, want %v", err, errUnreached)
	}
	defer delete(supplied, "Fake")
	give := func(args Args) { Supply("Fake", func(*rand.Rand, int) Args { return args }) }
	give(Args{"key": 0xC0FFEE})
	if err := run(); err != nil {
		t.Error(err)
	}
	give(Args{"kee": 1})
	wantError(t, run(), `gives "kee", but Fake has only ["x" "key"]`)
	give(Args{"x": []int{1}})
	wantError(t, run(), "gives a []int for x, which is a []float32")
}

type tree struct {
	lists  [][]int16
	names  map[uint8]string
	grid   *[2][3]float64
	parent *tree
}

var total []int

func TestDifferencesAreFoundAtAnyDepth(t *testing.T) {
	right := func(tr *tree) ([]bool, error) {
		meter.Ran(0, 8)
		total = append(total, len(tr.lists))
		return []bool{tr.parent == nil}, errors.New("same")
	}
	for want, fault := range map[string]func(*tree, []bool){
		"parameter tr: field lists element 2 element 1 is": func(tr *tree, _ []bool) { tr.lists[2][1]++ },
		"parameter tr: field names has":                    func(tr *tree, _ []bool) { clear(tr.names) },
		"parameter tr: field grid element 1 element 2 is":  func(tr *tree, _ []bool) { tr.grid[1][2]++ },
		"parameter total: element 0 is":                    func(*tree, []bool) { total[0]++ },
		"result 0: element 0 is false":                     func(_ *tree, flags []bool) { flags[0] = false },
		"the kernel's panic is early":                      func(*tree, []bool) { panic("early") },
	} {
		opts := fake(right, "tr")
		opts.Generated.Variables = map[string]any{"total": &total}
		wantError(t, verify(func(tr *tree) ([]bool, error) {
			flags, err := right(tr)
			fault(tr, flags)
			return flags, err
		}, opts, trials(0, true)), want)
		if total != nil {
			t.Fatalf("the package variable is left as %v, want nil", total)
		}
	}
}

func TestMemoryIsComparedAfterAPanic(t *testing.T) {
	stop := func(value int8) func([]int8) {
		return func(x []int8) {
			meter.Ran(0, 8)
			x[0] = value
			panic("stop")
		}
	}
	wantError(t, verify(stop(1), fake(stop(2), "x"), trials(0, true)), "parameter x: element 0 is 1")
}

func TestAnUnsteadyKernelIsNotBlamed(t *testing.T) {
	calls := 0
	count := func([]float32) int { calls++; return calls }
	if err := verify(count, fake(count, "x"), trials(0, true)); !errors.Is(err, errUnsteady) {
		t.Errorf("error %v, want %v", err, errUnsteady)
	}
}
