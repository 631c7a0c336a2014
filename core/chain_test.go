package core_test

import (
	"errors"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// chain spawns n entities, each of which likes the one before.
func (r *rig) chain(n int) ents {
	chain := ents{r.spawn(rLikes.Default())}
	for len(chain) < n {
		chain = append(chain, r.spawn(rLikes.Of(edgeTo{chain[len(chain)-1]})))
	}
	return chain
}

// walksNoChain runs a job on a deep chain, and wants no search for a cycle to have climbed it.
func walksNoChain(t *testing.T, job func(r *rig, chain ents)) {
	r := newRig(t)
	job(r, r.chain(100))
	equal(r, r.w.LinksClimbed(), 0)
}

func TestASearchCostsTheSmallerTree(t *testing.T) {
	r := newRig(t)
	deep, branch := r.chain(100), r.chain(3)
	r.ok(r.w.Set(branch[0], rLikes.Of(edgeTo{deep[99]})))
	equal(r, r.w.LinksClimbed(), 2)
	cmd := r.w.NewCommands()
	cmd.Put(deep[0], rLikes.Of(edgeTo{deep[10]}))
	r.is(errOf(cmd.Flush()), core.ErrCycle)
	equal(r, r.w.LinksClimbed(), 2+10)
}

func TestAChainOfBranchesIsQuickToBuildInAnyOrder(t *testing.T) {
	const segments = 2000
	upward := make([]int, segments-1)
	for i := range upward {
		upward[i] = i
	}
	downward, shuffled := slices.Clone(upward), slices.Clone(upward)
	slices.Reverse(upward)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for way, link := range map[string]func(w *core.World, cmd *core.Commands, e, target core.Entity) error{
		"Put":       func(w *core.World, _ *core.Commands, e, to core.Entity) error { return w.Put(e, rLikes.Of(edgeTo{to})) },
		"Field.Set": func(w *core.World, _ *core.Commands, e, to core.Entity) error { return fLikes.Set(w, e, to) },
		"one flush": func(_ *core.World, cmd *core.Commands, e, to core.Entity) error {
			cmd.Put(e, rLikes.Of(edgeTo{to}))
			return nil
		},
		"a flush each": func(_ *core.World, cmd *core.Commands, e, to core.Entity) error {
			cmd.Put(e, rLikes.Of(edgeTo{to}))
			return errOf(cmd.Flush())
		},
	} {
		for _, c := range []struct {
			name  string
			order []int
			most  int // steps for each segment
		}{{"downward", downward, 1}, {"upward", upward, 1}, {"shuffled", shuffled, bits.Len(segments)}} {
			r := newRig(t)
			chain, cmd := r.numbered(segments, rLikes.Default()), r.w.NewCommands()
			for _, e := range chain {
				r.spawn(rLikes.Of(edgeTo{e}))
			}
			for _, i := range c.order {
				r.ok(link(r.w, cmd, chain[i+1], chain[i]))
			}
			must(cmd.Flush())
			// A command is searched for twice: in the forecast, and when it applies.
			if got, most := r.w.LinksClimbed(), 2*c.most*segments; got > most {
				t.Errorf("%s, %s: got %d steps, want at most %d", way, c.name, got, most)
			}
			r.is(errors.Join(link(r.w, cmd, chain[0], chain[segments-1]), errOf(cmd.Flush())), core.ErrCycle)
		}
	}
}

func TestWritingTheSameTargetWalksNoChain(t *testing.T) {
	t.Run("Set", func(t *testing.T) {
		walksNoChain(t, func(r *rig, chain ents) {
			for i, e := range chain[1:] {
				r.ok(r.w.Set(e, rLikes.Of(edgeTo{chain[i]})))
			}
		})
	})
	t.Run("SetAt", func(t *testing.T) {
		walksNoChain(t, func(r *rig, _ ents) {
			for s := range r.w.Query(core.Write(rLikes)).Spans() {
				for row := range s.Len() {
					r.ok(rLikes.SetAt(s, row, rLikes.At(s, row)))
				}
			}
		})
	})
	t.Run("Commands", func(t *testing.T) {
		walksNoChain(t, func(r *rig, chain ents) {
			cmd := r.w.NewCommands()
			for i, e := range chain[1:] {
				cmd.Put(e, rLikes.Of(edgeTo{chain[i]}))
			}
			r.ok(errOf(cmd.Flush()))
		})
	})
}

func TestABatchOfLeavesWalksNoChain(t *testing.T) {
	walksNoChain(t, func(r *rig, chain ents) {
		q, end := r.w.Query(core.With(cTag)), chain[len(chain)-1]
		for range chain {
			e := r.spawn(cTag.Default())
			r.ok(q.Put(rLikes.Of(edgeTo{end})))
			r.ok(q.Remove(cTag))
			end = e
		}
	})
}

func TestAHolderThatCommandsLeaveBareWalksNoChain(t *testing.T) {
	walksNoChain(t, func(r *rig, chain ents) {
		cmd := r.w.NewCommands()
		for _, e := range chain {
			cmd.Remove(e, rLikes)
		}
		slices.Reverse(chain)
		for i, e := range chain[1:] {
			cmd.Put(e, rLikes.Of(edgeTo{chain[i]}))
		}
		r.ok(errOf(cmd.Flush()))
	})
}
