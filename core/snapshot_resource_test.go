package core_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/internal/alloctest"
)

type (
	meadow struct {
		Name   string
		Grass  [][]float32
		Bins   [2][]int16
		Labels [2]string
		in     struct{ Wet []bool }
		Herds  []herd
		Padded []order
		Skies  []core.SharedRef[int]
		Day    int
	}
	herd struct {
		Size uint8
		Name string
		Path []xy
	}

	// boxedCount has its own methods, and fails in them for a negative count.
	boxedCount struct{ n *int }
	// promotedTime and halfOwn have methods that would drop Extra.
	promotedTime struct {
		time.Time
		Extra int
	}
	halfOwn struct {
		boxedCount
		Extra int
	}
	promotedLeaf struct {
		leafMarshaler
		Extra *int
	}
	leafMarshaler struct{}
	// shadowing has its own methods, beside those of the field.
	shadowing struct{ boxedCount }
)

var errNegative = errors.New("negative")

func (t boxedCount) MarshalBinary() ([]byte, error) {
	if *t.n == -1 {
		return nil, errNegative
	}
	return strconv.AppendInt(nil, int64(*t.n), 10), nil // fmt has a pool, which the race detector empties at random
}

func (t *boxedCount) UnmarshalBinary(data []byte) error {
	if t.n = new(must(strconv.Atoi(string(data)))); *t.n < 0 {
		return errNegative
	}
	return nil
}

func (h halfOwn) MarshalBinary() ([]byte, error)       { return h.boxedCount.MarshalBinary() }
func (leafMarshaler) MarshalBinary() ([]byte, error)   { return nil, nil }
func (leafMarshaler) UnmarshalBinary([]byte) error     { return nil }
func (s shadowing) MarshalBinary() ([]byte, error)     { return s.boxedCount.MarshalBinary() }
func (s *shadowing) UnmarshalBinary(data []byte) error { return s.boxedCount.UnmarshalBinary(data) }

var (
	theMeadow = core.DefineResource[meadow](core.Name("meadow"))
	theCount  = core.DefineResource[boxedCount](core.Name("boxedCount"))
)

func newMeadow(side int) meadow {
	m := meadow{
		Name: "é", Grass: [][]float32{{1, 2}, nil, slices.Repeat([]float32{3}, side)}, Bins: [2][]int16{nil, {4}}, Labels: [2]string{"a", ""},
		Herds: []herd{{5, "sheep", []xy{{6, 7}}}, {}}, Padded: []order{{8, 9}}, Skies: []core.SharedRef[int]{core.BuiltinRef[int](2)}, Day: 10,
	}
	m.in.Wet = []bool{true, false}
	return m
}

func TestResourcesWithPointers(t *testing.T) {
	const side = 100_000 // several frames
	r := newRig(t)
	w, restored, loaded := r.w, r.world(), r.world()
	r.ok(errors.Join(theMeadow.Set(w, newMeadow(side)), theCount.Set(w, boxedCount{new(3)})))
	c, file, hash, live := snapCheckpoint(w), snapSave(w), must(w.Hash()), must(theMeadow.Get(w))
	equal(r, alloctest.PerRun(2, func() { check(w.Checkpoint(c)) }), alloctest.PerRun(2, func() { must(boxedCount{new(3)}.MarshalBinary()) }))
	hashes := map[uint64]bool{hash: true}
	for _, change := range []func(){
		func() { live.Grass[2][side-1]++ }, func() { live.Herds[0].Name = "" }, func() { live.Labels = [2]string{"", "a"} },
		func() { live.Bins[0], live.Bins[1] = live.Bins[1], nil }, func() { *must(theCount.Get(w)).n = 4 },
	} {
		change()
		hashes[must(w.Hash())] = true
	}
	equal(r, len(hashes), 6)
	r.ok(errors.Join(w.Restore(c), restored.Restore(c), snapLoad(loaded, file)))
	identical(r, must(theMeadow.Get(w)), live)
	for _, w := range []*core.World{w, restored, loaded} {
		got := must(theMeadow.Get(w))
		equal(r, fmt.Sprint(*got) == fmt.Sprint(newMeadow(side)), true)
		equal(r, *must(theCount.Get(w)).n, 3)
		equal(r, must(w.Hash()), hash)
		got.Grass[0][0]++ // no other world sees it
	}
	live.Grass[0][0] = math.Float32frombits(0x7fc00001)
	hash = must(w.Hash())
	r.ok(errors.Join(w.Checkpoint(c), w.Restore(c)))
	equal(r, math.Float32bits(live.Grass[0][0]), 0x7fc00001)
	live.Grass[0][0] = math.Float32frombits(0xffc00002)
	equal(r, must(w.Hash()), hash)
}

func savesResource[T any](r *rig, v T) error {
	w, def := r.world(), core.DefineResource[T]()
	r.ok(def.Set(w, v))
	var c core.Checkpoint
	if err := w.Checkpoint(&c); err != nil {
		return err
	}
	hash := must(w.Hash())
	r.ok(errors.Join(def.Remove(w), w.Restore(&c)))
	equal(r, must(w.Hash()), hash)
	return nil
}

func TestWhichResourcesAreSaved(t *testing.T) {
	type tree struct{ Kids []tree }
	r := newRig(t)
	for _, err := range []error{
		savesResource(r, "text"), savesResource(r, []int{1}), savesResource(r, time.Unix(5, 0)), savesResource(r, netip.IPv6Loopback()),
		savesResource(r, *rand.NewChaCha8([32]byte{1})), savesResource(r, shadowing{boxedCount{new(1)}}),
	} {
		r.ok(err)
	}
	for _, err := range []error{
		savesResource(r, promotedTime{}), savesResource(r, halfOwn{}), savesResource(r, promotedLeaf{}), savesResource(r, tree{}),
		savesResource(r, struct{ At time.Time }{}), savesResource(r, []struct{}{}), savesResource(r, []*int{}), savesResource(r, func() {}),
		savesResource(r, &boxedCount{}),
	} {
		r.is(err, core.ErrInvalid, "Transient")
	}
	r.ok(theMeadow.Set(r.w, meadow{Skies: []core.SharedRef[int]{must(core.NewSharedRef(r.w, 1))}}))
	r.is(r.w.Save(io.Discard), core.ErrInvalid, `"meadow"`, `"Skies"`, "BuiltinRef")
}

func TestFailingMarshalersChangeNothing(t *testing.T) {
	r := newRig(t)
	r.ok(theCount.Set(r.w, boxedCount{new(1)}))
	good := snapCheckpoint(r.w)
	r.ok(theCount.Set(r.w, boxedCount{new(-1)}))
	r.is(r.w.Checkpoint(good), errNegative, `"boxedCount"`, "MarshalBinary")
	r.ok(theCount.Set(r.w, boxedCount{new(-2)}))
	bad, file := snapCheckpoint(r.w), snapSave(r.w)
	r.ok(r.w.Restore(good))
	r.spawn()
	r.is(r.w.Restore(bad), errNegative, `"boxedCount"`, "UnmarshalBinary")
	r.is(snapLoad(r.w, file), errNegative, `"boxedCount"`, "UnmarshalBinary")
	equal(r, []int{r.w.Len(), *must(theCount.Get(r.w)).n}, []int{1, 1})
}

func TestResourceGainsASlice(t *testing.T) {
	type grown struct {
		Bins []int
		A    int
	}
	name, r := core.Name("gains"), newRig(t)
	old, later, to := core.DefineResource[struct{ A int }](name), core.DefineResource[grown](name, core.Default(grown{Bins: []int{1}})), r.world()
	r.ok(errors.Join(old.Set(r.w, struct{ A int }{2}), later.Set(to, grown{})))
	for range 2 {
		r.ok(snapLoad(to, snapSave(r.w)))
		equal(r, *must(later.Get(to)), grown{[]int{1}, 2})
		must(later.Get(to)).Bins[0]++ // the default keeps its own
	}
}

func TestResourceGainsAReference(t *testing.T) {
	type grown struct {
		Skin core.SharedRef[string]
		A    int
	}
	name, r := core.Name("gains a reference"), newRig(t)
	to := r.world()
	skin := must(core.NewSharedRef(to, "plain"))
	old, later := core.DefineResource[struct{ A int }](name), core.DefineResource[grown](name, core.Default(grown{skin, 1}))
	r.ok(errors.Join(old.Set(r.w, struct{ A int }{2}), later.Set(to, grown{})))
	r.ok(snapLoad(to, snapSave(r.w)))
	got := must(later.Get(to))
	equal(r, []any{must(got.Skin.Get(to)), got.A}, []any{"plain", 2})
}

// TestSaveResources compares a busy world with one that has only the same resources and tick.
func TestSaveResources(t *testing.T) {
	r := newRig(t)
	w, bare := r.w, r.world()
	r.ok(w.Despawn(r.numbered(3, cOwn.Default())[0]))
	r.spawn(cOwn.Of(owning{First: must(core.NewUniqueRef(w, "live", nil))}))
	changed := w.Query(core.Changed(cNum))
	r.ok(w.AddSystem(core.FixedUpdate, core.System{Name: "watch", Run: func(*core.World, *core.Commands) error {
		changed.AppendEntities(nil)
		return w.Query(core.With(cNum)).Parallel(func(s core.Span) { s.Commands().Spawn(cTag.Default()) })
	}}))
	r.ok(errors.Join(theMeadow.Set(w, newMeadow(1)), theCount.Set(w, boxedCount{new(1)}), w.Step(2)))
	r.ok(errors.Join(theCount.Set(bare, boxedCount{new(1)}), theMeadow.Set(bare, newMeadow(1)), bare.Step(2)))
	w.NewCommands().Spawn()
	var got, want bytes.Buffer
	r.ok(errors.Join(w.SaveResources(&got), bare.Save(&want)))
	equal(r, got.Bytes(), want.Bytes())
	r.ok(w.Load(&got))
	equal(r, must(w.Hash()), must(bare.Hash()))
}

// meadowFile returns the header and the body of a file with one frame.
func meadowFile() (header, body []byte) {
	w := must(core.NewWorld(core.Options{Workers: 1}))
	defer w.Close()
	check(theMeadow.Set(w, newMeadow(1)))
	var file bytes.Buffer
	check(w.Save(&file))
	return file.Bytes()[:20], file.Bytes()[24 : file.Len()-20]
}

// loadForged frames a body. Whatever it is, it must be refused or make a world that can be saved.
func loadForged(t *testing.T, w *core.World, header, body []byte) error {
	file, sum := bytes.Clone(header), binary.LittleEndian.Uint64(header[12:])
	for _, payload := range [][]byte{body, nil} {
		sum = xxh3.HashSeed(payload, sum)
		file = binary.LittleEndian.AppendUint64(append(binary.LittleEndian.AppendUint32(file, uint32(len(payload))), payload...), sum)
	}
	err := w.Load(bytes.NewReader(file))
	if err := w.Save(io.Discard); err != nil {
		t.Fatal(err)
	}
	return err
}

func TestDamagedResources(t *testing.T) {
	r := newRigWith(t, core.Options{MemoryLimit: 1 << 20})
	header, body := meadowFile()
	r.ok(loadForged(t, r.w, header, body))
	r.contains(string(body), "[][]float32", "[2][]int16", "[2]string", "[]{Size uint8,Name string,Path []{X float32@0,Y float32@4}8}", "[]shared")
	for at := range body {
		r.is(loadForged(t, r.w, header, body[:at]), core.ErrCorrupt)
		body[at] ^= 0x82
		_ = loadForged(t, r.w, header, body)
		body[at] ^= 0x82
	}
}

func FuzzLoadResource(f *testing.F) {
	header, body := meadowFile()
	w := must(core.NewWorld(core.Options{MemoryLimit: 1 << 20, Workers: 1}))
	f.Add(body)
	f.Fuzz(func(t *testing.T, body []byte) { _ = loadForged(t, w, header, body) })
}

func TestSaveResourcesBetweenWholeSaves(t *testing.T) {
	w := must(core.NewWorld(core.Options{}))
	defer w.Close()
	must(w.Spawn(Pos.Default()))
	var first, resources, second bytes.Buffer
	check(errors.Join(w.Save(&first), w.SaveResources(&resources), w.Save(&second)))
	if !bytes.Equal(first.Bytes(), second.Bytes()) || resources.Len() >= first.Len() {
		t.Errorf("the files have %d, %d and %d bytes, want the whole ones equal and the longer", first.Len(), resources.Len(), second.Len())
	}
}
