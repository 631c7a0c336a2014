package core_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/stoa-ecs/stoa/core"
)

// This file writes both format versions as docs/snapshots.md describes it, and shares no code with the library.

const (
	snapHeaderSize = 20
	snapMaxFrame   = 131_072
)

var snapLE = binary.LittleEndian

// snapFrame makes a file of a body, in frames of a size.
func snapFrame(version uint32, body []byte, size int) []byte {
	file := snapLE.AppendUint32([]byte{0x89, 0x53, 0x54, 0x4f, 0x41, 0x0d, 0x0a, 0x1a}, version)
	sum := xxh3.Hash(file)
	file = snapLE.AppendUint64(file, sum)
	for _, payload := range append(slices.Collect(slices.Chunk(body, size)), nil) {
		sum = xxh3.HashSeed(payload, sum)
		file = snapLE.AppendUint64(append(snapLE.AppendUint32(file, uint32(len(payload))), payload...), sum)
	}
	return file
}

// snapBodyOf joins the payloads of a good file.
func snapBodyOf(file []byte) (body []byte) {
	for rest := file[snapHeaderSize:]; len(rest) > 0; {
		end := 4 + snapLE.Uint32(rest)
		body, rest = append(body, rest[4:end]...), rest[end+8:]
	}
	return body
}

type (
	snapRun  []any // items, one after another
	snapList []any // a count, and then the items

	// snapDraft is the parts of a body that tests vary.
	snapDraft struct {
		version                      uint32
		elapsed, fixedDelta          float64
		cursors                      snapList
		childOf, linkFields, managed any
		free, retired, entities      []uint64
		members, tags                snapList
		targets                      []uint64
		positions                    []uint32
		paths                        snapRun
		unique, mesh                 uint64
		wrap                         uint8
		emptyTable, end              snapRun
		swapped                      bool // the tables
	}
)

func snapAppend(b []byte, items ...any) []byte {
	for _, item := range items {
		switch v := item.(type) {
		case snapRun:
			b = snapAppend(b, v...)
		case snapList:
			b = snapAppend(snapLE.AppendUint32(b, uint32(len(v))), v...)
		case string:
			b = append(snapLE.AppendUint64(b, uint64(len(v))), v...)
		case int:
			b = snapLE.AppendUint32(b, uint32(v))
		default:
			b = must(binary.Append(b, snapLE, v))
		}
	}
	return b
}

func snapFields(pathsAndTypes ...any) (fields snapList) {
	for pair := range slices.Chunk(pathsAndTypes, 2) {
		fields = append(fields, snapRun(pair))
	}
	return fields
}

const snapA, snapB, snapC, snapD = 1 << 32, 7<<32 | 3, 1<<32 | 2, 1<<32 | 5

// snapHandmade has A with the holders C and B, in that order, and D with strings and slices.
func snapHandmade(version uint32) *snapDraft {
	d := &snapDraft{
		version: version, fixedDelta: 0.125, cursors: snapList{snapCursor("a", 0, snapNewRows(1, 0b110)), snapCursor("b", 0)},
		elapsed: 2.5, childOf: "snap.ChildOf", managed: "snap.Managed", linkFields: snapFields("Of", "link", "Rank", "uint8"),
		free: []uint64{3<<32 | 4, 2<<32 | 1}, retired: []uint64{math.MaxUint32<<32 | 6},
		members: snapList{2}, entities: []uint64{snapA, snapB, snapC}, tags: snapList{snapRun{0, uint64(0b100)}},
		targets: []uint64{0, snapA, snapA}, positions: []uint32{0, 1, 0},
		paths: snapRun{uint64(8), []float32{1.5, 2.5}}, mesh: 9, wrap: 1,
	}
	if version == 1 {
		d.emptyTable, d.swapped = snapRun{snapList{}, 0, snapList{}}, true
	}
	return d
}

func snapCursor(system string, first int, topics ...any) snapRun {
	return snapRun{system, `Added("snap.ChildOf") Without("core.Disabled")`, 0, 0, first, snapList(topics)}
}

func snapNewRows(table int, bits uint64) snapRun {
	return snapRun{"snap.ChildOf", 1, snapList{snapRun{table, bits}}}
}

func (d *snapDraft) file(frame int) []byte { return snapFrame(d.version, d.body(), frame) }

func (d *snapDraft) body() []byte {
	const cellType = "{Tag uint8@0,Weight float64@8,On bool@16}24"
	cell := snapRun{uint8(3), [7]byte{}, 4.0, true, [7]byte{}}
	tables := snapList{
		snapRun{snapList{1, 3}, 1, uint64(snapD), "dee", d.paths, uint64(24), cell, d.unique, d.mesh, uint64(8), uint64(2), snapList{}},
		snapRun{d.members, len(d.entities), d.entities, d.targets, d.positions, []uint8{10, 11, 12}, d.tags},
	}
	if d.swapped {
		slices.Reverse(tables)
	}
	if d.emptyTable != nil {
		tables = append(tables, d.emptyTable)
	}
	var fixedDelta, cursors snapRun
	if d.version > 1 {
		fixedDelta, cursors = snapRun{d.fixedDelta, uint64(0)}, snapRun{d.cursors}
	}
	return snapAppend(nil,
		uint64(11), uint64(2), 0.25, d.elapsed, 0.5, 0.0078125, 0.0, 0.75, fixedDelta,
		snapList{
			snapRun{"snap.Asleep", snapList{}},
			snapRun{"snap.Cache", snapList{}},
			snapRun{d.childOf, d.linkFields},
			snapRun{d.managed, snapFields("Name", "string", "Path", "[]float32", "Cells", "[]"+cellType, "Own", "unique", "Mesh", "shared", "Meshes", "[]shared")},
		},
		len(d.free), d.free, len(d.retired), d.retired,
		tables,
		snapList{snapRun{
			"snap.Settings", snapFields("Gravity", "float64", "Seed", "uint64", "Wrap", "bool", "Sky", "shared", "Cells", "[1]"+cellType),
			-9.75, uint64(42), d.wrap, uint64(5), cell,
		}},
		cursors, d.end,
	)
}

func TestHandmadeFile(t *testing.T) {
	old, latest := snapHandmade(1), snapHandmade(2)
	upgraded := snapHandmade(2)
	upgraded.fixedDelta, upgraded.cursors = 1.0/60, nil
	onDefaults(t, func(r *rig) {
		for _, frame := range []int{1, 7, snapMaxFrame} {
			w := r.world()
			r.ok(snapLoad(w, latest.file(frame)))
			equal(r, snapSave(w), latest.file(snapMaxFrame), "the file that Save writes")
			equal(r, w.FixedTime().Delta, 0.125, "FixedDelta")
			var seen []core.Entity
			q := w.Query(core.Added(snapChildOf))
			r.ok(w.AddSystem(core.FixedUpdate, core.System{Name: "b", Run: func(*core.World, *core.Commands) error {
				seen = q.AppendEntities(seen)
				return nil
			}}))
			r.ok(w.Step(2))
			equal(r, seen, []core.Entity{snapB, snapC}, "what a system sees")

			r.ok(snapLoad(w, old.file(frame)))
			equal(r, snapSave(w), upgraded.file(snapMaxFrame), "the file that Save makes of version 1")
			equal(r, w.Time(), core.Time{Delta: 0.25, Elapsed: 2.5, MaxDelta: 0.1, Clamped: 0.5}, "Time")
			equal(r, w.FixedTime(), core.FixedTime{Delta: 1.0 / 60, Overstep: 0.0078125, DroppedSeconds: 0.75, Tick: 11, DroppedUpdates: 2, MaxSteps: 4}, "FixedTime")
			equal(r, snapChildOf.AppendHolders(nil, w, snapA), []core.Entity{snapC, snapB})
			equal(r, must(snapChildOf.Get(w, snapB)), snapParent{snapA, 11})
			equal(r, w.Query(core.With(snapAsleep)).AppendEntities(nil), []core.Entity{snapC})
			equal(r, must(snapHeld.Get(w, snapD)), snapManaged{
				Name: "dee", Path: []float32{1.5, 2.5}, Cells: []snapCell{{Tag: 3, Weight: 4, On: true}},
				Mesh: core.BuiltinRef[int](9), Meshes: []core.SharedRef[int]{core.BuiltinRef[int](2)},
			}, "managed fields")
			equal(r, *must(snapConfig.Get(w)), snapSomeSettings)
			equal(r, must(w.SpawnBatch(3)).Entities(), []core.Entity{3<<32 | 4, 2<<32 | 1, 1<<32 | 7}, "new handles")
		}
	})
}

func TestInconsistentFiles(t *testing.T) {
	type draft = snapDraft
	corrupt := []struct {
		cause  string
		damage func(*draft)
	}{
		{"clock", func(d *draft) { d.elapsed = math.NaN() }},
		{"out of order", func(d *draft) { d.childOf = "snap.Cache" }},
		{"listed twice", func(d *draft) { d.linkFields = snapFields("Of", "link", "Of", "link") }},
		{"out of range", func(d *draft) { d.members = snapList{4} }},
		{"out of order", func(d *draft) { d.members = snapList{2, 2} }},
		{"same components", func(d *draft) { d.emptyTable = snapRun{snapList{2}, 0, snapList{}} }},
		{"used twice", func(d *draft) { d.free[0] = 2<<32 | 3 }},
		{"out of range", func(d *draft) { d.free[0] = 2<<32 | 7 }},
		{"generation", func(d *draft) { d.free[0] = 4 }},
		{"generation", func(d *draft) { d.retired[0] = 5<<32 | 6 }},
		{"past the last row", func(d *draft) { d.tags = snapList{snapRun{0, uint64(0b1000)}} }},
		{"dead entity", func(d *draft) { d.targets[1] = 2 << 32 }},
		{"dead entity", func(d *draft) { d.positions[0] = 1 }},
		{"its holder", func(d *draft) { d.targets[1] = snapB }},
		{"collide", func(d *draft) { d.positions[1] = 0 }},
		{"gap", func(d *draft) { d.positions[1] = 2 }},
		{"cycle", func(d *draft) { d.targets[0] = snapC }},
		{"slice of 7 bytes", func(d *draft) { d.paths[0] = uint64(7) }},
		{"ends before", func(d *draft) { d.paths[0] = uint64(1 << 62) }},
		{"ends before", func(d *draft) { d.emptyTable = snapRun{snapList{}, math.MaxInt32} }},
		{"not built-in", func(d *draft) { d.unique = 1 }},
		{"not built-in", func(d *draft) { d.mesh = 1024 }},
		{"bool", func(d *draft) { d.wrap = 2 }},
		{"goes on", func(d *draft) { d.end = snapRun{false} }},
	}
	corruptInVersion2 := []struct {
		cause  string
		damage func(*draft)
	}{
		{"FixedDelta", func(d *draft) { d.fixedDelta = 0 }},
		{"FixedDelta", func(d *draft) { d.fixedDelta = math.Inf(1) }},
		{"out of order", func(d *draft) { d.swapped = true }},
		{"empty", func(d *draft) { d.emptyTable = snapRun{snapList{3}, 0, snapList{}} }},
		{"out of order", func(d *draft) { d.cursors[1] = snapCursor("A", 0) }},
		{"shares", func(d *draft) { d.cursors[1] = snapCursor("a", 0) }},
		{"shares", func(d *draft) { d.cursors[1] = snapCursor("b", 1) }},
		{"shares", func(d *draft) { d.cursors[1] = snapCursor("b", 2) }},
		{"out of order", func(d *draft) { d.cursors[0] = snapCursor("a", 0, snapNewRows(1, 1), snapNewRows(1, 1)) }},
		{"out of range", func(d *draft) { d.cursors[0] = snapCursor("a", 0, snapNewRows(2, 1)) }},
		{"past the last row", func(d *draft) { d.cursors[0] = snapCursor("a", 0, snapNewRows(1, 0b1000)) }},
	}
	onDefaults(t, func(r *rig) {
		w := r.world()
		snapPopulate(w)
		defer snapUnchanged(r, w)()
		load := func(version uint32, damage func(*draft)) error {
			d := snapHandmade(version)
			damage(d)
			return snapLoad(w, d.file(64))
		}
		for _, test := range corrupt {
			r.is(load(1, test.damage), core.ErrCorrupt, test.cause)
		}
		for _, test := range corruptInVersion2 {
			r.is(load(2, test.damage), core.ErrCorrupt, test.cause)
		}
		r.is(load(2, func(d *draft) { d.managed = "snap.Unknown" }), core.ErrSchema, `"snap.Unknown"`)
		r.is(load(2, func(d *draft) { d.managed = "snap.ChildOf.Mirror" }), core.ErrSchema, "cannot hold")
		r.is(snapLoad(w, snapFrame(3, nil, 1)), core.ErrSchema, "version 3", "later release")
		r.is(snapLoad(w, snapFrame(1, make([]byte, snapMaxFrame+1), snapMaxFrame+1)), core.ErrCorrupt, "longer")
	})
}

// Load must give up on a count that is too large once the limit is used up, however long the stream goes on.
func TestLoadStopsReadingAtTheLimit(t *testing.T) {
	r := newRig(t)
	const limit = 1 << 16
	clock := make([]byte, 64)
	for name, start := range map[string]snapRun{
		"a name":        {clock, 1, uint64(1 << 40)},
		"the free list": {clock, 0, math.MaxInt32},
		"rows":          {clock, 0, 0, 0, 1, 0, math.MaxInt32},
		"a string":      {clock, 1, "snap.Managed", snapFields("Name", "string"), 0, 0, 1, snapList{0}, 1, uint64(snapA), uint64(1 << 40)},
	} {
		file := snapFrame(1, snapAppend(nil, start, make([]byte, 8*snapMaxFrame)), snapMaxFrame)
		src := bytes.NewReader(file)
		r.is(r.limited(limit).Load(src), core.ErrMemoryLimit)
		atMost(t, len(file)-src.Len(), 4*snapMaxFrame, name)
	}
}
