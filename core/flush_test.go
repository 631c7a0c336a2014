package core_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// A unit or a banner can be added only where a team is given or present, because a team has no valid default.
var (
	cTeam   = core.Define[uint8](core.Name("flush.team"), core.Enum[uint8](1, 2))
	cUnit   = core.Define[int](core.Name("flush.unit"), core.Requires(cTeam))
	cBanner = core.Define[struct{}](core.Name("flush.banner"), core.Sparse(), core.Requires(cUnit))
)

func TestABadDefaultMattersOnlyWhereItWouldBeAdded(t *testing.T) {
	onWorlds(t, func(r *rig) {
		w, bare, units := r.w, r.spawn(), r.w.Query(core.With(cUnit))
		r.ok(units.Put(cUnit.Of(1)))
		r.refuses(core.ErrMissing, func() error { return w.Set(bare, cUnit.Of(1)) })
		r.refuses(core.ErrInvalid,
			func() error { return w.Put(bare, cUnit.Of(1)) },
			func() error { return w.Query().Put(cBanner.Default()) },
			func() error { return errOf(w.Spawn(cUnit.Of(1))) },
		)
		e := r.spawn(cBanner.Default(), cTeam.Of(2))
		r.ok(units.Parallel(func(s core.Span) { s.Commands().Put(e, cUnit.Of(7)) }))
		equal(r, must(cUnit.Get(w, e)), 7)
		equal(r, must(cTeam.Get(w, e)), 2)
		r.ok(w.Remove(e, cTeam))
		r.ok(w.Put(e, cBanner.Default()))
	})
}

// A buffer is refused whole, at the first command that would fail as a direct call, and otherwise has the
// outcome of those calls.
func TestFlushJudgesRequiredDefaultsAsDirectCallsDo(t *testing.T) {
	defs := []core.Def{cTeam, cUnit, cBanner}
	values := []core.Value{cTeam.Of(1), cUnit.Of(5), cBanner.Default()}
	onWorlds(t, func(r *rig) {
		random, direct, cmd := rand.New(rand.NewPCG(1, 2)), r.another(core.Options{}).w, r.w.NewCommands()
		var outcomes [2]int
		for range 300 {
			var e core.Entity
			held := values[:random.IntN(len(values)+1)]
			for _, w := range []*core.World{r.w, direct} {
				r.ok(w.Reset())
				e = must(w.Spawn(held...))
			}
			want, refused := must(direct.Hash()), -1
			for i := 0; i < 4 && refused < 0; i++ {
				switch at := random.IntN(len(defs)); random.IntN(8) {
				case 0:
					cmd.Despawn(e)
					_ = direct.Despawn(e) // the flush skips what fails here
				case 1, 2, 3:
					cmd.Remove(e, defs[at])
					_ = direct.Remove(e, defs[at])
				default:
					given := values[at : at+1+random.IntN(len(values)-at)]
					if cmd.Put(e, given...); errors.Is(direct.Put(e, given...), core.ErrInvalid) {
						refused = i
					}
				}
			}
			if _, err := cmd.Flush(); refused < 0 {
				r.ok(err)
				want = must(direct.Hash())
				outcomes[0]++
			} else {
				r.is(err, core.ErrInvalid, fmt.Sprintf("command %d", refused), "flush.team")
				outcomes[1]++
			}
			equal(r, must(r.w.Hash()), want)
			r.ok(r.w.Err())
			r.ok(r.w.Check())
		}
		less(r, 20, min(outcomes[0], outcomes[1]))
	})
}

// In a large world a flush looks ahead at the rows of its commands, whatever their handles are.
func TestManyDespawnsInALargeWorld(t *testing.T) {
	onDefaults(t, func(r *rig) {
		es, cmd := r.numbered(70_000), r.w.NewCommands()
		for i := range 100 {
			e := es[i*700]
			cmd.Despawn(e)
			cmd.Despawn(e)
			cmd.Despawn(^core.Entity(i))
			cmd.Despawn(es[0])
			cmd.Despawn(cmd.Spawn(cPos.Default()))
		}
		equal(r, must(cmd.Flush()), core.Flushed{Applied: 300, Skipped: 300})
		equal(r, r.w.Len(), 69_900)
		equal(r, r.w.Alive(es[700]), false)
	})
}
