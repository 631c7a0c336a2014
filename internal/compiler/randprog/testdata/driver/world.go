package main

import "github.com/stoa-ecs/stoa/core"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// populate returns a world with so many bodies.
func populate(rows int) (*core.World, []core.Entity) {
	w := must(core.NewWorld(core.Options{}))
	var all []core.Entity
	for range rows {
		all = append(all, must(w.Spawn(Body.Default())))
	}
	return w, all
}

// entities returns those that onSpan gives to so many rows.
func entities(rows int) []core.Entity {
	w, all := populate(rows)
	must(0, w.Close())
	return all
}

// onSpan puts the rows into a world, calls run on their span, and takes them out again even after a panic.
func onSpan(rows []body, access core.Term, run func(core.Span)) {
	w, _ := populate(len(rows))
	defer w.Close()
	for s := range w.Query(access).Spans() {
		for i, r := range rows {
			must(0, Body.SetAt(s, i, r))
		}
		defer func() {
			for s := range w.Query(access).Spans() {
				for i := range rows {
					rows[i] = Body.At(s, i)
				}
			}
		}()
		run(s)
	}
}
