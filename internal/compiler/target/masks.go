package target

import (
	"github.com/stoa-ecs/stoa/internal/compiler/ir"
	"github.com/stoa-ecs/stoa/internal/compiler/ssa"
)

// Masks reports whether the level can store some lanes of a vector with one instruction.
func (l *Level) Masks() bool { return l.Has(&ssa.Value{Op: ssa.MaskedStore, Type: ir.F32}) }
