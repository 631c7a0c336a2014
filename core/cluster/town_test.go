package cluster_test

import (
	"fmt"
	"hash/fnv"
	"math"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/bench/crowd"
	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/cluster"
	"github.com/stoa-ecs/stoa/core/space"
	"github.com/stoa-ecs/stoa/kernels/kmath"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got the error %v, want one with %q", err, text)
		}
	}
}

type diary []uint16

var (
	diaries, cases = core.Define[diary](), core.DefineResource[int](core.Name("cases"))
	marked         = core.Define[struct{}](core.Name("marked"), core.Sparse())
	idOf           = core.FieldOf[uint32](crowd.People, "ID")
)

func boxOf(periodX, periodY float64) space.Options[float64] {
	x, y := core.FieldOf[float64](crowd.Pos, "X"), core.FieldOf[float64](crowd.Pos, "Y")
	return space.Options[float64]{Axes: []space.Axis[float64]{{Field: x, Period: periodX}, {Field: y, Period: periodY}}, Radius: 1}
}

// A town is a split world in which people walk, jump, infect each other, change tables, are born and die.
type town struct {
	*cluster.Cluster
	w     *core.World
	split *cluster.Split[float64, uint32]
	hooks int64 // births less deaths, as this rank's hooks have seen them
}

const townSize = 20

func person(id uint32, at crowd.Position) []core.Value {
	return []core.Value{crowd.Pos.Of(at), crowd.People.Of(crowd.Person{ID: id, Name: fmt.Sprint("no. ", id), Sick: id%50 == 0})}
}

// newTown resumes from a checkpoint if there is one at path. The seed picks the kind of box.
func newTown(c *cluster.Cluster, seed uint32, people int, path string) *town {
	t := &town{Cluster: c, w: must(core.NewWorld(core.Options{Workers: 1}))}
	crowd.People.OnAdd(t.w, func(core.Entity, crowd.Person) { t.hooks++ })
	crowd.People.OnRemove(t.w, func(core.Entity, crowd.Person) { t.hooks-- })
	if !must(c.Resume(t.w, path)) {
		check(cases.Set(t.w, 0))
		lo, hi := c.Share(people)
		for id := uint32(lo); id < uint32(hi); id++ {
			must(t.w.Spawn(person(id, crowd.Position{X: townSize * kmath.Uniform64(seed, 0, id, 0), Y: townSize * kmath.Uniform64(seed, 0, id, 1)})...))
		}
	}
	t.split = must(cluster.NewSplit(c, t.w, idOf, boxOf(townSize*float64(seed&1), townSize*float64(seed>>1&1))))
	streets := must(space.New(t.w.Query(), t.split.Options()))
	check(t.w.AddSystem(core.FixedUpdate, core.System{Name: "live", Run: t.live}))
	check(t.w.AddSystem(core.FixedUpdate, core.System{Name: "meet", Run: func(w *core.World, _ *core.Commands) error {
		check(t.split.Migrate())
		n, err := crowd.Infect(streets, uint32(w.FixedTime().Tick), 0.05)
		*must(cases.Get(w)) += n
		return err
	}}))
	return t
}

func (t *town) everyone() []core.Entity {
	return t.w.Query(core.With(crowd.People), core.Optional(core.Disabled)).AppendEntities(nil)
}

func (t *town) live(w *core.World, cmd *core.Commands) error {
	var parents []uint32
	var cradles []crowd.Position
	tick := uint32(w.FixedTime().Tick)
	for _, e := range t.everyone() {
		id, at := must(idOf.Get(w, e)), must(crowd.Pos.Get(w, e))
		draw := func(n uint32) float64 { return kmath.Uniform64(7, tick, id, n) }
		at.X, at.Y = at.X+(draw(0)-0.5)/4, at.Y+(draw(1)-0.5)/4
		switch event := draw(2); {
		case tick%4 != 0: // so that lists are reused in between
		case event < 0.03:
			cmd.Despawn(e)
		case event < 0.05:
			parents, cradles = append(parents, id, id), append(cradles, at, crowd.Position{X: at.X + 0.5, Y: at.Y})
		case event < 0.08:
			at.X += float64(draw(3)*7*townSize) - 3*townSize
		case event < 0.3:
			cmd.Put(e, []core.Value{diaries.Of(diary{uint16(tick), uint16(id)}), marked.Default(), core.Disabled.Default()}[int(draw(3)*2.3)])
		}
		cmd.Put(e, crowd.Pos.Of(at))
	}
	ids, err := t.split.NewIDs(nil, parents)
	for i, id := range ids {
		cmd.Spawn(person(id, cradles[i])...)
	}
	return err
}

// A summary is of the whole town, and is the same on all its ranks.
type summary struct {
	People, Hooks, Digest int64
	Cases                 int
	Tick                  uint64
	Spread                float64
}

func (t *town) summary() summary {
	sums := []int64{int64(t.w.Len()), t.hooks, 0}
	var spread cluster.Exact
	for _, e := range t.everyone() {
		at, hash := must(crowd.Pos.Get(t.w, e)), fnv.New64()
		days, _ := diaries.Get(t.w, e)
		fmt.Fprint(hash, at, must(crowd.People.Get(t.w, e)), days, t.w.Has(e, marked), t.w.Has(e, core.Disabled))
		sums[2] += int64(hash.Sum64())
		spread.Add(math.Ldexp(at.X, int(at.Y)))
	}
	t.Sum(sums)
	return summary{sums[0], sums[1], sums[2], *must(cases.Get(t.w)), t.w.FixedTime().Tick, t.Total(&spread)}
}

// runTown returns the summary at a tick, and leaves a checkpoint there unless path is empty.
func runTown(c *cluster.Cluster, seed uint32, people int, until uint64, path string) summary {
	t := newTown(c, seed, people, path)
	defer t.w.Close()
	for t.w.FixedTime().Tick < until {
		check(t.w.Step(1))
		check(t.w.Check())
	}
	if path != "" {
		check(c.Checkpoint(t.w, path))
	}
	return t.summary()
}
