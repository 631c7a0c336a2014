package language

import (
	"fmt"

	"github.com/stoa-ecs/stoa/core"
)

func (point) dimensions() int32 { return 2 }

//stoa:kernel UnusedPointer
func unusedPointer(out []int32) {
	var p *point
	if len(out) != panicLength {
		p = &origin
	}
	for i := range out {
		out[i] = p.dimensions()
	}
}

//stoa:kernel UnusedRow
func unusedRow(out []int32) {
	j := 0
	if len(out) == panicLength {
		j = len(ragged)
	}
	for i := range out {
		_ = ragged[j]
		out[i] = 2
	}
}

// panicLength is longer than the slices of the generated tests.
const panicLength = 100_003

//stoa:kernel Validate u=units
func validate(e core.Entity, u unit, enabled bool) {
	if enabled && u.Steps == panicLength {
		panic(fmt.Sprint(e.Slot(), u.At, u.Recent[1]))
	}
}
