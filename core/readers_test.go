package core_test

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func sumOfNums(q *core.Query) (sum int) {
	for s := range q.Spans() {
		for _, n := range fNum.Read(s) {
			sum += n
		}
	}
	return sum
}

func TestABlockReadsAnotherQuery(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w := r.w
		es := r.numbered(64, cPos.Default())
		r.ok(w.Add(es[10], cFlag.Default()))
		r.numbered(4)
		others, placed := w.Query(core.Read(cNum), core.Without(cFlag)), w.Query(core.With(cPos))
		want := 63*64/2 - 10 + 6
		r.ok(w.Query(core.Write(cPos), core.Grain(1)).Parallel(func(s core.Span) {
			fX.Mut(s)[0] = float32(sumOfNums(others))
			fY.Mut(s)[0] = float32(placed.Count() + len(w.Query(core.With(cFlag)).AppendEntities(nil)))
		}))
		for _, e := range es {
			equal(r, must(cPos.Get(w, e)), xy{float32(want), 65})
		}
		sums := make([]int, 8)
		r.ok(w.ParallelFor(len(sums), 1, func(i, _ int) { sums[i] = sumOfNums(others) }))
		equal(r, sums, slices.Repeat([]int{want}, 8))
		r.ok(w.Despawn(es[0]))
	})
}

func TestQueriesThatABlockCannotRead(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w := r.w
		r.numbered(1, cPos.Default())
		r.ok(w.Query(core.Write(cPos)).Parallel(func(core.Span) {
			for _, term := range []core.Term{core.Read(cPos), core.Optional(cPos), core.Write(cPos)} {
				r.panics(core.ErrLocked, func() { r.matches(term) }, `"pos"`, "pass writes")
			}
			for _, term := range []core.Term{core.Changed(cNum), core.Added(cNum)} {
				r.panics(core.ErrLocked, func() { r.matches(term) }, "change filter")
				r.panics(core.ErrLocked, func() { w.Query(term).Count() }, "change filter")
			}
			for s := range w.Query(core.Write(cNum)).Spans() {
				r.panics(core.ErrLocked, func() { fNum.Mut(s) })
				r.panics(core.ErrInvalid, func() { s.Commands() })
			}
		}))
	})
}

// together calls read on several goroutines at once, and wants one result from all of the calls.
func (r *rig) together(want int, read func() int) {
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for range sized(2000) {
				if got := read(); got != want {
					r.Errorf("got %d, want %d", got, want)
					return
				}
			}
		})
	}
	readers.Wait()
}

func TestGoroutinesReadAtOnce(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, root := r.w, r.spawn()
		all, flagged := w.Query(core.Read(cNum)), w.Query(core.Read(cNum), core.With(cFlag))
		es := r.numbered(10, rChild.Of(edgeTo{root}), cLabel.Of(labelled{Path: []int32{1, 2}}))
		r.ok(errors.Join(w.Add(es[3], cFlag.Default()), w.Add(es[5], cFlag.Default())))
		r.together(45+8+2, func() int { return sumOfNums(all) + sumOfNums(flagged) + flagged.Count() })
		r.together(10, func() int { return len(slices.Collect(rChild.Descendants(w, root))) })
		r.together(7+2, func() int { return must(fNum.Get(w, es[7])) + len(must(cLabel.Get(w, es[7])).Path) })
		r.together(45, func() int {
			changed := w.Query(core.Read(cNum), core.Changed(cNum), core.Without(cVel))
			return sumOfNums(changed) + sumOfNums(changed) + changed.Count()
		})
		hash := must(w.Hash())
		r.together(int(hash), func() int { return int(must(w.Hash())) })
		r.together(45+7, func() int {
			if n, err := core.Reduce(all, 0, core.Span.Len, addInts); n != 10 && !errors.Is(err, core.ErrLocked) {
				r.Errorf("got %d rows and error %v, want 10 rows or ErrLocked", n, err)
			}
			return sumOfNums(all) + must(fNum.Get(w, es[7]))
		})
		r.ok(w.Save(io.Discard))
		r.inPass(func() { r.is(w.Despawn(es[0]), core.ErrLocked) })
	})
}

func TestSnapshotsBesideReadersAreWholeOrRefused(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, all := r.w, r.w.Query(core.Read(cNum))
		r.numbered(10)
		var want bytes.Buffer
		r.ok(w.Save(&want))
		wantHash := must(w.Hash())
		r.together(45, func() int {
			var file bytes.Buffer
			if err := w.Save(&file); !errors.Is(err, core.ErrLocked) && !bytes.Equal(file.Bytes(), want.Bytes()) {
				r.Errorf("got another file and error %v, want the same file or ErrLocked", err)
			}
			if hash, err := w.Hash(); !errors.Is(err, core.ErrLocked) && hash != wantHash {
				r.Errorf("got hash %x and error %v, want %x or ErrLocked", hash, err, wantHash)
			}
			if err := w.Checkpoint(new(core.Checkpoint)); err != nil && !errors.Is(err, core.ErrLocked) {
				r.Errorf("got %v, want no error or ErrLocked", err)
			}
			return sumOfNums(all)
		})
	})
}

// copyOf copies what go vet would not let a test copy.
func copyOf[T any](p *T) *T {
	c := new(T)
	reflect.ValueOf(c).Elem().Set(reflect.ValueOf(p).Elem())
	return c
}

func TestZeroValuesAndCopiesSayWhatToDo(t *testing.T) {
	onWorlds(t, func(r *rig) {
		e := r.spawn(cPos.Default())
		for _, w := range []*core.World{{}, copyOf(r.w)} {
			for _, call := range []func(){
				func() { w.Spawn(cPos.Default()) }, func() { w.SpawnBatch(1) }, func() { w.Despawn(e) },
				func() { w.Put(e, cPos.Default()) }, func() { fX.Set(w, e, 1) }, func() { fX.Get(w, e) },
				func() { cPos.Get(w, e) }, func() { w.Alive(e) }, func() { w.Has(e, cPos) }, func() { w.Len() },
				func() { w.Query() }, func() { w.NewCommands() }, func() { w.Update(0) }, func() { w.Reset() },
				func() { w.Hash() }, func() { w.Close() }, func() { w.Check() }, func() { w.Inspect() },
				func() { w.SharedChanges() }, func() { w.AddSystem(core.Update, core.System{}) },
				func() { core.NewSharedRef(w, 1) }, func() { w.ParallelFor(1, 1, func(_, _ int) {}) },
			} {
				r.panics(core.ErrInvalid, call, "core.NewWorld")
			}
		}
		for _, q := range []*core.Query{{}, copyOf(r.w.Query())} {
			for _, call := range []func(){
				func() { q.AppendEntities(nil) }, func() { q.Count() }, func() { q.Parallel(func(core.Span) {}) },
				func() { q.Put() }, func() { q.Remove() }, func() { q.Despawn() }, func() { core.SortBy(q, fX) },
			} {
				r.panics(core.ErrInvalid, call, "World.Query")
			}
		}
		for _, c := range []*core.Commands{{}, copyOf(r.w.NewCommands())} {
			for _, call := range []func(){
				func() { c.Spawn() }, func() { c.Put(e) }, func() { c.Remove(e) }, func() { c.Despawn(e) },
				func() { c.Flush() }, c.Discard,
			} {
				r.panics(core.ErrInvalid, call, "World.NewCommands")
			}
		}
	})
}
