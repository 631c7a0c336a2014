package core_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

type (
	tally struct {
		Odd   [3]uint16
		Sum   int64
		Place int32
		Who   core.Entity
	}
	tallyExtra struct{ Amount uint8 }
	tallyTag   struct{}

	// tallyParams say what tallyKernel adds, and what it then does in the rows from From on.
	tallyParams struct {
		Add  int64
		Act  tallyAct
		From int
	}
	tallyAct uint8
)

const (
	tallyPanic tallyAct = iota + 1
	tallyGoexit
	tallyAskSparse
	tallyAskCommands
	tallyMutReadOnly
	tallyKill
	tallyHang

	tallyGrain = 16
)

var (
	tallies    = core.Define[tally]()
	tallySum   = core.FieldOf[int64](tallies, "Sum")
	tallyBonus = core.Define[tallyExtra](core.Name("tally.bonus"))
	bonusSize  = core.FieldOf[uint8](tallyBonus, "Amount")
	tallyPad   = core.Define[tallyExtra](core.Name("a pad before the tally")) // in no term
	tallyTwice = core.Define[tallyTag](core.Name("tally.twice"))              // in no term
	tallyLit   = core.Define[tallyTag](core.Name("tally.lit"), core.Sparse())

	tallyTerms  = core.And(core.Write(tallies), core.Optional(tallyBonus), core.Without(tallyLit), core.Grain(tallyGrain))
	tallyKernel = core.DefineSharedKernel("tally", runTally, tallyTerms)
)

// runTally uses all that a span offers a shared kernel.
func runTally(s core.Span, p tallyParams) {
	if s.Has(tallyTwice) {
		p.Add *= 2
	}
	sums, bonuses := tallySum.Mut(s), bonusSize.Read(s)
	for i, e := range s.Entities() {
		if sums[i] += p.Add; bonuses != nil {
			sums[i] += int64(bonuses[i])
		}
		v := tallies.At(s, i)
		v.Place, v.Who, v.Odd[2] = int32(s.Offset()+i), e, v.Odd[2]+1
		if err := tallies.SetAt(s, i, v); err != nil {
			panic(err)
		}
	}
	if s.Offset() >= p.From {
		p.Act.perform(s)
	}
}

func (act tallyAct) perform(s core.Span) {
	switch act {
	case tallyPanic:
		panic("boom")
	case tallyGoexit:
		runtime.Goexit()
	case tallyAskSparse:
		s.Has(tallyLit)
	case tallyAskCommands:
		s.Commands()
	case tallyMutReadOnly:
		bonusSize.Mut(s)
	case tallyKill:
		if self, err := os.FindProcess(os.Getpid()); err == nil {
			self.Kill()
		}
		fallthrough
	case tallyHang:
		for {
			tallySum.Mut(s)[0]++
		}
	}
}

// tallyWorld returns a world of so many tallies.
func (r *rig) tallyWorld(opts core.Options, x core.Executor, rows int) *core.World {
	w := newRigWith(r.T, opts).w
	must(w.SpawnBatch(rows, tallies.Default()))
	r.ok(w.SetExecutor(x))
	return w
}

// wantSums checks that every tally of a healthy world has one sum.
func (r *rig) wantSums(w *core.World, want int64) {
	r.Helper()
	r.ok(errors.Join(w.Err(), w.Check()))
	for s := range w.Query(core.Read(tallies)).Spans() {
		if i := slices.IndexFunc(tallySum.Read(s), func(sum int64) bool { return sum != want }); i >= 0 {
			r.Fatalf("row %d has the sum %d, want %d", i, tallySum.Read(s)[i], want)
		}
	}
}

// tallyModel is what the tallies of a world must hold.
type tallyModel struct {
	w    *core.World
	rng  *rand.Rand
	live []core.Entity
	want map[core.Entity]tally
}

// stir changes the world at random: it grows, shrinks, and gains tables and sparse runs.
func (m *tallyModel) stir() {
	values := []core.Value{tallies.Default()}
	for _, v := range []core.Value{tallyBonus.Of(tallyExtra{uint8(m.rng.IntN(9))}), tallyPad.Default(), tallyTwice.Default()} {
		if m.rng.IntN(2) == 0 {
			values = append(values, v)
		}
	}
	s, err := m.w.SpawnBatch(m.rng.IntN(1<<m.rng.IntN(9)), values...)
	check(err)
	m.live = append(m.live, s.Entities()...)
	for range m.rng.IntN(len(m.live)/4 + 1) {
		i := m.rng.IntN(len(m.live))
		e, tag := m.live[i], [...]core.Def{tallyLit, core.Disabled}[m.rng.IntN(2)]
		switch {
		case m.rng.IntN(2) == 0:
			err, m.live = m.w.Despawn(e), slices.Delete(m.live, i, i+1)
		case m.w.Has(e, tag):
			err = m.w.Remove(e, tag)
		case tag == core.Disabled:
			err = m.w.Add(e, core.Disabled.Default())
		default:
			err = m.w.Add(e, tallyLit.Default())
		}
		check(err)
	}
	if m.rng.IntN(10) == 0 {
		check(m.w.Shrink())
	}
}

// testKernelModel runs the kernel on a changing world. Runs over enough rows must be in the given mode.
func (r *rig) testKernelModel(opts core.Options, x core.Executor, mode core.DispatchMode) {
	w := r.tallyWorld(opts, x, 0)
	m := &tallyModel{w: w, rng: rand.New(rand.NewPCG(6, 6)), want: map[core.Entity]tally{}}
	matching, sizes := w.Query(tallyTerms), map[bool]bool{}
	changed := w.Query(core.Changed(tallies), core.Optional(core.Disabled))
	for step := range int64(80) {
		changed.AppendEntities(nil)
		matched := matching.AppendEntities(nil)
		for place, e := range matched {
			v := m.want[e]
			if v.Sum += step; w.Has(e, tallyTwice) {
				v.Sum += step
			}
			if bonus, err := tallyBonus.Get(w, e); err == nil {
				v.Sum += int64(bonus.Amount)
			}
			v.Place, v.Who, v.Odd[2] = int32(place), e, v.Odd[2]+1
			m.want[e] = v
		}
		want := mode
		small := len(matched) < 4*tallyGrain
		if small && mode != core.DispatchExecutor {
			want = core.DispatchInline
		}
		sizes[small] = true
		d := must(tallyKernel.Run(w, tallyParams{Add: step}))
		r.ok(d.Fallback)
		equal(r, d.Mode, want, "step", step)
		equal(r, d.Completed, d.Dispatched, "step", step)
		atMost(r, len(matched)/tallyGrain, d.Dispatched, "step", step)
		equal(r, changed.AppendEntities(nil), matched, "step", step)
		for _, e := range m.live {
			equal(r, must(tallies.Get(w, e)), m.want[e], "step", step, e)
		}
		r.ok(w.Check())
		m.stir()
	}
	if len(sizes) != 2 {
		r.Errorf("want small and large passes, got only small: %v", sizes[true])
	}
}

func TestKernelModelOnThreads(t *testing.T) {
	r := newRig(t)
	r.testKernelModel(core.Options{Workers: 1}, nil, core.DispatchThreads)
	r.testKernelModel(core.Options{Workers: 3, Storage: core.SharedStorage}, nil, core.DispatchThreads)
}

// testKernelFaults makes the blocks from the third on fail, in a world of so many rows.
func (r *rig) testKernelFaults(opts core.Options, x core.Executor, rows int) {
	for act, cause := range map[tallyAct]string{
		tallyPanic: "boom", tallyAskSparse: "no sparse tags", tallyAskCommands: "no commands", tallyMutReadOnly: "does not declare",
	} {
		w := r.tallyWorld(opts, x, rows)
		d, err := tallyKernel.Run(w, tallyParams{Act: act, From: 2 * tallyGrain})
		r.is(err, core.ErrPoisoned, `kernel "tally"`, "block 2", cause, "runTally")
		equal(r, d.Completed, 2, cause)
		r.ok(d.Fallback)
		r.is(errOf(tallyKernel.Run(w, tallyParams{})), core.ErrPoisoned, cause)
	}
}

func TestKernelFaultsPoison(t *testing.T) {
	r := newRig(t)
	r.testKernelFaults(core.Options{}, nil, 3*tallyGrain)
	r.testKernelFaults(core.Options{Workers: 3}, nil, 50*tallyGrain)
}

func TestSparseTagsWorkAgainAfterAKernel(t *testing.T) {
	r := newRig(t)
	w := r.tallyWorld(core.Options{}, nil, 1)
	_, err := tallyKernel.Run(w, tallyParams{})
	r.ok(errors.Join(err, w.Query(tallyTerms).Parallel(tallyAskSparse.perform)))
}

func TestKernelRefusals(t *testing.T) {
	r := newRig(t)
	w := r.tallyWorld(core.Options{}, nil, 1)
	must(tallyKernel.Run(w, tallyParams{Add: 1}))

	r.is(errOf(core.DefineSharedKernel("tally", runTally, tallyTerms).Run(w, tallyParams{Add: 1})), core.ErrInvalid, `the name "tally"`)

	var nested, set error
	r.ok(w.Query(tallyTerms).Parallel(func(core.Span) {
		_, nested = tallyKernel.Run(w, tallyParams{Add: 1})
		set = w.SetExecutor(nil)
	}))
	r.is(nested, core.ErrLocked)
	r.is(set, core.ErrLocked)
	r.wantSums(w, 1)

	r.ok(w.Close())
	r.is(errOf(tallyKernel.Run(w, tallyParams{})), core.ErrClosed)
	r.is(w.SetExecutor(nil), core.ErrClosed)
}

func (r *rig) testKernelAllocatesNothing(w *core.World) {
	r.Helper()
	run := func() { r.ok(must(tallyKernel.Run(w, tallyParams{Add: 1})).Fallback) }
	equal(r, alloctest.PerRun(20, run), 0)
}

func TestWarmKernelAllocatesNothing(t *testing.T) {
	r := newRig(t)
	r.testKernelAllocatesNothing(r.tallyWorld(core.Options{}, nil, 10))
	r.testKernelAllocatesNothing(r.tallyWorld(core.Options{Workers: 2}, nil, 1000))
	r.testKernelAllocatesNothing(r.tallyWorld(core.Options{}, executorFunc(runInOrder), 1000))
}
