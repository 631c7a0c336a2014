package core_test

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// sortsLikeCompare sorts two tables of repeated keys, through a query that leaves some rows out.
func sortsLikeCompare[K cmp.Ordered](r *rig, keys ...K) {
	r.Helper()
	r = r.another(core.Options{})
	c := core.Define[K](core.Name("key"), core.AllowNaN())
	w, key := r.w, core.FieldOf[K](c, "")
	var want ents
	for _, es := range []ents{r.numbered(200, c.Default()), r.numbered(7, c.Default(), cTag.Default())} {
		for i, e := range es {
			r.ok(key.Set(w, e, keys[(i+i/3)%len(keys)]))
			if i%3 == 0 {
				r.ok(w.Add(e, cFlag.Default()))
			}
		}
		slices.SortStableFunc(es, func(a, b core.Entity) int { return cmp.Compare(must(key.Get(w, a)), must(key.Get(w, b))) })
		want = append(want, es...)
	}
	r.ok(core.SortBy(w.Query(core.With(c), core.Without(cFlag)), key))
	equal(r, r.matches(), want)
	for _, e := range want {
		equal(r, must(cNum.Get(w, e)), int(e.Slot())%200)
		equal(r, w.Has(e, cFlag), e.Slot()%200%3 == 0)
	}
}

func TestSortByIsStableAndFollowsCompare(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	onDefaults(t, func(r *rig) {
		sortsLikeCompare[int8](r, 1, -128, 0, 127, -1)
		sortsLikeCompare[uint16](r, 65535, 0, 256, 1)
		sortsLikeCompare[int64](r, math.MaxInt64, -1, math.MinInt64, 0)
		sortsLikeCompare(r, 0, inf, nan, math.Copysign(0, -1), -inf, -nan, -1, 5e-324)
		sortsLikeCompare(r, 1, float32(nan), -2, float32(-inf))
		sortsLikeCompare(r, "b", "", "ab", "a")
	})
}

func TestSortByCarriesMarksAndMakesNone(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es, changed := r.numbered(300), r.w.Query(core.Changed(cNum))
		changed.AppendEntities(nil)
		r.ok(fNum.Set(r.w, es[299], -1))
		r.ok(core.SortBy(r.w.Query(), fNum))
		equal(r, r.matches()[0], es[299])
		equal(r, changed.AppendEntities(nil), es[299:])
		r.spawn(cPos.Default())
		r.refuses(core.ErrMissing, func() error { return core.SortBy(r.w.Query(), fNum) })
	})
}

func TestSortByOnThreads(t *testing.T) {
	onStorages(t, core.Options{Workers: 3}, func(r *rig) {
		const n = 33_001
		w, es := r.w, r.numbered(n, cPos.Default())
		for s := range w.Query(core.Write(cPos)).Spans() {
			for i, xs := 0, fX.Mut(s); i < n; i++ {
				xs[i] = float32(i * 7919 % 1000)
			}
		}
		r.ok(w.Add(es[1], cFlag.Default()))
		changed := r.watch(core.Changed(cNum))
		r.ok(fNum.Set(w, es[2], 2))
		r.ok(core.SortBy(w.Query(), fX))
		nums := r.runs()[0]
		slices.SortStableFunc(es, func(a, b core.Entity) int { return int(a.Slot())*7919%1000 - int(b.Slot())*7919%1000 })
		equal(r, r.matches(), es)
		slots := make([]int, len(es))
		for i, e := range es {
			slots[i] = int(e.Slot())
		}
		equal(r, nums, slots)
		equal(r, r.runs(core.With(cFlag)), [][]int{{1}})
		equal(r, changed()[0].Slot(), 2)
	})
}

func TestSortByNeedsTheKeyOnlyOfEntitiesThatMatch(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es, flagged := r.numbered(3, cFlag.Default()), r.w.Query(core.With(cFlag))
		keyless := r.spawn(cPos.Default())
		r.spawn(cPos.Default(), cFlag.Default(), core.Disabled.Default())
		r.ok(fNum.Set(r.w, es[2], -1))
		r.ok(core.SortBy(flagged, fNum))
		equal(r, flagged.AppendEntities(nil), ents{es[2], es[0], es[1]})
		r.ok(r.w.Add(keyless, cFlag.Default()))
		r.refuses(core.ErrMissing, func() error { return core.SortBy(flagged, fNum) })
	})
}

func TestSortByOfAFewWideRowsTakesRoomOnlyForThem(t *testing.T) {
	const size = 1 << 20
	type wide struct {
		Odd    [3]byte
		Pixels [size]byte
		None   [0]int
	}
	r, c := newRig(t), core.Define[wide]()
	es := r.numbered(2, c.Default())
	r.ok(r.w.Set(es[1], cNum.Of(-1), c.Of(wide{Odd: [3]byte{2: 5}, Pixels: [size]byte{size - 1: 7}})))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	r.ok(core.SortBy(r.w.Query(), fNum))
	runtime.ReadMemStats(&after)
	if took := after.TotalAlloc - before.TotalAlloc; took > 8*size {
		t.Errorf("sorting 2 rows of %d bytes allocated %d", size, took)
	}
	moved := must(c.Get(r.w, es[1]))
	equal(r, r.matches(), ents{es[1], es[0]})
	equal(r, moved.Odd[2], 5)
	equal(r, moved.Pixels[size-1], 7)
}
