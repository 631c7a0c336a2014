package crowd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/space"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

var axes = []space.Axis[float64]{{Field: core.FieldOf[float64](Pos, "X")}, {Field: core.FieldOf[float64](Pos, "Y")}}

// Each step reaches one more person of a queue, since neighbours are seen as they were at its start.
func ExampleInfect() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	for i := range 4 {
		must(w.Spawn(Pos.Of(Position{X: float64(i)}), People.Of(Person{ID: uint32(i), Name: "someone", Sick: i == 0})))
	}
	town := must(space.New(w.Query(core.With(People)), space.Options[float64]{
		Axes: axes, Radius: 1.5, Key: space.ByID(core.FieldOf[uint32](People, "ID")),
	}))
	for step := range uint32(4) {
		fmt.Print(must(Infect(town, step, 1)))
	}
	// Output: 1110
}

func ExampleHunt() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	wolf := must(w.Spawn(Pos.Default(), Hunters.Default()))
	for _, x := range []float64{4, -3, 9} {
		must(w.Spawn(Pos.Of(Position{X: x}), Sheep.Default()))
	}
	wolves := w.Query(core.With(Hunters))
	field := must(space.New(wolves, space.Options[float64]{Axes: axes, Radius: 5, Neighbours: w.Query(core.With(Sheep))}))
	check(wolves.Put(Hunters.Default())) // forget the last prey
	check(Hunt(field))
	fmt.Println(must(Pos.Get(w, must(Hunters.Get(w, wolf)).Prey)))
	// Output: {-3 0}
}

func TestKernelsEqualTheirSourceOverAllPairs(t *testing.T) {
	const n, radius = 300, 2
	edges := []float64{0.5, 1, 1.5, 1.9}
	kerneltest.Levels(t, func(t *testing.T) {
		w, r := must(core.NewWorld(core.Options{Workers: 2})), rand.New(rand.NewPCG(1, 1))
		defer w.Close()
		var all []core.Entity
		var at []Position
		var people []Person
		for i := range n {
			at = append(at, Position{float64(r.IntN(80)) / 4, float64(r.IntN(80)) / 4})
			people = append(people, Person{uint32(i), fmt.Sprint(i), i%9 == 0})
			all = append(all, must(w.Spawn(Pos.Of(at[i]), People.Of(people[i]), Hunters.Default(), Count.Default())))
			if i%3 == 0 {
				check(w.Add(all[i], Sheep.Default()))
			}
		}
		s := must(space.New(w.Query(), space.Options[float64]{Axes: axes, Radius: radius}))
		check(Hunt(s))
		cases, census := must(Infect(s, 7, 0.4)), must(Survey(s, edges))
		for i, e := range all {
			person, hunter, rings := people[i], Hunter{}, Rings{}
			for j, other := range all {
				if d := (space.Vec2[float64]{X: at[j].X - at[i].X, Y: at[j].Y - at[i].Y}); i != j && math.Hypot(d.X, d.Y) < radius {
					hunt(&hunter, d, other)
					cases -= infect(&person, d, people[j], 7, 0.4)
					c := survey(&rings, e, other, d, edges)
					census = Census{census.Pairs - c.Pairs, census.Younger - c.Younger, census.Squares - c.Squares}
				}
			}
			got := fmt.Sprint(must(People.Get(w, e)), must(Hunters.Get(w, e)), must(Count.Get(w, e)))
			if want := fmt.Sprint(person, hunter, rings); got != want {
				t.Fatalf("%v has %s, want %s", e, got, want)
			}
		}
		if cases != 0 || census != (Census{}) {
			t.Errorf("the totals are off by %d and %+v", cases, census)
		}
		check(w.Check())
	})
}
