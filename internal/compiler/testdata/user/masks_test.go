package main

import (
	chance "math/rand/v2"
	"slices"
	test "testing"

	ecs "github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/kernels/kerneltest"
)

var asleep = ecs.Define[struct{}](ecs.Name("asleep"), ecs.Sparse())

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A board is a world of dice. Those that show 50 or more are asleep, if it has sleepers.
type board struct {
	*ecs.World
	all   []ecs.Entity
	faces []int32
}

func newBoard(t *test.T, rows int, sleepers bool) *board {
	b, random := &board{World: must(ecs.NewWorld(ecs.Options{Workers: 2}))}, chance.New(chance.NewPCG(uint64(rows), 1))
	t.Cleanup(func() { must(0, b.Check()); b.Close() })
	for i := range rows {
		face := random.Int32N(50)
		values := []ecs.Value{cells.Of(cell{level: float32(i), bins: [4]uint8{1, 2, 3, 4}}), notes.Default(), shelves.Default()}
		if sleepers && random.IntN(6) == 0 {
			face, values = 50+face%4, append(values, asleep.Default())
		}
		b.all, b.faces = append(b.all, must(b.Spawn(append(values, dice.Of(die{face}))...))), append(b.faces, face)
	}
	return b
}

// every returns the entities that are awake, and whose face is a multiple of n.
func (b *board) every(n int32) (some []ecs.Entity) {
	for i, face := range b.faces {
		if face < 50 && face%n == 0 {
			some = append(some, b.all[i])
		}
	}
	return some
}

// passes are the ways to give a kernel the rows that are awake.
var passes = map[string]func(w *ecs.World, access ecs.Term, kernel func(ecs.Span)){
	"runs": func(w *ecs.World, access ecs.Term, kernel func(ecs.Span)) {
		must(0, w.Query(access, ecs.Without(asleep)).Parallel(kernel))
	},
	"masked": func(w *ecs.World, access ecs.Term, kernel func(ecs.Span)) {
		for s := range w.Query(access, ecs.Without(asleep), ecs.Masked()).Spans() {
			kernel(s)
		}
	},
	"masked blocks": func(w *ecs.World, access ecs.Term, kernel func(ecs.Span)) {
		must(0, w.Query(access, ecs.Without(asleep), ecs.Masked(), ecs.Grain(203)).Parallel(kernel))
	},
}

func TestKernelsMarkWhatTheyWrite(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		for _, k := range []struct {
			name       string
			kernel     func(ecs.Span)
			source     func(*cell, *note, die)
			cellsEvery int32
		}{
			{"Directly", Directly, directly, 2}, {"ByHelpers", ByHelpers, byHelpers, 2}, {"ByClosures", ByClosures, byClosures, 2},
			{"InLoops", InLoops, inLoops, 2}, {"ByValue", ByValue, byValue, 1}, {"Always", Always, always, 1},
		} {
			for name, pass := range passes {
				for rows, sleepers := range map[int]bool{900: true, 301: false} {
					t.Run(k.name+" on "+name, func(t *test.T) {
						b := newBoard(t, rows, sleepers)
						changedCells, changedNotes := b.Query(ecs.Changed(cells)), b.Query(ecs.Changed(notes))
						changedCells.AppendEntities(nil)
						changedNotes.AppendEntities(nil)
						pass(b.World, DirectlyAccess, k.kernel)
						same(t, changedCells.AppendEntities(nil), b.every(k.cellsEvery))
						same(t, changedNotes.AppendEntities(nil), b.every(6))
						for i, e := range b.all {
							c, n := cell{level: float32(i), bins: [4]uint8{1, 2, 3, 4}}, note{}
							if b.faces[i] < 50 {
								k.source(&c, &n, die{b.faces[i]})
							}
							if gotC, gotN := must(cells.Get(b.World, e)), must(notes.Get(b.World, e)); gotC != c || gotN != n {
								t.Fatalf("row %d has %v and %v, want %v and %v", i, gotC, gotN, c, n)
							}
						}
					})
				}
			}
		}
	})
}

func TestInnerLoopsMarkWhatTheyWrite(t *test.T) {
	numbers := slices.Repeat([]int32{1}, 100)
	kerneltest.Levels(t, func(t *test.T) {
		for _, k := range []struct {
			name   string
			kernel func(ecs.Span, []int32)
			every  int32
		}{
			{"InSlots", InSlots, 2}, {"InClosure", InClosure, 2}, {"AllSlots", AllSlots, 1},
			{"InTotal", func(s ecs.Span, numbers []int32) { InTotal(s, numbers) }, 2},
		} {
			for name, pass := range passes {
				t.Run(k.name+" on "+name, func(t *test.T) {
					b := newBoard(t, 100, true)
					changed := b.Query(ecs.Changed(shelves))
					changed.AppendEntities(nil)
					pass(b.World, InSlotsAccess, func(s ecs.Span) { k.kernel(s, numbers) })
					same(t, changed.AppendEntities(nil), b.every(k.every))
				})
			}
		}
	})
}

func TestResultsObeyTheMask(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		b := newBoard(t, 5003, true)
		counts, wantCounts, wantSum := make([]int32, 50), make([]int32, 50), float32(0)
		for _, face := range b.faces {
			if face < 50 {
				wantCounts[face]++
				wantSum += float32(face)
			}
		}
		q := b.Query(InverseAccess, ecs.Without(asleep), ecs.Masked())
		for s := range q.Spans() {
			if rows, sum := Poll(s, counts); rows != len(b.every(1)) || sum != wantSum {
				t.Errorf("got %d rows that add up to %v, want %d and %v", rows, sum, len(b.every(1)), wantSum)
			}
			same(t, Even(s), flagsOf(b.all, b.every(2)))
			untracked := Inverse(s) // which would divide by zero in some rows that are left out
			b.Query(ecs.Changed(cells)).AppendEntities(nil)
			same(t, []float32{Inverse(s)}, []float32{untracked})
		}
		same(t, counts, wantCounts)
		must(0, q.Parallel(func(s ecs.Span) { s.Commands().DespawnWhere(Even(s)) }))
		same(t, []int{b.Len()}, []int{len(b.all) - len(b.every(2))})
	})
}

func flagsOf(all, some []ecs.Entity) (flags []bool) {
	for _, e := range all {
		_, found := slices.BinarySearch(some, e)
		flags = append(flags, found)
	}
	return flags
}

func TestTrackingKeepsSumsAndSurvivesPanics(t *test.T) {
	kerneltest.Levels(t, func(t *test.T) {
		b := newBoard(t, 3001, false)
		changed := b.Query(ecs.Changed(cells))
		for s := range b.Query(InverseAccess).Spans() {
			untracked := Inverse(s)
			changed.AppendEntities(nil)
			same(t, []float32{Inverse(s)}, []float32{untracked})
			changed.AppendEntities(nil)
			must(0, b.Set(b.all[100], dice.Of(die{50})))
			panics(t, "divide by zero", func() { Inverse(s) })
		}
		b.faces = b.faces[:100]
		same(t, changed.AppendEntities(nil), b.every(2))
	})
}
