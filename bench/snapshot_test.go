package bench_test

import (
	"bytes"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// The snapshot benchmarks use entities with a position and a velocity. Their
// baseline copies as many bytes as those columns, handles and records take.

func BenchmarkCheckpoint(b *testing.B) { benchmarkSnapshot(b, checkpointStoa) }
func BenchmarkRestore(b *testing.B)    { benchmarkSnapshot(b, restoreStoa) }
func BenchmarkHash(b *testing.B)       { benchmarkSnapshot(b, hashStoa) }

// BenchmarkSave writes to a bytes.Buffer that has the room.
func BenchmarkSave(b *testing.B) { benchmarkSnapshot(b, saveStoa) }

// BenchmarkLoad reads from memory, into a world that has the room.
func BenchmarkLoad(b *testing.B) { benchmarkSnapshot(b, loadStoa) }

func benchmarkSnapshot(b *testing.B, setup func(testing.TB, int) func()) {
	for _, size := range []struct {
		name string
		rows int
	}{{"1M", 1 << 20}, {"10M", 10 << 20}} {
		b.Run("rows="+size.name, func(b *testing.B) {
			if size.rows > 1<<20 && testing.Short() {
				b.Skip("it takes some 2 GB")
			}
			for _, impl := range (workload{{"go", copyPlain}, {"stoa", setup}}) {
				b.Run("impl="+impl.name, func(b *testing.B) { measure(b, size.rows, impl.setup(b, size.rows)) })
			}
		})
	}
}

// TestSnapshotWorkloads runs each implementation's own checks.
func TestSnapshotWorkloads(t *testing.T) {
	for _, setup := range []func(testing.TB, int) func(){copyPlain, checkpointStoa, restoreStoa, hashStoa, saveStoa, loadStoa} {
		setup(t, 1<<14)()
	}
}

func copyPlain(tb testing.TB, rows int) func() {
	var from, to [][]byte
	for _, width := range []int{8, 8, 8, 8, 8, 12} { // four columns, the handles and the records
		from, to = append(from, bytes.Repeat([]byte{1}, rows*width)), append(to, make([]byte, rows*width))
	}
	finally(tb, "the last byte", func() (got, want byte) { return to[5][rows*12-1], 1 })
	return func() {
		for i := range from {
			copy(to[i], from[i])
		}
	}
}

func snapshotWorld(tb testing.TB, rows int) *core.World {
	w := newWorld(tb, 1)
	s, err := w.SpawnBatch(rows, pos.Default(), vel.Of(cruise))
	succeed(err)
	for i, x := 0, posX.Mut(s); i < rows; i++ {
		x[i] = float64(i)
	}
	return w
}

func hashOf(w *core.World) uint64 {
	hash, err := w.Hash()
	succeed(err)
	return hash
}

// mustEndAs checks that, after a last step, the world has the state that it has now.
func mustEndAs(tb testing.TB, w *core.World, last func()) {
	start := hashOf(w)
	finally(tb, "the hash", func() (got, want uint64) {
		last()
		return hashOf(w), start
	})
}

func checkpointStoa(tb testing.TB, rows int) func() {
	w, c := snapshotWorld(tb, rows), new(core.Checkpoint)
	mustEndAs(tb, w, func() { succeed(w.Restore(c)) })
	return func() { succeed(w.Checkpoint(c)) }
}

func restoreStoa(tb testing.TB, rows int) func() {
	w, c := snapshotWorld(tb, rows), new(core.Checkpoint)
	mustEndAs(tb, w, func() {})
	succeed(w.Checkpoint(c))
	succeed(w.Reset())
	return func() { succeed(w.Restore(c)) }
}

func hashStoa(tb testing.TB, rows int) func() {
	w := snapshotWorld(tb, rows)
	var hash uint64
	finally(tb, "the hash", func() (got, want uint64) { return hash, hashOf(w) })
	return func() { hash = hashOf(w) }
}

func saveStoa(tb testing.TB, rows int) func() {
	w, file := snapshotWorld(tb, rows), bytes.NewBuffer(make([]byte, 0, 48*rows))
	mustEndAs(tb, w, func() { succeed(w.Load(file)) })
	return func() {
		file.Reset()
		succeed(w.Save(file))
	}
}

func loadStoa(tb testing.TB, rows int) func() {
	w, file := snapshotWorld(tb, rows), bytes.NewBuffer(make([]byte, 0, 48*rows))
	mustEndAs(tb, w, func() {})
	succeed(w.Save(file))
	succeed(w.Reset())
	return func() { succeed(w.Load(bytes.NewReader(file.Bytes()))) }
}
