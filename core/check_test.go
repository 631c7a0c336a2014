package core_test

import (
	"errors"
	"math"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

type (
	checkedMood  uint8
	checkedValue struct {
		Level float32
		Pair  [2]float64
		Mood  checkedMood
	}
)

var checkedValues = core.Define[checkedValue](core.Enum[checkedMood](0, 1))

func TestCheckFindsWhatAViewLetIn(t *testing.T) {
	for field, write := range map[string]func(core.Span){
		"Level": func(s core.Span) { core.FieldOf[float32](checkedValues, "Level").Mut(s)[3] = float32(math.NaN()) },
		"Pair":  func(s core.Span) { core.FieldOf[[2]float64](checkedValues, "Pair").Mut(s)[3][1] = math.NaN() },
		"Mood":  func(s core.Span) { core.FieldOf[checkedMood](checkedValues, "Mood").Mut(s)[3] = 2 },
	} {
		w := must(core.NewWorld(core.Options{}))
		s := must(w.SpawnBatch(5, checkedValues.Default()))
		write(s)
		got, _ := errors.AsType[*core.Error](w.Check())
		differ(t, got, nil)
		equal(t, []any{got.Kind, got.Entity, got.Field}, []any{core.ErrCorrupt, s.Entities()[3], field})
	}
}
