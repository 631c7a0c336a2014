package core_test

import (
	"bytes"
	"iter"
	"runtime"
	"sync"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func TestAWriterCannotChangeWhatIsBeingSaved(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, es := r.w, r.numbered(3, cPos.Default(), cLabel.Default(), rLikes.Default())
		r.ok(w.Despawn(es[2]))
		want, q := snapSave(w), w.Query(core.Write(cPos))
		spawns, later := w.NewCommands(), w.NewCommands()
		calls := append(writesAndPasses(w, es[0]), w.Close, w.Reset,
			func() error { return fLikes.Set(w, es[0], es[1]) },
			func() error { return w.Save(new(bytes.Buffer)) })
		var file bytes.Buffer
		r.ok(w.Save(snapStream(func(b []byte) (int, error) {
			equal(r, spawns.Spawn(), 0)
			later.Put(es[0], cTag.Default())
			for _, call := range calls {
				if err := call(); err != nil { // references come and go freely
					r.is(err, core.ErrLocked)
				}
			}
			for s := range q.Spans() {
				r.is(cPos.SetAt(s, 0, xy{1, 2}), core.ErrLocked, "Save")
				r.panics(core.ErrLocked, func() { fX.Mut(s) })
			}
			equal(r, q.Count(), 2)
			return file.Write(b)
		})))
		equal(r, file.Bytes(), want)
		r.is(errOf(spawns.Flush()), core.ErrLocked, "Save")
		must(later.Flush())
		equal(r, w.Has(es[0], cTag), true)

		equal(r, raisedBy(func() { w.Save(snapStream(func([]byte) (int, error) { panic("writer") })) }), "writer")
		r.ok(w.Despawn(es[0]))
	})
}

func TestLoadRefusesAPassThatItsReaderLeftOpen(t *testing.T) {
	onWorlds(t, func(r *rig) {
		file := bytes.NewReader(snapSave(r.w))
		r.numbered(3)
		next, stop := iter.Pull(r.w.Query().Spans())
		defer stop()
		r.refuses(core.ErrLocked, func() error {
			return r.w.Load(snapStream(func(b []byte) (int, error) {
				if int64(file.Len()) == file.Size() {
					next()
				}
				return file.Read(b)
			}))
		})
	})
}

func TestOnReleaseWaitsForAPassThatAnotherLeftOpen(t *testing.T) {
	onWorlds(t, func(r *rig) {
		r.numbered(1)
		next, stop := iter.Pull(r.w.Query().Spans())
		defer stop()
		released := releases{r: r}
		opens := must(core.NewUniqueRef(r.w, "", func(string) { next() }))
		r.ok(r.w.Despawn(r.spawn(cOwn.Of(owning{opens, released.ref("second")}))))
		equal(r, released.take(), "")
		stop()
		equal(r, released.take(), "second")
	})
}

func TestOnReleaseRunsHoweverUserCodeEnds(t *testing.T) {
	for _, end := range []func(){runtime.Goexit, func() { panic("user code") }} {
		onWorlds(t, func(r *rig) {
			w, released := r.w, releases{r: r}
			stream := snapStream(func([]byte) (int, error) {
				check(released.ref("a").Release(w))
				end()
				return 0, nil
			})
			r.ok(w.AddSystem(core.Update, core.System{Name: "ends", Run: func(_ *core.World, cmd *core.Commands) error {
				cmd.Spawn(cOwn.Of(owning{First: released.ref("a")}))
				end()
				return nil
			}}))
			for _, call := range []func(){func() { w.Save(stream) }, func() { w.Load(stream) }, func() { w.Update(0) }} {
				var caller sync.WaitGroup
				caller.Go(func() { raisedBy(call) })
				caller.Wait()
				equal(r, released.take(), "a")
			}
		})
	}
}

func TestAFrameStopsWhenOnReleasePoisonsTheWorld(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w := r.w
		poisons := must(core.NewUniqueRef(w, "", func(string) { w.ParallelFor(1, 1, func(_, _ int) { panic("in the callback") }) }))
		e := r.spawn(cOwn.Of(owning{First: poisons}))
		r.ok(w.AddSystem(core.FixedUpdate, core.System{Name: "despawn", Run: func(_ *core.World, cmd *core.Commands) error {
			cmd.Despawn(e)
			return nil
		}}))
		r.is(w.Step(2), core.ErrPoisoned, "in the callback")
		equal(r, w.FixedTime().Tick, 1)
	})
}
