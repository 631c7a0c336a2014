package main

import (
	"fmt"
	"slices"
	test "testing"

	"example.com/m/vec"
	ecs "github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

func sameResults(t *test.T, got, want string) {
	t.Helper()
	same(t, []string{got}, []string{want})
}

func TestSumIsWholeOnEveryWayOut(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		x := ramp[float32](3000, 1)
		for _, stop := range []float32{-1, 0, 5, 16, 37, 70, 2560, 2700} {
			sameResults(t, fmt.Sprint(SumUntil(x, stop)), fmt.Sprint(sumUntil(x, stop)))
			sameResults(t, fmt.Sprint(SumLines(x[:400], stop)), fmt.Sprint(sumLines(x[:400], stop)))
		}
	})
}

func TestProductAndCounter(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		for _, n := range []int{0, 7, 16, 43} {
			x := slices.Repeat([]float64{-2}, n)
			same(t, []float64{Product(x)}, []float64{product(x)})
		}
		for _, n := range []uint8{0, 8, 19, 255} {
			x, want := make([]int32, 255), make([]int32, 255)
			same(t, []uint8{Counted(x, n)}, []uint8{counted(want, n)})
			same(t, x, want)
		}
	})
}

func TestInputsThatOverlap(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		for _, shift := range []int{0, 1, 40} {
			x, want := ramp[float32](80, 1), ramp[float32](80, 1)
			s, wantSink := sink{1, 1, x[shift:]}, sink{1, 1, want[shift:]}
			Pour(&s, x[:40])
			pour(&wantSink, want[:40])
			same(t, append(x, s.total), append(want, wantSink.total))
		}
		for _, at := range []int{3, 20, 45} {
			x, want := ramp[float32](50, 1), ramp[float32](50, 1)
			AddInto(&x[at], x[:40])
			addInto(&want[at], want[:40])
			ScaleBy(x[:40], &x[at-1])
			scaleBy(want[:40], &want[at-1])
			same(t, x, want)
		}
	})
}

func TestInputsThatNoRowEvaluates(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		x := make([]float32, 32)
		AddInto(nil, nil)
		ScaleBy(x, nil)
		Pick(x, nil, 3)
		same(t, x, make([]float32, 32))

		x[20] = 1
		panics(t, "index out of range [3] with length 0", func() { Pick(x, nil, 3) })
		Pick(x, [][]float32{nil, ramp[float32](32, 1)}, 1)
		same(t, x[19:22], []float32{0, 21, 0})
	})
}

func TestNeighbourLoop(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		const n = 45
		start, near := []int32{0}, []int32{}
		for i := range n {
			near = append(near, ramp[int32](i, 1)...)
			start = append(start, int32(len(near)))
		}
		f, want, x := ramp[float32](n, 2), ramp[float32](n, 2), ramp[float32](n, 3)
		Near(f, x, start, near)
		nearSums(want, x, start, near)
		same(t, f, want)
		if allocs := test.AllocsPerRun(20, func() { Near(f, x, start, near) }); allocs != 0 {
			t.Errorf("a call allocates %v times", allocs)
		}
	})
}

func TestResultsOfRows(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		w := newWorld(t)
		for i := range 21 {
			if _, err := w.Spawn(core.Of(body{Vec: vec.Vec[float32]{X: 2}}), weight.Of(vec.Mass(i)), tag.Default()); err != nil {
				t.Fatal(err)
			}
		}
		var got string
		for s := range w.Query(CensusAccess, CountAccess).Spans() {
			got += fmt.Sprintln(Census(s)) + fmt.Sprint(Count(s))
		}
		sameResults(t, got, "{210 10} 20\n21")
	})
}

func TestFlagsOfRows(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		const n = 10_000
		w := newWorld(t)
		for i := range n {
			if _, err := w.Spawn(weight.Of(vec.Mass(i))); err != nil {
				t.Fatal(err)
			}
		}
		q := w.Query(HeavyAccess)
		for s := range q.Spans() { // this one is larger than the room on the stack
			few, many := Heavy(s, n-3), Heavy(s, 4)
			same(t, []int{len(few), slices.Index(few, true), slices.Index(many, true)}, []int{n, n - 2, 5})
		}
		limit := vec.Mass(n)
		despawn := func(s ecs.Span) { s.Commands().DespawnWhere(Heavy(s, limit)) }
		pass := func() {
			if err := q.Parallel(despawn); err != nil {
				t.Fatal(err)
			}
		}
		if allocs := test.AllocsPerRun(20, pass); allocs != 0 {
			t.Errorf("a pass allocates %v times", allocs)
		}
		limit = 99
		pass()
		same(t, []int{q.Count()}, []int{100})
	})
}

func TestRowsThatWriteASlice(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		const n = 100_000
		w := newWorld(t)
		for i := range n {
			if _, err := w.Spawn(weight.Of(vec.Mass(i))); err != nil {
				t.Fatal(err)
			}
		}
		q, b := w.Query(BinAccess), bins{make([]int32, 3), []float32{10, 100, n}}
		for s := range q.Spans() {
			Bin(s, b)
		}
		same(t, b.counts, []int32{10, 90, n - 100})
		if err := q.Parallel(func(s ecs.Span) { Bin(s, bins{make([]int32, 3), b.edges}) }); err != nil {
			t.Errorf("blocks that share only what they read: %v", err)
		}
		panics(t, "Bin: b.counts", func() { panic(q.Parallel(func(s ecs.Span) { Bin(s, b) })) })
	})
}

func TestRowsThatRunInGo(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		w, start := newWorld(t), body{Vec: vec.Vec[float32]{X: 1, Y: 2}, id: 7, hit: true}
		e, err := w.Spawn(core.Of(start))
		if err != nil {
			t.Fatal(err)
		}
		by, x := map[uint32]float32{7: 5}, ramp[float32](40, 1)
		for s := range w.Query(OffsetAccess).Spans() {
			Offset(s, by, x)
		}
		offset(&start, by, x)
		if got, err := core.Get(w, e); got != start || err != nil {
			t.Errorf("the body is %v, want %v; error %v", got, start, err)
		}
	})
}

func TestSumIsWholeAfterAPanic(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		x, start, at := ramp[float32](51, 1), []int32{0, 20, 60}, ramp[int32](60, 1)
		total := float32(1000)
		panics(t, "index out of range [51]", func() { AddPicked(&total, x, start, at) })
		same(t, []float32{total, Recovered(x, at)}, []float32{2275, 2275})
		if allocs := test.AllocsPerRun(20, func() { AddPicked(&total, x, start[:2], at) }); allocs != 0 {
			t.Errorf("a call allocates %v times", allocs)
		}
	})
}
