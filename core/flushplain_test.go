package core_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

type oddWidths struct {
	A uint8
	B [3]uint16
}

var (
	cOddWidths = core.Define[oddWidths](core.Name("odd widths"), core.Requires(cVel, cFlag))
	// repeatable are the components of the runs, each with a value that depends on n.
	repeatable = []struct {
		def core.Def
		of  func(n int) core.Value
	}{
		{cPos, func(n int) core.Value { return cPos.Of(xy{float32(n), 1}) }},
		{cNum, func(n int) core.Value { return cNum.Of(n) }},
		{cTag, func(int) core.Value { return cTag.Default() }},
		{cFlag, func(int) core.Value { return cFlag.Default() }},
		{cOddWidths, func(n int) core.Value { return cOddWidths.Of(oddWidths{uint8(n), [3]uint16{2: uint16(n)}}) }},
		{cLabel, func(n int) core.Value { return cLabel.Of(labelled{Path: []int32{int32(n)}}) }},
	}
)

// recordRuns records runs of like commands, makes the same calls on direct, and counts those that succeed there.
func recordRuns(random *rand.Rand, c *core.Commands, direct *core.World, all *ents) (want core.Flushed) {
	for range 4 {
		kind, picks := random.IntN(3), random.Perm(len(repeatable))[:random.IntN(3)]
		for range random.IntN(12) {
			var values []core.Value
			var defs []core.Def
			for _, i := range picks {
				values, defs = append(values, repeatable[i].of(random.IntN(1000))), append(defs, repeatable[i].def)
			}
			var err error
			switch e := (*all)[random.IntN(len(*all))]; kind {
			case 0:
				c.Spawn(values...)
				*all = append(*all, must(direct.Spawn(values...)))
			case 1:
				c.Put(e, values...)
				err = direct.Put(e, values...)
			case 2:
				c.Remove(e, defs...)
				if there := slices.DeleteFunc(slices.Clone(defs), func(d core.Def) bool { return !direct.Has(e, d) }); len(there) > 0 {
					defs = there
				}
				err = direct.Remove(e, defs...)
			}
			if errors.Is(err, core.ErrStale) || errors.Is(err, core.ErrMissing) {
				want.Skipped++
			} else {
				check(err)
				want.Applied++
			}
		}
	}
	return want
}

func TestRunsOfLikeCommandsEqualDirectCalls(t *testing.T) {
	onDefaults(t, func(r *rig) {
		for seed := range uint64(sized(40)) {
			deferred, direct := r.another(core.Options{}), r.another(core.Options{})
			random, observed := rand.New(rand.NewPCG(seed, 1)), seed%2 == 1
			var all ents
			var observers [2]func() any
			for i, r := range []*rig{deferred, direct} {
				r.spawn(cOwn.Default())
				all = r.numbered(6)
				changed, added := r.w.Query(core.Changed(cPos, cNum, cFlag)), r.w.Query(core.Added(cVel, cFlag, cTag))
				var cursor uint64
				observers[i] = func() any {
					records, next, err := r.w.Journal().ReadAfter(cursor, nil)
					check(err)
					cursor = next
					return []any{records, changed.AppendEntities(nil), added.AppendEntities(nil)}
				}
			}
			cmd := deferred.w.NewCommands()
			for round := range 100 {
				deferredEpoch, directEpoch := deferred.w.StructureEpoch(), direct.w.StructureEpoch()
				if round%2 == 0 {
					want := recordRuns(random, cmd, direct.w, &all)
					if round%10 == 4 { // the edges that the commands know go, and others take their numbers
						r.ok(errors.Join(deferred.w.Shrink(), direct.w.Shrink()))
						more := recordRuns(random, cmd, direct.w, &all)
						want = core.Flushed{Applied: want.Applied + more.Applied, Skipped: want.Skipped + more.Skipped}
					}
					equal(r, must(cmd.Flush()), want)
				} else {
					r.ok(deferred.w.Query(core.With(cOwn)).Parallel(func(s core.Span) {
						recordRuns(random, s.Commands(), direct.w, &all)
					}))
				}
				equal(r, must(deferred.w.Hash()), must(direct.w.Hash()))
				equal(r, deferred.w.StructureEpoch()-deferredEpoch, direct.w.StructureEpoch()-directEpoch)
				if observed {
					equal(r, observers[0](), observers[1]())
				}
				r.ok(deferred.w.Check())
				for len(all) > 20 { // few entities, so that commands meet them again, and a dead one
					i := random.IntN(len(all) - 1)
					all[i], all = all[len(all)-1], all[:len(all)-1]
					equal(r, deferred.w.Despawn(all[0]) == nil, direct.w.Despawn(all[0]) == nil)
				}
			}
		}
	})
}
