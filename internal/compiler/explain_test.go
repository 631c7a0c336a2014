package compiler_test

import (
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

func TestExplain(t *testing.T) {
	t.Parallel()
	m := toolchain.NewModule(t, map[string]string{"k.go": `package k

//stoa:kernel Scale
func scale(grid [][]float32) {
	for y := range grid {
		for x := range grid[y] {
			grid[y][x] *= 2
		}
	}
}

//stoa:kernel Square
func square(v [][5]float32) {
	for i := range v {
		x := v[i][1]
		v[i][1] = x * x
	}
}

//stoa:kernel Totals
func totals(out, x []float32) {
	for i := range 3 {
		var s float32
		for _, v := range x {
			s += v
		}
		out[i] = s
	}
}

//stoa:kernel Pointed
func pointed(x []float32) {
	p := &x[0]
	for i := range x {
		x[i] += *p
	}
}

//stoa:kernel Shifted
func shifted(x []float32) {
	next := x[1:]
	for i := range next {
		x[i] = next[i]
	}
}
`})
	got, err := compiler.Explain(m.Dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"the loop at k.go:5 runs in Go: grid[y] may be a different slice in each row\n",
		"v[i][1] at k.go:15 is read lane by lane",
		"v[i][1] at k.go:16 is written lane by lane",
		"the loop at k.go:22 runs in Go: it is too short for vectors\n",
		"the loop at k.go:24 runs in Go: it is inside the row loop, so its sums keep their order\n",
		"rows, since a call would cost more than it gains\n",
		"overlap, as they come from one slice",
		"next and x are parts of one slice",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the explanation lacks %q:\n%s", want, got)
		}
	}
}
