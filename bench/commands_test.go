package bench_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

// BenchmarkCommandSpawn is BenchmarkSpawn with each call recorded and flushed, beside the direct calls.
func BenchmarkCommandSpawn(b *testing.B) { commandSpawn.benchmark(b) }

// BenchmarkCommandAddRemove is the same for BenchmarkAddRemove.
func BenchmarkCommandAddRemove(b *testing.B) { commandAddRemove.benchmark(b) }

// BenchmarkCommandSet is the same for overwriting a component, the cheapest call there is.
func BenchmarkCommandSet(b *testing.B) { commandSet.benchmark(b) }

// BenchmarkCommandMixed overwrites two components in turn, so that no command is like the one before.
func BenchmarkCommandMixed(b *testing.B) { commandMixed.benchmark(b) }

var (
	commandMixed     = workload{{"direct", mixedDirect}, {"command", mixedDeferred}}
	commandSpawn     = workload{{"direct", spawnStoa}, {"command", spawnDeferred}}
	commandAddRemove = workload{{"direct", addRemoveStoa(nil)}, {"command", addRemoveDeferred}}
	commandSet       = workload{{"direct", setDirect}, {"command", setDeferred}}
)

func flushAll(cmd *core.Commands, want int) {
	done, err := cmd.Flush()
	succeed(err)
	if done.Applied != want {
		panic("a command was skipped")
	}
}

func spawnDeferred(tb testing.TB, rows int) func() {
	w, all := newWorld(tb, 1), make([]core.Entity, rows)
	mustEndEmpty(tb, w.Len)
	cmd := w.NewCommands()
	return func() {
		for i := range all {
			all[i] = cmd.Spawn(pos.Of(position{X: float64(i)}), vel.Of(cruise))
		}
		flushAll(cmd, rows)
		for _, e := range all {
			cmd.Despawn(e)
		}
		flushAll(cmd, rows)
	}
}

func addRemoveDeferred(tb testing.TB, rows int) func() {
	w, all := stillWorld(tb, rows, nil)
	cmd := w.NewCommands()
	return func() {
		for _, e := range all {
			cmd.Put(e, vel.Of(cruise))
		}
		flushAll(cmd, rows)
		for _, e := range all {
			cmd.Remove(e, vel)
		}
		flushAll(cmd, rows)
	}
}

func setDirect(tb testing.TB, rows int) func() {
	w, all := stillWorld(tb, rows, nil)
	return func() {
		for _, e := range all {
			succeed(w.Put(e, pos.Of(spot)))
		}
	}
}

func setDeferred(tb testing.TB, rows int) func() {
	w, all := stillWorld(tb, rows, nil)
	cmd := w.NewCommands()
	return func() {
		for _, e := range all {
			cmd.Put(e, pos.Of(spot))
		}
		flushAll(cmd, rows)
	}
}

func mixedDirect(tb testing.TB, rows int) func() {
	w, all := stillWorld(tb, rows/2, fillers[:1])
	return func() {
		for _, e := range all {
			succeed(w.Put(e, pos.Of(spot)))
			succeed(w.Put(e, fillers[0]))
		}
	}
}

func mixedDeferred(tb testing.TB, rows int) func() {
	w, all := stillWorld(tb, rows/2, fillers[:1])
	cmd := w.NewCommands()
	return func() {
		for _, e := range all {
			cmd.Put(e, pos.Of(spot))
			cmd.Put(e, fillers[0])
		}
		flushAll(cmd, rows)
	}
}
