package core_test

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/table"
)

func TestFieldOf(t *testing.T) {
	type metres float32
	type feet float32
	c := core.Define[struct{ Box struct{ Width metres } }](core.Name("crate"))
	onWorlds(t, func(r *rig) {
		e := r.spawn(c.Default())
		r.ok(core.FieldOf[metres](c, "Box.Width").Set(r.w, e, 2))
		equal(r, must(core.FieldOf[float32](c, "Box.Width").Get(r.w, e)), 2)
		for _, bad := range []func(){
			func() { core.FieldOf[float32](c, "Width") },
			func() { core.FieldOf[float32](c, "Box") },
			func() { core.FieldOf[float32](c, "") },
			func() { core.FieldOf[int32](c, "Box.Width") },
			func() { core.FieldOf[feet](c, "Box.Width") },
		} {
			r.panics(core.ErrInvalid, bad, "crate", `"Box.Width" core_test.metres`)
		}
		r.panics(core.ErrInvalid, func() { core.Field[int]{}.Get(r.w, e) }, "FieldOf")
	})
}

func TestGather(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es, bare := r.numbered(4), r.spawn()
		r.ok(r.w.Add(es[2], cLabel.Of(labelled{Text: "two"})))
		dst, texts := []int{9, 9, 9, 9, 9}, []string{""}
		r.ok(fNum.Gather(r.w, ents{es[3], es[2], es[3], es[1]}, dst))
		r.ok(fText.Gather(r.w, es[2:3], texts))
		r.is(fNum.Gather(r.w, ents{es[0], bare}, dst), core.ErrMissing)
		r.is(fNum.Gather(r.w, ents{es[0], 0}, dst), core.ErrStale)
		r.is(fNum.Gather(r.w, es, dst[:3]), core.ErrInvalid)
		equal(r, dst, []int{3, 2, 3, 1, 9})
		equal(r, texts[0], "two")
	})
}

// Under -race, checkptr watches these views.
func TestViewsOfOddSizes(t *testing.T) {
	type odd struct {
		A uint8
		B float64
		C [3]uint16
	}
	c := core.Define[odd]()
	a, b, last := core.FieldOf[uint8](c, "A"), core.FieldOf[float64](c, "B"), core.FieldOf[[3]uint16](c, "C")
	onWorlds(t, func(r *rig) {
		equal(r, len(last.Read(must(r.w.SpawnBatch(0, c.Default())))), 0)
		q, full := r.w.Query(core.Write(c)), false
		for n := 1; n <= 300; n++ {
			r.spawn(c.Of(odd{1, 2, [3]uint16{3, 4, 5}}))
			for s := range q.Spans() {
				as, bs, cs := a.Mut(s), b.Read(s), last.Mut(s)
				equal(r, as[n-1], 1)
				equal(r, bs[n-1], 2.0)
				equal(r, cs[n-1][2], 5)
				equal(r, cap(as), n)
				equal(r, cap(bs), n)
				equal(r, cap(cs), n)
				equal(r, cap(s.Entities()), n)
				equal(r, int(uintptr(unsafe.Pointer(&as[0]))|uintptr(unsafe.Pointer(&bs[0]))|uintptr(unsafe.Pointer(&cs[0])))%64, 0)
				end := s.Slice(n, n)
				equal(r, len(a.Read(end))+len(b.Read(end))+len(last.Mut(end))+len(end.Entities()), 0)
			}
			full = full || slices.ContainsFunc(r.w.Inspect().Tables, func(t core.TableStats) bool { return t.Rows == n && t.Capacity == n })
		}
		equal(r, full, true)
	})
}

func TestSliceFields(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, path := r.w, []int32{1, 2, 3}
		e := r.spawn(cLabel.Of(labelled{Path: path, Back: []int32{4}}))
		path[0] = 9
		v := must(cLabel.Get(w, e))
		equal(r, v.Path, []int32{1, 2, 3})
		equal(r, cap(v.Path), 3)

		stored := &must(fPath.View(w, e))[0]
		r.ok(w.Add(e, cPos.Default()))
		equal(r, &must(fPath.View(w, e))[0] == stored, !table.Debug) // the move has copied no buffer

		v = must(cLabel.Get(w, e))
		r.ok(w.Set(e, cLabel.Of(labelled{Path: v.Back, Back: v.Path})))
		equal(r, must(cLabel.Get(w, e)), labelled{Path: []int32{4}, Back: []int32{1, 2, 3}})

		want := []int32{4}
		for range 18 { // through every size class and beyond
			r.ok(core.Append(fPath, w, e, must(fPath.View(w, e))...))
			r.ok(core.Append(fPath, w, e, int32(len(want))))
			want = append(append(want, want...), int32(len(want)))
		}
		r.ok(fPath.Set(w, e, must(fPath.View(w, e))[1:]))
		equal(r, must(fPath.Get(w, e)), want[1:])
	})
}

func TestAppendIsAmortisedAndGated(t *testing.T) {
	c := core.Define[[]float64]()
	f := core.FieldOf[[]float64](c, "")
	onWorlds(t, func(r *rig) {
		e, moves := r.spawn(c.Default()), 0
		var first *float64
		for i := range 50_000 {
			r.ok(core.Append(f, r.w, e, float64(i)))
			if table.Debug {
				continue // where each view after a write is a new copy
			}
			if now := &must(f.View(r.w, e))[0]; now != first {
				first, moves = now, moves+1
			}
		}
		r.is(core.Append(f, r.w, e, 1, math.NaN()), core.ErrInvalid)
		less(r, moves, 30)
		equal(r, len(must(f.Get(r.w, e))), 50_000)
	})
}

func TestStorageIsGivenBack(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, all := r.w, r.w.Query()
		for _, end := range []func(core.Entity) error{
			func(e core.Entity) error { return w.Set(e, cLabel.Default()) },
			func(e core.Entity) error { return w.Remove(e, cLabel) },
			w.Despawn,
			func(e core.Entity) error { return w.DespawnBatch(ents{e}) },
			func(core.Entity) error { return all.Put(cLabel.Default()) },
			func(core.Entity) error { return all.Remove(cLabel) },
			func(core.Entity) error { return all.Despawn() },
		} {
			e := r.spawn(cLabel.Of(labelled{strings.Repeat("ab", 3), []int32{1}, []int32{2}}))
			text := must(fText.Get(w, e))
			equal(r, w.Inspect().Buffers, 2)
			equal(r, w.Inspect().Strings, 1)
			r.ok(end(e))
			equal(r, w.Inspect().Buffers, 0)
			equal(r, w.Inspect().Strings, 0)
			r.ok(w.Despawn(r.spawn(cLabel.Of(labelled{Text: "other!"}))))
			runtime.GC()
			equal(r, text, "ababab")
		}
	})
}

func TestGatherIntoItsOwnEntities(t *testing.T) {
	onWorlds(t, func(r *rig) {
		chain := r.chain(3)
		both := ents{chain[0], chain[2], 0}
		r.ok(fLikes.Gather(r.w, both[:2], both[1:]))
		equal(r, both, ents{chain[0], 0, chain[1]})
	})
}
