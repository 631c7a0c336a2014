package combat

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ExampleAttack() {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	boar := must(w.Spawn(Pos.Of(Position{3, 0}), Health.Of(100)))
	must(w.SpawnBatch(40, Units.Of(Unit{Target: boar, Range: 5, Power: 2})))

	q := w.Query(AttackAccess)
	err := q.Parallel(func(s core.Span) { Attack(s, Pos.In(w), core.AddTo(s, HP)) })
	fmt.Println(must(HP.Get(w, boar)), err)
	// Output: 20 <nil>
}

var (
	veteran      = core.Define[struct{}](core.Name("combat.Veteran"))
	target       = core.FieldOf[core.Entity](Units, "Target")
	unitX, unitY = core.FieldOf[float32](Units, "X"), core.FieldOf[float32](Units, "Y")
	reach, power = core.FieldOf[float32](Units, "Range"), core.FieldOf[int16](Units, "Power")
	state, wait  = core.FieldOf[uint8](Units, "State"), core.FieldOf[uint8](Units, "Wait")
)

// army returns units in two tables. A tenth of their targets are dead, and about a third are in range.
func army(tb testing.TB, units, workers int) *core.World {
	w, r := must(core.NewWorld(core.Options{Workers: workers})), rand.New(rand.NewPCG(1, 2))
	tb.Cleanup(func() { must(0, w.Close()) })
	all := make([]core.Entity, units+units/9)
	for i := range all {
		p := Position{r.Float32(), r.Float32()}
		unit := Unit{X: p.X, Y: p.Y, Range: 0.4, Power: int16(1 + i%3), State: uint8(r.IntN(5)), Wait: uint8(1 + r.IntN(3))}
		all[i] = must(w.Spawn([]core.Value{Pos.Of(p), Health.Of(150), Units.Of(unit), veteran.Default()}[:3+i%2]...))
	}
	for _, e := range all {
		must(0, target.Set(w, e, all[r.IntN(len(all))]))
	}
	must(0, w.DespawnBatch(all[units:]))
	return w
}

// A step is a kernel, and its source in a loop over the columns.
type step struct {
	name             string
	compiled, source func(w *core.World, s core.Span)
}

var steps = []step{
	{"attack", func(w *core.World, s core.Span) { Attack(s, Pos.In(w), core.AddTo(s, HP)) }, func(w *core.World, s core.Span) {
		where, damage := Pos.In(w), core.AddTo(s, HP)
		targets, x, y, ranges, powers := target.Mut(s), unitX.Read(s), unitY.Read(s), reach.Read(s), power.Read(s)
		for i := range targets {
			u := Unit{Target: targets[i], X: x[i], Y: y[i], Range: ranges[i], Power: powers[i]}
			attack(&u, where, damage)
			targets[i] = u.Target
		}
	}},
	{"think", func(w *core.World, s core.Span) { Think(s, Pos.In(w), HP.In(w), core.AddTo(s, HP)) }, func(w *core.World, s core.Span) {
		where, health, damage := Pos.In(w), HP.In(w), core.AddTo(s, HP)
		targets, x, y, ranges, powers := target.Read(s), unitX.Mut(s), unitY.Mut(s), reach.Read(s), power.Read(s)
		states, waits := state.Mut(s), wait.Mut(s)
		for i, e := range s.Entities() {
			u := Unit{targets[i], x[i], y[i], ranges[i], powers[i], states[i], waits[i]}
			think(&u, e, where, health, damage)
			x[i], y[i], states[i], waits[i] = u.X, u.Y, u.State, u.Wait
		}
	}},
}

func TestKernelsDoWhatTheirSourceDoes(t *testing.T) {
	for _, step := range steps {
		for _, workers := range []int{1, 2, 8} {
			got, want := army(t, 3000, workers), army(t, 3000, 1)
			q := got.Query(core.Write(Units), core.Grain(250))
			pass := func(s core.Span) { step.compiled(got, s) }
			for range 8 {
				must(0, q.Parallel(pass))
				for s := range want.Query(core.Write(Units)).Spans() {
					step.source(want, s)
				}
				for _, w := range []*core.World{got, want} { // which moves the columns
					must(w.SpawnBatch(400, Pos.Default(), Health.Default(), Units.Default()))
					must(0, w.Shrink())
				}
			}
			if got, want := must(got.Hash()), must(want.Hash()); got != want {
				t.Errorf("%s on %d workers leaves the hash %x, want %x", step.name, workers, got, want)
			}
			if allocs := testing.AllocsPerRun(20, func() { must(0, q.Parallel(pass)) }); allocs != 0 && step.name == "attack" {
				t.Errorf("a warm pass of %s makes %v allocations, want none", step.name, allocs)
			}
		}
	}
}

func TestARowSeesWhatEarlierRowsWrote(t *testing.T) {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	all, want := make([]core.Entity, 600), make([]float32, 600)
	for i := range all {
		mount := Mount{Offset: Position{X: 1}}
		if back := []int{1, 150, 150, 150, 150, 150, 150}[i%7*(i/300)]; i >= back {
			mount.On, want[i] = all[i-back], want[i-back]+1
		}
		all[i] = must(w.Spawn(Pos.Default(), Mounted.Of(mount)))
	}
	q := w.Query(CarryAccess)
	for s := range q.Spans() {
		for _, part := range s.Split(6) {
			Carry(part, Pos.In(w), core.AddTo(s, HP))
		}
	}
	for i, e := range all {
		if got := must(Pos.Get(w, e)).X; got != want[i] {
			t.Fatalf("node %d is at %v, want %v", i, got, want[i])
		}
	}
	if err := q.Parallel(func(s core.Span) { Carry(s, Pos.In(w), core.AddTo(s, HP)) }); !errors.Is(err, core.ErrLocked) {
		t.Errorf("a parallel pass that looks up what it writes gives the error %v, want ErrLocked", err)
	}
}

// BenchmarkCombat runs the kernels beside their own source, as ordinary Go. The time includes that of the sums.
func BenchmarkCombat(b *testing.B) {
	const units = 50_000
	for _, step := range steps {
		for i, run := range []func(*core.World, core.Span){step.source, step.compiled} {
			b.Run("work="+step.name+"/impl="+[]string{"plain", "stoa"}[i], func(b *testing.B) {
				w := army(b, units, 1)
				q, pass := w.Query(core.Write(Units)), func(s core.Span) { run(w, s) }
				for b.Loop() {
					must(0, q.Parallel(pass))
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/units, "ns/entity")
			})
		}
	}
}

func TestAKernelLooksUpEarlierLevels(t *testing.T) {
	w := must(core.NewWorld(core.Options{Workers: 2}))
	defer w.Close()
	const width, depth = 90, 5
	all := make([]core.Entity, width*depth)
	for i := range all {
		mount := Mount{Offset: Position{1, float32(i % width)}}
		if i >= width {
			mount.On = all[i-width]
		}
		all[i] = must(w.Spawn([]core.Value{Pos.Default(), Health.Default(), Mounted.Of(mount), veteran.Default()}[:3+i%7%2]...))
	}
	q := w.Query(CarryAccess, core.Grain(20))
	must(0, Mounted.TopDown(q, func(s core.Span) { Carry(s, Pos.In(w), core.AddTo(s, HP)) }))
	for i, e := range all {
		want := Position{float32(i / width), float32(i / width * (i % width))}
		if got, load := must(Pos.Get(w, e)), must(HP.Get(w, e)); got != want || (load == 1) != (i < len(all)-width) {
			t.Fatalf("node %d is at %v with a load of %d, want %v, and 1 unless it is a leaf", i, got, load, want)
		}
	}

	// By another relation they are all roots, and so look up their own level.
	unrelated := core.DefineRelation[Mount](core.Name("combat.Unrelated"))
	if err := unrelated.TopDown(q, func(s core.Span) { Carry(s, Pos.In(w), core.AddTo(s, HP)) }); !errors.Is(err, core.ErrLocked) {
		t.Errorf("got the error %v, want ErrLocked", err)
	}
}

func TestAMaskedSpanAddsForItsOwnRows(t *testing.T) {
	stunned := core.Define[struct{}](core.Name("combat.Stunned"), core.Sparse())
	var hashes []uint64
	for _, terms := range [][]core.Term{{core.Without(stunned)}, {core.Without(stunned), core.Masked()}} {
		w := army(t, 1000, 2)
		for i, e := range w.Query(core.With(Units)).AppendEntities(nil) {
			if i%5 == 0 {
				must(0, w.Add(e, stunned.Default()))
			}
		}
		must(0, w.Query(append(terms, AttackAccess)...).Parallel(func(s core.Span) { steps[0].compiled(w, s) }))
		hashes = append(hashes, must(w.Hash()))
	}
	if hashes[0] != hashes[1] {
		t.Errorf("the hash is %x with a mask, want %x", hashes[1], hashes[0])
	}
}
