// Package front finds the loops of a kernel, and turns each into [ir.Rows].
package front

import (
	"github.com/stoa-ecs/stoa/internal/compiler/diag"
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/load"
)

// Sites returns the outermost loops of k.
func Sites(prog *load.Program, k *ir.Kernel) []*ir.Site { return nil }

// Lower returns one loop of k in typed form, or every reason why it has none.
func Lower(prog *load.Program, k *ir.Kernel, site *ir.Site) (*ir.Rows, []*diag.Refusal) {
	return nil, nil
}
