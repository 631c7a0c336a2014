package core_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"unsafe"

	"github.com/stoa-ecs/stoa/core"
)

// snapGolden returns a file of format version 1, which holds what snapPopulate makes. Every release must load it,
// so it is never written again.
func snapGolden() []byte { return must(os.ReadFile("testdata/v1.stoa")) }

// snapGolden2 returns a file of format version 2, which holds what snapPopulateMore makes. It is never written again
// either.
func snapGolden2() []byte { return must(os.ReadFile("testdata/v2.stoa")) }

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
	onDefaults(t, func(r *rig) {
		loaded, built := &snapWatcher{w: r.world()}, &snapWatcher{w: must(core.NewWorld(core.Options{Time: core.TimePolicy{FixedDelta: 0.01}}))}
		snapPopulateMore(built)
		snapWatch(loaded)
		r.ok(errors.Join(snapLoad(loaded.w, snapGolden2()), loaded.w.Check()))
		equal(r, snapLife(loaded.w), snapLife(built.w))
		equal(r, []any{loaded.w.Time(), loaded.w.FixedTime()}, []any{built.w.Time(), built.w.FixedTime()})
		r.ok(built.w.Restore(snapCheckpoint(built.w))) // which cancels the pending handle
		equal(r, loaded.play(10), built.play(10))
	})
}

func TestGoldenFile(t *testing.T) {
	skipUnlessGoldenLayout(t)
	onDefaults(t, func(r *rig) {
		w, built := r.world(), r.world()
		r.ok(errors.Join(snapLoad(w, snapGolden()), w.Check()))
		cast := snapPopulate(built)
		equal(r, snapLife(w), snapLife(built))
		equal(r, []any{w.Time(), w.FixedTime()}, []any{built.Time(), built.FixedTime()})
		equal(r, uint64(w.Len()), 10)
		equal(r, w.FixedTime().Tick, 5)
		equal(r, w.FixedTime().DroppedUpdates, 1)
		equal(r, must(snapPlain.Get(w, cast.plain)), snapSomeScalars, "plain fields")
		equal(r, must(snapHeld.Get(w, cast.held)), snapSomeManaged, "managed fields")
		equal(r, must(snapScore.Get(w, cast.root)), -5)
		equal(r, must(snapCaches.Get(w, cast.held)), snapNoCache, "a transient component")
		equal(r, must(snapChildOf.Get(w, cast.children[0])), snapParent{cast.root, 3})
		equal(r, snapChildOf.AppendHolders(nil, w, cast.root), cast.children)
		equal(r, *must(snapConfig.Get(w)), snapSomeSettings)
		equal(r, w.Has(cast.root, snapMarked), true)
		equal(r, w.Has(cast.root, snapChildOf.Mirror()), true)
		equal(r, w.Has(cast.plain, core.Disabled), true)
		equal(r, w.Has(cast.children[2], snapAsleep), true)
		equal(r, w.Has(cast.children[1], snapAsleep), false)

		// A release may change this hash, but no CPU or architecture may.
		r.ok(snapSimulate(w).Step(100))
		equal(r, must(w.Hash()), 0x05c583a600a3789c, "the hash after 100 steps")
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
	skipUnlessGoldenLayout(t)
	onDefaults(t, func(r *rig) {
		w, file := snapSimulate(r.world()), snapGolden()
		r.ok(errors.Join(snapLoad(w, file), w.Step(5)))
		defer snapUnchanged(r, w)()
		for at := 0; at < len(file); at += snapStride() {
			r.is(snapLoad(w, file[:at]), core.ErrCorrupt, "cut short")
			for bit := range 8 {
				file[at] ^= 1 << bit
				r.is(snapLoad(w, file), core.ErrCorrupt)
				file[at] ^= 1 << bit
			}
		}
		r.is(snapLoad(w, bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n"))), core.ErrCorrupt, "as text")
	})
}

func TestFailingStreams(t *testing.T) {
	broken := errors.New("the disk is on fire")
	onDefaults(t, func(r *rig) {
		w := r.world()
		snapPopulate(w)
		defer snapUnchanged(r, w)()
		file := snapSave(w)
		for at := 0; at < len(file); at += snapStride() {
			r.is(w.Load(io.MultiReader(bytes.NewReader(file[:at]), iotest.ErrReader(broken))), broken)
			for cause, want := range map[error]error{nil: io.ErrShortWrite, broken: broken} {
				room := at
				r.is(w.Save(snapStream(func(b []byte) (int, error) {
					if room < 0 {
						r.Error("Save wrote again after an error")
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
	r := newRig(t)
	w, released := r.world(), 0
	stream := snapStream(func([]byte) (int, error) {
		r.ok(must(core.NewUniqueRef(w, 0, func(int) { released++ })).Release(w))
		return 0, io.ErrClosedPipe
	})
	r.is(w.Save(stream), io.ErrClosedPipe)
	equal(t, released, 1, "releases after Save")
	r.is(w.Load(stream), io.ErrClosedPipe)
	equal(t, released, 2, "releases after Load")
}

// snapLarge returns a world whose columns, strings and slices each take several frames.
func snapLarge(r *rig, x float64) *core.World {
	w := r.world()
	s := must(w.SpawnBatch(40_000, snapBodies.Default()))
	for i := range s.Len() {
		snapX.Mut(s)[i], snapV.Mut(s)[i] = x+float64(i), x
	}
	must(w.Spawn(snapHeld.Of(snapManaged{Name: strings.Repeat("long", 70_000), Cells: slices.Repeat([]snapCell{{Tag: 1, Weight: x, On: true}}, 12_000)})))
	return w
}

func TestLargeFilesStream(t *testing.T) {
	skipUnlessGoldenLayout(t)
	onDefaults(t, func(r *rig) {
		w, to := snapLarge(r, 1), r.world()
		var stream bytes.Buffer
		r.ok(w.Save(snapStream(func(b []byte) (int, error) {
			if len(b) > snapMaxFrame {
				r.Errorf("a write of %d bytes", len(b))
			}
			return stream.Write(b)
		})))
		stream.Write(snapGolden())
		r.ok(to.Load(iotest.HalfReader(&stream)))
		equal(r, must(to.Hash()), must(w.Hash()))
		equal(r, must(snapBodies.Get(to, 1<<32|39_999)), snapBody{40_000, 1}, "the last row")
		r.ok(to.Load(iotest.OneByteReader(iotest.DataErrReader(&stream))))
		equal(r, to.Len(), 10, "entities of the file that follows")
	})
}

// A save that is cut off, over an older file of the same shape, leaves whole frames of both.
func TestFramesOfTwoFilesDoNotMix(t *testing.T) {
	r := newRig(t)
	older, newer, w := snapSave(snapLarge(r, 1)), snapSave(snapLarge(r, 2)), r.world()
	mixed := 0
	for at := snapHeaderSize; at < len(newer); at += 4 + int(snapLE.Uint32(newer[at:])) + 8 {
		if !bytes.Equal(newer[:at], older[:at]) {
			mixed++
			r.is(snapLoad(w, slices.Concat(newer[:at], older[at:])), core.ErrCorrupt, "checksum")
		}
	}
	atMost(t, 4, mixed)
}

func TestFilesHoldNoPadding(t *testing.T) {
	r := newRig(t)
	var files [2][]byte
	for i := range files {
		var cells [2]snapCell
		(*[unsafe.Sizeof(cells)]byte)(unsafe.Pointer(&cells))[1] = byte(i)
		w := r.world()
		must(w.Spawn(snapPlain.Of(snapScalars{Cells: cells}), snapHeld.Of(snapManaged{Cells: cells[:]})))
		r.ok(snapConfig.Set(w, snapSettings{Cells: [1]snapCell(cells[:])}))
		files[i] = snapLE.AppendUint64(snapSave(w), must(w.Hash()))
	}
	equal(t, files[0], files[1], "the file and the hash")
}

// snapTry loads any bytes at all, and reports whether they were accepted.
func snapTry(r *rig, file []byte) bool {
	const limit = 1 << 16
	w := must(core.NewWorld(core.Options{MemoryLimit: limit, Workers: 1}))
	defer w.Close()
	e := must(w.Spawn(snapHeld.Of(snapSomeManaged)))
	hash := must(w.Hash())
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := snapLoad(w, file)
	runtime.ReadMemStats(&after)
	if took := after.TotalAlloc - before.TotalAlloc; took > uint64(4*snapMaxFrame+100*len(file)) {
		r.Fatalf("loading %d bytes allocated %d", len(file), took)
	}
	snapWithinLimit(r, w)
	if err != nil {
		if !errors.Is(err, core.ErrCorrupt) && !errors.Is(err, core.ErrSchema) {
			r.is(err, core.ErrMemoryLimit)
		}
		equal(r, []any{must(w.Hash()), must(snapHeld.Get(w, e))}, []any{hash, snapSomeManaged}, "after "+err.Error())
		return false
	}
	saved := snapSave(w)
	r.ok(errors.Join(snapLoad(w, saved), w.Restore(snapCheckpoint(w))))
	equal(r, snapSave(w), saved, "the file, saved again")
	if w.FixedTime().MaxSteps < 1000 {
		r.ok(w.Update(0.1))
	}
	r.ok(errors.Join(w.Query(core.Optional(core.Disabled)).Despawn(), w.Check()))
	return true
}

func TestDamageUnderGoodChecksums(t *testing.T) {
	skipUnlessGoldenLayout(t)
	r := newRig(t)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // ReadMemStats has to stop every thread
	verdicts := map[bool]int{}
	for version, file := range map[uint32][]byte{1: snapGolden(), 2: snapGolden2()} {
		body := snapBodyOf(file)
		for at := 0; at < len(body); at += snapStride() {
			if snapTry(r, snapFrame(version, body[:at], 100)) {
				t.Errorf("the first %d bytes of version %d were accepted", at, version)
			}
			for _, mask := range []byte{1, 0xfe} {
				body[at] ^= mask
				verdicts[snapTry(r, snapFrame(version, body, snapMaxFrame))]++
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
		snapTry(newRig(t), data)
	})
}

func skipUnlessGoldenLayout(t *testing.T) {
	if strconv.IntSize != 64 {
		t.Skip("the golden files have fields of type int, which is narrower on this platform")
	}
}
