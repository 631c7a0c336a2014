package language

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func recovered(f func()) (value any) {
	defer func() { value = recover() }()
	f()
	return nil
}

func TestUnusedValuesPanicBeforeAnyWrite(t *testing.T) {
	for name, kernel := range map[string]func([]int32){"UnusedPointer": UnusedPointer, "UnusedRow": UnusedRow} {
		out := make([]int32, panicLength)
		if p := recovered(func() { kernel(out) }); p == nil || slices.Max(out) != 0 {
			t.Errorf("%s gave the panic %v, and wrote %d; want a panic and no write", name, p, slices.Max(out))
		}
	}
}

func TestPanicReadsColumns(t *testing.T) {
	w, err := core.NewWorld(core.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	e, err := w.Spawn(units.Of(unit{At: point{3, 4}, Steps: panicLength, Recent: [4]int32{1: 5}}))
	if err != nil {
		t.Fatal(err)
	}
	var got any
	for s := range w.Query(ValidateAccess).Spans() {
		got = recovered(func() { Validate(s, true) })
	}
	if want := fmt.Sprint(e.Slot(), point{3, 4}, 5); got != want {
		t.Errorf("the panic is %v, want %v", got, want)
	}
}
