package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/declare"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/plan"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
	"github.com/stoa-ecs/stoa/internal/compiler/vectorise"
)

const source = `package k

//stoa:kernel Dot
func dot(x, y []float32) (s float32) {
	for i := range x {
		s += x[i] * y[i]
	}
	return s
}

//stoa:kernel Picked
func picked(x []float32, at []int32) (s float32) {
	for _, j := range at {
		s += x[j]
	}
	return s
}

//stoa:kernel Stepped
func stepped(x []float64, n, step int) (s float64) {
	for i := range n {
		s += x[i*step]
	}
	return s
}

//stoa:kernel Evens
func evens(y, x []float32) {
	for i := range y {
		y[i] = x[2*i]
	}
}

//stoa:kernel Lines
func lines(grid [][40]float32) {
	for i := range grid {
		for k := range grid[i] {
			grid[i][k] *= 2
		}
	}
}

//stoa:kernel Totals
func totals(out []float32, grid [][40]float32) {
	for i := range out {
		var s float32
		for k := range grid[i] {
			s += grid[i][k]
		}
		out[i] = s
	}
}

//stoa:kernel Lists
func lists(out, x []float32, start []int32) {
	for i := range out {
		var s float32
		for _, v := range x[start[i]:start[i+1]] {
			s += v
		}
		out[i] = s
	}
}
`

// choices says how each loop of a kernel runs, outer ones first, and which sums are reordered.
func choices(loops []*plan.Loop) (how string, sums []string) {
	var all []string
	plan.Walk(loops, func(l *plan.Loop) {
		choice := "Go"
		if l.Code != nil {
			choice = "vectors"
			for _, v := range l.Ones {
				choice += " if " + v.Name + " is 1"
			}
		}
		all = append(all, choice)
		if l.Plan != nil {
			for _, s := range l.Plan.Sums {
				sums = append(sums, s.Var.Name)
			}
		}
	})
	return strings.Join(all, ", "), sums
}

func TestCostPicksTheLoopButNotTheOrderOfSums(t *testing.T) {
	want := map[string]struct {
		byCost, always string
		sums           []string
	}{
		"Dot":     {"vectors", "vectors", []string{"s"}},
		"Picked":  {"Go", "vectors", []string{"s"}},
		"Stepped": {"vectors if step is 1", "vectors", []string{"s"}},
		"Evens":   {"vectors", "vectors", nil},
		"Lines":   {"Go, vectors", "Go, vectors", nil},
		"Totals":  {"Go, Go", "vectors", nil},
		"Lists":   {"Go, vectors", "Go, vectors", []string{"s"}},
	}
	prog, err := load.Load(toolchain.NewModule(t, map[string]string{"k.go": source}).Dir)
	if err != nil {
		t.Fatal(err)
	}
	kernels, refusals := declare.Kernels(prog)
	if len(refusals) > 0 || len(kernels) != len(want) {
		t.Fatalf("%d kernels, and refusals %v", len(kernels), refusals)
	}
	for _, k := range kernels {
		w := want[k.Name]
		for always, wantHow := range map[bool]string{false: w.byCost, true: w.always} {
			loops, refusals := plan.Kernel(prog, k, plan.Options{Target: vectorise.Target{Lanes: 8, Masks: true}, Always: always})
			if how, sums := choices(loops); how != wantHow || !slices.Equal(sums, w.sums) {
				t.Errorf("%s, Always %t: runs in %q and reorders %v, want %q and %v; refusals %v", k.Name, always, how, sums, wantHow, w.sums, refusals)
			}
		}
	}
}

// planned returns the outermost loop of each kernel in a source, by name.
func planned(t *testing.T, source string, target vectorise.Target) map[string]*plan.Loop {
	prog, err := load.Load(toolchain.NewModule(t, map[string]string{"k.go": source}).Dir)
	if err != nil {
		t.Fatal(err)
	}
	kernels, _ := declare.Kernels(prog)
	all := map[string]*plan.Loop{}
	for _, k := range kernels {
		loops, refusals := plan.Kernel(prog, k, plan.Options{Target: target})
		if len(refusals) > 0 {
			t.Fatal(refusals)
		}
		all[k.Name] = loops[0]
	}
	return all
}

func TestCostOfCallsAndShuffles(t *testing.T) {
	target := vectorise.Target{Lanes: 8, Masks: true}
	loops := planned(t, `package k

//stoa:kernel Copy
func copied(y, x []float32) {
	for i := range y {
		y[i] = x[i]
	}
}

//stoa:kernel Gather
func gather(y, x []float32, at []int32) {
	for i := range y {
		y[i] = x[at[i]]
	}
}

//stoa:kernel Few
func few(y, x []float32, at []int32) {
	for i := range 16 {
		y[i] = x[at[i]]
	}
}

//stoa:kernel Zip
func zip(z, x, y []float32) {
	for i := range x {
		z[2*i], z[2*i+1] = x[i], y[i]
	}
}

//stoa:kernel Move
func move(p, v []struct{ X, Y, Z float32 }, dt float32) {
	for i := range p {
		p[i].X += v[i].X * dt
		p[i].Y += v[i].Y * dt
		p[i].Z += v[i].Z * dt
	}
}
`, target)
	if copied, gather := loops["Copy"].Plan.Vector.Least, loops["Gather"].Plan.Vector.Least; copied > 16 || gather <= 16 {
		t.Errorf("a copy gains from %d rows and a gather from %d, want 16 between them", copied, gather)
	}
	if loops["Few"].Code != nil {
		t.Error("a loop has vector code that it is too short to call")
	}
	if code := loops["Zip"].Code; code == nil || len(code.Scatters) > 0 {
		t.Error("stores that fill their elements run lane by lane")
	}
	f, err := loops["Move"].Code.Func(target)
	if err != nil {
		t.Fatal(err)
	}
	ssa.DropDead(f)
	ssa.Walk(f.Body, func(v *ssa.Value) {
		if v.Op == ssa.Permute {
			t.Errorf("fields that are treated alike are shuffled: %v", v)
		}
	})
}
