package core_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

// snapWatcher builds programs whose fixed systems act on change filters.
type snapWatcher struct {
	w    *core.World
	seen []string
}

func (p *snapWatcher) system(name string, run func(tick uint64)) {
	check(p.w.AddSystem(core.FixedUpdate, core.System{Name: name, Run: func(w *core.World, _ *core.Commands) error {
		run(w.FixedTime().Tick)
		return nil
	}}))
}

func (p *snapWatcher) query() *core.Query {
	return p.w.Query(core.Changed(snapBodies), core.Write(snapBodies), core.Without(snapMarked, snapAsleep))
}

func (p *snapWatcher) act(q *core.Query) {
	for s := range q.Spans() {
		p.seen = append(p.seen, fmt.Sprint(p.w.FixedTime().Tick, s.Entities()))
		snapX.Mut(s)[0]++
	}
}

// stir spawns, writes, hides and shows entities, by the tick alone.
func (p *snapWatcher) stir() {
	w := p.w
	all := w.Query(core.With(snapBodies))
	var es []core.Entity
	p.system("stir", func(tick uint64) {
		must(w.Spawn(snapBodies.Default()))
		es = all.AppendEntities(es[:0])
		pick := func(n uint64) core.Entity { return es[tick*n%uint64(len(es))] }
		check(snapV.Set(w, es[tick/2%uint64(len(es))], float64(tick)))
		for i, tag := range []*core.Component[struct{}]{snapMarked, snapAsleep} {
			if e := es[(tick+uint64(i))%3%uint64(len(es))]; w.Has(e, tag) {
				check(w.Remove(e, tag))
			} else {
				check(w.Add(e, tag.Default()))
			}
		}
		if tick%5 == 0 {
			check(w.Despawn(pick(3)))
		}
	})
}

func (p *snapWatcher) play(steps int) []any {
	p.seen = nil
	check(p.w.Step(steps))
	return []any{p.seen, must(p.w.Hash())}
}

var snapPrograms = map[string]func(p *snapWatcher){
	"a kept query": func(p *snapWatcher) {
		q := p.query()
		p.system("a", func(uint64) { p.act(q) })
	},
	"Added, at times": func(p *snapWatcher) {
		q := p.w.Query(core.Added(snapBodies), core.Write(snapBodies), core.Without(snapAsleep))
		p.system("a", func(tick uint64) {
			if tick%4 == 0 {
				p.act(q)
			}
		})
	},
	"two terms, a tag and a mirror": func(p *snapWatcher) {
		q := p.w.Query(core.Changed(snapBodies), core.Added(snapAsleep, snapMarked, snapChildOf.Mirror()), core.Write(snapBodies))
		p.system("a", func(uint64) { p.act(q) })
	},
	"two systems with the same terms": func(p *snapWatcher) {
		a, b := p.query(), p.query()
		p.system("a", func(uint64) { p.act(a) })
		p.system("b", func(uint64) { p.act(b) })
	},
	"one query in two systems": func(p *snapWatcher) {
		q := p.query()
		for i, name := range []string{"a", "b"} {
			p.system(name, func(tick uint64) {
				if tick == 1 || tick%3 == uint64(i) {
					p.act(q)
				}
			})
		}
	},
	"twins at different rates": func(p *snapWatcher) {
		slow, quick := p.query(), p.query()
		p.system("a", func(tick uint64) {
			if tick%3 == 1 {
				p.act(slow)
			}
			p.act(quick)
		})
	},
	"a query made in the first run": func(p *snapWatcher) {
		var q *core.Query
		p.system("a", func(uint64) {
			if q == nil {
				q = p.query()
			}
			p.act(q)
		})
	},
	"queries made in each run": func(p *snapWatcher) {
		p.system("a", func(uint64) {
			p.act(p.query())
			p.act(p.query())
		})
	},
	"a primed query, first used late, beside a renderer": func(p *snapWatcher) {
		must(p.w.SpawnBatch(5, snapBodies.Default()))
		drawn, primed, fresh := p.query(), p.query(), p.query()
		drawn.AppendEntities(nil)
		primed.AppendEntities(nil)
		for i, q := range []*core.Query{primed, fresh} {
			p.system(fmt.Sprint(i), func(tick uint64) {
				if tick > 3 {
					p.act(q)
				}
			})
		}
	},
	"a count": func(p *snapWatcher) {
		q := p.query()
		p.system("a", func(tick uint64) {
			if n := q.Count(); n > 1 {
				p.act(q)
			}
		})
	},
}

func TestFixedSystemsReplayTheirChanges(t *testing.T) {
	onDefaults(t, func(r *rig) {
		for name, program := range snapPrograms {
			start := func(w *core.World) *snapWatcher {
				p := &snapWatcher{w: w}
				program(p)
				p.stir()
				return p
			}
			for way, take := range snapWays {
				for steps := range 8 {
					p := start(r.world())
					p.play(steps)
					back, hash, future := take(p.w), must(p.w.Hash()), p.play(12)
					if len(p.seen) == 0 {
						r.Fatalf("%s sees nothing", name)
					}
					relay := r.world() // has no system, and must hand the cursors on
					r.ok(back(relay))
					what := fmt.Sprintf("%s, %s after %d steps", name, way, steps)
					for _, to := range []*snapWatcher{p, start(r.world()), start(r.world())} {
						r.ok(errors.Join(back(to.w), to.w.Check()))
						equal(r, must(to.w.Hash()), hash, what+": the hash")
						equal(r, to.play(12), future, what)
						back = take(relay)
					}
				}
			}
		}
	})
}

func TestAPrimedCursorIsOnlyForAFixedSystem(t *testing.T) {
	r := newRig(t)
	for way, take := range snapWays {
		p := &snapWatcher{w: r.world()}
		must(p.w.SpawnBatch(3, snapBodies.Default()))
		hash, q := must(p.w.Hash()), p.query()
		q.AppendEntities(nil)
		equal(t, must(p.w.Hash()), hash, way+": the hash")
		back := take(p.w)
		r.ok(back(p.w))
		equal(t, len(q.AppendEntities(nil)), 3, way+": the rows that a renderer sees")

		resumed := &snapWatcher{w: r.world()} // loads in place of its setup
		snapPrograms["a kept query"](resumed)
		r.ok(back(resumed.w))
		resumed.play(1)
		equal(t, len(resumed.seen), 0, way+": the spans that a system sees")
	}
}

func TestOtherQueriesLeaveTheHashAlone(t *testing.T) {
	r := newRig(t)
	for name, program := range snapPrograms {
		plain, watched := &snapWatcher{w: r.world()}, &snapWatcher{w: r.world()}
		other := watched.query()
		r.ok(watched.w.AddSystem(core.Update, core.System{Name: "draw", Run: func(*core.World, *core.Commands) error {
			other.AppendEntities(nil)
			return nil
		}}))
		for _, p := range []*snapWatcher{plain, watched} {
			program(p)
			p.stir()
			for range 9 {
				r.ok(p.w.Update(1.0 / 60))
			}
		}
		equal(t, watched.play(3), plain.play(3), name)
	}
}

func TestTheHashCoversWhatASystemHasYetToSee(t *testing.T) {
	r := newRig(t)
	p := &snapWatcher{w: r.world()}
	e := must(p.w.Spawn(snapBodies.Default()))
	snapPrograms["a kept query"](p)
	p.play(1)
	before := must(p.w.Hash())
	r.ok(snapV.Set(p.w, e, 0))
	differ(t, must(p.w.Hash()), before)

	bare := r.world()
	must(bare.Spawn(snapBodies.Of(snapBody{X: 1})))
	r.ok(errors.Join(bare.Step(1), p.w.RemoveSystem("a")))
	equal(t, must(p.w.Hash()), must(bare.Hash()), "the hash without the system")
}

func TestQueriesMadeInEachRunDoNotPileUp(t *testing.T) {
	r := newRig(t)
	p := &snapWatcher{w: r.world()}
	snapPrograms["queries made in each run"](p)
	p.play(1)
	size := len(snapSave(p.w))
	p.play(50)
	equal(t, len(snapSave(p.w)), size, "the size of the file")
}

func TestWarmRollbackOfCursorsAllocatesNothing(t *testing.T) {
	r := newRig(t)
	skipIfViewsAllocate(t)
	p := &snapWatcher{w: r.world()}
	w, q := p.w, p.query()
	p.system("a", func(uint64) {
		for range q.Spans() {
		}
	})
	p.stir()
	first := snapCheckpoint(w)
	p.play(9)
	later, scratch := snapCheckpoint(w), new(core.Checkpoint)
	rollBack := func() {
		for _, c := range [...]*core.Checkpoint{first, later, first, first, later} {
			r.ok(w.Restore(c))
			if c == later {
				r.ok(w.Step(3))
			}
			r.ok(w.Checkpoint(scratch))
			must(w.Hash())
		}
	}
	rollBack()
	rollBack()
	equal(t, alloctest.PerRun(5, rollBack), 0)
}
