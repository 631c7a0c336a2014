package columns_test

import (
	"fmt"
	"log"

	"github.com/stoa-ecs/stoa/columns"
)

func ExampleView() {
	heap := columns.NewHeap()
	slab, err := heap.Alloc(3 * 4)
	if err != nil {
		log.Fatal(err)
	}
	defer heap.Free(slab)

	xs := columns.View[float32](slab.Bytes())
	copy(xs, []float32{1, 2, 3})
	fmt.Println(xs, len(columns.Bytes(xs)))
	// Output: [1 2 3] 12
}
