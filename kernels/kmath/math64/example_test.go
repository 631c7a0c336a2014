package math64_test

import (
	"fmt"

	"github.com/stoa-ecs/stoa/kernels/kmath/math64"
)

// Ordinary Go gets the bits that math.Erfc, math.Pow and math.Sin give in a kernel.
func Example() {
	const alpha, r = 0.25, 3.0
	fmt.Println(math64.Erfc(alpha*r)/r, math64.Pow(r, 12), math64.Sin(1e22))
	// Output: 0.09628145544882828 531441 -0.8522008497671888
}
