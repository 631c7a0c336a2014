package kernels_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/kernels"
)

func ExampleForce() {
	restore, err := kernels.Force(kernels.Portable)
	if err != nil {
		panic(err)
	}
	defer restore()
	fmt.Println(kernels.Active(), kernels.Has(kernels.AVX2), kernels.Available()[0])
	// Output: portable false portable
}
