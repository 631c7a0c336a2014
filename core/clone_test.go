package core_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

func TestCloneEnablesATemplateAndCopiesAnyOtherTree(t *testing.T) {
	r, off := newRig(t), core.Disabled.Default()
	root := r.spawn()
	r.spawn(off, hookedChild.Of(hookedLink{root}))
	disabled := func(e core.Entity) []bool {
		return []bool{r.w.Has(e, core.Disabled), r.w.Has(hookedChild.AppendHolders(nil, r.w, e)[0], core.Disabled)}
	}
	equal(r, disabled(must(r.w.Clone(root))), []bool{false, true})
	r.ok(r.w.Add(root, off))
	equal(r, disabled(must(r.w.Clone(root))), []bool{false, false})
	equal(r, disabled(must(r.w.Clone(root, off))), []bool{true, true})
}

func TestCloneMapsEntitiesInArraysAndSlices(t *testing.T) {
	type crew struct {
		Pair [2]core.Entity
		All  []core.Entity
		Name string
	}
	r, crews := newRig(t), core.Define[crew]()
	outsider, root := r.spawn(), r.spawn()
	child := r.spawn(hookedChild.Of(hookedLink{root}))
	original := crew{[2]core.Entity{child, outsider}, ents{outsider, root, 0, child}, "a"}
	r.ok(r.w.Add(root, crews.Of(original)))
	clone := must(r.w.Clone(root))
	twin := hookedChild.AppendHolders(nil, r.w, clone)[0]
	equal(r, must(crews.Get(r.w, clone)), crew{[2]core.Entity{twin, outsider}, ents{outsider, clone, 0, twin}, "a"})
	equal(r, must(crews.Get(r.w, root)), original)
	equal(r, must(crews.Get(r.w, must(r.w.Clone(root, crews.Of(original))))), original)
}

func TestCloneRefusesAUniqueRefThatIsNotOverridden(t *testing.T) {
	r := newRig(t)
	owned := func() core.Value { return hookedOwner.Of(must(core.NewUniqueRef(r.w, "", nil))) }
	root := r.spawn(owned())
	r.is(errOf(r.w.Clone(root)), core.ErrInvalid, "hooked.owner", "override")
	must(r.w.Clone(root, owned()))
	child := r.spawn(owned(), hookedChild.Of(hookedLink{root}))
	r.is(errOf(r.w.Clone(root, hookedOwner.Default())), core.ErrInvalid, child.String())
}

func TestCloneRefusesATransientUniqueRefBeforeAndAfterLoad(t *testing.T) {
	r, cache := newRig(t), core.Define[core.UniqueRef[string]](core.Name("clone.cache"), core.Transient())
	e := r.spawn(cache.Of(must(core.NewUniqueRef(r.w, "", nil))))
	var file bytes.Buffer
	r.ok(r.w.Save(&file))
	r.is(errOf(r.w.Clone(e)), core.ErrInvalid, "clone.cache", "override")
	r.ok(r.w.Load(&file))
	r.is(errOf(r.w.Clone(e)), core.ErrInvalid, "clone.cache", "override")
	must(r.w.Clone(e, cache.Default()))
}

func TestCloneOfALongChainAndAWideFan(t *testing.T) {
	r, n := newRig(t), sized(50_000)
	root := r.spawn()
	for i, last := 0, root; i < n; i++ {
		last = r.spawn(hookedChild.Of(hookedLink{last}))
		r.spawn(hookedChild.Of(hookedLink{root}), hookedLikes.Of(hookedLink{last}))
	}
	clone := must(r.w.Clone(root))
	equal(r, len(slices.Collect(hookedChild.Descendants(r.w, clone))), 2*n)
	r.ok(r.w.Despawn(clone))
	equal(r, r.w.Len(), 2*n+1)
}

func TestAnyOfAndOptionalWriteRefuseMisuse(t *testing.T) {
	r := newRig(t)
	r.panics(core.ErrInvalid, func() { r.w.Query(core.AnyOf()) }, "AnyOf")
	r.panics(core.ErrInvalid, func() { r.w.Query(core.AnyOf(hookedInt, hookedTag), core.Without(hookedInt, hookedTag)) }, "AnyOf")
	r.spawn()
	var errs []error
	for s := range r.w.Query(core.OptionalWrite(hookedInt)).Spans() {
		errs = append(errs, hookedInt.SetAt(s, 0, 1))
	}
	r.is(errs[0], core.ErrMissing, "hooked.int")
}

func TestAWarmExchangeMovesOnceAndAllocatesNothing(t *testing.T) {
	r := newRig(t)
	e := r.spawn(hookedInt.Of(1))
	flip := func() {
		check(r.w.Exchange(e, []core.Def{hookedInt}, Pos.Of(Position{X: 1})))
		check(r.w.Exchange(e, []core.Def{Pos}, hookedInt.Of(2)))
	}
	flip()
	epoch := r.w.StructureEpoch()
	flip()
	equal(r, r.w.StructureEpoch(), epoch+2)
	equal(r, alloctest.PerRun(10, flip), 0)
}
