package compiler_test

import (
	"testing"

	"github.com/stoa-ecs/stoa/internal/compiler"
	"github.com/stoa-ecs/stoa/internal/compiler/toolchain"
)

func TestVendoringBeforeAnythingIsGenerated(t *testing.T) {
	t.Parallel()
	m := toolchain.NewModule(t, map[string]string{"k.go": `package k

import "math"

//stoa:kernel Grow
func grow(x []float64) {
	for i := range x {
		x[i] = math.Exp(x[i])
	}
}
`})
	m.Run("go", "mod", "edit", "-tool", "github.com/stoa-ecs/stoa/kernels/kernelgen")
	m.Run("go", "mod", "vendor")
	if err := compiler.Generate(m.Dir); err != nil {
		t.Fatal(err)
	}
	m.Run("go", "list", "-mod=vendor", "-deps", "-test", ".")
}
