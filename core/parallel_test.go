package core_test

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestBlocksDoNotDependOnWorkers(t *testing.T) {
	for _, workers := range []int{1, 2, 8} {
		onStorages(t, core.Options{Workers: workers}, func(r *rig) {
			r.numbered(20_000)
			r.numbered(10, cTag.Default())
			blocks := func(terms ...core.Term) []int {
				return must(core.Reduce(r.w.Query(terms...), []int{-1},
					func(s core.Span) []int { return []int{s.Len()} },
					func(a, b []int) []int { return append(a, b...) }))
			}
			equal(r, blocks(), []int{-1, 4096, 4096, 4096, 4096, 3616, 10})
			equal(r, blocks(core.With(cTag), core.Grain(4)), []int{-1, 4, 4, 2})
			equal(r, blocks(core.With(cPos)), []int{-1})

			visits := make([]int, 20_010)
			r.ok(r.w.Query(core.Grain(7)).Parallel(func(s core.Span) {
				for i := range s.Len() {
					visits[s.Offset()+i]++
				}
			}))
			r.ok(r.w.ParallelFor(len(visits), 7, func(lo, hi int) {
				for i := lo; i < hi; i++ {
					visits[i]++
				}
			}))
			equal(r, slices.Compact(visits), []int{2})
		})
	}
}

func TestSmallPassesRunOnTheCaller(t *testing.T) {
	onWorlds(t, func(r *rig) {
		r.numbered(16_383)
		var offsets []int // the race detector would see another thread here
		r.ok(r.w.Query().Parallel(func(s core.Span) { offsets = append(offsets, s.Offset()); runtime.Gosched() }))
		equal(r, offsets, []int{0, 4096, 8192, 12288})

		r.numbered(1)
		r.ok(r.w.Query().Parallel(onTwoThreads(func() {})))
	})
}

// onTwoThreads returns a block that calls f twice, in two blocks that run at once.
func onTwoThreads(f func()) func(core.Span) {
	var started atomic.Int32
	var both sync.WaitGroup
	both.Add(2)
	return func(core.Span) {
		if started.Add(1) <= 2 {
			both.Done()
			both.Wait()
			f()
		}
	}
}

func TestWhatABlockMayDo(t *testing.T) {
	for _, grain := range []int{1, 100} {
		onWorlds(t, func(r *rig) {
			w := r.w
			es := r.numbered(8, cPos.Default(), cLabel.Of(labelled{Text: "a"}), rLikes.Default())
			earlier := must(w.SpawnBatch(1, cVel.Default()))
			q := w.Query(core.Write(cPos, cLabel, rLikes), core.Grain(grain))
			locked := append(writesAndPasses(w, es[0]), w.Close,
				func() error { return errOf(fX.Get(w, es[0])) },
				func() error { return errOf(cPos.Get(w, es[0])) },
				func() error { return fX.Gather(w, es[:1], []float32{0}) },
				func() error { return cVel.SetAt(earlier, 0, xy{}) },
				func() error { return raisedBy(func() { fVX.Mut(earlier) }).(error) },
				func() error { return raisedBy(func() { q.AppendEntities(nil) }).(error) })
			r.ok(q.Parallel(func(s core.Span) {
				for i, call := range append(slices.Clip(locked),
					func() error { return cLabel.SetAt(s, 0, labelled{}) },
					func() error { return rLikes.SetAt(s, 0, edgeTo{}) }) {
					if err := call(); !errors.Is(err, core.ErrLocked) {
						r.Errorf("call %d: %v", i, err)
					}
				}
				for i, e := range s.Entities() {
					check(cPos.SetAt(s, i, xy{X: float32(must(fNum.Get(w, e)))}))
					fY.Mut(s)[i] = float32(len(cLabel.At(s, i).Text))
				}
			}))
			equal(r, must(cPos.Get(w, es[7])), xy{7, 1})
		})
	}
}

func TestPanicInABlockPoisons(t *testing.T) {
	for _, workers := range []int{1, 8} {
		onWorldsWith(t, core.Options{Workers: workers}, func(r *rig) {
			w, e := r.w, r.numbered(64, cPos.Default(), cLabel.Default())[5]
			q, later := w.Query(core.Read(cNum), core.Grain(1)), writesAndPasses(w, e)
			err := q.Parallel(func(s core.Span) {
				s.Commands().Despawn(e)
				if n := cNum.At(s, 0); n >= 10 {
					panic(100 * n)
				}
			})
			r.is(err, core.ErrPoisoned, "1000", "parallel_test.go")
			for _, call := range append(later, w.Err) {
				r.is(call(), core.ErrPoisoned, "1000")
			}
			r.panics(core.ErrPoisoned, func() { q.Count() })
			r.panics(core.ErrPoisoned, func() { q.AppendEntities(nil) })
			equal(r, must(cNum.Get(w, e)), 5)
			equal(r, w.Inspect().Entities, 64)
		})
	}
}

func TestGoexitPoisons(t *testing.T) {
	onDefaults(t, func(r *rig) {
		for _, exit := range []func(*core.World) error{
			func(w *core.World) error { return w.Query().Parallel(func(core.Span) { runtime.Goexit() }) },
			func(w *core.World) error { return w.Query(core.Grain(1)).Parallel(onTwoThreads(runtime.Goexit)) },
			func(w *core.World) error {
				check(w.AddSystem(core.Update, core.System{Name: "exit", Run: func(*core.World, *core.Commands) error { runtime.Goexit(); return nil }}))
				return w.Update(0)
			},
		} {
			r := r.another(core.Options{Workers: 2})
			r.numbered(8)
			var caller sync.WaitGroup
			caller.Go(func() { exit(r.w) })
			caller.Wait()
			r.is(r.w.Err(), core.ErrPoisoned, "Goexit")
		}
	})
}

func TestSpanCommandsDoNotDependOnWorkers(t *testing.T) {
	onDefaults(t, func(r *rig) {
		run := func(workers int) string {
			r := r.another(core.Options{Workers: workers})
			r.numbered(200)
			q := r.w.Query(core.Read(cNum), core.Grain(8))
			for range 4 {
				r.ok(q.Parallel(func(s core.Span) {
					c, dead := s.Commands(), make([]bool, s.Len())
					for i, e := range s.Entities() {
						n := cNum.At(s, i)
						switch dead[i] = n%7 == 0; n % 4 {
						case 0:
							c.Spawn(cNum.Of(n+1), rChild.Of(edgeTo{e}))
						case 1:
							c.Put(e, cNum.Of(n+1), cLabel.Of(labelled{Text: e.String()}))
						case 2:
							c.Remove(e, cLabel)
						}
					}
					c.DespawnWhere(dead)
				}))
			}
			return r.state()
		}
		equal(r, run(2), run(1))
		equal(r, run(8), run(1))
	})
}

func TestSpanCommandsApplyInBlockOrder(t *testing.T) {
	onWorlds(t, func(r *rig) {
		es, q := r.numbered(6), r.w.Query(core.Write(cNum), core.Grain(1))
		r.ok(q.Parallel(func(s core.Span) {
			s.Commands().DespawnWhere([]bool{cNum.At(s, 0) > 0})
			s.Commands().Put(es[0], cNum.Of(cNum.At(s, 0)))
			s.Commands().Spawn(cNum.Of(10+cNum.At(s, 0)), cTag.Default())
		}))
		equal(r, r.runs(), [][]int{{5}, {10, 11, 12, 13, 14, 15}})

		r.is(q.Parallel(func(s core.Span) {
			fNum.Mut(s)[0]++
			s.Commands().Despawn(s.Entities()[0])
			s.Commands().Spawn(rLikes.Of(edgeTo{es[1] + 100<<32}))
		}), core.ErrStale, "command 1")
		r.ok(q.Parallel(func(core.Span) {}))
		equal(r, r.runs(), [][]int{{6}, {11, 12, 13, 14, 15, 16}})

		var kept core.Span
		r.ok(r.w.Query(core.Without(cTag)).Parallel(func(s core.Span) { kept = s }))
		differ(r, raisedBy(func() { kept.Commands() }), nil)
		r.is(q.Parallel(func(s core.Span) { s.Commands().DespawnWhere(nil) }), core.ErrPoisoned, "DespawnWhere")
	})
}

func TestABlockThatNamesAComponentTwiceHandsOverBothValues(t *testing.T) {
	type named struct {
		Name string
		Ref  core.UniqueRef[string]
	}
	c := core.Define[named]()
	onWorlds(t, func(r *rig) {
		var released []string
		value := func(name string) core.Value {
			return c.Of(named{name, must(core.NewUniqueRef(r.w, name, func(s string) { released = append(released, s) }))})
		}
		e, a, b := r.spawn(), value("a"), value("b")
		r.is(r.w.Query().Parallel(func(s core.Span) { s.Commands().Put(e, a, b) }), core.ErrInvalid, "twice")
		equal(r, released, []string{"a", "b"})
	})
}
