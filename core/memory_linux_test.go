//go:build !race && !stoadebug

package core_test

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/core"
)

var peakLimit = flag.Int64("peaklimit", 48, "the MemoryLimit of TestPeakMemory, in MiB")

// peakVariable names the scene and the storage that a process of TestPeakMemory is to run.
const peakVariable = "STOA_TEST_PEAK"

var peakTags = func() (tags [2][]*core.Component[struct{}]) {
	for i := range 150 {
		tags[0] = append(tags[0], core.Define[struct{}](core.Name(fmt.Sprint("peak.table", i))))
		tags[1] = append(tags[1], core.Define[struct{}](core.Name(fmt.Sprint("peak.sparse", i)), core.Sparse()))
	}
	return tags
}()

// untilFull repeats a step until it is refused for memory.
func untilFull(step func(i int) error) {
	for i := 0; ; i++ {
		if err := step(i); errors.Is(err, core.ErrMemoryLimit) {
			return
		} else if err != nil {
			panic(err)
		}
	}
}

func fillWith(w *core.World, batch int, values ...core.Value) {
	untilFull(func(int) error { return errOf(w.SpawnBatch(batch, values...)) })
}

// fillAtOnce spawns the largest batch that fits, to within a tenth.
func fillAtOnce(w *core.World, values ...core.Value) {
	for n := int(w.Inspect().MemoryLimit / 16); errOf(w.SpawnBatch(n, values...)) != nil; {
		n -= n / 10
	}
}

func fitsOrRefused(err error) {
	if !errors.Is(err, core.ErrMemoryLimit) {
		check(err)
	}
}

func scatter(w *core.World) {
	for s := range w.Query(core.Write(cPos)).Spans() {
		for xs, row := fX.Mut(s), 0; row < len(xs); row++ {
			xs[row] = rand.Float32()
		}
	}
}

func reload(t *testing.T, w *core.World) {
	file := must(os.Create(filepath.Join(t.TempDir(), "world")))
	defer file.Close()
	want := must(w.Hash())
	check(w.Save(file))
	load := func() error {
		must(file.Seek(0, 0))
		return w.Load(bufio.NewReader(file))
	}
	fitsOrRefused(load())
	equal(t, must(w.Hash()), want)
	check(errors.Join(w.Reset(), w.Shrink(), load()))
	equal(t, must(w.Hash()), want)
}

// peakScenes fill a world. Those that end by emptying it fill it again, so that they all leave it full.
var peakScenes = map[string]func(*testing.T, *core.World){
	"batches": func(_ *testing.T, w *core.World) { fillWith(w, 10_000, cPos.Default(), cVel.Default()) },
	"one by one": func(_ *testing.T, w *core.World) {
		untilFull(func(int) error { return errOf(w.Spawn()) })
	},
	"tables": func(_ *testing.T, w *core.World) {
		untilFull(func(i int) error {
			values := []core.Value{cPos.Default()}
			for bit, tag := range peakTags[0][:24] {
				if i>>bit&1 != 0 {
					values = append(values, tag.Default())
				}
			}
			return errOf(w.Spawn(values...))
		})
	},
	"growing tables": func(_ *testing.T, w *core.World) {
		untilFull(func(i int) error { return errOf(w.SpawnBatch(100, cPos.Default(), peakTags[0][i%150].Default())) })
	},
	"strings": func(t *testing.T, w *core.World) {
		untilFull(func(i int) error { return errOf(w.Spawn(cLabel.Of(labelled{Text: strconv.Itoa(i)}))) })
		reload(t, w)
	},
	"small slices": func(t *testing.T, w *core.World) {
		fillAtOnce(w, cLabel.Of(labelled{Path: []int32{1}, Back: []int32{2}}))
		reload(t, w)
	},
	"large slices": func(t *testing.T, w *core.World) {
		untilFull(func(i int) error { return errOf(w.Spawn(cLabel.Of(labelled{Path: make([]int32, i%2000)}))) })
		reload(t, w)
	},
	"references": func(_ *testing.T, w *core.World) {
		untilFull(func(int) error { return errOf(core.NewSharedRef(w, "")) })
	},
	"chain": func(_ *testing.T, w *core.World) {
		for round := range 2 {
			first := must(w.Spawn())
			last := first
			untilFull(func(int) (err error) {
				last, err = w.Spawn(rChild.Of(edgeTo{last}))
				return err
			})
			if round == 0 {
				check(w.Despawn(first))
			}
		}
	},
	"star": func(t *testing.T, w *core.World) {
		fillWith(w, 10_000, rChild.Of(edgeTo{must(w.Spawn())}))
		reload(t, w)
	},
	"sparse tags": func(_ *testing.T, w *core.World) {
		values := []core.Value{cPos.Default()}
		for _, tag := range peakTags[1] {
			values = append(values, tag.Default())
		}
		fillWith(w, 10_000, values...)
	},
	"alternate rows": func(_ *testing.T, w *core.World) {
		fill := func() {
			untilFull(func(int) error {
				return errors.Join(errOf(w.Spawn(cPos.Default())), errOf(w.Spawn(cPos.Default(), cFlag.Default())))
			})
		}
		fill()
		q := w.Query(core.With(cFlag))
		fitsOrRefused(q.Parallel(func(core.Span) {}))
		fitsOrRefused(q.Put(cPos.Default()))
		check(q.Despawn())
		fill()
	},
	"tracking": func(_ *testing.T, w *core.World) {
		w.Query(core.Changed(cPos, cVel), core.Added(cPos, cVel)).AppendEntities(nil)
		untilFull(func(int) error { return errOf(w.Spawn(cPos.Default(), cVel.Default())) })
	},
	"late tracking": func(_ *testing.T, w *core.World) {
		fillWith(w, 10_000, cPos.Default(), cVel.Default())
		fitsOrRefused(w.Query(core.Changed(cPos, cVel), core.Added(cPos, cVel)).Put(cPos.Default()))
	},
	"commands": func(_ *testing.T, w *core.World) {
		c := w.NewCommands()
		for c.Spawn(cPos.Default(), cVel.Default()) != 0 {
		}
		if _, err := c.Flush(); !errors.Is(err, core.ErrMemoryLimit) || w.Len() > 0 {
			panic(err)
		}
		fillWith(w, 10_000, cPos.Default())
	},
	"despawns": func(_ *testing.T, w *core.World) {
		q, c := w.Query(core.With(cPos)), w.NewCommands()
		fillWith(w, 10_000, cPos.Default())
		for s := range q.Spans() {
			for _, e := range s.Entities() {
				c.Despawn(e)
			}
		}
		must(c.Flush())
		fillWith(w, 10_000, cPos.Default())
		check(q.Parallel(func(s core.Span) {
			for _, e := range s.Entities() {
				s.Commands().Despawn(e)
			}
		}))
		fillWith(w, 10_000, cPos.Default())
		fitsOrRefused(q.Parallel(func(s core.Span) {
			for _, e := range s.Entities() {
				s.Commands().Put(e, cPos.Default())
			}
		}))
	},
	"sort": func(_ *testing.T, w *core.World) {
		fillWith(w, 10_000, cPos.Default())
		scatter(w)
		check(core.SortBy(w.Query(core.Read(cPos)), fX))
	},
	"load": func(t *testing.T, w *core.World) {
		fillWith(w, 10_000, cPos.Default())
		scatter(w)
		reload(t, w)
	},
	"shrink and refill": func(_ *testing.T, w *core.World) {
		for _, tag := range peakTags[0][:3] {
			check(errors.Join(w.Query().Despawn(), w.Shrink()))
			fillAtOnce(w, cPos.Default(), cVel.Default(), tag.Default())
			check(w.Shrink())
		}
	},
}

// TestPeakMemory runs each scene in a process of its own, which reports its peak.
func TestPeakMemory(t *testing.T) {
	limit := *peakLimit << 20
	if name, storage, ok := strings.Cut(os.Getenv(peakVariable), "/"); ok {
		w := must(core.NewWorld(core.Options{MemoryLimit: limit, Workers: 2, Storage: core.Storage(must(strconv.Atoi(storage)))}))
		defer w.Close()
		peakScenes[name](t, w)
		peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(must(os.ReadFile("/proc/self/status")))
		fmt.Printf("peak %s KiB, bytes %d, entities %d\n", peak[1], w.Inspect().Bytes, w.Len())
		return
	}
	if testing.Short() {
		t.Skip("it fills many worlds")
	}
	for name := range peakScenes {
		for storage, storageName := range []string{"local", "shared"} {
			t.Run(name+"/"+storageName, func(t *testing.T) {
				if storageName == "shared" && os.Getenv("CI") != "true" {
					t.Skip("it fills each world again; set CI=true to run it")
				}
				t.Parallel()
				cmd := exec.Command("/proc/self/exe", "-test.run=^TestPeakMemory$", fmt.Sprint("-peaklimit=", *peakLimit))
				cmd.Env = append(os.Environ(), "GOGC=100", fmt.Sprintf("%s=%s/%d", peakVariable, name, storage))
				out, err := cmd.CombinedOutput()
				var peak, bytes, entities int64
				if _, scanErr := fmt.Sscanf(string(out), "peak %d KiB, bytes %d, entities %d", &peak, &bytes, &entities); err != nil || scanErr != nil {
					t.Fatalf("%v\n%s", err, out)
				}
				t.Logf("peak %d MiB, with %d MiB counted and %d entities", peak>>10, bytes>>20, entities)
				if most := limit + limit/2 + 32<<20; peak<<10 > most {
					t.Errorf("the peak is %d MiB, want at most %d", peak>>10, most>>20)
				}
				if bytes > limit || bytes < limit*2/3 {
					t.Errorf("the full world counts %d bytes, want nearly its limit of %d", bytes, limit)
				}
			})
		}
	}
}
