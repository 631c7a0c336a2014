package arrowio_test

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/arrowio"
)

// record makes frames of 0, 1, 2 and 3 rows from two tables, and returns where the schema and each frame end.
func record(tb testing.TB) (stream []byte, ends []int) {
	w := newWorld(tb)
	var out bytes.Buffer
	r := must(arrowio.NewRecorder(&out, w.Query(core.Read(Pos), core.Optional(label))))
	ends = append(ends, out.Len())
	for i := range 4 {
		check(r.Record())
		ends = append(ends, out.Len())
		if e := must(w.Spawn(Pos.Of(Position{X: float32(i)}))); i == 1 {
			check(w.Add(e, label.Of("one")))
		}
		check(w.Step(1))
	}
	check(r.Close())
	check(r.Close())
	wantError(tb, r.Record(), core.ErrClosed)
	return out.Bytes(), ends
}

func TestEachFrameIsOneBatch(t *testing.T) {
	stream, _ := record(t)
	r := must(ipc.NewReader(bytes.NewReader(stream)))
	var got []string
	for r.Next() {
		got = append(got, fmt.Sprint(show(r.RecordBatch())))
	}
	check(r.Err())
	wantColumns(t, got,
		"[tick [] pos.X [] pos.Y [] label []]",
		"[tick [1] pos.X [0] pos.Y [0] label [(null)]]",
		`[tick [2 2] pos.X [1 0] pos.Y [0 0] label ["one" (null)]]`,
		`[tick [3 3 3] pos.X [1 0 2] pos.Y [0 0 0] label ["one" (null) (null)]]`)
}

func TestAKilledRecordingIsReadableToItsLastWholeFrame(t *testing.T) {
	stream, ends := record(t)
	w := newWorld(t)
	for size := ends[0]; size < len(stream); size++ {
		frames, whole := slices.BinarySearch(ends, size)
		if !whole {
			frames--
			wantError(t, refused(t, w, stream[:size], Pos), core.ErrCorrupt, fmt.Sprintf("after %d whole frames, which end at byte %d ", frames, ends[frames]))
		} else if got := must(arrowio.Read(w, io.LimitReader(bytes.NewReader(stream), int64(size)), Pos)); len(got) != frames*(frames-1)/2 {
			t.Errorf("%d frames gave %d rows", frames, len(got))
		}
	}
}

func TestRecorderFailures(t *testing.T) {
	w := newWorld(t)
	e := must(w.Spawn(label.Of("\xff")))
	var out bytes.Buffer
	r := must(arrowio.NewRecorder(&out, w.Query(core.Read(label))))
	wantError(t, r.Record(), core.ErrInvalid, "UTF-8")
	check(w.Set(e, label.Of("good")))
	check(r.Record())
	if got := must(arrowio.Read(w, &out, label)); len(got) != 1 || must(label.Get(w, got[0])) != "good" {
		t.Errorf("after a refused frame the stream has the rows %v", got)
	}

	room := failingWriter(1000)
	r = must(arrowio.NewRecorder(&room, w.Query(core.Read(label))))
	room = 10
	wantError(t, r.Record(), errFull)
	room = 1000
	wantError(t, r.Record(), errFull)
	if wantError(t, r.Close(), errFull); room != 1000 {
		t.Errorf("%d bytes follow half a frame", 1000-room)
	}
}
