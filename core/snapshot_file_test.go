package core_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unsafe"

	"github.com/stoa-ecs/stoa/core"
)

// snapGolden returns a file of format version 1, which holds what snapPopulate makes. Every release must load it,
// so it is never written again.
func snapGolden() []byte { return snapMust(os.ReadFile("testdata/v1.stoa")) }

// snapGolden2 returns a file of format version 2, which holds what snapPopulateMore makes. It is never written again
// either.
func snapGolden2() []byte { return snapMust(os.ReadFile("testdata/v2.stoa")) }

// snapPopulateMore adds what is new in version 2 to a world whose FixedDelta is 0.01.
func snapPopulateMore(p *snapWatcher) {
	snapPopulate(p.w)
	snapWatch(p)
	p.play(6)
	p.w.NewCommands().Spawn()
}

func snapWatch(p *snapWatcher) {
	snapPrograms["twins at different rates"](p)
	p.stir()
}

func TestGoldenFileOfVersion2(t *testing.T) {
	skipUnlessGoldenLayout(t)
	snapOnBoth(t, func(t snapRig) {
		loaded, built := &snapWatcher{w: t.world()}, &snapWatcher{w: snapMust(core.NewWorld(core.Options{Time: core.TimePolicy{FixedDelta: 0.01}}))}
		snapPopulateMore(built)
		snapWatch(loaded)
		snapOK(errors.Join(snapLoad(loaded.w, snapGolden2()), loaded.w.Check()))
		snapEqual(t, "the state", snapLife(loaded.w), snapLife(built.w))
		snapEqual(t, "clocks", []any{loaded.w.Time(), loaded.w.FixedTime()}, []any{built.w.Time(), built.w.FixedTime()})
		snapOK(built.w.Restore(snapCheckpoint(built.w))) // which cancels the pending handle
		snapEqual(t, "the future", loaded.play(10), built.play(10))
	})
}

func TestGoldenFile(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		w, built := t.world(), t.world()
		snapOK(errors.Join(snapLoad(w, snapGolden()), w.Check()))
		cast := snapPopulate(built)
		snapEqual(t, "the state", snapLife(w), snapLife(built))
		snapEqual(t, "clocks", []any{w.Time(), w.FixedTime()}, []any{built.Time(), built.FixedTime()})
		snapEqual(t, "counts", []uint64{uint64(w.Len()), w.FixedTime().Tick, w.FixedTime().DroppedUpdates}, []uint64{10, 5, 1})
		snapEqual(t, "plain fields", snapMust(snapPlain.Get(w, cast.plain)), snapSomeScalars)
		snapEqual(t, "managed fields", snapMust(snapHeld.Get(w, cast.held)), snapSomeManaged)
		snapEqual(t, "a number", snapMust(snapScore.Get(w, cast.root)), -5)
		snapEqual(t, "a transient component", snapMust(snapCaches.Get(w, cast.held)), snapNoCache)
		snapEqual(t, "a link", snapMust(snapChildOf.Get(w, cast.children[0])), snapParent{cast.root, 3})
		snapEqual(t, "a list", snapChildOf.AppendHolders(nil, w, cast.root), cast.children)
		snapEqual(t, "the resource", *snapMust(snapConfig.Get(w)), snapSomeSettings)
		snapEqual(t, "tags", []bool{
			w.Has(cast.root, snapMarked), w.Has(cast.root, snapChildOf.Mirror()), w.Has(cast.plain, core.Disabled),
			w.Has(cast.children[2], snapAsleep), w.Has(cast.children[1], snapAsleep),
		}, []bool{true, true, true, true, false})

		// A release may change this hash, but no CPU or architecture may.
		snapOK(snapSimulate(w).Step(100))
		snapEqual(t, "the hash after 100 steps", snapMust(w.Hash()), 0x05c583a600a3789c)
	})
}

// snapStream is a reader and a writer.
type snapStream func([]byte) (int, error)

func (s snapStream) Read(b []byte) (int, error)  { return s(b) }
func (s snapStream) Write(b []byte) (int, error) { return s(b) }

// snapStride thins out a test over every byte when time is short.
func snapStride() int {
	if testing.Short() {
		return 7
	}
	return 1
}

func TestEveryCutAndFlipIsCorrupt(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		w, file := snapSimulate(t.world()), snapGolden()
		snapOK(errors.Join(snapLoad(w, file), w.Step(5)))
		defer snapUnchanged(t, w)()
		for at := 0; at < len(file); at += snapStride() {
			snapRefused(t, snapLoad(w, file[:at]), core.ErrCorrupt, "cut short")
			for bit := range 8 {
				file[at] ^= 1 << bit
				snapRefused(t, snapLoad(w, file), core.ErrCorrupt)
				file[at] ^= 1 << bit
			}
		}
		snapRefused(t, snapLoad(w, bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n"))), core.ErrCorrupt, "as text")
	})
}

func TestFailingStreams(t *testing.T) {
	broken := errors.New("the disk is on fire")
	snapOnBoth(t, func(t snapRig) {
		w := t.world()
		snapPopulate(w)
		defer snapUnchanged(t, w)()
		file := snapSave(w)
		for at := 0; at < len(file); at += snapStride() {
			snapRefused(t, w.Load(io.MultiReader(bytes.NewReader(file[:at]), iotest.ErrReader(broken))), broken)
			for cause, want := range map[error]error{nil: io.ErrShortWrite, broken: broken} {
				room := at
				snapRefused(t, w.Save(snapStream(func(b []byte) (int, error) {
					if room < 0 {
						t.Error("Save wrote again after an error")
					}
					if room -= len(b); room < 0 {
						return len(b) + room, cause
					}
					return len(b), nil
				})), want)
			}
		}
	})
}

func TestStreamsThatReleaseGetTheirCallbacks(t *testing.T) {
	w, released := snapRig{TB: t}.world(), 0
	stream := snapStream(func([]byte) (int, error) {
		snapOK(snapMust(core.NewUniqueRef(w, 0, func(int) { released++ })).Release(w))
		return 0, io.ErrClosedPipe
	})
	snapRefused(t, w.Save(stream), io.ErrClosedPipe)
	snapEqual(t, "releases after Save", released, 1)
	snapRefused(t, w.Load(stream), io.ErrClosedPipe)
	snapEqual(t, "releases after Load", released, 2)
}

// snapLarge returns a world whose columns, strings and slices each take several frames.
func snapLarge(t snapRig, x float64) *core.World {
	w := t.world()
	s := snapMust(w.SpawnBatch(40_000, snapBodies.Default()))
	for i := range s.Len() {
		snapX.Mut(s)[i], snapV.Mut(s)[i] = x+float64(i), x
	}
	snapMust(w.Spawn(snapHeld.Of(snapManaged{Name: strings.Repeat("long", 70_000), Cells: slices.Repeat([]snapCell{{1, x, true}}, 12_000)})))
	return w
}

func TestLargeFilesStream(t *testing.T) {
	snapOnBoth(t, func(t snapRig) {
		w, to := snapLarge(t, 1), t.world()
		var stream bytes.Buffer
		snapOK(w.Save(snapStream(func(b []byte) (int, error) {
			if len(b) > snapMaxFrame {
				t.Errorf("a write of %d bytes", len(b))
			}
			return stream.Write(b)
		})))
		stream.Write(snapGolden())
		snapOK(to.Load(iotest.HalfReader(&stream)))
		snapEqual(t, "the hash", snapMust(to.Hash()), snapMust(w.Hash()))
		snapEqual(t, "the last row", snapMust(snapBodies.Get(to, 1<<32|39_999)), snapBody{40_000, 1})
		snapOK(to.Load(iotest.OneByteReader(iotest.DataErrReader(&stream))))
		snapEqual(t, "entities of the file that follows", to.Len(), 10)
	})
}

// A save that is cut off, over an older file of the same shape, leaves whole frames of both.
func TestFramesOfTwoFilesDoNotMix(t *testing.T) {
	rig := snapRig{TB: t}
	older, newer, w := snapSave(snapLarge(rig, 1)), snapSave(snapLarge(rig, 2)), rig.world()
	mixed := 0
	for at := snapHeaderSize; at < len(newer); at += 4 + int(snapLE.Uint32(newer[at:])) + 8 {
		if !bytes.Equal(newer[:at], older[:at]) {
			mixed++
			snapRefused(t, snapLoad(w, slices.Concat(newer[:at], older[at:])), core.ErrCorrupt, "checksum")
		}
	}
	if mixed < 4 {
		t.Errorf("only %d mixtures were tried", mixed)
	}
}

func TestFilesHoldNoPadding(t *testing.T) {
	var files [2][]byte
	for i := range files {
		var cells [2]snapCell
		(*[unsafe.Sizeof(cells)]byte)(unsafe.Pointer(&cells))[1] = byte(i)
		w := snapRig{TB: t}.world()
		snapMust(w.Spawn(snapPlain.Of(snapScalars{Cells: cells}), snapHeld.Of(snapManaged{Cells: cells[:]})))
		snapOK(snapConfig.Set(w, snapSettings{Cells: [1]snapCell(cells[:])}))
		files[i] = snapLE.AppendUint64(snapSave(w), snapMust(w.Hash()))
	}
	snapEqual(t, "the file and the hash", files[0], files[1])
}

// snapTry loads any bytes at all, and reports whether they were accepted.
func snapTry(t testing.TB, file []byte) bool {
	const limit = 1 << 16
	w := snapMust(core.NewWorld(core.Options{MemoryLimit: limit, Workers: 1}))
	defer w.Close()
	e := snapMust(w.Spawn(snapHeld.Of(snapSomeManaged)))
	hash := snapMust(w.Hash())
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := snapLoad(w, file)
	runtime.ReadMemStats(&after)
	if took := after.TotalAlloc - before.TotalAlloc; took > uint64(4*snapMaxFrame+100*len(file)) {
		t.Fatalf("loading %d bytes allocated %d", len(file), took)
	}
	snapWithinLimit(t, w)
	if err != nil {
		if !errors.Is(err, core.ErrCorrupt) && !errors.Is(err, core.ErrSchema) {
			snapRefused(t, err, core.ErrMemoryLimit)
		}
		snapEqual(t, "after "+err.Error(), []any{snapMust(w.Hash()), snapMust(snapHeld.Get(w, e))}, []any{hash, snapSomeManaged})
		return false
	}
	saved := snapSave(w)
	snapOK(errors.Join(snapLoad(w, saved), w.Restore(snapCheckpoint(w))))
	snapEqual(t, "the file, saved again", snapSave(w), saved)
	if w.FixedTime().MaxSteps < 1000 {
		snapOK(w.Update(0.1))
	}
	snapOK(errors.Join(w.Query(core.Optional(core.Disabled)).Despawn(), w.Check()))
	return true
}

func TestDamageUnderGoodChecksums(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // ReadMemStats has to stop every thread
	verdicts := map[bool]int{}
	for version, file := range map[uint32][]byte{1: snapGolden(), 2: snapGolden2()} {
		body := snapBodyOf(file)
		for at := 0; at < len(body); at += snapStride() {
			if snapTry(t, snapFrame(version, body[:at], 100)) {
				t.Errorf("the first %d bytes of version %d were accepted", at, version)
			}
			for _, mask := range []byte{1, 0xfe} {
				body[at] ^= mask
				verdicts[snapTry(t, snapFrame(version, body, snapMaxFrame))]++
				body[at] ^= mask
			}
		}
	}
	if verdicts[true] == 0 || verdicts[false] == 0 {
		t.Errorf("%d files were accepted and %d refused, want some of each", verdicts[true], verdicts[false])
	}
}

// FuzzLoad takes a file as it is, or with a frame size a body that gets good checksums. An even size
// makes it version 1, and an odd one version 2.
func FuzzLoad(f *testing.F) {
	f.Add(snapGolden(), uint16(0))
	f.Add(snapBodyOf(snapGolden()), uint16(1000))
	f.Add(snapBodyOf(snapGolden2()), uint16(1001))
	f.Add(snapHandmade(1).body(), uint16(50))
	f.Add(snapHandmade(2).body(), uint16(51))
	f.Fuzz(func(t *testing.T, data []byte, frame uint16) {
		if frame > 0 {
			data = snapFrame(1+uint32(frame%2), data, int(frame))
		}
		snapTry(t, data)
	})
}

func skipUnlessGoldenLayout(t *testing.T) {
	if reflect.TypeFor[float64]().Align() != 8 {
		t.Skip("the file has slices of structs, which this platform pads differently")
	}
}
