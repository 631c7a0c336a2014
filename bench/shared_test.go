package bench_test

import (
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/stoa-ecs/stoa/bench/scenes/particles"
	"github.com/stoa-ecs/stoa/core"
)

func TestMain(m *testing.M) {
	core.ServeKernels()
	m.Run()
}

// BenchmarkSharedMove is move on one thread, on each kind of storage.
func BenchmarkSharedMove(b *testing.B) {
	workload{{"local", moveOn(core.LocalStorage)}, {"shared", moveOn(core.SharedStorage)}}.benchmark(b)
}

// BenchmarkSharedParticles is the particle step as a shared kernel: on two threads over each
// kind of storage, and on two processes. At 1k rows all of them run inline.
func BenchmarkSharedParticles(b *testing.B) {
	var w workload
	for _, v := range []venue{onLocalThreads, onSharedThreads, onProcesses} {
		w = append(w, implementation{v.name, func(tb testing.TB, rows int) func() {
			world, s := v.particles(tb, rows)
			mustMove(tb, &particles.PosX.Mut(s)[rows-1])
			return func() { dispatch(particleKernel, world) }
		}})
	}
	w.benchmark(b)
}

// BenchmarkSharedDispatch runs a kernel that does nothing, in the same number of blocks at each size,
// so that its ns/op is what a dispatch costs.
func BenchmarkSharedDispatch(b *testing.B) {
	for _, size := range dispatchSizes {
		for _, v := range []venue{onSharedThreads, onProcesses} {
			b.Run("rows="+size.name+"/impl="+v.name, func(b *testing.B) {
				w := v.world(b)
				_, err := w.SpawnBatch(size.rows, particles.Pos.Default())
				succeed(err)
				if d := dispatch(size.kernel, w); d.Completed != dispatchBlocks {
					b.Fatalf("%+v, want %d blocks", d, dispatchBlocks)
				}
				for b.Loop() {
					dispatch(size.kernel, w)
				}
			})
		}
	}
}

func TestParticlesAreTheSameEverywhere(t *testing.T) {
	const rows, steps = 20_000, 10
	state := func(s core.Span) []float32 {
		return slices.Concat(particles.PosX.Read(s), particles.PosY.Read(s), particles.VelX.Read(s), particles.VelY.Read(s))
	}
	_, s := onLocalThreads.particles(t, rows)
	for range steps {
		stepParticles(s, struct{}{})
	}
	want := state(s)
	run := func(t *testing.T, v venue, k *core.SharedKernel[struct{}], mode core.DispatchMode) {
		w, s := v.particles(t, rows)
		for range steps {
			if d := dispatch(k, w); d.Mode != mode {
				t.Fatalf("ran as %v, want %v", d.Mode, mode)
			}
		}
		if !slices.Equal(state(s), want) {
			t.Error("the particles differ from those stepped directly")
		}
	}
	oneBlock := core.DefineSharedKernel("one block", stepParticles, particleTerms, core.Grain(rows))
	own := venue{executor: func(testing.TB) core.Executor { return backwards{} }}
	t.Run("inline", func(t *testing.T) { run(t, onLocalThreads, oneBlock, core.DispatchInline) })
	t.Run("threads", func(t *testing.T) { run(t, onSharedThreads, particleKernel, core.DispatchThreads) })
	t.Run("processes", func(t *testing.T) { run(t, onProcesses, particleKernel, core.DispatchExecutor) })
	t.Run("own executor", func(t *testing.T) { run(t, own, particleKernel, core.DispatchExecutor) })
}

const dispatchBlocks = 8

var (
	particleTerms  = core.Write(particles.Pos, particles.Vel)
	particleKernel = core.DefineSharedKernel("particle step", stepParticles, particleTerms)
	dispatchSizes  = []dispatchSize{newDispatchSize("100k", 100_000), newDispatchSize("10M", 10_000_000)}
)

func stepParticles(s core.Span, _ struct{}) {
	particles.StepByHand(particles.PosX.Mut(s), particles.PosY.Mut(s), particles.VelX.Mut(s), particles.VelY.Mut(s))
}

type dispatchSize struct {
	name   string
	rows   int
	kernel *core.SharedKernel[struct{}]
}

func newDispatchSize(name string, rows int) dispatchSize {
	nothing := func(core.Span, struct{}) {}
	terms := core.And(core.Write(particles.Pos), core.Grain(rows/dispatchBlocks))
	return dispatchSize{name, rows, core.DefineSharedKernel("nothing over "+name, nothing, terms)}
}

// dispatch runs a kernel, which must not fall back.
func dispatch(k *core.SharedKernel[struct{}], w *core.World) core.Dispatch {
	d, err := k.Run(w, struct{}{})
	succeed(err)
	succeed(d.Fallback)
	return d
}

// A venue is where a shared kernel runs.
type venue struct {
	name     string
	storage  core.Storage
	executor func(testing.TB) core.Executor // nil for the world's two threads
}

var (
	onLocalThreads  = venue{"local", core.LocalStorage, nil}
	onSharedThreads = venue{"shared", core.SharedStorage, nil}
	onProcesses     = venue{"processes", core.SharedStorage, twoProcesses}
)

func (v venue) world(tb testing.TB) *core.World {
	w, err := core.NewWorld(core.Options{Workers: 2, Storage: v.storage})
	closeAtEnd(tb, w, err)
	if v.executor != nil {
		succeed(w.SetExecutor(v.executor(tb)))
	}
	return w
}

func (v venue) particles(tb testing.TB, rows int) (*core.World, core.Span) {
	w := v.world(tb)
	s, err := w.SpawnBatch(rows, particles.Pos.Default(), particles.Vel.Default())
	succeed(err)
	scatterInto(particles.PosX.Mut(s), particles.PosY.Mut(s), particles.VelX.Mut(s), particles.VelY.Mut(s))
	return w, s
}

// closeAtEnd takes what a constructor returned, and skips tb on a system that lacks the feature.
func closeAtEnd(tb testing.TB, made interface{ Close() error }, err error) {
	if errors.Is(err, errors.ErrUnsupported) {
		tb.Skip(err)
	}
	succeed(err)
	tb.Cleanup(func() { succeed(made.Close()) })
}

func twoProcesses(tb testing.TB) core.Executor {
	// qemu-user disguises the first link and not the second.
	self, _ := os.Readlink("/proc/self/exe")
	if thread, _ := os.Readlink("/proc/thread-self/exe"); thread != self {
		tb.Skip("an emulated binary cannot start itself")
	}
	x, err := core.NewProcessExecutor(core.ProcessOptions{Workers: 2})
	closeAtEnd(tb, x, err)
	return x
}

// backwards runs a job's blocks from the last to the first.
type backwards struct{}

func (backwards) Execute(job *core.Job) (err error) {
	for block := job.Blocks() - 1; block >= 0 && err == nil; block-- {
		err = job.Run(block)
	}
	return err
}

func moveOn(storage core.Storage) func(testing.TB, int) func() {
	return func(tb testing.TB, rows int) func() {
		w := venue{storage: storage}.world(tb)
		s, err := w.SpawnBatch(rows, pos.Default(), vel.Of(cruise))
		succeed(err)
		passes := countMoves(tb, func() position { return pos.At(s, rows-1) })
		q := w.Query(core.Write(pos), core.Read(vel))
		return func() {
			*passes++
			moveQuery(q)
		}
	}
}
