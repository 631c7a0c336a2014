package arrow

import (
	"bytes"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stoa-ecs/stoa/core"
	"github.com/stoa-ecs/stoa/core/arrowio"
)

type (
	position struct{ X, Y, Z float32 }
	velocity struct{ X, Y, Z float32 }
)

var pos, vel = core.Define[position](), core.Define[velocity]()

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newWorld(b *testing.B) *core.World {
	w := must(core.NewWorld(core.Options{Workers: 1}))
	b.Cleanup(func() { check(w.Close()) })
	return w
}

// besideCopy runs a benchmark for each size, after one that copies the file's bytes between two warm buffers.
func besideCopy(b *testing.B, run func(b *testing.B, q *core.Query, file []byte)) {
	for _, size := range []struct {
		name string
		rows int
	}{{"1M", 1_000_000}, {"10M", 10_000_000}} {
		b.Run("rows="+size.name, func(b *testing.B) {
			if testing.Short() && size.rows > 1_000_000 {
				b.Skip("it needs a gigabyte")
			}
			w := newWorld(b)
			must(w.SpawnBatch(size.rows, pos.Of(position{1, 2, 3}), vel.Of(velocity{4, 5, 6})))
			q := w.Query(core.Read(pos, vel))
			var file bytes.Buffer
			check(arrowio.Write(&file, q))
			b.Run("impl=copy", func(b *testing.B) {
				dst := make([]byte, file.Len())
				measure(b, size.rows, func() { copy(dst, file.Bytes()) }, nil)
			})
			run(b, q, file.Bytes())
		})
	}
}

// measure times a pass, and not what undoes it.
func measure(b *testing.B, rows int, pass, undo func()) {
	pass()
	for b.Loop() {
		if undo != nil {
			b.StopTimer()
			undo()
			b.StartTimer()
		}
		pass()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(rows), "ns/entity")
}

// BenchmarkWrite writes to a buffer that it has used before.
func BenchmarkWrite(b *testing.B) {
	besideCopy(b, func(b *testing.B, q *core.Query, file []byte) {
		b.Run("impl=stoa", func(b *testing.B) {
			var out bytes.Buffer
			measure(b, q.Count(), func() { check(arrowio.Write(&out, q)) }, out.Reset)
			if !bytes.Equal(out.Bytes(), file) {
				b.Error("two files of one world differ")
			}
		})
	})
}

// BenchmarkRead reads into a world that has had as many rows before, and as impl=fresh into a new one, whose
// memory has yet to come from the system. So has that of impl=freshcopy.
//
// The handles that Read returns are a new slice, whose pages come from the system too until Go has collected earlier
// ones. At 10M rows a run is over before that, and at 1M it is not. As impl=warm, it has happened before each pass.
func BenchmarkRead(b *testing.B) {
	besideCopy(b, func(b *testing.B, q *core.Query, file []byte) {
		read := func(w *core.World) {
			if got := len(must(arrowio.Read(w, bytes.NewReader(file), pos, vel))); got != q.Count() {
				panic("rows are missing")
			}
		}
		b.Run("impl=stoa", func(b *testing.B) {
			w := newWorld(b)
			measure(b, q.Count(), func() { read(w) }, func() { check(w.Query().Despawn()) })
		})
		b.Run("impl=warm", func(b *testing.B) {
			w := newWorld(b)
			measure(b, q.Count(), func() { read(w) }, func() {
				check(w.Query().Despawn())
				runtime.GC()
			})
		})
		b.Run("impl=freshcopy", func(b *testing.B) {
			var dst []byte
			measure(b, q.Count(), func() { dst = bytes.Clone(file) }, func() {
				dst = nil
				debug.FreeOSMemory()
			})
			if !bytes.Equal(dst, file) {
				b.Error("the copy differs")
			}
		})
		b.Run("impl=fresh", func(b *testing.B) {
			w := newWorld(b)
			measure(b, q.Count(), func() { read(w) }, func() {
				check(w.Close())
				w = must(core.NewWorld(core.Options{Workers: 1}))
				debug.FreeOSMemory()
			})
			check(w.Close())
		})
	})
}
