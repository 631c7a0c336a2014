package core_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

func ExampleMasked() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	asleep := core.Define[struct{}](core.Name("asleep"), core.Sparse())
	for i := range 6 {
		e := must(w.Spawn(Pos.Of(Position{X: float32(i)})))
		if i == 2 {
			check(w.Add(e, asleep.Default()))
		}
	}

	for s := range w.Query(core.Read(Pos), core.Without(asleep), core.Masked()).Spans() {
		fmt.Println(s.Len(), "rows") // all of which a row kernel takes in one call
		for run := range s.Runs() {
			fmt.Println(PosX.Read(run))
		}
	}
	// Output:
	// 6 rows
	// [0 1]
	// [3 4 5]
}

// A kernel by hand obeys the mask, and marks only the rows that it writes.
func ExampleField_MarkChanged() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	for _, x := range []float32{-1, 2, -3} {
		must(w.Spawn(Pos.Of(Position{X: x})))
	}
	must(w.Spawn(Pos.Of(Position{X: -4}), core.Disabled.Default()))
	changed := w.Query(core.Changed(Pos))
	changed.AppendEntities(nil)

	for s := range w.Query(core.Write(Pos), core.Masked()).Spans() {
		all, _ := s.Unmask()
		xs, rows := PosX.Unmarked(all), s.AppendMask(nil)
		for i, x := range xs {
			if bit := uint64(1) << (i % 64); rows[i/64]&bit != 0 && x < 0 {
				xs[i] = 0
			} else {
				rows[i/64] &^= bit
			}
		}
		PosX.MarkChanged(all, rows)
		fmt.Println(xs)
	}
	fmt.Println(changed.Count(), "changed")
	// Output:
	// [0 2 0 -4]
	// 2 changed
}
