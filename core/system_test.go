package core_test

import (
	"errors"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// system adds s with a Run that calls f.
func (r *rig) system(phase core.Phase, s core.System, f func()) {
	s.Run = func(*core.World, *core.Commands) error { f(); return nil }
	r.ok(r.w.AddSystem(phase, s))
}

func TestSystemOrder(t *testing.T) {
	type names = []string
	never := func(*core.World) bool { return false }
	for want, systems := range map[string][]core.System{
		"cab":  {{Name: "c"}, {Name: "a"}, {Name: "b"}},
		"bac":  {{Name: "a", After: names{"b"}}, {Name: "b"}, {Name: "c"}},
		"acb":  {{Name: "a"}, {Name: "b"}, {Name: "c", Before: names{"b"}}},
		"dbca": {{Name: "a", After: names{"set"}}, {Name: "b", Sets: names{"set"}}, {Name: "c", Sets: names{"set"}}, {Name: "d", Before: names{"set"}}},
		"ca":   {{Name: "a", After: names{"b"}}, {Name: "b", After: names{"c"}, If: never}, {Name: "c"}},
	} {
		onDefaults(t, func(r *rig) {
			ran := ""
			for _, s := range systems {
				r.system(core.Update, s, func() { ran += s.Name })
			}
			r.ok(r.w.Update(0))
			equal(r, ran, want)
		})
	}
}

func TestBadSchedulesAreNamedBeforeTheClockMoves(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, idle := r.w, func() {}
		r.system(core.PreUpdate, core.System{Name: "early"}, idle)
		r.system(core.Update, core.System{Name: "hen", Sets: []string{"birds"}}, idle)
		r.is(w.AddSystem(core.Update, core.System{Name: "early", Run: func(*core.World, *core.Commands) error { return nil }}), core.ErrPresent, "early")
		r.is(w.AddSystem(core.Update, core.System{Name: "empty"}), core.ErrInvalid, "empty")
		r.is(w.RemoveSystem("nobody"), core.ErrMissing, "nobody")
		for before, kind := range map[string]error{"nobody": core.ErrMissing, "early": core.ErrMissing, "hen": core.ErrCycle} {
			r.system(core.Update, core.System{Name: "egg", Before: []string{before}, After: []string{"birds"}}, idle)
			r.refuses(kind, func() error { return w.Update(1) }, func() error { return w.Step(1) })
			r.is(w.Update(1), kind, "egg", before)
			r.ok(w.RemoveSystem("egg"))
			r.ok(w.Update(1))
		}
	})
}

func TestCommandsFlushAfterEachSystem(t *testing.T) {
	onWorlds(t, func(r *rig) {
		r.ok(r.w.AddSystem(core.FixedUpdate, core.System{Name: "spawn", Run: func(w *core.World, cmd *core.Commands) error {
			cmd.Spawn()
			r.refuses(core.ErrLocked, func() error { return w.Update(1) }, func() error { return w.Step(1) }, w.Close)
			return nil
		}}))
		var seen []int
		r.system(core.FixedUpdate, core.System{Name: "count"}, func() { seen = append(seen, r.w.Len()) })
		r.ok(r.w.Step(3))
		equal(r, seen, []int{1, 2, 3})
	})
}

func TestAFailedSystemStopsTheFrame(t *testing.T) {
	own := errors.New("the application's own")
	for kind, fail := range map[error]func(*core.Commands) error{
		own:           func(*core.Commands) error { return own },
		core.ErrStale: func(cmd *core.Commands) error { cmd.Spawn(rLikes.Of(edgeTo{99})); return nil },
	} {
		onWorldsWith(t, core.Options{Time: eighths}, func(r *rig) {
			w, drawn := r.w, 0
			r.ok(w.AddSystem(core.FixedUpdate, core.System{Name: "fickle", Run: func(w *core.World, cmd *core.Commands) error {
				if cmd.Spawn(); w.FixedTime().Tick == 2 {
					return fail(cmd)
				}
				return nil
			}}))
			r.system(core.Update, core.System{Name: "draw"}, func() { drawn++ })
			r.is(w.Update(0.5), kind, "fickle")
			r.ok(w.Err())
			equal(r, w.Len(), 1)
			equal(r, drawn, 0)
			r.ok(w.Update(0))
			equal(r, w.FixedTime().Tick, 4)
			equal(r, w.Len(), 3)
			equal(r, drawn, 1)
		})
	}
}

func TestPanicInASystemPoisons(t *testing.T) {
	onWorlds(t, func(r *rig) {
		r.system(core.Update, core.System{Name: "fragile"}, func() { r.spawn(); r.inPass(func() { panic("boom") }) })
		r.is(r.w.Update(0), core.ErrPoisoned, "fragile", "boom", "system_test.go")
		r.is(r.w.Update(0), core.ErrPoisoned, "boom")
	})
}

func TestProfileLabelsWorkersAndCountsRuns(t *testing.T) {
	onStorages(t, core.Options{Workers: 2, Profile: true}, func(r *rig) {
		r.numbered(8)
		q := r.w.Query(core.Grain(1))
		for _, name := range []string{"first", "second"} {
			r.system(core.FixedUpdate, core.System{Name: name}, func() {
				var once sync.Once
				var profile strings.Builder
				r.ok(q.Parallel(onTwoThreads(func() { once.Do(func() { check(pprof.Lookup("goroutine").WriteTo(&profile, 1)) }) })))
				// Only stacks in a block count: the workers of a world that was just closed may still have its labels.
				labelled := 0
				for stack := range strings.SplitSeq(profile.String(), "\n\n") {
					if strings.Contains(stack, ".RunBlock") {
						labelled += strings.Count(stack, `labels: {"system":"`+name+`"}`)
					}
				}
				equal(r, labelled, 2)
			})
		}
		r.ok(r.w.Step(2))
		s := r.w.Inspect().Systems[1]
		equal(r, s.Name, "second")
		equal(r, s.Phase, core.FixedUpdate)
		equal(r, s.Runs, 2)
		atMost(r, s.Last, s.Total)
		less(r, 0, s.Total)
	})
}

func TestSystemsComeAndGoDuringAFrame(t *testing.T) {
	onWorlds(t, func(r *rig) {
		ran := ""
		r.system(core.Update, core.System{Name: "once"}, func() {
			ran += "once "
			r.ok(errors.Join(r.w.RemoveSystem("once"), r.w.RemoveSystem("never")))
			r.system(core.Update, core.System{Name: "late"}, func() { ran += "late" })
		})
		r.system(core.Update, core.System{Name: "never"}, func() { ran += "never " })
		r.ok(errors.Join(r.w.Update(0), r.w.Update(0)))
		equal(r, ran, "once late")
	})
}
