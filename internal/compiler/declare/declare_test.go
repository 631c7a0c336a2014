package declare_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stoa-ecs/stoa/internal/compiler/declare"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

const source = `package p

type metres float64

//stoa:kernel Narrow F=float32 inplace
//stoa:kernel Wide F=metres
//stoa:kernel Missing
//stoa:kernel Unfit F=string
//stoa:kernel Narrow F=nothing y=Y
func scale[F ~float32 | ~float64](x []F) {}
`

func TestGenericDirectives(t *testing.T) {
	prog, err := load.Load(toolchain.NewModule(t, map[string]string{"p.go": source}).Dir)
	if err != nil {
		t.Fatal(err)
	}
	kernels, refusals := declare.Kernels(prog)
	var got []string
	for _, k := range kernels {
		got = append(got, fmt.Sprint(k.Name, " ", k.Params[0].Type, " ", k.InPlace))
	}
	for _, r := range refusals {
		got = append(got, fmt.Sprintf("%d:%d: %s", r.Pos.Line, r.Pos.Column, r.Reason))
	}
	want := []string{
		"Narrow []float32 true",
		"Wide []example.com/m.metres false",
		"7:1: the type parameter F of scale has no type",
		"8:1: F cannot be string",
		`9:22: "nothing" is no type`,
		`9:32: scale has no parameter "y"`,
		"9:1: the name Narrow is taken",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
