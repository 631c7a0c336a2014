package kerneltest

import (
	"math/rand/v2"
	"reflect"

	"github.com/stoa-ecs/stoa/kernels/kernelrt"
)

// fillMasks gives each [kernelrt.Mask] among the arguments the length for the first argument's rows. The
// first mask picks the rows to run: few, half, most or all of them. Any others are for results, and start empty.
func fillMasks(args []reflect.Value, r *rand.Rand) {
	share := -1.0
	for i, arg := range args {
		if arg.Type() != reflect.TypeFor[kernelrt.Mask]() || args[0].Kind() != reflect.Slice {
			continue
		}
		if share < 0 {
			share = [...]float64{0.05, 0.5, 0.85, 1}[r.IntN(4)]
		}
		mask := make(kernelrt.Mask, kernelrt.MaskWords(args[0].Len()))
		for row := range args[0].Len() {
			if r.Float64() < share {
				mask.Set(row)
			}
		}
		args[i], share = reflect.New(arg.Type()).Elem(), 0
		args[i].Set(reflect.ValueOf(mask))
	}
}
