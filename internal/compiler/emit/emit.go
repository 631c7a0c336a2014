// Package emit writes a package's generated files: the wrappers with their
// portable code, the assembly of each level with its declarations, and a test.
package emit

import (
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
	"github.com/stoa-ecs/stoa/internal/compiler/regalloc"
	"github.com/stoa-ecs/stoa/internal/compiler/target"
)

// Package is everything that the files are made from.
type Package struct {
	Program *load.Program
	Levels  []*target.Level // those of one architecture in order of preference
	Kernels []*Kernel
}

// Kernel is a compiled kernel.
type Kernel struct {
	*ir.Kernel
	Loops []Loop
}

// Loop is a planned loop.
type Loop struct {
	*ir.Plan
	Programs []*regalloc.Program // one for each level, or none if Vector is nil
}
