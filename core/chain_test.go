package core_test

import (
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
	r := (&rig{T: t}).another(core.Options{})
	job(r, r.chain(100))
	r.same(r.w.LinksClimbed(), 0)
}

func TestOnlyAHolderWithHoldersWalksAChain(t *testing.T) {
	r := (&rig{T: t}).another(core.Options{})
	deep, branch := r.chain(100), r.chain(2)
	r.ok(r.w.Set(branch[0], rLikes.Of(edgeTo{deep[99]})))
	r.same(r.w.LinksClimbed(), 99)
	cmd := r.w.NewCommands()
	cmd.Put(deep[0], rLikes.Of(edgeTo{deep[10]}))
	r.is(errOf(cmd.Flush()), core.ErrCycle)
	r.same(r.w.LinksClimbed(), 99+11)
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
