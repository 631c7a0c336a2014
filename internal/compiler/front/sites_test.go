package front_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler/declare"
	"github.com/stoa-ecs/stoa/internal/compiler/front"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

const helpers = `
func total(x []int) (s int) {
	for _, v := range x {
		s += v
	}
	return s
}

func part(x []int, i int) []int { return x[i:] }

func count(n int) {
	for range n {
	}
}

func again(x []int) {
	for range x {
		again(x)
	}
}
`

// outline gives each site's passes, an s if it takes a sub-slice, and its inner sites in brackets.
func outline(sites []*ir.Site) string {
	var words []string
	for _, s := range sites {
		word := fmt.Sprint(s.Passes)
		if s.SubSlice {
			word += "s"
		}
		if len(s.Inner) > 0 {
			word += "[" + outline(s.Inner) + "]"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestSites(t *testing.T) {
	prog, err := load.Load(toolchain.NewModule(t, map[string]string{"p.go": "package p"}).Dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ body, want string }{
		{"for range x { for range 3 {} }; for range [5]int{} {}", "0[3] 5"},
		{"for i := 1; i <= 10; i += 3 {}; for i := 9; i > 0; i -= 2 {}; for i := 0; i < 9; i++ { i++ }", "4 5 0"},
		{"n := 7; count(n); count(len(x))", "7 0"},
		{"for range total(x) { total(x) }", "0 0[0]"},
		{"for i := range x { for range x[i:] {}; for range x[1:] {} }", "0[0s 0]"},
		{"for i := range x { y := x[:i]; total(y); total(part(x, i)) }", "0[0s 0s]"},
		{"y := x[len(x)/2:]; for range y { total(y) }", "0[0]"},
		{"again(x); func() { for range x {} }()", "0"},
	} {
		text := "package p\n\n//stoa:kernel K\nfunc k(x []int) {" + c.body + "}\n" + helpers
		if err := prog.Replace(load.File{Name: "p.go", Text: []byte(text)}); err != nil {
			t.Fatal(err)
		}
		kernels, refusals := declare.Kernels(prog)
		if len(refusals) > 0 {
			t.Fatal(refusals)
		}
		if got := outline(front.Sites(prog, kernels[0])); got != c.want {
			t.Errorf("%s\nhas the sites %s, want %s", c.body, got, c.want)
		}
	}
}
