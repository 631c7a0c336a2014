package core_test

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

func ExampleBatch() {
	w, other := must(core.NewWorld(core.Options{})), must(core.NewWorld(core.Options{}))
	defer w.Close()
	defer other.Close()
	type Follows struct{ Leader core.Entity }
	follows := core.DefineRelation[Follows]()
	leader := must(w.Spawn(Pos.Of(Position{X: 1})))
	scout := must(w.Spawn(Pos.Of(Position{X: 2}), follows.Of(Follows{leader})))

	var b core.Batch
	check(b.Copy(w, []core.Entity{scout, leader}))
	copies := must(b.Spawn(other, nil))
	fmt.Println(must(follows.Target(other, copies[0])) == copies[1])
	// Output: true
}

func ExampleBatch_Overwrite() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	from, to := must(w.Spawn(Pos.Of(Position{X: 1}))), must(w.Spawn(Pos.Default()))

	var b core.Batch
	check(b.Copy(w, []core.Entity{from}, Pos))
	check(b.Overwrite(w, []core.Entity{to}))
	fmt.Println(must(Pos.Get(w, to)).X)
	// Output: 1
}

func ExampleBatch_MoveOut() {
	w, other := must(core.NewWorld(core.Options{})), must(core.NewWorld(core.Options{}))
	defer w.Close()
	defer other.Close()
	leaving := []core.Entity{must(w.Spawn(Pos.Of(Position{X: 7})))}

	var out, in core.Batch
	check(out.MoveOut(w, leaving))
	message := must(out.AppendBinary(nil))

	check(in.Decode(other, message)) // in any process
	arrived := must(in.MoveIn(other, nil))
	fmt.Println(w.Len(), must(Pos.Get(other, arrived[0])).X)
	// Output: 0 7
}

func ExampleBatch_AppendColumn() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	xs := must(binary.Append(nil, binary.NativeEndian, []float32{3, 4}))

	var b core.Batch
	check(b.AppendRows(2, Pos))
	check(b.AppendColumn(Pos, 0, xs)) // the other fields get their defaults
	for _, e := range must(b.Spawn(w, nil)) {
		fmt.Println(must(Pos.Get(w, e)).X)
	}
	// Output:
	// 3
	// 4
}

func ExampleField_Collect() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	must(w.Spawn(Pos.Of(Position{X: 1})))
	must(w.Spawn(Pos.Of(Position{X: 2}), Vel.Default()))

	q := w.Query(core.Write(Pos))
	xs := PosX.Collect(nil, q)
	xs[0], xs[1] = xs[1], xs[0]
	check(PosX.Scatter(q, xs))
	fmt.Println(PosX.Collect(xs[:0], q))
	// Output: [2 1]
}

func ExampleSpan_BytesAt() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	type Town struct {
		Name  string
		Gates uint8
	}
	town := core.Define[Town](core.Name("town"))
	must(w.Spawn(town.Of(Town{"Thebes", 7})))
	q := w.Query(core.Read(town))

	defs, _ := q.Reads()
	for s := range q.Spans() {
		for i, f := range defs[0].Fields() {
			if f.Kind == core.StringField {
				fmt.Println(f.Path, string(s.BytesAt(defs[0], i, 0)))
			} else {
				fmt.Println(f.Path, s.Bytes(defs[0], i))
			}
		}
	}
	// Output:
	// Name Thebes
	// Gates [7]
}

func ExampleDescribe() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	type Fuel struct{ Litres float32 }
	w.Query(core.With(core.Define[Fuel](core.Name("fuel"), core.Default(Fuel{40}))))

	info := core.Describe(must(w.FindDef("fuel")))
	fmt.Println(info.Layout, info.Default)
	// Output: Litres float32 {40}
}

func ExampleResource_slices() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	grass := core.DefineResource[[]float32](core.Name("grass"))
	check(grass.Set(w, []float32{1, 1}))

	var c core.Checkpoint
	check(w.Checkpoint(&c))
	cells := must(grass.Get(w))
	(*cells)[0] = 0
	check(w.Restore(&c))
	fmt.Println(*cells)
	// Output: [1 1]
}

func ExampleWorld_SaveResources() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	must(w.Spawn(Pos.Default()))
	check(Tailwind.Set(w, 2))

	var file bytes.Buffer
	check(w.SaveResources(&file))
	check(w.Load(&file))
	fmt.Println(w.Len(), *must(Tailwind.Get(w)))
	// Output: 0 2
}
