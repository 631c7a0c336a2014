package store

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"github.com/stoa-ecs/stoa/columns"
	"github.com/stoa-ecs/stoa/internal/clock"
	"github.com/stoa-ecs/stoa/internal/fault"
	"github.com/stoa-ecs/stoa/internal/ring"
	"github.com/stoa-ecs/stoa/internal/schema"
	"github.com/stoa-ecs/stoa/internal/table"
	"github.com/stoa-ecs/stoa/internal/table/tabletest"
)

type (
	point struct{ X, Y float64 }
	label struct {
		Text string
		Path []int32
	}
	// row is all that the tests give an entity.
	row struct {
		Point  point
		Label  label
		Parent uint64
	}
)

var (
	points  = definePoints()
	labels  = tabletest.Define[label]("label")
	parents = defineParents()
)

func definePoints() *schema.Component {
	c := tabletest.Define[point]("point")
	c.SetChecks(false, nil)
	return c
}

func defineParents() *schema.Component {
	c := tabletest.Define[uint64]("parent")
	c.Fields[0].Kind, c.Relation = schema.Link, &schema.Relation{Mirror: tabletest.DefineSparse("parent.Mirror")}
	return c
}

func newStore(t *testing.T) *Store {
	s := new(Store)
	s.Init(columns.NewHeap(), 1<<30, clock.Policy{}, 1)
	t.Cleanup(func() {
		if !s.Closed() {
			ok(t, errors.Join(s.Check(), s.Close()))
		}
	})
	return s
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func is(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func (r *row) values() []schema.Value {
	return []schema.Value{
		{ID: points.ID, Data: unsafe.Pointer(&r.Point)},
		{ID: labels.ID, Data: unsafe.Pointer(&r.Label)},
		{ID: parents.ID, Data: unsafe.Pointer(&r.Parent)},
	}
}

func spawnRows(s *Store, rows []row) error {
	const stride = unsafe.Sizeof(row{})
	_, err := s.SpawnRows("test", len(rows), &Batch{Values: rows[0].values(), Strides: []uintptr{stride, stride, stride}})
	return err.Err()
}

// withTargets returns a store with a few entities, and rows that link to them.
func withTargets(t *testing.T, seed uint64) (*Store, []row) {
	s, random, targets := newStore(t), rand.New(rand.NewPCG(seed, 1)), []uint64{0}
	for range 4 {
		e, err := s.Spawn(nil)
		ok(t, err)
		targets = append(targets, e)
	}
	rows := make([]row, 2+random.IntN(40))
	for i := range rows {
		path := []int32{int32(i), 2, 3}[:1+random.IntN(3)]
		rows[i] = row{point{float64(i), random.Float64()}, label{fmt.Sprint(i), path}, targets[random.IntN(len(targets))]}
	}
	return s, rows
}

func hash(t *testing.T, s *Store) uint64 {
	t.Helper()
	ok(t, s.Check())
	h, err := s.Hash()
	ok(t, err)
	return h
}

func journal(s *Store) func() []ring.Record {
	log := new(ring.New(1024))
	s.StartJournal(log)
	return func() []ring.Record {
		older, newer := log.After(0)
		return append(older, newer...)
	}
}

func TestABatchWithItsOwnValuesEqualsSingleSpawns(t *testing.T) {
	for seed := range uint64(20) {
		batched, rows := withTargets(t, seed)
		single, _ := withTargets(t, seed)
		batchedLog, singleLog := journal(batched), journal(single)
		ok(t, spawnRows(batched, rows))
		for i := range rows {
			_, err := single.Spawn(rows[i].values())
			ok(t, err)
		}
		equal(t, "hash", hash(t, batched), hash(t, single))
		equal(t, "entities", batched.Graph.Entities.Issued(), 4+len(rows))
		equal(t, "records in the journal", len(batchedLog()), len(singleLog()))
	}
}

func TestABadRowRefusesTheWholeBatch(t *testing.T) {
	for want, spoil := range map[error]func(*row){
		fault.ErrInvalid: func(r *row) { r.Point.Y = math.NaN() },
		fault.ErrStale:   func(r *row) { r.Parent = 7<<32 | 1 },
	} {
		s, rows := withTargets(t, 1)
		before := hash(t, s)
		spoil(&rows[len(rows)-1])
		is(t, "the batch", spawnRows(s, rows), want)
		equal(t, "hash", hash(t, s), before)
	}
}

func TestABatchThatLacksAnyOneAllocationChangesNothing(t *testing.T) {
	for denied := 1; ; denied++ {
		s, rows := withTargets(t, 2)
		before, epoch, log, asked := hash(t, s), s.Epoch(), journal(s), 0
		s.Account.Deny = func() bool {
			asked++
			return asked == denied
		}
		err := spawnRows(s, rows)
		if asked < denied {
			ok(t, err)
			equal(t, "whether each row asked for memory", denied > len(rows), true)
			return
		}
		is(t, fmt.Sprint("allocation ", denied), err, fault.ErrMemoryLimit)
		equal(t, "hash, epoch and records", []uint64{hash(t, s), s.Epoch(), uint64(len(log()))}, []uint64{before, epoch, 0})
	}
}

func TestFastAndGeneralPathsTellTheSame(t *testing.T) {
	s, p := newStore(t), point{1, 2}
	log, value := journal(s), []schema.Value{{ID: points.ID, Data: unsafe.Pointer(&p)}}
	var want []ring.Record
	for range 3 { // only the first round has no edges and no room
		e, err := s.Spawn(value)
		ok(t, err)
		epoch := s.Epoch()
		ok(t, s.Write(Set, e, value))
		ok(t, s.SetField(e, points, 0, unsafe.Pointer(&p.Y)))
		equal(t, "epoch after writes in place", s.Epoch(), epoch)
		ok(t, s.Write(Remove, e, []schema.Value{{ID: points.ID | table.Removed}}))
		ok(t, s.Write(Add, e, value))
		ok(t, s.Despawn(e))
		equal(t, "epoch after three moves", s.Epoch(), epoch+3)
		for _, kind := range []Event{ComponentAdded, ComponentChanged, ComponentChanged, ComponentRemoved, ComponentAdded} {
			want = append(want, ring.Record{Handle: e, Component: points.ID, Kind: uint32(kind)})
		}
		want = append(want, ring.Record{Handle: e, Kind: uint32(EntityRemoved)})
	}
	equal(t, "journal", log(), want)
}

func TestEachModeRefusesASpawnUntilItEnds(t *testing.T) {
	s := newStore(t)
	spawn := func() error {
		_, err := s.Spawn(nil)
		return err
	}
	ok(t, spawn())
	ok(t, s.BeginParallel("test"))
	var written Writes
	written.Add(points.ID)
	s.DeclareWrites(&written)
	is(t, "in a parallel pass", spawn(), fault.ErrLocked)
	is(t, "a second pass", s.BeginParallel("test"), fault.ErrLocked)
	equal(t, "readable", []bool{s.Readable(points.ID), s.Readable(labels.ID)}, []bool{false, true})
	s.EndParallel()
	ok(t, spawn())
	is(t, "Poison", s.Poison("test", errors.New("a fault")), fault.ErrPoisoned)
	is(t, "when poisoned", spawn(), fault.ErrPoisoned)
	ok(t, s.Reset())
	ok(t, spawn())
	ok(t, s.Close())
	is(t, "when closed", spawn(), fault.ErrClosed)
}

func TestTheLimitCountsLinksWhicheverRowsHaveThem(t *testing.T) {
	const rows = 300_000
	fits := func(limit int64, unlinked int) bool {
		s := new(Store)
		s.Init(columns.NewHeap(), limit, clock.Policy{}, 1)
		defer s.Close()
		parent, err := s.Spawn(nil)
		ok(t, err)
		targets := slices.Repeat([]uint64{parent}, rows)
		targets[unlinked] = 0
		values := []schema.Value{{ID: parents.ID, Data: unsafe.Pointer(&targets[0])}}
		_, refusal := s.SpawnRows("test", rows, &Batch{Values: values, Strides: []uintptr{8}})
		return refusal == nil
	}
	leastLimit := func(unlinked int) int {
		const step = 256 << 10
		return step * sort.Search(64, func(n int) bool { return fits(int64(n)*step, unlinked) })
	}
	equal(t, "least limit when the first row has no link", leastLimit(0), leastLimit(rows-1))
}
