package compiler_test

import (
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

func TestGoRunsAnAdderInAnInnerLoop(t *testing.T) {
	t.Parallel()
	m := toolchain.NewModule(t, map[string]string{"k.go": `package k

import "github.com/stoa-ecs/stoa/core"

//stoa:kernel HitChain
func hitChain(targets []core.Entity, next core.FieldLookup[core.Entity], damage core.Adder[float64]) {
	for _, e := range targets {
		for hops := 1; hops < 20 && e != 0; hops++ {
			damage.Add(e, 1/float64(hops))
			e, _ = next.Get(e)
		}
	}
}
`})
	got, err := compiler.Explain(m.Dir)
	if err != nil {
		t.Fatal(err)
	}
	if want := "the loop at k.go:7 runs in Go: an adder is used in an inner loop"; !strings.Contains(got, want) {
		t.Errorf("the explanation lacks %q:\n%s", want, got)
	}
}
