package core_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// flagged spawns numbered entities, and gives the flag to those whose number passes a test.
func (r *rig) flagged(n int, test func(i int) bool) ents {
	all := r.numbered(n)
	for i, e := range all {
		if test(i) {
			r.ok(r.w.Add(e, cFlag.Default()))
		}
	}
	return all
}

func TestMaskedSpansAreCutOnlyAtEmptyBlocks(t *testing.T) {
	r := newRig(t)
	r.flagged(5*4096, func(i int) bool { return i%7 == 0 || i < 100 || 8000 <= i && i < 3*4096+200 })
	q := r.w.Query(core.Read(cNum), core.Without(cFlag), core.Masked())
	bounds := func(s core.Span) [][2]int {
		all, _ := s.Unmask()
		return [][2]int{{fNum.Read(all)[0], fNum.Read(all)[0] + s.Len()}}
	}
	var got [][2]int
	for s := range q.Spans() {
		got = append(got, bounds(s)...)
	}
	equal(r, got, [][2]int{{64, 8000}, {3*4096 + 192, 5 * 4096}})
	got = must(core.Reduce(q, nil, bounds, func(a, b [][2]int) [][2]int { return append(a, b...) }))
	equal(r, got, [][2]int{{64, 4096}, {4096, 8000}, {3*4096 + 192, 4 * 4096}, {4 * 4096, 5 * 4096}})
	equal(r, q.AppendEntities(nil), r.matches(core.Without(cFlag)))
	equal(r, q.Count(), len(r.matches(core.Without(cFlag))))
}

func TestMaskedSpanRefusesViews(t *testing.T) {
	onWorlds(t, func(r *rig) {
		r.numbered(3) // all of which match
		var kept, run core.Span
		for s := range r.w.Query(core.Write(cNum), core.Masked()).Spans() {
			for _, call := range []func(){
				func() { fNum.Read(s) }, func() { fNum.Mut(s) }, func() { s.Entities() }, func() { s.Offset() },
				func() { cNum.At(s, 0) }, func() { _ = cNum.SetAt(s, 0, 1) }, func() { fNum.Read(s.Split(2)[1]) },
				func() { fNum.Unmarked(s) }, func() { fNum.MarkChanged(s, []uint64{1}) },
			} {
				r.panics(core.ErrInvalid, call, "has a mask", "s.Runs()")
			}
			equal(r, s.Shared(), r.storage == core.SharedStorage)
			kept, run = s, slices.Collect(s.Runs())[0]
		}
		for range r.w.Query(core.Masked()).Spans() { // which reuses the mask's memory
			r.panics(core.ErrStale, func() { kept.Unmask() }, "has moved on")
		}
		r.ok(r.w.Query(core.Masked()).Parallel(func(s core.Span) { kept = s }))
		r.panics(core.ErrStale, func() { kept.AppendMask(nil) }, "has moved on")
		equal(r, fNum.Read(run), []int{0, 1, 2})
	})
}

func TestMaskedSpanHasWhatItsMatchesHave(t *testing.T) {
	r := newRig(t)
	all := r.flagged(6, func(i int) bool { return i != 1 && i != 4 })
	r.ok(r.w.Add(all[1], core.Disabled.Default()))
	var got []bool
	var runs [][]int
	for s := range r.w.Query(core.Read(cNum), core.Optional(cFlag), core.Masked()).Spans() {
		got = append(got, s.Has(cNum), s.Has(cPos), s.Has(cFlag), s.Slice(0, 4).Has(cFlag), s.Has(core.Disabled))
		for run := range s.Runs() {
			runs = append(runs, fNum.Read(run))
		}
	}
	equal(r, got, []bool{true, false, false, true, false})
	equal(r, runs, r.runs(core.Optional(cFlag)))
}

func TestMaskedAccumulateKeepsItsBits(t *testing.T) {
	r := newRigWith(t, core.Options{Workers: 2})
	r.flagged(3000, func(i int) bool { return i%3 == 0 || i/200 == 4 })
	var grids [2][200]float32
	for i, term := range []core.Term{{}, core.Masked()} {
		r.ok(core.Accumulate(r.w.Query(core.Read(cNum), core.Without(cFlag), core.Grain(100), term), grids[i][:], func(s core.Span, grid []float32) {
			for run := range s.Runs() {
				for _, n := range fNum.Read(run) {
					grid[n%200] += 1 / float32(1+n)
				}
			}
		}))
	}
	equal(r, grids[1], grids[0])
}

func TestSharedKernelRefusesMasked(t *testing.T) {
	err := core.SharedKernelEligible[struct{}](core.Write(cNum), core.Masked())
	newRig(t).is(err, core.ErrIneligible, "Masked")
}

// Two readers at different paces must each see just the marked rows, however the marks of whole and of partial chunks mix.
func TestMarkChangedMarksJustThoseRows(t *testing.T) {
	const rows = 1000
	r, random := newRigWith(t, core.Options{Workers: 2}), rand.New(rand.NewPCG(14, 1))
	all := r.numbered(rows)
	readers := []*core.Query{r.w.Query(core.Changed(cNum)), r.w.Query(core.Changed(cNum), core.Masked())}
	var unseen [2][rows]bool
	for _, q := range readers {
		q.AppendEntities(nil)
	}
	for round := range sized(4000) {
		pattern, rarity := rand.New(rand.NewPCG(uint64(round/3), 2)), []int{1, 2, 40, 900}[round/3%4]
		var picked [rows]bool
		for i := range picked {
			picked[i] = pattern.IntN(rarity) == 0
			unseen[0][i], unseen[1][i] = unseen[0][i] || picked[i], unseen[1][i] || picked[i]
		}
		r.ok(r.w.Query(core.Write(cNum), core.Grain([]int{50, 64, 200, 4096}[random.IntN(4)])).Parallel(func(s core.Span) {
			if rarity == 1 && round%2 == 0 {
				fNum.Mut(s)
				return
			}
			mask := slices.Repeat([]uint64{^uint64(0)}, s.Len()/64+2) // bits past the last row mean nothing
			for row, n := range fNum.Read(s) {
				if !picked[n] {
					mask[row/64] &^= 1 << (row % 64)
				}
			}
			fNum.MarkChanged(s, mask)
		}))
		if i := random.IntN(2 * rows); i < rows {
			r.ok(fNum.Set(r.w, all[i], i))
			unseen[0][i], unseen[1][i] = true, true
		}
		for k, q := range readers {
			if random.IntN(1+3*k) > 0 {
				continue
			}
			var want ents
			for i, is := range unseen[k] {
				if is {
					want = append(want, all[i])
				}
			}
			equal(r, q.AppendEntities(nil), want, "round", round, "reader", k)
			unseen[k] = [rows]bool{}
		}
	}
}

func TestMarkChangedRefusals(t *testing.T) {
	r := newRig(t)
	r.numbered(65, cPos.Default())
	for s := range r.w.Query(core.Write(cNum), core.Read(cPos)).Spans() {
		r.panics(core.ErrInvalid, func() { fNum.MarkChanged(s, []uint64{1}) }, "too few bits for 65 rows")
		r.panics(core.ErrInvalid, func() { fX.MarkChanged(s, []uint64{1, 1}) }, "core.Write")
		r.panics(core.ErrInvalid, func() { fX.Unmarked(s) }, "core.Write")
		equal(r, fNum.Tracked(s), false)
		r.matches(core.Changed(cNum), core.Added(cPos))
		equal(r, []bool{fNum.Tracked(s), fX.Tracked(s)}, []bool{true, false})
	}
}
