package core_test

import (
	"cmp"
	"slices"

	"github.com/stoa-ecs/stoa/core"
)

const modelMaxDefs = 24

// modelSet is a set of definitions, a bit for each.
type modelSet uint32

// modelRules is what a definition's options mean to the model.
type modelRules struct {
	sparse, transient                 bool
	cascade, self, cycles, noReparent bool
	requires                          []*modelDef
}

// modelDef is a definition with its type erased.
type modelDef struct {
	core.Def
	modelRules
	index    int
	bit      modelSet
	initial  any
	plain    bool                   // it has no string, slice, reference or link
	relation *modelRelation         // nil for any other definition
	of       func(v any) core.Value // nil for a mirror, as are the four below
	get      func(*core.World, core.Entity) (any, error)
	at       func(core.Span, int) any
	setAt    func(core.Span, int, any) error
	hook     func(w *core.World, change modelChange, f func(core.Entity, any))
}

type modelRelation struct {
	modelLinks
	index  int
	mirror *modelDef
}

// modelDefs lists every definition, mirrors included.
var modelDefs, modelRelations []*modelDef

// modelTableDefs is the definitions that decide an entity's table.
var modelTableDefs modelSet

var (
	modelKeyDef   = modelDefine("Key", modelKey(0), modelRules{})
	modelOddDef   = modelDefine("Odd", modelOdd{A: 7, C: [3]uint16{9, 8, 7}}, modelRules{})
	modelMoodDef  = modelDefine("Mood", modelMood{2}, modelRules{requires: []*modelDef{modelOddDef}}, core.Enum[modelTemper](1, 2, 5))
	modelLooseDef = modelDefine("Loose", modelLoose{}, modelRules{}, core.AllowNaN())
	modelTextDef  = modelDefine("Text", modelText{Name: "unnamed", Path: []int16{1, 2}}, modelRules{})
	modelOwnedDef = modelDefine("Owned", modelOwned{}, modelRules{})
	modelAssetDef = modelDefine("Assets", modelAssets{One: core.BuiltinRef[*int](3)}, modelRules{})
	modelCacheDef = modelDefine("Cache", modelCache{Hits: -1, Note: "cold"}, modelRules{transient: true})

	modelFlag     = modelDefine("Flag", struct{}{}, modelRules{sparse: true})
	modelArmed    = modelDefine("Armed", struct{}{}, modelRules{sparse: true, requires: []*modelDef{modelMoodDef, modelFlag}})
	modelDisabled = modelAdapt(core.Disabled, core.DisabledTag{}, modelRules{sparse: true})
	_             = modelDefine("Tag", struct{}{}, modelRules{})
	_             = modelDefine("Heavy", struct{}{}, modelRules{requires: []*modelDef{modelArmed, modelTextDef, modelFollows}})

	modelChild   = modelRelate("Child", modelLink{}, modelRules{cascade: true, requires: []*modelDef{modelKeyDef}})
	modelFollows = modelRelate("Follows", modelLink{Weight: 3}, modelRules{noReparent: true})
	modelLikes   = modelRelate("Likes", modelLabelledLink{}, modelRules{self: true, cycles: true})
	modelBound   = modelRelate("Bound", modelLink{}, modelRules{cascade: true, cycles: true})
	modelLeads   = modelRelate("Leads", modelLink{}, modelRules{cascade: true, self: true, requires: []*modelDef{modelFlag}})
)

func (r modelRules) options(name string) []core.DefOption {
	opts := []core.DefOption{core.Name("model." + name)}
	for _, o := range []struct {
		on     bool
		option func() core.DefOption
	}{
		{r.sparse, core.Sparse}, {r.transient, core.Transient}, {r.cascade, core.Cascade},
		{r.self, core.AllowSelf}, {r.cycles, core.AllowCycles}, {r.noReparent, core.NoReparent},
	} {
		if o.on {
			opts = append(opts, o.option())
		}
	}
	return append(opts, core.Requires(modelPublic(r.requires)...))
}

func modelPublic(defs []*modelDef) (public []core.Def) {
	for _, d := range defs {
		public = append(public, d.Def)
	}
	return public
}

func modelDefine[T any](name string, initial T, rules modelRules, more ...core.DefOption) *modelDef {
	c := core.Define[T](slices.Concat(rules.options(name), more, []core.DefOption{core.Default(initial)})...)
	return modelAdapt(c, initial, rules)
}

func modelRelate[T any](name string, initial T, rules modelRules) *modelDef {
	r := core.DefineRelation[T](append(rules.options(name), core.Default(initial))...)
	d := modelAdapt(r, initial, rules)
	d.relation = &modelRelation{r, len(modelRelations), modelRegister(r.Mirror(), modelRules{sparse: true})}
	modelRelations = append(modelRelations, d)
	return d
}

func modelRegister(def core.Def, rules modelRules) *modelDef {
	d := &modelDef{Def: def, modelRules: rules, index: len(modelDefs), bit: 1 << len(modelDefs)}
	for _, required := range rules.requires {
		d.requires = slices.Concat(d.requires, required.requires)
	}
	if !d.sparse {
		modelTableDefs |= d.bit
	}
	modelDefs = append(modelDefs, d)
	return d
}

type modelComponent[T any] interface {
	core.Def
	Of(T) core.Value
	Get(*core.World, core.Entity) (T, error)
	At(core.Span, int) T
	SetAt(core.Span, int, T) error
	OnAdd(*core.World, func(core.Entity, T)) func()
	OnRemove(*core.World, func(core.Entity, T)) func()
}

func modelAdapt[T any](c modelComponent[T], initial T, rules modelRules) *modelDef {
	d := modelRegister(c, rules)
	d.initial = initial
	switch d.initial.(type) {
	case modelKey, modelOdd, modelMood, modelLoose:
		d.plain = true
	}
	d.of = func(v any) core.Value { return c.Of(v.(T)) }
	d.get = func(w *core.World, e core.Entity) (any, error) { return c.Get(w, e) }
	d.at = func(s core.Span, row int) any { return c.At(s, row) }
	d.setAt = func(s core.Span, row int, v any) error { return c.SetAt(s, row, v.(T)) }
	d.hook = func(w *core.World, change modelChange, f func(core.Entity, any)) {
		set := c.OnAdd
		if change == modelLoss {
			set = c.OnRemove
		}
		set(w, func(e core.Entity, v T) { f(e, v) })
	}
	return d
}

func modelDefOf(def core.Def) *modelDef {
	return modelDefs[slices.IndexFunc(modelDefs, func(d *modelDef) bool { return d.Def == def })]
}

// modelField is a field with its type erased. Its functions take and return whole values of the component, of
// which they use or replace this field.
type modelField struct {
	def     *modelDef
	view    bool // it has Read
	merge   func(into, from any) any
	get     func(w *core.World, e core.Entity, into any) (any, error)
	set     func(w *core.World, e core.Entity, from any) error
	gather  func(w *core.World, entities []core.Entity, into []any) error
	read    func(s core.Span, into []any) (rows int)
	mut     func(s core.Span, from []any)
	mutSome func(s core.Span, from []any, rows []uint64)

	// For a field that can be a sort key.
	sort    func(*core.Query) error
	compare func(a, b any) int
}

var modelFields = []*modelField{
	modelKeyOf(modelKeyDef, "", func(v *modelKey) *modelKey { return v }),
	modelKeyOf(modelOddDef, "A", func(v *modelOdd) *uint8 { return &v.A }),
	modelKeyOf(modelOddDef, "B", func(v *modelOdd) *float64 { return &v.B }),
	modelFieldOf(modelOddDef, "C", func(v *modelOdd) *[3]uint16 { return &v.C }),
	modelKeyOf(modelOddDef, "In.D", func(v *modelOdd) *int16 { return &v.In.D }),
	modelFieldOf(modelOddDef, "In.e", func(v *modelOdd) *bool { return &v.In.e }),
	modelKeyOf(modelOddDef, "Other", func(v *modelOdd) *core.Entity { return &v.Other }),
	modelKeyOf(modelMoodDef, "Temper", func(v *modelMood) *modelTemper { return &v.Temper }),
	modelKeyOf(modelLooseDef, "X", func(v *modelLoose) *float32 { return &v.X }),
	modelKeyOf(modelTextDef, "Name", func(v *modelText) *string { return &v.Name }),
	modelFieldOf(modelTextDef, "Path", func(v *modelText) *[]int16 { return &v.Path }),
	modelFieldOf(modelTextDef, "Samples", func(v *modelText) *[]float32 { return &v.Samples }),
	modelFieldOf(modelOwnedDef, "B", func(v *modelOwned) *modelUnique { return &v.B }),
	modelFieldOf(modelAssetDef, "One", func(v *modelAssets) *modelShared { return &v.One }),
	modelFieldOf(modelAssetDef, "Many", func(v *modelAssets) *[]modelShared { return &v.Many }),
	modelFieldOf(modelCacheDef, "Handle", func(v *modelCache) *modelUnique { return &v.Handle }),
	modelKeyOf(modelChild, "To", func(v *modelLink) *core.Entity { return &v.To }),
	modelKeyOf(modelFollows, "Weight", func(v *modelLink) *int16 { return &v.Weight }),
	modelFieldOf(modelFollows, "To", func(v *modelLink) *core.Entity { return &v.To }),
	modelFieldOf(modelLikes, "To", func(v *modelLabelledLink) *core.Entity { return &v.To }),
	modelFieldOf(modelBound, "To", func(v *modelLink) *core.Entity { return &v.To }),
	modelFieldOf(modelLeads, "To", func(v *modelLink) *core.Entity { return &v.To }),
}

func modelKeyOf[T any, F cmp.Ordered](d *modelDef, path string, in func(*T) *F) *modelField {
	f, key := modelFieldOf(d, path, in), core.FieldOf[F](d.Def, path)
	f.sort = func(q *core.Query) error { return core.SortBy(q, key) }
	f.compare = func(a, b any) int { return cmp.Compare(*in(new(a.(T))), *in(new(b.(T)))) }
	return f
}

func modelFieldOf[T, F any](d *modelDef, path string, in func(*T) *F) *modelField {
	field := core.FieldOf[F](d.Def, path)
	part := func(v any) F { return *in(new(v.(T))) }
	with := func(v any, x F) any {
		whole := v.(T)
		*in(&whole) = x
		return whole
	}
	spread := func(column []F, into []any) {
		for i, x := range column {
			into[i] = with(into[i], x)
		}
	}
	f := &modelField{def: d, view: d.plain || d.relation != nil}
	f.merge = func(into, from any) any { return with(into, part(from)) }
	f.set = func(w *core.World, e core.Entity, from any) error { return field.Set(w, e, part(from)) }
	f.get = func(w *core.World, e core.Entity, into any) (any, error) {
		x, err := field.Get(w, e)
		return with(into, x), err
	}
	f.gather = func(w *core.World, entities []core.Entity, into []any) error {
		column := make([]F, len(into))
		for i, v := range into {
			column[i] = part(v)
		}
		err := field.Gather(w, entities, column)
		spread(column, into)
		return err
	}
	f.read = func(s core.Span, into []any) int {
		column := field.Read(s)
		spread(column, into)
		return cap(column)
	}
	f.mutSome = func(s core.Span, from []any, rows []uint64) {
		for i, column := 0, field.Unmarked(s); i < len(column); i++ {
			if from[i] != nil {
				column[i] = part(from[i])
			}
		}
		field.MarkChanged(s, rows)
	}
	f.mut = func(s core.Span, from []any) {
		column := field.Mut(s)
		for i := range column {
			column[i] = part(from[i])
		}
	}
	return f
}
