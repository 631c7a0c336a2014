package core_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/core"
)

func ExampleRelation() {
	w := must(core.NewWorld(core.Options{}))
	type ChildOf struct{ Parent core.Entity }
	childOf := core.DefineRelation[ChildOf](core.Cascade())
	ship := must(w.Spawn())
	turret := must(w.Spawn(childOf.Of(ChildOf{ship})))
	barrel := must(w.Spawn(childOf.Of(ChildOf{turret})))

	fmt.Println(childOf.AppendHolders(nil, w, ship), slices.Collect(childOf.Ancestors(w, barrel)))
	fmt.Println(errors.Is(w.Add(ship, childOf.Of(ChildOf{barrel})), core.ErrCycle))
	check(w.Despawn(ship))
	fmt.Println(w.Len())
	// Output:
	// [1v1] [1v1 0v1]
	// true
	// 0
}

func ExampleRelation_Mirror() {
	type Hunts struct{ Prey core.Entity }
	hunts := core.DefineRelation[Hunts]()
	w := must(core.NewWorld(core.Options{}))
	sheep := must(w.Spawn())
	wolf := must(w.Spawn(hunts.Of(Hunts{sheep})))
	fmt.Println("hunted:", w.Query(core.With(hunts.Mirror())).AppendEntities(nil))
	check(w.Despawn(sheep))
	fmt.Println("prey:", must(hunts.Target(w, wolf)))
	// Output:
	// hunted: [0v1]
	// prey: none
}

func ExampleAppend() {
	w := must(core.NewWorld(core.Options{}))
	type Route struct {
		Name  string
		Stops []Position
	}
	route := core.Define[Route]()
	stops := core.FieldOf[[]Position](route, "Stops")
	e := must(w.Spawn(route.Of(Route{Name: "coast", Stops: []Position{{0, 0}}})))
	check(core.Append(stops, w, e, Position{1, 2}))
	for s := range w.Query(core.Read(route)).Spans() {
		fmt.Println(route.At(s, 0))
	}
	// Output: {coast [{0 0} {1 2}]}
}

func ExampleField_View() {
	w := must(core.NewWorld(core.Options{}))
	route := core.Define[[]Position]()
	stops := core.FieldOf[[]Position](route, "")
	e := must(w.Spawn(route.Of([]Position{{0, 0}, {1, 2}})))
	fmt.Println(must(stops.View(w, e)))
	for s := range w.Query(core.Read(route)).Spans() {
		for row := range s.Len() {
			fmt.Println(len(stops.ViewAt(s, row)), "stops")
		}
	}
	// Output:
	// [{0 0} {1 2}]
	// 2 stops
}

func ExampleUniqueRef() {
	w := must(core.NewWorld(core.Options{}))
	type Diary struct {
		Text core.UniqueRef[*strings.Builder]
	}
	diary := core.Define[Diary]()
	text := must(core.NewUniqueRef(w, new(strings.Builder), func(b *strings.Builder) { fmt.Println(b) }))
	e := must(w.Spawn(diary.Of(Diary{text})))
	must(text.Get(w)).WriteString("last words")
	check(w.Despawn(e))
	// Output: last words
}

func ExampleSharedRef() {
	w := must(core.NewWorld(core.Options{KeepReleased: true}))
	type Mesh struct{ File string }
	model := core.Define[core.SharedRef[*Mesh]]()
	rock := must(core.NewSharedRef(w, &Mesh{"rock.obj"}))
	must(w.SpawnBatch(100, model.Of(rock)))
	must(rock.Release(w)) // the rows keep it alive
	fmt.Println(rock.Count(w))

	check(w.Query(core.With(model)).Despawn())
	for _, r := range w.DrainReleased(nil) {
		fmt.Println("unload", r.Payload.(*Mesh).File)
	}
	// Output:
	// 100
	// unload rock.obj
}

func ExampleIntern() {
	w := must(core.NewWorld(core.Options{}))
	palette := &[]string{"red", "green"}
	a, b := must(core.Intern(w, palette)), must(core.Intern(w, palette))
	fmt.Println(a == b, a.Count(w))
	// Output: true 1
}

func ExampleBuiltinRef() {
	shapes := []string{1: "cube", 2: "sphere"}
	shape := core.Define[core.SharedRef[string]](core.Default(core.BuiltinRef[string](2)))
	w := must(core.NewWorld(core.Options{}))
	e := must(w.Spawn(shape.Default()))
	fmt.Println(shapes[must(shape.Get(w, e)).Handle()])
	// Output: sphere
}

func ExampleSharedRef_MarkChanged() {
	w := must(core.NewWorld(core.Options{}))
	changes := w.SharedChanges()
	check(must(core.NewSharedRef(w, "stone")).MarkChanged(w))
	handles, _, err := changes.ReadAfter(0, nil)
	check(err)
	fmt.Println(must(must(core.SharedRefOf[string](w, handles[0])).Get(w)))
	// Output: stone
}
