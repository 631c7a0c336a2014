package core_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

// inARow returns a world of n entities at x = 0, 1, 2, ..., with a velocity of 1.
func inARow(n int) (*core.World, []core.Entity) {
	w := must(core.NewWorld(core.Options{}))
	entities := make([]core.Entity, n)
	for i := range entities {
		entities[i] = must(w.Spawn(Pos.Of(Position{X: float32(i)}), Vel.Of(Velocity{X: 1})))
	}
	return w, entities
}

func printX(q *core.Query) {
	for s := range q.Spans() {
		fmt.Println(PosX.Read(s))
	}
}

func ExampleQuery_Spans() {
	w, _ := inARow(3)
	moving := w.Query(core.Write(Pos), core.Read(Vel))
	for s := range moving.Spans() {
		x, vx := PosX.Mut(s), VelX.Read(s)
		for i := range x {
			x[i] += vx[i]
		}
	}
	printX(moving)
	// Output: [1 2 3]
}

func ExampleOptional() {
	w, _ := inARow(2)
	must(w.Spawn(Pos.Default()))
	for s := range w.Query(core.With(Pos), core.Optional(Vel)).Spans() {
		fmt.Println(s.Has(Vel), VelX.Read(s))
	}
	// Output:
	// false []
	// true [1 1]
}

func ExampleQuery_Put() {
	w, _ := inARow(5)
	frozen := core.Define[struct{}](core.Name("frozen"))
	check(w.Query(core.With(Vel)).Put(frozen.Default()))
	check(w.Query(core.With(frozen)).Remove(Vel))
	fmt.Println(w.Query(core.With(frozen), core.Without(Vel)).Count())
	// Output: 5
}

func ExampleQuery_Parallel() {
	w, entities := inARow(20_000)
	moving := w.Query(core.Write(Pos), core.Read(Vel))
	check(moving.Parallel(func(s core.Span) {
		x, vx := PosX.Mut(s), VelX.Read(s)
		for i := range x {
			x[i] += vx[i]
		}
	}))
	fmt.Println(must(PosX.Get(w, entities[19_999])))
	// Output: 20000
}

func ExampleReduce() {
	w, _ := inARow(20_000)
	total, err := core.Reduce(w.Query(core.Read(Pos)), 0, func(s core.Span) (sum float64) {
		for _, x := range PosX.Read(s) {
			sum += float64(x)
		}
		return sum
	}, func(a, b float64) float64 { return a + b })
	fmt.Println(total, err)
	// Output: 1.9999e+08 <nil>
}

func ExampleSpan_Offset() {
	w, _ := inARow(8)
	q := w.Query(core.Read(Pos), core.Grain(2))
	all := make([]float32, q.Count())
	check(q.Parallel(func(s core.Span) { copy(all[s.Offset():], PosX.Read(s)) }))
	fmt.Println(all)
	// Output: [0 1 2 3 4 5 6 7]
}

func ExampleWorld_ParallelFor() {
	w := must(core.NewWorld(core.Options{}))
	squares := make([]int, 8)
	check(w.ParallelFor(len(squares), 2, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			squares[i] = i * i
		}
	}))
	fmt.Println(squares)
	// Output: [0 1 4 9 16 25 36 49]
}

func ExampleSparse() {
	w, entities := inARow(6)
	asleep := core.Define[struct{}](core.Name("asleep"), core.Sparse())
	check(w.Add(entities[2], asleep.Default()))
	check(w.Add(entities[5], core.Disabled.Default()))
	for s := range w.Query(core.Read(Pos), core.Without(asleep)).Spans() {
		fmt.Println(PosX.Read(s))
	}
	// Output:
	// [0 1]
	// [3 4]
}

func ExampleSortBy() {
	w, entities := inARow(4)
	check(PosX.Set(w, entities[0], 9))
	placed := w.Query(core.Read(Pos))
	check(core.SortBy(placed, PosX))
	printX(placed)
	// Output: [1 2 3 9]
}

func ExampleCommands() {
	w, _ := inARow(4)
	cmd := w.NewCommands()
	for s := range w.Query(core.Read(Pos)).Spans() {
		for i, x := range PosX.Read(s) {
			if x > 2 {
				cmd.Despawn(s.Entities()[i])
				cmd.Spawn(Pos.Default())
			}
		}
	}
	done, err := cmd.Flush()
	fmt.Printf("%+v %v\n", done, err)
	// Output: {Applied:2 Skipped:0} <nil>
}

func ExampleCommands_DespawnWhere() {
	w, _ := inARow(20_000)
	placed := w.Query(core.Read(Pos))
	outside := make([]bool, placed.Count())
	check(placed.Parallel(func(s core.Span) {
		dead := outside[s.Offset():][:s.Len()]
		for i, x := range PosX.Read(s) {
			dead[i] = x >= 100
		}
		s.Commands().DespawnWhere(dead)
	}))
	fmt.Println(w.Len())
	// Output: 100
}
