package core_test

import (
	"math"
	"slices"
	"strings"

	"github.com/stoa-ecs/stoa/core"
)

// The Go types of the model's components. The model never changes a value in place, so states can share them.
type (
	modelKey int64
	modelOdd struct {
		A  uint8
		B  float64
		C  [3]uint16
		In struct {
			D int16
			e bool
		}
		Other core.Entity // only a value, whether or not it is alive
	}
	modelTemper uint8
	modelMood   struct{ Temper modelTemper }
	modelLoose  struct{ X float32 }
	modelText   struct {
		Name       string
		Path, Back []int16
		N          int8
		Samples    []float32
	}
	modelUnique = core.UniqueRef[int]
	modelShared = core.SharedRef[*int]
	modelOwned  struct{ A, B modelUnique }
	modelAssets struct {
		One  modelShared
		Many []modelShared
	}
	modelCache struct {
		Hits   int32
		Note   string
		Handle modelUnique
		Asset  modelShared
	}
	modelLink struct {
		Weight int16
		To     core.Entity
	}
	modelLabelledLink struct {
		To    core.Entity
		Label string
	}
)

// modelValid reports whether a value passes the gate.
func modelValid(v any) bool {
	switch v := v.(type) {
	case modelOdd:
		return !math.IsNaN(v.B)
	case modelMood:
		return v.Temper == 1 || v.Temper == 2 || v.Temper == 5
	case modelText:
		return !slices.ContainsFunc(v.Samples, func(x float32) bool { return math.IsNaN(float64(x)) })
	}
	return true
}

func modelSame(a, b any) bool {
	switch a := a.(type) {
	case modelLoose:
		return math.Float32bits(a.X) == math.Float32bits(b.(modelLoose).X)
	case modelText:
		b := b.(modelText)
		return a.Name == b.Name && a.N == b.N && slices.Equal(a.Path, b.Path) && slices.Equal(a.Back, b.Back) && slices.Equal(a.Samples, b.Samples)
	case modelAssets:
		return a.One == b.(modelAssets).One && slices.Equal(a.Many, b.(modelAssets).Many)
	}
	return a == b
}

// modelScribble overwrites the slices in values that have been read from a world, which must not notice.
func modelScribble(values ...any) {
	for _, v := range values {
		switch v := v.(type) {
		case modelText:
			clear(v.Path)
			clear(v.Back)
			clear(v.Samples)
		case modelAssets:
			clear(v.Many)
		}
	}
}

// modelDetach returns a value that shares no slice with v.
func modelDetach(v any) any {
	if text, ok := v.(modelText); ok {
		text.Path, text.Back, text.Samples = slices.Clone(text.Path), slices.Clone(text.Back), slices.Clone(text.Samples)
		return text
	}
	if assets, ok := v.(modelAssets); ok {
		return modelAssets{assets.One, slices.Clone(assets.Many)}
	}
	return v
}

// modelStorage returns how many buffers and strings a stored value keeps live.
func modelStorage(v any) (buffers, texts int) {
	switch v := v.(type) {
	case modelText:
		return min(len(v.Path), 1) + min(len(v.Back), 1) + min(len(v.Samples), 1), min(len(v.Name), 1)
	case modelAssets:
		return min(len(v.Many), 1), 0
	case modelCache:
		return 0, min(len(v.Note), 1)
	case modelLabelledLink:
		return 0, min(len(v.Label), 1)
	}
	return 0, 0
}

// modelHandles returns the references in a value, unset and built-in ones too. A unique one's index names its field.
func modelHandles(v any) []any {
	switch v := v.(type) {
	case modelOwned:
		return []any{v.A, v.B}
	case modelCache:
		return []any{v.Handle, v.Asset}
	case modelAssets:
		handles := []any{v.One}
		for _, ref := range v.Many {
			handles = append(handles, ref)
		}
		return handles
	}
	return nil
}

func modelTarget(v any) core.Entity {
	switch v := v.(type) {
	case modelLink:
		return v.To
	case modelLabelledLink:
		return v.To
	}
	return 0
}

func modelRetarget(v any, to core.Entity) any {
	if link, ok := v.(modelLink); ok {
		return modelLink{link.Weight, to}
	}
	return modelLabelledLink{to, v.(modelLabelledLink).Label}
}

// randomValue returns a value of d's type, which now and then is one that the world must refuse.
func (m *modelRun) randomValue(d *modelDef) any {
	switch d.initial.(type) {
	case modelKey:
		return modelKey(m.rng.IntN(9) - 4)
	case modelOdd:
		v := modelOdd{A: uint8(m.rng.Uint32()), B: m.randomFloat(m.mischief()), Other: m.randomEntity()}
		v.C, v.In.D, v.In.e = [3]uint16{1, uint16(m.rng.Uint32()), 3}, int16(m.rng.Uint32()), m.oneIn(2)
		return v
	case modelMood:
		if m.mischief() {
			return modelMood{modelPick(m, []modelTemper{0, 3, 255})}
		}
		return modelMood{modelPick(m, []modelTemper{1, 2, 5})}
	case modelLoose:
		return modelLoose{float32(m.randomFloat(m.oneIn(5)))}
	case modelText:
		step := func() int16 { return int16(m.rng.Uint32()) }
		v := modelText{Name: m.randomString(), Path: modelSlice(m, step), Back: modelSlice(m, step), N: int8(step())}
		v.Samples = modelSlice(m, func() float32 { return float32(m.randomFloat(false)) })
		if m.mischief() {
			v.Samples = append(v.Samples, float32(math.NaN()))
		}
		return v
	case modelOwned:
		return modelOwned{m.randomUnique(), m.randomUnique()}
	case modelAssets:
		v := modelAssets{One: m.randomShared()}
		for range m.rng.IntN(4) {
			v.Many = append(v.Many, m.randomShared())
		}
		return v
	case modelCache:
		return modelCache{m.rng.Int32(), m.randomString(), m.randomUnique(), m.randomShared()}
	case modelLink:
		return modelLink{int16(m.rng.Uint32()), m.randomTarget()}
	case modelLabelledLink:
		return modelLabelledLink{m.randomTarget(), m.randomString()}
	}
	return d.initial
}

func (m *modelRun) randomFloat(nan bool) float64 {
	switch {
	case nan:
		return math.NaN()
	case m.oneIn(4):
		return modelPick(m, []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1)})
	}
	return float64(m.rng.IntN(41)-20) / 4
}

func (m *modelRun) randomString() string {
	return strings.Repeat(modelPick(m, []string{"a", "b\x00", "é", "\xff"}), m.rng.IntN(4))
}

// modelSlice returns a slice that is mostly short, and otherwise reaches a few size classes further.
func modelSlice[E any](m *modelRun, element func() E) []E {
	s := make([]E, m.rng.IntN(modelPick(m, []int{1, 4, 4, 12, 70})))
	for i := range s {
		s[i] = element()
	}
	return s
}

func modelPick[E any](m *modelRun, from []E) E { return from[m.rng.IntN(len(from))] }
