package main

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	test "testing"

	"example.com/m/vec"
	ecs "github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

func ramp[T float32 | float64 | int32 | uint32 | metres](n int, step T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(i) * step
	}
	return s
}

func same[T comparable](t *test.T, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func panics(t *test.T, want string, f func()) {
	t.Helper()
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
			t.Errorf("the panic is %q, want %q", got, want)
		}
	}()
	f()
}

// These inputs are exact in every operation, so the source is the reference.
func TestAgainstSource(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		const n = 37
		x, y, wantX, wantY := ramp[metres](n, 1), ramp[metres](n, -0.5), ramp[metres](n, 1), ramp[metres](n, -0.5)
		w := wind{vec.Vec[metres]{X: 1, Y: 2}, true}
		same(t, []summary{Drift(x, y, w, 0), Drift(nil, nil, w, 0)}, []summary{drift(wantX, wantY, w, 0), {}})
		same(t, append(x, y...), append(wantX, wantY...))

		out, want := make([]float64, n), make([]float64, n)
		Smooth(out, ramp[float64](n, 3))
		smooth(want, ramp[float64](n, 3))
		same(t, out, want)
		same(t, []int{Wide(out, ramp[int32](n, 1000))}, []int{wide(want, ramp[int32](n, 1000))})
		same(t, out, want)

		at, wantAt := make([]int32, n), make([]int32, n)
		Find(at, ramp[uint32](n, 2), ramp[uint32](9, 3), 3, 30)
		findAll(wantAt, ramp[uint32](n, 2), ramp[uint32](9, 3), 3, 30)
		same(t, at, wantAt)
		Mirrored(at)
		mirrored(wantAt)
		same(t, at, wantAt)
		Boxed(at)
		boxedAll(wantAt)
		same(t, at, wantAt)

		signs, wantSigns := ramp[float32](n, -1), ramp[float32](n, -1)
		Signed(signs)
		signed(wantSigns)
		same(t, signs, wantSigns)
	})
}

func TestOrderOfCalls(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		x, want := ramp[float64](37, -1), ramp[float64](37, -1)
		k, wantK := ramp[uint32](37, 3), ramp[uint32](37, 3)
		same(t, []float64{Ordered(x, k)}, []float64{ordered(want, wantK)})
		same(t, x, want)
		same(t, k, wantK)
	})
}

func TestReductionsThroughCalls(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		x, want, k := ramp[float32](37, -1), ramp[float32](37, -1), ramp[int32](37, -3)
		same(t, []string{fmt.Sprint(Gathered(x, k))}, []string{fmt.Sprint(gathered(want, k))})
		same(t, x, want)
	})
}

func TestLargestBounds(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		for _, most := range []int{0, 1<<31 - 1, 1<<63 - 2, 1<<63 - 1} {
			k, want := make([]int32, 19), make([]int32, 19)
			Endless(k, ^most, most)
			endless(want, ^most, most)
			same(t, k, want)
		}
	})
}

func TestPanics(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		x := ramp[float32](32, 1)
		panics(t, "Integrate: g and AX have lengths 16 and 15", func() { Integrate(x[:16], x[17:], 1) })
		panics(t, "Integrate: g and AX overlap", func() { Integrate(x, x, 1) })
		panics(t, "Lookup: out and table overlap", func() { Lookup(x[:8], make([]int32, 8), x[7:]) })
		panics(t, "Ignore: x and blank have lengths", func() { Ignore(x[:16], nil, x[16:], x[16:]) })
		panics(t, "Ignore: x and declared have lengths", func() { Ignore(x[:16], x[16:], nil, x[16:]) })
		panics(t, "Ignore: x and passed have lengths", func() { Ignore(x[:16], x[16:], x[16:], nil) })
		same(t, x, ramp[float32](32, 1))

		// As in Go, the rows before the bad one are done, and part of that one.
		got, want := make([]float32, 32), make([]float32, 32)
		panics(t, "index out of range [11] with length 11", func() { Lookup(got, ramp[int32](32, 1), x[:11]) })
		panics(t, "index out of range", func() { lookup(want, ramp[int32](32, 1), x[:11]) })
		same(t, got, want)
		Lookup(got, slices.Repeat([]int32{-5}, 32), nil)
		same(t, got, slices.Repeat([]float32{-1}, 32))
	})
}

// rowsDone calls a loop's assembly from row 0, on the slices in the order of their first use.
func rowsDone(asm any, buffers ...any) int {
	args := []reflect.Value{reflect.ValueOf(64)}
	for _, b := range buffers {
		args = append(args, reflect.ValueOf(reflect.ValueOf(b).UnsafePointer()))
		if reflect.TypeOf(asm).In(len(args)).Kind() == reflect.Int {
			args = append(args, reflect.ValueOf(reflect.ValueOf(b).Len()))
		}
	}
	return int(reflect.ValueOf(asm).Call(append(args, reflect.ValueOf(int64(0))))[0].Int())
}

func TestAssemblyDoesTheWork(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		if strings.HasSuffix(t.Name(), "/portable") {
			return
		}
		out, x, lo, hi := make([]float32, 32), ramp[float32](500, 1), ramp[int32](32, 9), ramp[int32](32, 10)
		lo[3], hi[3] = 9999, -9999
		same(t, []int{
			rowsDone(stoaLookupSIMD, ramp[int32](32, -1), out, x),
			rowsDone(stoaNeighboursSIMD, out, lo, hi, x),
			rowsDone(stoaPullSIMD, out, x[100:], x[:32]),
			rowsDone(stoaEchoSIMD, x[:40], out[:8]),
		}, []int{32, 32, 32, 32})
	})
}

// One group of rows runs long here. The collector must get its turn meanwhile, and
// it shrinks, and so moves, the stack that the slices are on.
func TestInnerLoopYields(t *test.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	kerneltest.Levels(t, func(t *test.T) {
		for turns := int32(1 << 16); turns < 1<<30; turns *= 2 {
			var running atomic.Bool
			done := make(chan uint32)
			go func() {
				growStack(100)
				var out [8]uint32
				counts := [8]int32{7: turns}
				running.Store(true)
				Spin(out[:], counts[:])
				running.Store(false)
				done <- out[7]
			}()
			collections := 0
			for got := uint32(0); got == 0; {
				during := running.Load()
				if runtime.GC(); during && running.Load() {
					collections++
				}
				select {
				case got = <-done:
					want := []uint32{0}
					spin(want, []int32{turns})
					same(t, []uint32{got}, want)
				default:
				}
			}
			if collections >= 3 {
				return
			}
		}
		t.Error("the collector never finished while the kernel ran")
	})
}

func growStack(depth int) byte {
	var room [1024]byte
	if depth > 0 {
		room[depth] = growStack(depth - 1)
	}
	return room[depth/2]
}

func TestRowForm(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		w, err := ecs.NewWorld(ecs.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer w.Close()
		ground, want := []float32{0, 5, 10}, map[ecs.Entity]body{}
		for i := range 30 {
			b := body{Vec: vec.Vec[float32]{X: float32(i % 3), Y: float32(i)}, name: [4]byte{byte(i)}}
			b.spin.rate = 2.5
			e, err := w.Spawn(core.Of(b), vec.Weight.Of(4), tag.Default())
			if i%7 == 0 && err == nil { // the next has a later generation
				err = w.Despawn(e)
			} else {
				fall(2, &b, e, 4, awake{}, ground)
				want[e] = b
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		q, pass := w.Query(FallAccess), func(s ecs.Span) { Fall(s, 2, ground) }
		if err := q.Parallel(pass); err != nil {
			t.Fatal(err)
		}
		for e, b := range want {
			if got, err := core.Get(w, e); got != b || err != nil {
				t.Errorf("%v is %v, want %v; error %v", e, got, b, err)
			}
		}
		panics(t, "Twice: a and b overlap", func() {
			for s := range w.Query(TwiceAccess).Spans() {
				Twice(s)
			}
		})
		x, v := make([]float32, 100), make([]float32, 100)
		if n := test.AllocsPerRun(20, func() { Integrate(x, v, 1); Drift(make(track, 9), make(track, 9), wind{}, 0) }); n != 0 {
			t.Errorf("calls allocate %v times", n)
		}
	})
}
