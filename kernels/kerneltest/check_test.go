package kerneltest

import (
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

func double(x []float32) {
	for i := range x {
		x[i] *= 2
	}
}

// doubleBut is double with a fault added.
func doubleBut(fault func(x []float32)) func([]float32) {
	return func(x []float32) {
		double(x)
		if len(x) > 0 {
			fault(x)
		}
	}
}

// replace changes each result for which is holds.
func replace(is func(v float64) bool, with float32) func([]float32) {
	return doubleBut(func(x []float32) {
		for i, v := range x {
			if is(float64(v)) {
				x[i] = with
			}
		}
	})
}

func beside(x []float32, i int) *float32 { return (*float32)(unsafe.Add(unsafe.Pointer(&x[0]), 4*i)) }

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("error %v, want one with %q", err, text)
	}
}

func TestFindsWrongValues(t *testing.T) {
	at := func(rows int) func([]float32) {
		return doubleBut(func(x []float32) {
			if len(x) >= rows {
				x[rows-1] = math.Nextafter32(x[rows-1], 7)
			}
		})
	}
	for name, kernel := range map[string]func([]float32){
		"an ulp in a tail":     at(130),
		"an ulp after a chunk": at(kernelrt.Chunk + 1),
		"the sign of zero":     replace(func(v float64) bool { return v == 0 }, 0),
		"a flushed subnormal":  replace(func(v float64) bool { return v > 0 && v < 0x1p-126 }, 0),
		"a lost NaN":           replace(math.IsNaN, 1),
		"one alignment": doubleBut(func(x []float32) {
			if uintptr(unsafe.Pointer(&x[0]))%32 == 12 {
				x[0] = 7
			}
		}),
	} {
		t.Run(name, func(t *testing.T) {
			wantError(t, verify(kernel, Options{Reference: double}, trials(0, true)), "parameter 0: element")
		})
	}
	count := func(b []bool) int32 { return int32(len(b)) }
	capped := func(b []bool) int32 { return min(count(b), 99) }
	wantError(t, verify(capped, Options{Reference: count}, trials(0, true)), "result 0: is 99 (0x63), want 100")
}

func TestAnyNaNWillDo(t *testing.T) {
	Check(t, replace(math.IsNaN, math.Float32frombits(0xffc01234)), Options{Reference: double})
}

var sink float32

func TestFindsStrayAccess(t *testing.T) {
	opts := Options{Reference: double}
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("needs guard pages")
	}
	for _, stray := range []func([]float32){
		func(x []float32) { sink = *beside(x, len(x)) },
		func(x []float32) { sink = *beside(x, -1) },
	} {
		wantError(t, verify(doubleBut(stray), opts, trials(0, true)), "outside the slices")
	}
	write := doubleBut(func(x []float32) { *beside(x, len(x)) = 0 })
	wantError(t, verify(write, opts, []trial{{rows: 5, offset: 1}}), "beside parameter 0")
}

func lookup(dst []float64, index []int32, table []float64) {
	for i := range dst {
		dst[i] = table[index[i]]
	}
}

func TestPanics(t *testing.T) {
	all := trials(0, true)
	table := map[int]func(int) int{2: func(int) int { return 10 }}
	inRange := map[int]func(*rand.Rand, int) float64{1: func(r *rand.Rand, _ int) float64 { return float64(r.IntN(10)) }}
	Check(t, lookup, Options{Lengths: table, MayPanic: true})
	Check(t, lookup, Options{Lengths: table, Values: inRange})
	wantError(t, verify(lookup, Options{Lengths: table}, all), "the reference panicked")

	unchecked := func(dst []float64, index []int32, table []float64) {
		for i := range dst {
			dst[i] = table[uint32(index[i])%10]
		}
	}
	wantError(t, verify(unchecked, Options{Reference: lookup, Lengths: table, MayPanic: true}, all), "the kernel's panic is <nil>")

	empty := map[int]func(int) int{2: func(int) int { return 0 }}
	if err := verify(lookup, Options{Lengths: empty, MayPanic: true}, all); errors.Is(err, errAlwaysPanics) != vectorRuns() {
		t.Errorf("error %v, want %v only where assembly runs", err, errAlwaysPanics)
	}
}

func TestEveryKindOfParameterVaries(t *testing.T) {
	type (
		flag   bool
		ids    []uint32
		padded struct {
			on flag
			v  [2]float64
		}
	)
	var seen [7]bool
	Check(t, func(a ids, b []flag, c []padded, p padded, n int, k int32) (padded, bool) {
		if len(a) > 0 {
			for i, hit := range [...]bool{a[0] > math.MaxInt32, bool(b[0]), c[0].v[1] < 0, bool(p.on), p.v[0] > 1, n == 5, k < 0} {
				seen[i] = seen[i] || hit
			}
		}
		return p, len(a) == len(b)
	}, Options{MaxRows: 130})
	if seen != [7]bool{true, true, true, true, true, true, true} {
		t.Errorf("values seen: %v", seen)
	}
}

func TestRefusesMisuse(t *testing.T) {
	all := trials(3, true)
	length := func(i, n int) Options {
		return Options{Lengths: map[int]func(int) int{i: func(int) int { return n }}}
	}
	wantError(t, verify(nil, Options{}, all), "a kernel is a function")
	wantError(t, verify(func([]float32, []chan int) {}, Options{}, all), "parameter 1 holds a channel")
	wantError(t, verify(double, Options{Reference: lookup}, all), "the reference is a func([]float64")
	wantError(t, verify(double, length(1, 4), all), "is no slice")
	wantError(t, verify(double, length(0, -1), all), "length for 0 rows is -1")
	wantError(t, verify(double, Options{Values: map[int]func(*rand.Rand, int) float64{1: nil}}, all), "does not exist")
}
