package arrowio_test

import (
	"bytes"
	"fmt"
	"os"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/arrowio"
)

type Position struct{ X, Y float32 }
type Velocity struct{ X, Y float32 }

var (
	Pos = core.Define[Position](core.Name("pos"))
	Vel = core.Define[Velocity](core.Name("vel"))
)

// throw is the program of the manual, between the Python that makes start.arrow and the Python that plots.
func throw(w *core.World) {
	start := must(os.Open("start.arrow"))
	defer start.Close()
	balls := must(arrowio.Read(w, start, Pos, Vel))
	fmt.Println(len(balls), "balls")

	check(w.AddSystem(core.FixedUpdate, core.System{Name: "fly", Run: fly}))

	run := must(os.Create("run.arrows"))
	recorder := must(arrowio.NewRecorder(run, w.Query(core.Read(Pos))))
	check(w.AddSystem(core.FixedUpdate, core.System{Name: "record", Run: func(*core.World, *core.Commands) error {
		return recorder.Record()
	}}))
	check(w.Step(120))
	check(recorder.Close())
	check(run.Close())

	end := must(os.Create("end.arrow"))
	check(arrowio.Write(end, w.Query(core.Read(Pos, Vel))))
	check(end.Close())
}

func fly(w *core.World, _ *core.Commands) error {
	const dt, gravity = 1.0 / 60, 9.8
	for s := range w.Query(core.Write(Pos, Vel)).Spans() {
		for i := range s.Len() {
			p, v := Pos.At(s, i), Vel.At(s, i)
			check(Pos.SetAt(s, i, Position{p.X + v.X*dt, p.Y + v.Y*dt}))
			check(Vel.SetAt(s, i, Velocity{v.X, v.Y - gravity*dt}))
		}
	}
	return nil
}

func Example() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	must(w.Spawn(Pos.Of(Position{1, 2})))
	must(w.Spawn(Pos.Of(Position{3, 4}), Vel.Of(Velocity{X: 5})))
	var file bytes.Buffer
	check(arrowio.Write(&file, w.Query(core.Read(Pos), core.Optional(Vel))))

	other := must(core.NewWorld(core.Options{}))
	defer other.Close()
	for _, e := range must(arrowio.Read(other, &file, Pos, Vel)) {
		fmt.Println(must(Pos.Get(other, e)), other.Has(e, Vel))
	}
	// Output:
	// {1 2} false
	// {3 4} true
}

func ExampleRecorder() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	must(w.Spawn(Pos.Default(), Vel.Of(Velocity{X: 60})))
	check(w.AddSystem(core.FixedUpdate, core.System{Name: "fly", Run: fly}))
	var stream bytes.Buffer
	recorder := must(arrowio.NewRecorder(&stream, w.Query(core.Read(Pos))))
	for range 3 {
		check(w.Step(1))
		check(recorder.Record())
	}
	check(recorder.Close())

	trail := must(core.NewWorld(core.Options{}))
	defer trail.Close()
	for _, e := range must(arrowio.Read(trail, &stream, Pos)) {
		fmt.Println(must(Pos.Get(trail, e)).X)
	}
	// Output:
	// 1
	// 2
	// 3
}

func ExampleBatches() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	must(w.SpawnBatch(3, Pos.Of(Position{1, 2})))
	for batch, err := range arrowio.Batches(w.Query(core.Read(Pos))) {
		check(err)
		fmt.Println(batch.ColumnName(1), batch.Column(1))
	}
	// Output: pos.X [1 1 1]
}

func ExampleSchema() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	for _, f := range must(arrowio.Schema(w.Query(core.Read(Pos), core.Optional(Vel)))).Fields() {
		fmt.Println(f.Name, f.Type, f.Nullable)
	}
	// Output:
	// entity uint64 false
	// pos.X float32 false
	// pos.Y float32 false
	// vel.X float32 true
	// vel.Y float32 true
}
