package core_test

import (
	"slices"

	"github.com/stoa-ecs/stoa/core"
)

// modelLookup is the lookups of a component and of one of its fields, with their types erased.
type modelLookup struct {
	def *modelDef
	in  func(w *core.World) modelBoundLookup
}

// modelBoundLookup has functions that take and return whole values of the component.
type modelBoundLookup struct {
	get      func(e core.Entity) (any, bool)
	set      func(e core.Entity, v any) error
	getField func(e core.Entity, into any) (any, bool)
	point    func(e core.Entity, from any) bool // writes the field through Ptr
	merge    func(into, from any) any
}

func modelLookupOf[T, F any](d *modelDef, path string, in func(*T) *F) modelLookup {
	field := core.FieldOf[F](d.Def, path)
	with := func(v any, x F) any {
		whole := v.(T)
		*in(&whole) = x
		return whole
	}
	return modelLookup{d, func(w *core.World) modelBoundLookup {
		whole, part := d.Def.(interface {
			In(*core.World) core.Lookup[T]
		}).In(w), field.In(w)
		return modelBoundLookup{
			get:   func(e core.Entity) (any, bool) { return whole.Get(e) },
			set:   func(e core.Entity, v any) error { return whole.Set(e, v.(T)) },
			merge: func(into, from any) any { return with(into, *in(new(from.(T)))) },
			getField: func(e core.Entity, into any) (any, bool) {
				x, ok := part.Get(e)
				return with(into, x), ok
			},
			point: func(e core.Entity, from any) bool {
				p := part.Ptr(e)
				if p != nil {
					*p = *in(new(from.(T)))
				}
				return p != nil
			},
		}
	}}
}

var modelLookups = []modelLookup{
	modelLookupOf(modelKeyDef, "", func(v *modelKey) *modelKey { return v }),
	modelLookupOf(modelOddDef, "C", func(v *modelOdd) *[3]uint16 { return &v.C }),
	modelLookupOf(modelOddDef, "B", func(v *modelOdd) *float64 { return &v.B }),
	modelLookupOf(modelMoodDef, "Temper", func(v *modelMood) *modelTemper { return &v.Temper }),
	modelLookupOf(modelLooseDef, "X", func(v *modelLoose) *float32 { return &v.X }),
	modelLookupOf(modelTextDef, "Name", func(v *modelText) *string { return &v.Name }),
	modelLookupOf(modelTextDef, "Path", func(v *modelText) *[]int16 { return &v.Path }),
	modelLookupOf(modelAssetDef, "One", func(v *modelAssets) *modelShared { return &v.One }),
	modelLookupOf(modelChild, "To", func(v *modelLink) *core.Entity { return &v.To }),
}

// lookUp makes a lookup, lets rows move, and then reads and writes through it.
func (m *modelRun) lookUp() {
	chosen := modelPick(m, modelLookups)
	for try := 0; try < 4 && !slices.Contains(m.defs, chosen.def); try++ {
		chosen = modelPick(m, modelLookups)
	}
	w, d, l := m.w, chosen.def, chosen.in(m.w)
	if m.play(m.rng.IntN(2)); m.w != w {
		return
	}
	e := m.randomHaving(d)
	m.logf("Lookup %v of %v", d, e)
	whole, hasWhole := l.get(e)
	part, hasPart := l.getField(e, modelDetach(d.initial))
	if has := m.has(e, d); hasWhole != has || hasPart != has {
		m.failf("the lookups report %v and %v, want %v", hasWhole, hasPart, has)
	} else if want := m.value(e, d); has && (!modelSame(whole, want) || !modelSame(part, l.merge(d.initial, want))) {
		m.failf("the lookups give %v and the field of %v, want %v", whole, part, want)
	}
	modelScribble(whole, part)
	if !d.plain || m.oneIn(2) {
		v := m.randomValue(d)
		m.writeField("Set", e, modelValue{d, v}, func() error { return l.set(e, v) })
		return
	}
	v := l.merge(m.value(e, d), m.validValue(d))
	m.logf("Ptr %v %v", e, modelValue{d, v})
	if pointed := l.point(e, v); pointed != hasPart {
		m.failf("Ptr gives an address: %v, want %v", pointed, hasPart)
	} else if pointed {
		m.store(e, modelValue{d, v}, modelPath{span: true})
	}
	m.verify()
}

var (
	modelSmallSum = core.FieldOf[uint8](modelOddDef.Def, "A")
	modelShortSum = core.FieldOf[int16](modelOddDef.Def, "In.D")
	modelFloatSum = core.FieldOf[float64](modelOddDef.Def, "B")
)

// addToOthers has the rows of a pass add to random entities, sequentially or in parallel.
func (m *modelRun) addToOthers() {
	q, start := m.newQuery(), m.now
	if len(q.watches) > 0 {
		return
	}
	type sum struct {
		to     core.Entity
		amount int
	}
	matches, sums := m.matches(q, m.seen.order), map[core.Entity][]sum{}
	for i := m.rng.IntN(12); i > 0 && len(matches) > 0; i-- {
		from := modelPick(m, matches)
		sums[from] = append(sums[from], sum{m.randomHaving(modelOddDef), m.rng.IntN(1<<16) - 1<<15})
	}
	run := func(s core.Span) {
		small, short, float := core.AddTo(s, modelSmallSum), core.AddTo(s, modelShortSum), core.AddTo(s, modelFloatSum)
		var rows []core.Entity
		for run := range s.Runs() {
			rows = append(rows, run.Entities()...)
		}
		for _, e := range rows {
			for _, x := range sums[e] {
				small.Add(x.to, uint8(x.amount))
				short.Add(x.to, int16(x.amount))
				float.Add(x.to, float64(x.amount)/7)
			}
		}
	}
	parallel := m.oneIn(2)
	m.logf("AddTo over %s, in parallel: %v, of %v", q.label, parallel, sums)
	if parallel {
		m.expect(nil, q.Parallel(run))
	} else {
		for s := range q.Spans() {
			run(s)
		}
	}
	m.moveOn(q, start, m.inside(q, m.seen.order))
	for _, e := range matches {
		for _, x := range sums[e] {
			if m.has(x.to, modelOddDef) {
				v := m.value(x.to, modelOddDef).(modelOdd)
				v.A, v.In.D, v.B = v.A+uint8(x.amount), v.In.D+int16(x.amount), v.B+float64(x.amount)/7
				m.store(x.to, modelValue{modelOddDef, v}, modelPath{span: true})
			}
		}
	}
	m.verify()
}
